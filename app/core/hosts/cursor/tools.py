"""Turns the tool call in one of Cursor's bubbles into events."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from app.core.hosts.asking import fields_in, objects_in, text_in
from app.core.hosts.base import LogEvent, tool_call, tool_result
from app.core.hosts.cursor import SHELL_TOOLS
from app.core.hosts.endings import Ending, set_ending
from app.core.hosts.model_calls import count_in
from app.core.hosts.values import parse_arguments

_PATH_NAMES = ("target_file", "target_notebook", "relativeWorkspacePath")
_STOPPED_STATUSES = ("cancelled", "rejected")


class ToolData(Struct, rename="camel"):
    name: str | None = None
    # The arguments as the model gave them, and as Cursor understood them. Both are JSON text, and may be missing.
    raw_args: Any = None
    params: Any = None
    result: Any = None
    error: Any = None
    status: Any = None
    user_decision: Any = None
    additional_data: Any = None


def tool_events(call_id: str, time: int, tool: ToolData) -> Iterator[LogEvent]:
    arguments = _arguments(tool)
    yield tool_call(call_id, time, name=tool.name or "", arguments=arguments)
    if not (tool.result or tool.error or tool.status in ("error", *_STOPPED_STATUSES)):
        return
    logged = parse_arguments(tool.result)
    fields = logged if isinstance(logged, dict) else {}
    if tool.name in SHELL_TOOLS and fields:
        output = text_in(fields, "output")
    else:
        output = _plain_text(logged) if tool.result else ""
    result = tool_result(call_id, time, "\n".join(filter(None, [output, _error_text(tool.error)])))
    set_ending(result, _ending(tool, fields))
    if path := text_in(arguments, "path") or text_in(arguments, "file_path"):
        counts = _changed_lines(tool, fields)
        result.changed_lines = {path: counts} if counts else None
    yield result


def _arguments(tool: ToolData) -> Any:
    """Return a call's arguments, with the one that names the edited file renamed to "path", as in other hosts."""
    arguments = parse_arguments(tool.raw_args) or parse_arguments(tool.params)
    if not isinstance(arguments, dict):
        return arguments
    return {("path" if name in _PATH_NAMES else name): value for name, value in arguments.items()}


def _ending(tool: ToolData, result: dict[str, Any]) -> Ending:
    statuses = (tool.status, tool.user_decision, text_in(tool.additional_data, "status"))
    if result.get("rejected") or any(status in _STOPPED_STATUSES for status in statuses):
        return "refused"
    if tool.name in SHELL_TOOLS:
        if result.get("isRunningInBackground") or "ABORTED" in text_in(result, "endedReason"):
            return ""
        exit_code = result.get("exitCodeV2", result.get("exitCode"))
        if isinstance(exit_code, int):
            return "failed" if exit_code else "passed"
    if tool.error or tool.status == "error":
        return "failed"
    if tool.name in SHELL_TOOLS and not result.get("notInterrupted"):
        return ""  # an exit code of 0 is left out, and only this tells that the command has ended
    return "passed" if tool.status == "completed" else ""


def _changed_lines(tool: ToolData, result: dict[str, Any]) -> tuple[int, int] | None:
    if lines := objects_in(fields_in(tool.additional_data, "precomputedDiff"), "lines"):
        types = [line.get("type") for line in lines]
        return types.count("added"), types.count("removed") + types.count("deleted")
    if chunks := objects_in(fields_in(result, "diff"), "chunks"):
        added = sum(count_in(chunk, "linesAdded") for chunk in chunks)
        removed = sum(count_in(chunk, "linesRemoved") for chunk in chunks)
        return added, removed
    return None


def _error_text(logged: Any) -> str:
    error = parse_arguments(logged)
    message = text_in(error, "modelVisibleErrorMessage") or text_in(error, "clientVisibleErrorMessage")
    return message or (_plain_text(error) if error else "")


def _plain_text(logged: Any) -> str:
    """Return JSON as plain text. Redaction and forgetting would miss escaped values."""
    value = parse_arguments(logged)
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_plain_text(field)}" for name, field in value.items())
    if isinstance(value, list):
        return "\n".join(_plain_text(entry) for entry in value)
    return str(value)
