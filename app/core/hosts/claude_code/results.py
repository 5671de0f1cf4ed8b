"""Tells how a tool call of Claude Code ended."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.asking import objects_in, texts_in
from app.core.hosts.base import LogEvent, tool_result
from app.core.hosts.claude_code.schema import Block, Record
from app.core.text.line_changes import changes_between, changes_in_hunks

# The start of the output of a call that did not run, or was stopped, because of the person or their rules.
NOT_RUN = re.compile(
    r"""
    (?: <tool_use_error> | Error:[ ] )?
    (?: The[ ]user[ ]doesn't[ ]want[ ]to | User[ ]rejected | \[Request[ ]interrupted | Interrupted[ ]by[ ]user
      | Permission[ ](?:for[ ]this|to[ ]use) | Claude[ ]requested[ ]permissions | This[ ][\w ]{0,60}requires?[ ]approval
      | This[ ]\w+[ ]command[ ]contains[ ]multiple[ ]operations | Tool[ ]permission[ ]request[ ]failed
      | Sibling[ ]tool[ ]call[ ]errored | Cancelled:[ ]parallel[ ]tool[ ]call
      | \[Tool[ ](?:use|call)[ ](?:was[ ])?interrupted )
    """,
    re.VERBOSE,
)
# A command that the person stopped has one of these after what it had printed.
INTERRUPTED = ("[Request interrupted by user", "<error>Command was aborted before completion</error>")
IN_BACKGROUND = re.compile(r"Command (?:running in|was manually) background|Command .{0,120} moved to the background")
# Tells the model that such a command has ended. The output is not logged.
END_NOTICE = re.compile(
    r"""
    \s* <task-notification> .{0,200}? <tool-use-id> (?P<call> [^<]{1,200} ) </tool-use-id>
    .{0,1000}? <status> (?P<status> completed | failed ) </status> \s* <summary>Background[ ]command
    """,
    re.VERBOSE | re.DOTALL,
)


class _EditResult(Struct, rename="camel", gc=False):
    file_path: str = ""
    structured_patch: Any = None
    # "create" for a new file, whose patch is empty.
    type: Any = None
    content: Any = None


_decode_edit_result = msgspec.json.Decoder(_EditResult).decode


def add_ending(result: LogEvent, record: Record, block: Block, line: bytes) -> None:
    """Complete a result with how its call ended. `line` is the whole record."""
    output = result.text
    if block.is_error:
        result.refused = bool(record.user_feedback or NOT_RUN.match(output)) or _was_interrupted(output)
        result.outcome = "" if result.refused else "failed"
    elif not output.startswith("Command ") or not IN_BACKGROUND.match(output):
        result.outcome = "passed"
        if len(record.tool_use_result) > len("null") and b'"structuredPatch"' in line:
            result.changed_lines = _changed_lines(record)


def background_endings(notice: object, time: int) -> list[LogEvent]:
    """Return a result for the command whose end a text announces, in a list that is empty for any other text."""
    match = END_NOTICE.match(notice) if isinstance(notice, str) else None
    if not match:
        return []
    result = tool_result(f"{match['call']}#ended", time, "")
    result.started_by = match["call"]
    result.outcome = "passed" if match["status"] == "completed" else "failed"
    return [result]


def _was_interrupted(output: str) -> bool:
    return any(notice in output for notice in INTERRUPTED) and "Command timed out" not in output


def _changed_lines(record: Record) -> dict[str, tuple[int, int]] | None:
    with suppress(ValueError):
        edit = _decode_edit_result(record.tool_use_result)
        hunks = objects_in({"hunks": edit.structured_patch}, "hunks")
        if hunks:
            return {edit.file_path: changes_in_hunks(line for hunk in hunks for line in texts_in(hunk, "lines"))}
        if edit.type == "create" and isinstance(edit.content, str):
            return {edit.file_path: changes_between("", edit.content)}
    return None
