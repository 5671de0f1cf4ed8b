"""Connects and disconnects one host, in all of the files that this takes."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from app.agent.connect.config_file import ConfigFile, Version, as_user_error
from app.agent.connect.host_lock import holding_host_lock
from app.agent.connect.parts import Entry, Part, additions
from app.agent.connect.undo import Undo
from app.core.errors import UserError
from app.core.hosts.base import Host
from app.core.hosts.mcp_config import ENTRY_NAME, ServerEntry
from app.core.system.folders import Folders


class Change(NamedTuple):
    file: ConfigFile
    version: Version

    @property
    def alters_text(self) -> bool:
        return self.version.text != self.file.original.text


class HostConfig:
    """All config files of one host. Each method reads them anew, and raises `UserError` like `ConfigFile`."""

    def __init__(self, folders: Folders, host: Host) -> None:
        assert host.mcp_config, "only a host that can be connected has a config"
        # The file that lists the host's MCP servers. "Our entry" is the one for this program.
        self.path = host.mcp_config_path(folders)
        self._folders = folders
        self._root = host.root_location
        self._entry = Entry(folders, host)
        self._additions = additions(host.mcp_config)
        self._parts: list[Part] = [self._entry, *self._additions]

    def server(self) -> ServerEntry | None:
        """Return what our entry starts, if there is one."""
        fields = self._find(self._entry)
        with as_user_error(self.path):
            return None if fields is None else self._entry.server(fields)

    def is_outdated(self) -> bool:
        """Return whether our entry lacks an option, or a setting that `connect` adds outside the entry is missing."""
        if self._entry.lacks_options(self._find(self._entry)):
            return True
        return any(self._find(addition) is None for addition in self._additions)

    def changes(self, *, connect: bool) -> list[Change]:
        if connect:
            return [Change(file, file.connected()) for file in self._files_in_use()]
        return [Change(file, file.disconnected()) for file in self._files_to_clean()]

    def apply(self, *, connect: bool) -> None:
        """Connect or disconnect the host. If one file cannot be written, those before it are put back."""
        with ExitStack() as locks:
            if self._entry.file.is_locked:
                locks.enter_context(holding_host_lock(self.path))
            begun: list[ConfigFile] = []
            try:
                for file, version in self.changes(connect=connect):
                    if version != file.original:
                        begun.append(file)
                        file.write(version)
            except UserError:
                for file in reversed(begun):
                    with suppress(UserError):
                        file.write(file.original)
                raise

    def _path_of(self, part: Part) -> Path:
        return part.file.path(self._folders, self._root)

    def _find(self, part: Part) -> Any:
        return ConfigFile(self._folders, self._path_of(part), [part]).find(part).value

    def _files_in_use(self) -> list[ConfigFile]:
        parts_by_path: dict[Path, list[Part]] = {}
        for part in self._parts:
            parts_by_path.setdefault(self._path_of(part), []).append(part)
        return [ConfigFile(self._folders, path, parts) for path, parts in parts_by_path.items()]

    def _files_to_clean(self) -> list[ConfigFile]:
        """Return the file for our entry, and every other file to which connecting has added something.

        All possible paths are checked, because the host may have switched to another one since connecting.
        """
        parts_by_path: dict[Path, list[Part]] = {}
        for part in self._parts:
            for path in part.file.possible_paths(self._folders, self._root):
                parts_by_path.setdefault(path, []).append(part)
        return [
            ConfigFile(self._folders, path, parts)
            for path, parts in parts_by_path.items()
            if path == self.path or Undo(self._folders, path).corrections()
        ]


def mentions_our_entry(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and ENTRY_NAME.encode() in path.read_bytes()
