"""The parts of Copilot CLI's log records that are read, and of the file beside a log."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.dialogue import names

# Records that hold nothing that was said, or only repeat it: whole families by what precedes the dot, and single types.
IGNORED_FAMILIES = names("external_tool hook mcp model skill subagent system tool_search")
IGNORED_TYPES = names(
    """
    assistant.fusion_phase_completed assistant.fusion_phase_failed assistant.turn_end assistant.turn_start
    permission.assentDetected permission.carriedForward permission.contextualAuthorization
    permission.messageAuthorization permission.messageAuthorizationDegraded permission.messageAuthorizationRead
    permission.requested session.auto_mode_resolved session.autopilot_objective_changed session.binary_asset
    session.canvas.recorded session.canvas.removed session.compaction_start session.completion_receipt
    session.context_cleared session.error session.fusion_change_checkpoint session.fusion_commit_started
    session.fusion_completed session.fusion_handoff session.fusion_resolved session.fusion_route_failed
    session.handoff session.info session.mode_changed session.mode_notice_delivered
    session.model_deselected session.permission_recovery session.permissions_changed session.plan_changed
    session.remote_steerable_changed session.request_body_compression_disabled session.schedule_cancelled
    session.schedule_created session.schedule_rearmed session.session_limits_changed
    session.snapshot_rewind session.truncation session.usage_checkpoint session.warning
    session.workspace_file_changed tool.execution_start tool.user_requested
    """
)
# A YAML value that starts with one of these is quoted or a block, and needs a YAML parser.
YAML_INDICATORS = ('"', "'", "|", ">")


class Record(Struct, rename="camel", gc=False):
    """One line of a log."""

    type: str = ""
    id: str | None = None
    timestamp: str | None = None
    # Set for a subagent's records.
    agent_id: str | None = None
    data: Raw = Raw(b"{}")


class ToolRequest(Struct, rename="camel", gc=False):
    tool_call_id: str = ""
    name: str = ""
    arguments: Any = None


class Data(Struct, rename="camel", gc=False):
    """The fields of all types that are read."""

    session_id: str | None = None
    start_time: str | None = None
    context: Any = None
    cwd: str | None = None
    content: str | None = None
    source: str | None = None
    is_autopilot_continuation: bool | None = None
    reasoning_text: str | None = None
    tool_requests: list[ToolRequest] | None = None
    tool_call_id: str | None = None
    # Marks a subagent's records in older logs.
    parent_tool_call_id: str | None = None
    success: bool | None = None
    result: Any = None
    error: Any = None
    response: Any = None
    summary: str | None = None
    shell_execution: Any = None
    tool_telemetry: Any = None
    file_edits: list[Any] | None = None
    branch: str | None = None
    # The rest is for counting tokens.
    usage: Any = None
    model: str | None = None
    selected_model: str | None = None
    new_model: str | None = None
    api_call_id: str | None = None
    output_tokens: Any = None
    compaction_tokens_used: Any = None
    model_metrics: Any = None


decode_record = msgspec.json.Decoder(Record).decode
decode_data = msgspec.json.Decoder(Data).decode


def yaml_field(path: str, name: str) -> str:
    """Return a text at the top level of a YAML file, or "" if there is none."""
    try:
        document = Path(path).read_text("utf-8-sig", errors="replace")
    except FileNotFoundError:
        return ""
    # The value is the rest of the key's line, with the indented or empty lines that follow it.
    field = re.search(rf"^{name}: *(?P<value>.*(?:\n(?: .*)?)*)$", document, re.MULTILINE)
    value = field["value"].strip() if field else ""
    if not field or not value.startswith(YAML_INDICATORS):
        return "" if value == "null" else " ".join(line.strip() for line in value.splitlines())

    from ruamel.yaml import YAML  # slow to import, and seldom needed
    from ruamel.yaml.error import YAMLError

    with suppress(YAMLError, ValueError, RecursionError):
        return str(YAML(typ="safe", pure=True).load(field[0])[name])
    return ""
