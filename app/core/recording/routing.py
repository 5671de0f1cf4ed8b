"""Decides which workspace each log belongs to."""

import os
import time
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from app.core.errors import Problem
from app.core.hosts.base import Host, LogHeader, UnreadableLog, reading_host_file
from app.core.recording.log_problems import unreadable_log_problem
from app.core.recording.scanner import LogFile, host_roots
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical
from app.core.system.birth_time import birth_time_ns
from app.core.system.paths import is_within


def read_header(log: LogFile) -> LogHeader | Problem | None:
    """Return the log's header, a problem if it cannot be read, or None if too little has been written yet."""
    try:
        return log.source.header(log.path)
    except (UnreadableLog, OSError) as error:
        return unreadable_log_problem(log.path, error)


class Destination(NamedTuple):
    """Where a session belongs. The workspaces need not be registered yet."""

    workspace: Workspace
    # The workspace itself, or the skipped project that it lies in.
    project: Workspace
    is_left_out: bool


class Router:
    """Finds the workspaces of sessions. It caches its answers, so make a new one when workspaces or settings change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings = store.settings
        locator = store.locator
        self._canonical = cache(canonical)
        self._moves_from = cache(locator.tracker.moves_from)
        self._at = cache(locator.at)
        self._around = cache(locator.around)
        self._covering = cache(lambda path: locator.covering(locator.at(path)))

    def destination(self, host: Host, header: LogHeader, log_path: str = "", *, uses_cache: bool = True) -> Destination:
        """Return where the session's route leads, or else its start folder.

        With `uses_cache`, a session without a route stays in a brain that holds some of it already.
        """
        own = self._routed(host, header) or self._by_folder(host, header.cwd, log_path)
        if uses_cache and header.session and not self._routed(host, header):
            own = self._holder(host, header, own)
        project = own if own.is_registered else self._covering(own.path)
        is_left_out = self._store.locator.left_out.includes(project, header.cwd)
        # When a skip is lifted, each subfolder becomes the workspace that it would have been.
        stays_apart = is_left_out and project.records and is_within(own.path, project.path)
        return Destination(own if stays_apart else project, project, is_left_out)

    def host_names(self) -> dict[str, str]:
        """Return by path what the user calls workspaces in the hosts, where that is not the folder's name."""
        names = {}
        for host, root in host_roots(self._store.folders, self._settings):
            with suppress(UnreadableLog, OSError), reading_host_file(root):
                for path, name in host.workspace_names(root).items():
                    names[canonical(path)] = name
        return {path: name for path, name in names.items() if name != os.path.basename(path)}

    def _routed(self, host: Host, header: LogHeader) -> Workspace | None:
        workspace_id = self._store.decisions.routes.workspace_id(host.host, header.session)
        return self._store.registry.by_id(workspace_id) if workspace_id else None

    def _holder(self, host: Host, header: LogHeader, by_folder: Workspace) -> Workspace:
        items = self._store.catalog.items.of_session(header.session)
        holder_ids = [item.brain for item in items if item.host == host.host]
        if not holder_ids or by_folder.id in holder_ids:
            return by_folder
        return self._store.registry.by_id(holder_ids[0]) or by_folder

    def _by_folder(self, host: Host, cwd: str, log_path: str) -> Workspace:
        # A log that names no folder gets a placeholder. In a real workspace, that workspace's agents would see it.
        names_folder = bool(cwd) and "\0" not in cwd
        folder = self._canonical(cwd) if names_folder else f"({host.label})"
        for move in self._moves_from(folder):
            if _began_ns(log_path) < move.replaced_ns:
                folder = move.new_path
                break
        workspace = self._at(folder) if host.cwd_is_workspace else self._around(folder)
        return self._store.registry.refreshed(workspace)  # Looking at another folder may have shown it to have moved.


def _began_ns(log_path: str) -> int:
    """Return when a log was first written, as far as the file system tells. Without a log, that is now."""
    try:
        status = os.stat(log_path)
    except OSError:
        return time.time_ns()
    return min(birth_time_ns(log_path, status) or status.st_mtime_ns, status.st_mtime_ns)
