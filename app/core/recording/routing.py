"""Decides which workspace each log belongs to."""

import os
from contextlib import suppress

from app.core.errors import Problem
from app.core.hosts.base import Host, LogHeader, UnreadableLog, reading_host_file
from app.core.recording.log_problems import unreadable_log_problem
from app.core.recording.scanner import LogFile, host_roots
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical


def read_header(log: LogFile) -> LogHeader | Problem | None:
    """Return the log's header, a problem if it cannot be read, or None if too little has been written yet."""
    try:
        return log.source.header(log.path)
    except (UnreadableLog, OSError) as error:
        return unreadable_log_problem(log.path, error)


class Router:
    """Finds the workspaces of sessions. It caches its answers, so make a new one when workspaces or settings change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings = store.settings
        # By the host's `cwd_is_workspace` and the session's start folder.
        self._cache: dict[tuple[bool, str], Workspace] = {}

    def home_of(self, host: Host, header: LogHeader) -> Workspace:
        """Return the workspace that the session is stored in, or for a new session the one that it belongs to."""
        by_folder = self.workspace(host, header)
        items = self._store.catalog.items.of_session(header.session)
        holder_ids = [item.brain for item in items if item.host == host.host]
        if not holder_ids or by_folder.id in holder_ids:
            return by_folder
        return self._store.registry.by_id(holder_ids[0]) or by_folder

    def workspace(self, host: Host, header: LogHeader) -> Workspace:
        """Return the workspace of the folder that the session started in. It may not be registered yet."""
        key = (host.cwd_is_workspace, header.cwd)
        if key not in self._cache:
            self._cache[key] = self._workspace_of_folder(host, header.cwd)
        return self._cache[key]

    def host_names(self) -> dict[str, str]:
        """Return by path what the user calls workspaces in the hosts, where that is not the folder's name."""
        names = {}
        for host, root in host_roots(self._store.folders, self._settings):
            with suppress(UnreadableLog, OSError), reading_host_file(root):
                for path, name in host.workspace_names(root).items():
                    names[canonical(path)] = name
        return {path: name for path, name in names.items() if name != os.path.basename(path)}

    def _workspace_of_folder(self, host: Host, cwd: str) -> Workspace:
        # A log that names no folder gets a placeholder. In a real workspace, that workspace's agents would see it.
        names_folder = bool(cwd) and "\0" not in cwd
        folder = canonical(cwd) if names_folder else f"({host.label})"
        if host.cwd_is_workspace:
            return self._store.registry.at(folder)
        return self._store.registry.around(folder)
