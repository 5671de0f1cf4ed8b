"""Counts the lines that an edit adds and removes, from the arguments of its call."""

import re
from typing import Any

from app.core.hosts import tool_calls
from app.core.hosts.base import LogEvent
from app.core.text.line_changes import LineChanges, changes_between, changes_in_hunks, total_changes

# What hosts call the text that is replaced, the text that takes its place, and a text that is written or inserted.
OLD_NAMES = ("old_string", "oldString", "old_str", "old_text", "oldText", "old")
NEW_NAMES = ("new_string", "newString", "new_str", "new_text", "newText", "new")
WRITTEN_NAMES = ("content", "contents", "file_text", "insert_text", "new_source")
# What they call a list of replacements, or a single one in an object of its own.
LIST_NAMES = ("edits", "edit")
_PATCH_HEADING = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)


def planned_changes(call: LogEvent, path: str) -> LineChanges | None:
    """Return what the call changes in one of its files, or None if its arguments do not tell.

    Arguments do not show what a file held before it was written whole, so no lines count as removed then.
    """
    if patch := tool_calls.patch_of(call):
        return _changes_in_patch(patch, path)
    arguments = call.arguments
    if not isinstance(arguments, dict):
        return None
    for name in LIST_NAMES:
        if listed := arguments.get(name):
            replacements = listed if isinstance(listed, list) else [listed]
            known = [changes for changes in map(_changes_in_replacement, replacements) if changes]
            return total_changes(known) if known else None
    return _changes_in_replacement(arguments)


def _changes_in_replacement(arguments: Any) -> LineChanges | None:
    if not isinstance(arguments, dict):
        return None
    old = _text(arguments, OLD_NAMES)
    new = _text(arguments, NEW_NAMES + WRITTEN_NAMES)
    if old is None and new is None:
        return None
    return changes_between(old or "", new or "")


def _text(arguments: dict[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        value = arguments.get(name)
        if isinstance(value, str):
            return value
    return None


def _changes_in_patch(patch: str, path: str) -> LineChanges | None:
    """A patch does not show the lines of a file that it deletes."""
    pieces = _PATCH_HEADING.split(patch)
    bodies = []
    for verb, name, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if name == path and verb != "Delete":
            bodies.append(body)
    return changes_in_hunks("".join(bodies).split("\n")) if bodies else None
