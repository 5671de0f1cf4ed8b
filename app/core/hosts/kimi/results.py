"""Tells how one of Kimi Code's tool calls ended."""

import re

from app.core.hosts.endings import Ending

# The error of a call that was refused or interrupted.
_NOT_FINISHED = re.compile(
    r"""
    ^ (?: Tool [ ] "[^"]*" [ ] was [ ] (?: not [ ] run | denied | aborted )
        | Tool [ ] execution [ ] was [ ] interrupted
        | The [ ] user [ ] manually [ ] interrupted
        | Interrupted [ ] by [ ] user )
    """,
    re.VERBOSE | re.MULTILINE,
)
# The result of a command that goes on in the background.
_RUNNING = re.compile(r"^task_id: .*\npid: ", re.MULTILINE)


def ending(output: str, *, is_error: bool) -> Ending:
    """Kimi Code flags a command whose exit code is not 0 as an error."""
    if is_error:
        return "refused" if _NOT_FINISHED.search(output) else "failed"
    return "" if "task_id: " in output and _RUNNING.search(output) else "passed"
