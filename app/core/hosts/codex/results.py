"""Tells how a tool call of Codex ended. For the model's own calls, only the text of the output says so."""

import re
from typing import Any

from msgspec import Struct

from app.core.hosts import asking
from app.core.hosts.base import LogEvent
from app.core.hosts.values import parse_arguments
from app.core.records import Outcome
from app.core.text.line_changes import LineChanges, changes_between, changes_in_hunks

# The tool that waits for a running command, or types into it.
POLL_TOOL = "write_stdin"
# The lines that Codex puts before a command's output end within this many characters.
HEADING_CHARS = 300
STATUS = re.compile(
    r"""
    ^ (?: (?: Exit[ ]code: | Process[ ]exited[ ]with[ ]code ) [ ] (?P<code> -?\d+ )
        | Process[ ]running[ ]with[ ]session[ ]ID[ ] (?P<process> \d+ ) ) $
    """,
    re.VERBOSE | re.MULTILINE,
)
# These two match the start of an output that has no such heading.
NOT_RUN = re.compile(r".{0,120}(?:rejected by user|aborted by user|[Uu]ser (?:cancelled|rejected))|aborted$")
TOOL_FAILURE = re.compile(
    r"""
      apply_patch[ ]verification[ ]failed | patch[ ]rejected | failed[ ](?:in[ ]sandbox|to[ ]parse) | execution[ ]error
    | (?:exec_command|write_stdin|tool[ ]call)[ ](?:failed|error) | command[ ]timed[ ]out
    """,
    re.VERBOSE,
)
PATCH_APPLIED = "Success. Updated the following files"
# The exit code of a command that Ctrl+C stopped.
INTERRUPTED = 130
OUTCOMES_BY_STATUS: dict[str, Outcome] = {"completed": "passed", "failed": "failed"}


class Processes(Struct, omit_defaults=True, gc=False):
    """Follows the commands that go on after their call has returned."""

    # The id of the call that started each, by Codex's number for the process.
    started_by: dict[str, str] = {}
    # The number of the process that each open call of `POLL_TOOL` is about, by the call's id.
    polls: dict[str, str] = {}

    def on_call(self, call: LogEvent) -> None:
        if call.name == POLL_TOOL and isinstance(call.arguments, dict):
            _remember(self.polls, call.call_id, str(call.arguments.get("session_id"))[:HEADING_CHARS])

    def add_ending(self, result: LogEvent) -> None:
        """Complete a result with how its call ended, or the command that it has waited for."""
        polled = self.polls.pop(result.call_id, "")
        heading = result.text[:HEADING_CHARS].partition("\nOutput:")[0]
        status = STATUS.search(heading)
        if not status:
            _add_ending_without_heading(result)
        elif status["process"]:
            if not polled:
                _remember(self.started_by, status["process"], result.call_id)
        elif not polled or polled in self.started_by:
            result.started_by = self.started_by.pop(polled, "")
            _add_exit_code(result, int(status["code"]))


def add_item_ending(result: LogEvent, item: dict[str, Any]) -> None:
    """Complete the result of a script's call, from the item or event that Codex logs for it."""
    status = asking.text_in(item, "status")
    if status == "declined":
        result.refused = True
    elif isinstance(item.get("exit_code"), int):
        _add_exit_code(result, item["exit_code"])
    elif isinstance(item.get("success"), bool):
        result.outcome = "passed" if item["success"] else "failed"
    else:
        result.outcome = OUTCOMES_BY_STATUS.get(status, "")
    changes = asking.fields_in(item, "changes")
    result.changed_lines = {path: _changed_lines(change) for path, change in changes.items()}


def _remember(latest: dict[str, str], key: str, value: str) -> None:
    latest[key] = value
    if len(latest) > asking.MAX_OPEN_CALLS:
        del latest[next(iter(latest))]


def _add_exit_code(result: LogEvent, code: int) -> None:
    if code == INTERRUPTED:
        result.refused = True
    else:
        result.outcome = "failed" if code else "passed"


def _add_ending_without_heading(result: LogEvent) -> None:
    output = result.text
    if output.startswith('{"output"'):  # Older versions log a command's output in JSON.
        fields = parse_arguments(output)
        code = asking.fields_in(fields, "metadata").get("exit_code")
        if isinstance(code, int):
            result.output = asking.text_in(fields, "output")
            _add_exit_code(result, code)
    elif NOT_RUN.match(output):
        result.refused = True
    elif TOOL_FAILURE.match(output):
        result.outcome = "failed"
    elif output.startswith(PATCH_APPLIED):
        result.outcome = "passed"


def _changed_lines(change: Any) -> LineChanges:
    content = asking.text_in(change, "content")
    if asking.text_in(change, "type") == "delete":
        return changes_between(content, "")
    if content:
        return changes_between("", content)
    hunks = asking.text_in(change, "unified_diff").partition("@@")[2]
    return changes_in_hunks(hunks.split("\n")[1:])
