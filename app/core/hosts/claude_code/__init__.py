"""Claude Code. Its logs are `projects/<slug>/<session id>.jsonl`. Subagents' logs lie in `<session id>/subagents/`."""

from app.core.hosts.base import Host, Parser, ToolNames, logs_in_subagents_folder, pick_jsonl_logs
from app.core.hosts.claude_code.caller import ClaudeCodeCallerRule
from app.core.hosts.claude_code.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines


def _load_parser() -> type[Parser]:
    from app.core.hosts.claude_code.parser import ClaudeCodeParser

    return ClaudeCodeParser


HOST = Host(
    host="claude-code",
    label="Claude Code",
    program="claude",
    root_location=Location(".claude", {"CLAUDE_CONFIG_DIR": ""}),
    log_folders=("projects/*",),
    pick_logs=pick_jsonl_logs,
    subagent_logs=logs_in_subagents_folder,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("Bash", "PowerShell"), edit=("Edit", "Write", "MultiEdit", "NotebookEdit")),
    forks_share_ids=True,
    move_marker=b'"relocated"',
    resume_command=("claude", "--resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=ClaudeCodeCallerRule(),
)
