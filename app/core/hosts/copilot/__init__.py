"""GitHub Copilot CLI. Its logs are `session-state/<session id>/events.jsonl`, formerly `<session id>.jsonl`."""

import os
import re

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.copilot.caller import CALLER_RULE
from app.core.hosts.copilot.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines

LOG_NAME = "events.jsonl"
# The session's id is a UUID.
OLDER_LOG_NAME = re.compile(r"[0-9a-f-]{36}\.jsonl")


def workspace_path(log: str) -> str:
    """Return the path of the file with the session's title."""
    return os.path.join(os.path.dirname(log), "workspace.yaml")


def _pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name == LOG_NAME or OLDER_LOG_NAME.fullmatch(name)]


def _load_parser() -> type[Parser]:
    from app.core.hosts.copilot.parser import CopilotParser

    return CopilotParser


HOST = Host(
    host="copilot",
    label="Copilot CLI",
    program="copilot",
    root_location=Location(".copilot", {"COPILOT_HOME": ""}),
    log_folders=("session-state/*", "session-state"),
    pick_logs=_pick_logs,
    usual_log=LOG_NAME,
    storages=(AppendedLines(_load_parser, side_file=workspace_path),),
    tools=ToolNames(
        shell=("bash", "powershell"), edit=("edit", "create", "str_replace_editor"), patch=("apply_patch",)
    ),
    forks_share_ids=True,
    move_marker=b'"cwd"',
    resume_command=("copilot", "--resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
