"""Outcomes, changed lines and model calls in OpenCode's sessions."""

from app.core.records import Tokens
from tests.core.hosts.opencode.logs import Session, text, tool
from tests.core.hosts.stored import changed_lines, endings, model_calls


def test_a_call_ends_by_its_status_and_its_exit_code(machine):
    session = Session(machine)
    timeout = "<shell_metadata>\nshell tool terminated command after exceeding timeout 5 ms.\n</shell_metadata>"
    session.reply(
        1,
        tool("bash", output="fine", metadata={"exit": 0}),
        tool("bash", output="no such lamp", metadata={"exit": 2}),
        tool("bash", output=timeout, metadata={"exit": None}),
        tool("bash", output="User aborted the command", metadata={"exit": None}),
        tool("edit", "error", error="Could not find oldString"),
        tool("edit", "error", error="The user rejected permission to use this specific tool call."),
        tool("bash", "error", error="Tool execution aborted"),
        tool("plugin", output="done", metadata={"files": 3}),
    )
    expected = ["passed", "failed", "failed", "", "failed", "refused", "refused", "passed"]
    assert endings("opencode", session.log) == expected


def test_changed_lines_are_by_the_path_in_the_call(machine):
    session = Session(machine)
    diff = {"filediff": {"additions": 2, "deletions": 1}}
    patch = "*** Begin Patch\n*** Add File: new.py\n+a\n*** Delete File: src/old.py\n*** End Patch"
    files = [{"additions": 1, "deletions": 0}, {"additions": 0, "deletions": 9}]
    session.reply(
        1,
        tool("edit", input={"filePath": "a.py"}, metadata=diff),
        tool("multiedit", input={"filePath": "b.py"}, metadata={"results": [diff, diff]}),
        tool("apply_patch", input={"patchText": patch}, metadata={"files": files}),
    )
    expected = [{"a.py": (2, 1)}, {"b.py": (4, 2)}, {"new.py": (1, 0), "src/old.py": (0, 9)}]
    assert changed_lines("opencode", session.log) == expected


def test_each_step_and_each_summary_is_a_model_call(machine):
    session = Session(machine)
    counts = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 100, "write": 20}}
    steps = [{"type": "step-finish", "tokens": {"input": count}} for count in (1, 2)]
    session.reply(1, text("Apart"), modelID="m", tokens=counts | {"total": 137})
    session.reply(2, text("Included"), modelID="m", tokens=counts | {"total": 135})
    session.reply(3, *steps, modelID="m", tokens={"input": 2})
    session.reply(4, text("SUMMARY"), modelID="small", summary=True, tokens={"input": 3})
    session.reply(5, text("Uncounted"), modelID="local", tokens={"input": 0})
    session.reply(6, tool("bash", output="run by the person"), modelID="m", tokens={"input": 0})
    assert model_calls("opencode", session.log) == [
        ("m", Tokens(10, 7, 100, 20)),
        ("m", Tokens(10, 5, 100, 20)),
        ("m", Tokens(1)),
        ("m", Tokens(2)),
        ("small", Tokens(3)),
        ("local", None),
    ]
