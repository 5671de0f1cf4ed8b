"""Qwen Code. Its logs are `projects/<slug>/chats/<session id>.jsonl`. Subagents' logs lie elsewhere."""

from pathlib import Path

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.locations import Location, OtherLogs
from app.core.hosts.qwen.caller import CALLER_RULE
from app.core.hosts.qwen.mcp import MCP_CONFIG
from app.core.hosts.storage import AppendedLines

ARCHIVE_FOLDERS = "projects/*/chats/archive"
LOG_FOLDERS = ("projects/*/chats", ARCHIVE_FOLDERS)


def _pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name.endswith(".jsonl") and not name.endswith(".ledger.jsonl")]


def _archived_sessions(root: Path) -> set[str]:
    return {log.stem for log in root.glob(f"{ARCHIVE_FOLDERS}/*.jsonl")}


def _load_parser() -> type[Parser]:
    from app.core.hosts.qwen.parser import QwenParser

    return QwenParser


HOST = Host(
    host="qwen",
    label="Qwen Code",
    program="qwen",
    root_location=Location(".qwen", {"QWEN_HOME": ""}),
    log_folders=LOG_FOLDERS,
    other_logs=(OtherLogs(Location("", {"QWEN_RUNTIME_DIR": ""}), LOG_FOLDERS),),
    pick_logs=_pick_logs,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("run_shell_command",), edit=("edit", "write_file", "notebook_edit"), script=("exec",)),
    move_marker=b'"cwd"',
    resume_command=("qwen", "--resume"),
    archived_sessions=_archived_sessions,
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
