"""Codex, the coding agent from OpenAI."""

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.codex import files
from app.core.hosts.codex.caller import CodexCallerRule
from app.core.hosts.codex.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines


def _load_parser() -> type[Parser]:
    from app.core.hosts.codex.parser import CodexParser

    return CodexParser


HOST = Host(
    host="codex",
    label="Codex",
    program="codex",
    root_location=Location(".codex", {"CODEX_HOME": ""}),
    log_folders=("sessions/*/*/*", files.ARCHIVE_FOLDER),
    pick_logs=files.pick_logs,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("shell", "shell_command", "exec_command", "local_shell"), patch=("apply_patch",)),
    forks_share_ids=True,
    resume_command=("codex", "resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=CodexCallerRule(),
    side_titles=files.session_titles,
    side_file=files.SESSION_INDEX,
    archived_sessions=files.archived_sessions,
)
