"""OpenClaw. Each agent has a database in `agents/<agent>/agent/`. Older logs, and archived ones, are in `sessions/`."""

import re
from typing import TYPE_CHECKING

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.locations import Location
from app.core.hosts.openclaw.caller import CALLER_RULE
from app.core.hosts.openclaw.mcp import MCP_CONFIG
from app.core.hosts.storage import AppendedLines, Database, log_file

if TYPE_CHECKING:
    from app.core.hosts.openclaw.database import OpenClawDatabaseParser

DATABASE_NAME = "openclaw-agent.sqlite"
# A log is "<id>.jsonl" or "<id>.<digits>.jsonl". An archived one has ".reset.…" or ".deleted.…" after that. Copies and
# traces of a session, such as "<id>.checkpoint.<uuid>.jsonl", do not match.
_LOG_NAME = r"[^.]+(?:\.\d+)?\.jsonl(?:\.(?:reset|deleted)\..+)?"


def pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name == DATABASE_NAME or re.fullmatch(_LOG_NAME, name)]


def _load_database_parser() -> "type[OpenClawDatabaseParser]":
    from app.core.hosts.openclaw.database import OpenClawDatabaseParser

    return OpenClawDatabaseParser


def _load_file_parser() -> type[Parser]:
    from app.core.hosts.openclaw.files import OpenClawFileParser

    return OpenClawFileParser


def _session_key(log: str, session: str) -> str:
    """Return the key by which OpenClaw resumes the session's conversation.

    A key leads only to the latest session of its conversation, so the result is "" for an earlier session.
    """
    if log_file(log) != log:
        parser = _load_database_parser()
        return parser.run_query(log, parser.query_current_key)

    from app.core.hosts.openclaw.files import index_row

    return index_row(log, session).key


HOST = Host(
    host="openclaw",
    label="OpenClaw",
    program="openclaw",
    root_location=Location(".openclaw", {"OPENCLAW_STATE_DIR": "", "OPENCLAW_HOME": ".openclaw"}),
    log_folders=("agents/*/agent", "agents/*/sessions"),
    pick_logs=pick_logs,
    storages=(Database(_load_database_parser, suffixes=(DATABASE_NAME,)), AppendedLines(_load_file_parser)),
    tools=ToolNames(shell=("exec", "bash"), edit=("edit", "write"), patch=("apply_patch",)),
    forks_share_ids=True,
    resume_command=("openclaw", "tui", "--session"),
    resume_name=_session_key,
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
