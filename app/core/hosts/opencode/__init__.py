"""OpenCode. Its sessions are in `opencode.db`. Before version 1.2 they were JSON files under `storage/`."""

import os
from typing import TYPE_CHECKING

from app.core.hosts.base import Host, ToolNames
from app.core.hosts.locations import Location
from app.core.hosts.opencode.caller import CALLER_RULE
from app.core.hosts.opencode.mcp import MCP_CONFIG
from app.core.hosts.storage import Database, RewrittenFile

if TYPE_CHECKING:
    from app.core.hosts.reading.database import DatabaseParser
    from app.core.hosts.reading.rewritten import RewrittenFileParser


def _pick_logs(names: list[str]) -> list[str]:
    """Pick the databases and the older session files. Each release channel has a database, as "opencode-dev.db"."""
    databases = [name for name in names if name.startswith("opencode") and name.endswith(".db")]
    return databases + [name for name in names if name.startswith("ses_") and name.endswith(".json")]


def storage_folder(log: str) -> str:
    """Take the path `storage/session/<project>/<session>.json`, and return that of `storage`."""
    return os.path.dirname(os.path.dirname(os.path.dirname(log)))


def message_folder(log: str) -> str:
    return os.path.join(storage_folder(log), "message", os.path.basename(log).removesuffix(".json"))


def _load_file_parser() -> "type[RewrittenFileParser]":
    from app.core.hosts.opencode.files import OpenCodeFileParser

    return OpenCodeFileParser


def _load_database_parser() -> "type[DatabaseParser]":
    from app.core.hosts.opencode.database import OpenCodeDatabaseParser

    return OpenCodeDatabaseParser


HOST = Host(
    host="opencode",
    label="OpenCode",
    program="opencode",
    root_location=Location(".local/share/opencode", {"XDG_DATA_HOME": "opencode"}),
    log_folders=("", "storage/session/*"),
    log_file_variable="OPENCODE_DB",
    pick_logs=_pick_logs,
    storages=(
        RewrittenFile(_load_file_parser, suffixes=(".json",), side_file=message_folder),
        Database(_load_database_parser, has_moves=True),
    ),
    tools=ToolNames(shell=("bash",), edit=("edit", "write", "multiedit"), patch=("apply_patch", "patch")),
    resume_command=("opencode", "-s"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
