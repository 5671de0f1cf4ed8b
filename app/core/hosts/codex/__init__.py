"""Codex, the coding agent from OpenAI."""

from pathlib import Path

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.codex import files
from app.core.hosts.codex.caller import CodexCallerRule
from app.core.hosts.codex.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines

# The tool through which the model calls other tools from JavaScript.
SCRIPT_TOOL = "exec"


def _load_parser() -> type[Parser]:
    from app.core.hosts.codex.parser import CodexParser

    return CodexParser


def _project_folders(root: Path) -> set[str]:
    from app.core.hosts.codex.header import session_folders

    return session_folders(root) | files.configured_projects(root)


HOST = Host(
    host="codex",
    label="Codex",
    program="codex",
    root_location=Location(".codex", {"CODEX_HOME": ""}),
    log_folders=files.LOG_FOLDERS,
    pick_logs=files.pick_logs,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(
        shell=("shell", "shell_command", "exec_command", "local_shell"), patch=("apply_patch",), script=(SCRIPT_TOOL,)
    ),
    forks_share_ids=True,
    resume_command=("codex", "resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=CodexCallerRule(),
    side_titles=files.session_titles,
    side_file=files.SESSION_INDEX,
    archived_sessions=files.archived_sessions,
    project_folders=_project_folders,
)
