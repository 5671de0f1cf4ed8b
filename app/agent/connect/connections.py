"""Tells which hosts have the MCP server registered, and plans and applies connecting and disconnecting them."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from app.agent.connect.config_file import ConfigFile
from app.core.errors import Problem, UserError, describe
from app.core.hosts import CONNECTABLE_HOSTS
from app.core.hosts.base import Host
from app.core.hosts.mcp_config import ENTRY_NAME
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.operations.recording import start_recording
from app.core.results import Result
from app.core.system.folders import Folders

State = Literal["not-installed", "not-connected", "connected", "command-gone", "unreadable"]


class Connection(Result):
    host: str
    label: str
    state: State
    # The host's config file.
    path: str
    # What the host starts, if it has our entry.
    command: str = ""
    problem: Problem | None = None


class Plan(Result):
    """A change to a host's config file that has not been made yet."""

    host: str
    path: str
    # False for a plan to disconnect.
    connects: bool
    # False if the file is already as wanted.
    changes: bool
    # For the user to confirm.
    description: str


def connections(folders: Folders) -> list[Connection]:
    return [_connection(folders, host) for host in CONNECTABLE_HOSTS.values()]


def connection_problems(folders: Folders) -> list[Problem]:
    return [connection.problem for connection in connections(folders) if connection.problem]


def plan(folders: Folders, host: str, *, connect: bool) -> Plan:
    """Return what `apply` would change, and write nothing. Raises `UserError` for a config that cannot be edited."""
    file = ConfigFile(folders, CONNECTABLE_HOSTS[host])
    wanted_text = file.connected_text() if connect else file.disconnected_text()
    changes = wanted_text != file.text
    if changes:
        description = _describe_connecting(file) if connect else _describe_disconnecting(file)
    else:
        template = _("{host} is connected already.") if connect else _("{host} is not connected.")
        description = template.format(host=CONNECTABLE_HOSTS[host].label)
    return Plan(host=host, path=str(file.path), connects=connect, changes=changes, description=description)


def apply(memory: Memory, planned: Plan, skipped: Iterable[str] | None = None) -> None:
    """Connecting also starts recording. `skipped` then replaces the list of workspaces that are left out."""
    # The file is read again, because the host may have written to it since the plan was made.
    file = ConfigFile(memory.folders, CONNECTABLE_HOSTS[planned.host])
    if planned.connects:
        file.connect()
        start_recording(memory, skipped)
    else:
        file.disconnect()


def _describe_connecting(file: ConfigFile) -> str:
    heading = _("In {path}, this will replace our entry:") if file.entry else _("This will be added to {path}:")
    return f"{heading.format(path=file.path)}\n\n{file.entry_preview()}"


def _describe_disconnecting(file: ConfigFile) -> str:
    return _("Memory Calendar will be taken out of {path}. Nothing that is stored is deleted.").format(path=file.path)


def _connection(folders: Folders, host: Host) -> Connection:
    path = host.mcp_config_path(folders)

    def connection(state: State, command: str = "", problem: Problem | None = None) -> Connection:
        return Connection(
            host=host.host, label=host.label, state=state, path=str(path), command=command, problem=problem
        )

    try:
        entry = ConfigFile(folders, host).entry
    except UserError as error:
        # A broken config is our problem to report only if we are in it.
        problem = Problem(str(path), describe(error)) if _mentions_our_entry(path) else None
        return connection("unreadable", problem=problem)
    if not entry:
        return connection("not-connected" if _is_installed(folders, host) else "not-installed")
    if _command_exists(folders, entry.command):
        return connection("connected", entry.command)
    reason = _("{host} starts {command}, which is gone.").format(host=host.label, command=entry.command)
    remedy = _("Run `memory-calendar connect {host}`.").format(host=host.host)
    return connection("command-gone", entry.command, Problem(str(path), reason, remedy))


def _mentions_our_entry(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and ENTRY_NAME.encode() in path.read_bytes()


def _is_installed(folders: Folders, host: Host) -> bool:
    has_files = host.mcp_config_path(folders).exists() or host.root(folders).is_dir()
    return has_files or _command_exists(folders, host.program)


def _command_exists(folders: Folders, command: str) -> bool:
    return shutil.which(command, path=folders.environment.get("PATH", "")) is not None
