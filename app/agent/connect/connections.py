"""Registers the MCP server with hosts, and takes it out again."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

import msgspec

from app.agent.connect.claude_code_config import ClaudeCodeConfig
from app.agent.connect.codex_config import CodexConfig
from app.agent.connect.dsh_config import DshConfig
from app.agent.connect.host_config import ENTRY_NAME, HostConfig, ServerEntry
from app.agent.connect.undo import Undo
from app.core.errors import Problem, UserError, describe
from app.core.hosts import HOSTS
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.operations.recording import start_recording
from app.core.results import Result
from app.core.system import files, platform
from app.core.system.folders import Folders

CONFIGS: dict[str, HostConfig] = {
    host: kind(HOSTS[host])
    for host, kind in (("dsh", DshConfig), ("claude-code", ClaudeCodeConfig), ("codex", CodexConfig))
}
STORE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
BOM = "\ufeff"
State = Literal["not-installed", "not-connected", "connected", "command-gone", "unreadable"]


class Connection(Result):
    host: str
    label: str
    state: State
    path: str
    """The host's config file."""
    command: str = ""
    """What the host starts, if it has our entry."""
    problem: Problem | None = None


class Plan(Result):
    host: str
    path: str
    connects: bool
    changes: bool
    """False if the file is as wanted already."""
    description: str
    """For the person to confirm."""


def connections(folders: Folders) -> list[Connection]:
    return [_connection(folders, host) for host in CONFIGS]


def connection_problems(folders: Folders) -> list[Problem]:
    """For `doctor`. A config that does not mention us is none of our business."""
    return [connection.problem for connection in connections(folders) if connection.problem]


def plan(folders: Folders, host: str, *, connect: bool) -> Plan:
    """What `apply` would change. Writes nothing; raises `UserError` for a config that cannot be edited."""
    file = _ConfigFile(folders, host)
    changes = (file.connected() if connect else file.disconnected()) != file.text
    path = str(file.path)
    names = {"host": file.config.source.label, "path": path}
    if not changes:
        text = _("{host} is connected already.") if connect else _("{host} is not connected.")
        return Plan(host, path, connect, False, text.format(**names))
    if not connect:
        text = _("Memory Calendar will be taken out of {path}. Nothing that is stored is deleted.")
        return Plan(host, path, connect, True, text.format(**names))
    text = _("In {path}, this will replace our entry:") if file.entry else _("This will be added to {path}:")
    shown = file.config.added("", ServerEntry(file.wanted.command, file.wanted.args, _variables(folders, file.config)))
    return Plan(host, path, connect, True, f"{text.format(**names)}\n\n{shown.rstrip()}")


def apply(memory: Memory, planned: Plan, skipped: Iterable[str] | None = None) -> None:
    """Connecting also starts recording; `skipped` then replaces the list of workspaces that are left out."""
    file = _ConfigFile(memory.folders, planned.host)  # afresh: the host may have written to it meanwhile
    text = file.connected() if planned.connects else file.disconnected()
    if text != file.text:
        if text and planned.connects and not file.entry:
            file.undo.remember(file.text, file.config.removed(text))
        file.write(text)
    if planned.connects:
        start_recording(memory, skipped)


class _ConfigFile:
    def __init__(self, folders: Folders, host: str) -> None:
        self._folders = folders
        self.config = CONFIGS[host]
        self.path = self.config.path(folders)
        self.undo = Undo(folders, self.path)
        with self._refusing():
            whole = self.path.read_bytes().decode() if self.path.exists() else None
            self._bom = BOM if whole and whole.startswith(BOM) else ""
            self.text = whole and whole.removeprefix(BOM)
            ours, self._rest = self.config.parse(self.text or "")
            self.entry = None if ours is None else msgspec.convert(ours, ServerEntry)

    @property
    def wanted(self) -> ServerEntry:
        """Variables that the person has added to our entry stay."""
        managed = {*STORE_VARIABLES, *(source.root_variable for source in HOSTS.values())}
        theirs = {name: value for name, value in (self.entry or ServerEntry()).env.items() if name not in managed}
        return ServerEntry(str(platform.own_command()), ["mcp"], _variables(self._folders, self.config) | theirs)

    def connected(self) -> str | None:
        if self.entry == self.wanted:
            return self.text
        if not os.path.isfile(self.wanted.command):
            raise UserError(_("{path} is missing. Install Memory Calendar again.").format(path=self.wanted.command))
        with self._refusing():
            return self._checked(self.config.added(self._without_ours(), self.wanted))

    def disconnected(self) -> str | None:
        with self._refusing():
            return self.undo.original(self._checked(self._without_ours())) if self.entry else self.text

    def write(self, text: str | None) -> None:
        target = self.path.resolve()
        if text is None:
            target.unlink()
            return
        if self.text is None:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(target, text.encode())  # private: hosts keep keys in these files
        else:
            files.rewrite_users_file(target, (self._bom + text).encode())

    def _without_ours(self) -> str:
        text = self.text or ""
        while self.config.parse(text)[0] is not None:
            if (shorter := self.config.removed(text)) == text:
                raise ValueError(_("its layout is unusual"))
            text = shorter
        return text

    def _checked(self, text: str) -> str:
        before, after = (json.dumps(r, sort_keys=True, default=str) for r in (self._rest, self.config.parse(text)[1]))
        if before != after:  # as text, since NaN equals nothing
            raise ValueError(_("its layout is unusual"))
        return text

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())[:120]
            text = _("{path} cannot be edited ({cause}), and was left as it is. Correct it, then try again.")
            raise UserError(text.format(path=self.path, cause=cause)) from None


def _variables(folders: Folders, config: HostConfig) -> dict[str, str]:
    """What the server needs to find the same logs, settings and store. Hosts do not pass these on."""
    roots = {
        other.source.root_variable: str(other.root(folders))
        for other in CONFIGS.values()
        if other is config or folders.environment.get(other.source.root_variable, "").strip()
    }
    return roots | {name: folders.environment[name] for name in STORE_VARIABLES if folders.environment.get(name)}


def _connection(folders: Folders, host: str) -> Connection:
    config = CONFIGS[host]
    path = config.path(folders)
    found = Connection(host, config.source.label, "not-connected", str(path))
    try:
        entry = _ConfigFile(folders, host).entry
    except UserError as error:
        found.state = "unreadable"
        if os.path.isfile(path) and os.access(path, os.R_OK) and ENTRY_NAME.encode() in path.read_bytes():
            found.problem = Problem(found.path, describe(error))
        return found
    search_path = folders.environment.get("PATH", "")
    if not entry:
        if not (path.exists() or config.root(folders).is_dir() or shutil.which(config.program, path=search_path)):
            found.state = "not-installed"
    elif shutil.which(entry.command, path=search_path):
        found.state = "connected"
        found.command = entry.command
    else:
        found.state = "command-gone"
        found.command = entry.command
        reason = _("{host} starts {command}, which is gone.").format(host=found.label, command=entry.command)
        found.problem = Problem(found.path, reason, _("Run `memory-calendar connect {host}`.").format(host=host))
    return found
