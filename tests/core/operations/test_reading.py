"""The command that resumes a stored session in its host."""

from app.core.operations.reading import resume_command
from tests.support import ClaudeLog


def test_the_resume_command_is_quoted_for_the_shell(machine):
    workspace = machine.workspace()
    ClaudeLog(machine, workspace, id="claude-1").turn("hello")
    machine.talk("hello", id="dsh-1")
    machine.run("sync")
    with machine.memory() as memory:
        assert resume_command(memory, "claude-code", "claude-1") == f"cd '{workspace}' && claude --resume claude-1"
        assert resume_command(memory, "dsh", "dsh-1") is None
