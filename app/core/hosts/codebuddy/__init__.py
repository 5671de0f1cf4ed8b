"""CodeBuddy Code. Its logs are `projects/<slug>/<session id>.jsonl`. Subagents' logs lie deeper."""

from app.core.hosts.base import Host, Parser, ToolNames, logs_in_subagents_folder, pick_jsonl_logs
from app.core.hosts.codebuddy.caller import CALLER_RULE
from app.core.hosts.codebuddy.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines


def _recognizes_log(path: str) -> bool:
    from app.core.hosts.codebuddy.schema import is_own_log

    return is_own_log(path)


def _load_parser() -> type[Parser]:
    from app.core.hosts.codebuddy.parser import CodeBuddyParser

    return CodeBuddyParser


HOST = Host(
    host="codebuddy",
    label="CodeBuddy",
    program="codebuddy",
    root_location=Location(".codebuddy", {"CODEBUDDY_CONFIG_DIR": ""}),
    log_folders=("projects/*",),
    pick_logs=pick_jsonl_logs,
    subagent_logs=logs_in_subagents_folder,
    recognizes_log=_recognizes_log,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("Bash", "PowerShell"), edit=("Edit", "Write", "MultiEdit", "NotebookEdit")),
    forks_share_ids=True,
    resume_command=("codebuddy", "--resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
