"""Tells how one of OpenCode's tool calls ended, and how many lines it changed."""

import re

import msgspec

from app.core.hosts.asking import text_in
from app.core.hosts.endings import Ending
from app.core.hosts.opencode.schema import ToolMetadata, ToolState, decode_tool_metadata

SHELL_TOOL = "bash"
# The error of a call that was refused or interrupted.
_NOT_RUN = re.compile(
    r"""
    (?: Error: [ ] )?
    (?: The [ ] user [ ] (?: rejected | dismissed | has [ ] specified [ ] a [ ] rule )
      | Tool [ ] execution [ ] aborted )
    """,
    re.VERBOSE,
)
# OpenCode adds this to the output of a command that it has ended for taking too long.
_TIMEOUT_NOTE = "tool terminated command after exceeding timeout"
_PATCHED_PATH = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def metadata_of(state: ToolState) -> ToolMetadata:
    """Return what a built-in tool has noted. A plugin's tool may note anything, which is ignored."""
    try:
        return decode_tool_metadata(state.metadata) or ToolMetadata()
    except msgspec.ValidationError:
        return ToolMetadata()


def ending(tool: str, state: ToolState, metadata: ToolMetadata) -> Ending:
    if state.status == "error":
        return "refused" if metadata.interrupted or _NOT_RUN.match(str(state.error)) else "failed"
    if tool != SHELL_TOOL:
        return "passed"
    if metadata.exit is None:
        return "failed" if _TIMEOUT_NOTE in str(state.output) else ""
    return "failed" if metadata.exit else "passed"


def changed_lines(state: ToolState, metadata: ToolMetadata) -> dict[str, tuple[int, int]] | None:
    if metadata.files:
        # They are in the order of the patch, which may write their paths in another way.
        paths = _PATCHED_PATH.findall(text_in(state.input, "patchText"))
        pairs = zip(paths, metadata.files, strict=False)
        return {path: (file.additions, file.deletions) for path, file in pairs}
    diffs = [edit.filediff for edit in metadata.results or [metadata] if edit.filediff]
    if not diffs:
        return None
    added = sum(diff.additions for diff in diffs)
    removed = sum(diff.deletions for diff in diffs)
    return {text_in(state.input, "filePath"): (added, removed)}
