"""Tells how a tool call of DSH ended."""

import re
from typing import Any

from app.core.hosts.asking import objects_in, text_in
from app.core.hosts.base import LogEvent
from app.core.text.line_changes import LineChanges, changes_between, total_changes

# DSH does not flag a command that failed. It ends the output with one of these lines.
FAILURE_MARK = re.compile(
    r"""
    (?: ^ | \n ) \[
    (?: (?: exit[ ]code: | shell[ ]exited:[ ]code ) [ ] -?[1-9]\d*
      | (?:shell[ ])? killed[ ]by[ ]signal:[ ]\w+
      | timed[ ]out[ ]after[ ]\d+ms )
    \] \s* $
    """,
    re.VERBOSE,
)
# Such a line is within this many characters of the end.
MARK_WITHIN_CHARS = 60
# The start of the output of a call that did not run, or was stopped, because of the person.
NOT_RUN = re.compile(
    r"""
    (?: Error:[ ] )?
    (?: the[ ]user[ ](?:rejected|declined|dismissed) | approval[ ].{0,200}was[ ]cancelled
      | (?:tool[ ]call|command)[ ]aborted | The[ ]tool[ ]call[ ]was[ ]interrupted )
    """,
    re.VERBOSE,
)
IN_BACKGROUND = "started background "


def add_ending(result: LogEvent, *, is_error: bool, meta: Any = None) -> None:
    """Complete a result with how its call ended. `meta` has the hunks of an edit."""
    output = result.text
    if is_error:
        result.refused = NOT_RUN.match(output) is not None
        result.outcome = "" if result.refused else "failed"
    elif FAILURE_MARK.search(output, max(len(output) - MARK_WITHIN_CHARS, 0)):
        result.outcome = "failed"
    elif not output.startswith(IN_BACKGROUND):
        result.outcome = "passed"
        result.changed_lines = _changed_lines(meta) if meta else None


def _changed_lines(meta: Any) -> dict[str, LineChanges]:
    by_path: dict[str, list[LineChanges]] = {}
    for hunk in objects_in(meta, "diffs"):
        changes = changes_between(text_in(hunk, "oldText"), text_in(hunk, "newText"))
        by_path.setdefault(text_in(hunk, "path"), []).append(changes)
    return {path: total_changes(hunks) for path, hunks in by_path.items()}
