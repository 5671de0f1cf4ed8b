"""Cline's command line. It rewrites `sessions/<id>/<id>.messages.json`, and has a manifest `<id>.json` beside it."""

from typing import TYPE_CHECKING

from app.core.hosts.base import Host, ToolNames
from app.core.hosts.cline.caller import CALLER_RULE
from app.core.hosts.cline.mcp import MCP_CONFIG
from app.core.hosts.locations import Location, OtherLogs
from app.core.hosts.storage import RewrittenFile

if TYPE_CHECKING:
    from app.core.hosts.reading.rewritten import RewrittenFileParser

LOG_SUFFIX = ".messages.json"


def manifest_path(log: str) -> str:
    return log.removesuffix(LOG_SUFFIX) + ".json"


def _pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name.endswith(LOG_SUFFIX)]


def _load_parser() -> "type[RewrittenFileParser]":
    from app.core.hosts.cline.parser import ClineParser

    return ClineParser


HOST = Host(
    host="cline",
    label="Cline",
    program="cline",
    root_location=Location(".cline/data", {"CLINE_DATA_DIR": "", "CLINE_DIR": "data"}),
    log_folders=("sessions/*",),
    other_logs=(OtherLogs(Location("", {"CLINE_SESSION_DATA_DIR": ""}), log_folders=("*",)),),
    pick_logs=_pick_logs,
    storages=(RewrittenFile(_load_parser, side_file=manifest_path),),
    tools=ToolNames(shell=("run_commands",), edit=("editor",), patch=("apply_patch",)),
    forks_share_ids=True,
    resume_command=("cline", "--id"),
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
