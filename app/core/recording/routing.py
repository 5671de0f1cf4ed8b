"""Decides which workspace each log belongs to."""

import os
from contextlib import suppress

from app.core.errors import Problem
from app.core.hosts.base import Host, LogHeader, UnreadableLog, reading_host_file
from app.core.hosts.reading.moves import moved_parts
from app.core.recording.log_places import host_roots
from app.core.recording.log_problems import unreadable_log_problem
from app.core.recording.removed_worktrees import WorktreeProjects
from app.core.recording.scanner import LogFile
from app.core.store.locating.routes import Route
from app.core.store.locating.tracker import Predecessor
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical


def read_headers(log: LogFile) -> dict[str, LogHeader] | Problem:
    """Return by name the headers of a log and of its parts in other folders, or a problem if it cannot be read.

    There are none for a subagent's log, or while too little has been written.
    """
    try:
        header = log.source.header(log.path)
        if not header or header.subagent:
            return {}
        return {log.path: header} | moved_parts(log.source, log.path, header)
    except (UnreadableLog, OSError) as error:
        return unreadable_log_problem(log.path, error)


def route_of(host: Host, header: LogHeader, workspace_id: str) -> Route:
    folder = header.cwd if header.moved else ""
    return Route(host=host.host, session_id=header.session, workspace=workspace_id, folder=folder)


class Router:
    """Finds the workspaces of sessions. It caches its answers, so make a new one when workspaces or settings change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings = store.settings
        # By the host's id and the session's start folder.
        self._cache: dict[tuple[str, str], tuple[Workspace, Predecessor | None]] = {}
        # By host.
        self._worktree_projects: dict[str, WorktreeProjects] = {}

    def home_of(self, host: Host, header: LogHeader, written_ns: int | None = None) -> Workspace:
        """Like `workspace`, but a session without a route stays in a brain that holds some of it already."""
        routed = self._routed(host, header)
        if routed:
            return routed
        by_folder = self._by_header(host, header, written_ns)
        if header.moved or self._store.decisions.routes.has_moved(host.host, header.session):
            return by_folder  # Another brain may hold another part of it.
        items = self._store.catalog.items.of_session(header.session)
        holder_ids = [item.brain for item in items if item.host == host.host]
        if not holder_ids or by_folder.id in holder_ids:
            return by_folder
        return self._store.registry.by_id(holder_ids[0]) or by_folder

    def workspace(self, host: Host, header: LogHeader, written_ns: int | None = None) -> Workspace:
        """Return the workspace of the session's route, or else of its start folder. It may not be registered yet.

        `written_ns` is when the log was last written, which may be before the folder was replaced by another.
        """
        return self._routed(host, header) or self._by_header(host, header, written_ns)

    def host_names(self) -> dict[str, str]:
        """Return by path what the user calls workspaces in the hosts, where that is not the folder's name."""
        names = {}
        for host, root in host_roots(self._store.folders, self._settings):
            with suppress(UnreadableLog, OSError), reading_host_file(root):
                for path, name in host.workspace_names(root).items():
                    names[canonical(path)] = name
        return {path: name for path, name in names.items() if name != os.path.basename(path)}

    def _routed(self, host: Host, header: LogHeader) -> Workspace | None:
        workspace_id = self._store.decisions.routes.workspace_id(*route_of(host, header, "").key)
        return self._store.registry.by_id(workspace_id) if workspace_id else None

    def _by_header(self, host: Host, header: LogHeader, written_ns: int | None) -> Workspace:
        workspace = self._by_folder(host, header.cwd, written_ns)
        if not header.removed_worktree or workspace.id or self._store.exclusions().leaves_out(workspace.path):
            return workspace
        if host.host not in self._worktree_projects:
            self._worktree_projects[host.host] = WorktreeProjects(self._store, host)
        folder = self._worktree_projects[host.host].folder_of(header.removed_worktree)
        return self._by_folder(host, folder, written_ns) if folder else workspace

    def _by_folder(self, host: Host, cwd: str, written_ns: int | None) -> Workspace:
        key = (host.host, cwd)
        if key not in self._cache:
            workspace = self._workspace_of_folder(host, cwd)
            self._cache[key] = (workspace, self._store.locator.tracker.predecessor(workspace.path))
        workspace, predecessor = self._cache[key]
        if predecessor and written_ns is not None and written_ns < predecessor.replaced_ns:
            return predecessor.workspace
        return workspace

    def _workspace_of_folder(self, host: Host, cwd: str) -> Workspace:
        # A log that names no folder gets a placeholder. In a real workspace, that workspace's agents would see it.
        names_folder = bool(cwd) and "\0" not in cwd
        folder = canonical(cwd) if names_folder else f"({host.label})"
        locator = self._store.locator
        workspace = locator.at(folder) if host.cwd_is_workspace else locator.around(folder)
        return locator.covering(workspace)
