"""Pi. Its logs are `sessions/<slug>/<time>_<session id>.jsonl`."""

from app.core.hosts.base import Host, Parser, ToolNames, pick_jsonl_logs
from app.core.hosts.locations import Location, OtherLogs
from app.core.hosts.pi.caller import CALLER_RULE
from app.core.hosts.pi.mcp import MCP_CONFIG
from app.core.hosts.storage import AppendedLines


def _load_parser() -> type[Parser]:
    from app.core.hosts.pi.parser import PiParser

    return PiParser


def _recognizes_log(path: str) -> bool:
    return path.endswith(".jsonl") and _load_parser().read_header(path) is not None


HOST = Host(
    host="pi",
    label="Pi",
    program="pi",
    root_location=Location(".pi/agent", {"PI_CODING_AGENT_DIR": ""}),
    log_folders=("sessions/*",),
    other_logs=(OtherLogs(Location("", {"PI_CODING_AGENT_SESSION_DIR": ""}), log_folders=("", "*")),),
    pick_logs=pick_jsonl_logs,
    recognizes_log=_recognizes_log,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("bash", "powershell"), edit=("edit", "write")),
    forks_share_ids=True,
    resume_command=("pi", "--session"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
