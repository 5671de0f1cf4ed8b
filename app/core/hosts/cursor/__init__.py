"""The editor Cursor. Its chats are in `User/globalStorage/state.vscdb`, in the system's folder for applications."""

from typing import TYPE_CHECKING

from app.core.hosts.base import Host, ToolNames
from app.core.hosts.cursor.caller import CALLER_RULE
from app.core.hosts.cursor.mcp import MCP_CONFIG
from app.core.hosts.locations import Location, OtherLogs
from app.core.hosts.storage import Database
from app.core.system import platform

if TYPE_CHECKING:
    from app.core.hosts.reading.database import DatabaseParser

DATABASE_NAME = "state.vscdb"
SHELL_TOOLS = ("run_terminal_cmd", "run_terminal_command_v2")
_LOG_FOLDERS = ("User/globalStorage",)


def editor_location() -> Location:
    if platform.WINDOWS:
        return Location("AppData/Roaming/Cursor", {"APPDATA": "Cursor"})
    if platform.MACOS:
        return Location("Library/Application Support/Cursor")
    return Location(".config/Cursor", {"XDG_CONFIG_HOME": "Cursor"})


def _pick_logs(names: list[str]) -> list[str]:
    return [name for name in names if name == DATABASE_NAME]


def _load_parser() -> "type[DatabaseParser]":
    from app.core.hosts.cursor.database import CursorDatabaseParser

    return CursorDatabaseParser


HOST = Host(
    host="cursor",
    label="Cursor",
    program="cursor",
    root_location=Location(".cursor"),
    # `~/.cursor` has no such folder. It is listed for the roots that the user adds, which may be laid out like
    # `editor_location()`.
    log_folders=_LOG_FOLDERS,
    other_logs=(OtherLogs(editor_location(), _LOG_FOLDERS),),
    pick_logs=_pick_logs,
    storages=(Database(_load_parser),),
    tools=ToolNames(
        shell=SHELL_TOOLS,
        edit=("edit_file", "edit_file_v2", "search_replace", "write", "MultiEdit", "edit_notebook", "delete_file"),
        patch=("apply_patch",),
    ),
    forks_share_ids=True,
    mcp_config=MCP_CONFIG,
    caller_rule=CALLER_RULE,
)
