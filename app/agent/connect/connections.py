"""Tells which hosts have the MCP server registered, and plans and applies connecting and disconnecting them."""

import os
import shutil
from collections.abc import Iterable
from typing import Literal

from app.agent.connect.config_file import ConfigFile
from app.agent.connect.host_config import HostConfig, mentions_our_entry
from app.core.errors import Problem, UserError, describe
from app.core.hosts import CONNECTABLE_HOSTS
from app.core.hosts.base import Host
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.operations.recording import start_recording
from app.core.results import Result
from app.core.system.folders import Folders

State = Literal["not-installed", "not-connected", "connected", "outdated", "command-gone", "unreadable"]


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
    """A change to a host's config files that has not been made yet."""

    host: str
    # The file for our entry.
    path: str
    # False for a plan to disconnect.
    connects: bool
    # False if the files are already as wanted.
    changes: bool
    # For the user to confirm.
    description: str


def connections(folders: Folders) -> list[Connection]:
    return [_connection(folders, host) for host in CONNECTABLE_HOSTS.values()]


def connection_problems(folders: Folders) -> list[Problem]:
    return [connection.problem for connection in connections(folders) if connection.problem]


def found_hosts(folders: Folders) -> list[str]:
    """Return the ids of the hosts that are on this machine and can be connected."""
    return [host.host for host in CONNECTABLE_HOSTS.values() if _is_installed(folders, host)]


def plan(folders: Folders, host: str, *, connect: bool) -> Plan:
    """Return what `apply` would change, and write nothing. Raises `UserError` for a config that cannot be edited."""
    config = HostConfig(folders, CONNECTABLE_HOSTS[host])
    files = [change.file for change in config.changes(connect=connect) if change.alters_text]
    if not files:
        template = _("{host} is connected already.") if connect else _("{host} is not connected.")
        paragraphs = [template.format(host=CONNECTABLE_HOSTS[host].label)]
    elif connect:
        paragraphs = [_describe_connecting(file, config) for file in files]
    else:
        paragraphs = _describe_disconnecting(files, config)
    description = "\n\n".join(paragraphs)
    return Plan(host=host, path=str(config.path), connects=connect, changes=bool(files), description=description)


def apply(memory: Memory, planned: Plan, skipped: Iterable[str] | None = None) -> None:
    """Connecting also starts recording. `skipped` then replaces the list of workspaces that are left out."""
    # The files are read again, because the host may have written to them since the plan was made.
    HostConfig(memory.folders, CONNECTABLE_HOSTS[planned.host]).apply(connect=planned.connects)
    if planned.connects:
        start_recording(memory, skipped)


def _describe_connecting(file: ConfigFile, config: HostConfig) -> str:
    if file.path == config.path and config.server():
        heading = _("In {path}, this will be set. What you have added to our entry stays:")
    else:
        heading = _("This will be added to {path}:")
    return f"{heading.format(path=file.path)}\n\n{file.preview()}"


def _describe_disconnecting(files: list[ConfigFile], config: HostConfig) -> list[str]:
    summary = _("Memory Calendar will be taken out of {path}. Nothing that is stored is deleted.")
    paragraphs = []
    for file in files:
        additions = file.removal_preview()
        if file.path == config.path or not additions:
            paragraphs.append(summary.format(path=file.path))
        if additions:
            paragraphs += [_("This will be removed from {path}:").format(path=file.path), additions]
    return paragraphs


def _connection(folders: Folders, host: Host) -> Connection:
    config = HostConfig(folders, host)
    path = str(config.path)

    def connection(state: State, command: str = "", problem: Problem | None = None) -> Connection:
        return Connection(host=host.host, label=host.label, state=state, path=path, command=command, problem=problem)

    try:
        server = config.server()
        is_outdated = server and config.is_outdated()
    except UserError as error:
        # A broken config is reported only if it mentions our server.
        problem = Problem(path, describe(error)) if mentions_our_entry(config.path) else None
        return connection("unreadable", problem=problem)
    if not server:
        return connection("not-connected" if _is_installed(folders, host) else "not-installed")

    remedy = _("Run `memory-calendar connect {host}`.").format(host=host.host)
    if not _command_exists(folders, server.command):
        reason = _("{host} starts {command}, which is gone.").format(host=host.label, command=server.command)
        return connection("command-gone", server.command, Problem(path, reason, remedy))
    if is_outdated:
        reason = _("{host} lacks settings that load the memory tools at the start and let them read without asking.")
        return connection("outdated", server.command, Problem(path, reason.format(host=host.label), remedy))
    return connection("connected", server.command)


def _is_installed(folders: Folders, host: Host) -> bool:
    has_files = os.path.exists(host.mcp_config_path(folders)) or os.path.isdir(host.root(folders))
    return has_files or _command_exists(folders, host.program)


def _command_exists(folders: Folders, command: str) -> bool:
    return shutil.which(command, path=folders.environment.get("PATH", "")) is not None
