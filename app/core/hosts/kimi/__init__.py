"""Kimi Code. Its logs are `sessions/<workspace>/<session id>/agents/main/wire.jsonl`, beside those of subagents."""

import os
from pathlib import Path

from app.core.hosts.base import Host, Parser, ToolNames, logs_below
from app.core.hosts.kimi.caller import CALLER_RULE
from app.core.hosts.kimi.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines

LOG_NAME = "wire.jsonl"
MAIN_AGENT = "main"


def state_path(log: str) -> str:
    """Return the path of the file with the session's folder and title."""
    agents_folder = os.path.dirname(os.path.dirname(log))
    return os.path.join(os.path.dirname(agents_folder), "state.json")


def _pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name == LOG_NAME]


def _subagent_logs(log: str) -> list[str]:
    agents_folder = os.path.dirname(os.path.dirname(log))
    return [path for path in logs_below(agents_folder, (LOG_NAME,)) if path != log]


def _archived_sessions(root: Path) -> set[str]:
    from app.core.hosts.kimi.files import archived_sessions

    return archived_sessions(root)


def _load_parser() -> type[Parser]:
    from app.core.hosts.kimi.parser import KimiParser

    return KimiParser


HOST = Host(
    host="kimi",
    label="Kimi Code",
    program="kimi",
    root_location=Location(".kimi-code", {"KIMI_CODE_HOME": ""}),
    log_folders=("sessions/*/*/agents/main",),
    pick_logs=_pick_logs,
    usual_log=LOG_NAME,
    subagent_logs=_subagent_logs,
    storages=(AppendedLines(_load_parser, side_file=state_path),),
    # "Shell", "WriteFile" and "StrReplaceFile" are in the sessions that were migrated from Kimi CLI.
    tools=ToolNames(shell=("Bash", "Shell"), edit=("Edit", "Write", "WriteFile", "StrReplaceFile")),
    forks_share_ids=True,
    resume_command=("kimi", "--session"),
    archived_sessions=_archived_sessions,
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
