"""Gemini CLI. Its logs are `tmp/<project>/chats/session-….jsonl`, formerly `.json`. Subagents' logs lie deeper."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from app.core.hosts.base import Host, Parser, ToolNames, logs_below
from app.core.hosts.gemini.caller import CALLER_RULE
from app.core.hosts.gemini.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines, RewrittenFile

if TYPE_CHECKING:
    from app.core.hosts.reading.rewritten import RewrittenFileParser

ID_START_CHARS = 8


def _pick_logs(names: list[str]) -> list[str]:
    """Pick the logs. Resuming a session copies its ".json" file to a ".jsonl" file, which is picked instead."""
    logs = {name for name in names if name.startswith("session-") and name.endswith((".json", ".jsonl"))}
    return [name for name in logs if f"{name}l" not in logs]


def _subagent_logs(log: str) -> list[str]:
    """Subagents' logs are in a folder named by the session's id. The log's name ends with the start of that id."""
    chats, name = os.path.split(log)
    id_start = os.path.splitext(name)[0][-ID_START_CHARS:]
    logs = []
    with suppress(OSError):
        for folder in os.listdir(chats):
            if folder.startswith(id_start):
                logs += logs_below(os.path.join(chats, folder), (".json", ".jsonl"))
    return logs


def _load_parser() -> type[Parser]:
    from app.core.hosts.gemini.parser import GeminiParser

    return GeminiParser


def _load_file_parser() -> "type[RewrittenFileParser]":
    from app.core.hosts.gemini.parser import GeminiFileParser

    return GeminiFileParser


HOST = Host(
    host="gemini",
    label="Gemini CLI",
    program="gemini",
    root_location=Location(".gemini", {"GEMINI_CLI_HOME": ".gemini"}),
    log_folders=("tmp/*/chats",),
    pick_logs=_pick_logs,
    subagent_logs=_subagent_logs,
    storages=(RewrittenFile(_load_file_parser, suffixes=(".json",)), AppendedLines(_load_parser)),
    tools=ToolNames(shell=("run_shell_command",), edit=("replace", "write_file")),
    forks_share_ids=True,
    resume_command=("gemini", "--resume"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
