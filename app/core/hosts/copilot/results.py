"""Tells how one of Copilot CLI's tool calls ended, and how many lines it changed."""

import re

from app.core.hosts.asking import fields_in, text_in
from app.core.hosts.copilot.schema import Data
from app.core.hosts.endings import Ending
from app.core.hosts.model_calls import count_in
from app.core.hosts.values import parse_arguments

REFUSAL_CODES = ("rejected", "denied")
# The error of a call that was refused or interrupted, for the versions that log no code.
_NOT_FINISHED = re.compile(r"The user rejected|Permission denied and could not|(?:This|The) operation was aborted")
# The last line of a command's output, once it has ended and while it has not.
_EXITED = re.compile(r"<[^<>]*(?:exited|completed) with exit code (-?\d{1,12})>")
_NOT_EXITED = re.compile(r"<(?:waiting for )?command (?:started|with) .*?(?i:id): (?P<name>[^\s>]+)")


def ending(data: Data, output: str) -> Ending:
    """A command counts as a success in the log whatever its exit code is."""
    if data.success is False:
        is_refused = text_in(data.error, "code") in REFUSAL_CODES or _NOT_FINISHED.match(output)
        return "refused" if is_refused else "failed"
    exit_code = data.shell_execution.get("exitCode") if isinstance(data.shell_execution, dict) else None
    if exit_code is None and (exited := _EXITED.search(_last_line(output))):
        exit_code = int(exited[1])
    if exit_code is not None:
        return "failed" if exit_code else "passed"
    return "passed" if data.success and not running_command(output) else ""


def running_command(output: str) -> str:
    """Return Copilot CLI's name for a command that has not ended with this output, and otherwise ""."""
    note = _NOT_EXITED.match(_last_line(output))
    return note["name"] if note else ""


def changed_lines(data: Data) -> dict[str, tuple[int, int]] | None:
    """Return the counts from the call's telemetry. They are sums, so they are of no use if it changed several files."""
    metrics = fields_in(data.tool_telemetry, "metrics")
    if not data.success or "linesAdded" not in metrics:
        return None
    paths = parse_arguments(text_in(fields_in(data.tool_telemetry, "restrictedProperties"), "filePaths"))
    if not isinstance(paths, list):
        paths = [text_in(edit, "path") for edit in data.file_edits or ()]
    if len(paths) != 1:
        return None
    return {str(paths[0]): (count_in(metrics, "linesAdded"), count_in(metrics, "linesRemoved"))}


def _last_line(output: str) -> str:
    return output.rstrip().rpartition("\n")[2]
