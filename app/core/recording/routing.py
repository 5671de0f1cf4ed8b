"""Decides which workspace each log belongs to."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from app.core.errors import Problem
from app.core.hosts.base import Host, LogHeader, UnreadableLog, reading_host_file
from app.core.hosts.reading.moves import moved_parts
from app.core.hosts.storage import log_file
from app.core.recording.log_places import host_roots
from app.core.recording.log_problems import unreadable_log_problem
from app.core.recording.removed_worktrees import WorktreeProjects
from app.core.recording.scanner import LogFile
from app.core.store.catalog.logs import LogRow
from app.core.store.locating.routes import Route
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical
from app.core.system.birth_time import birth_time_ns
from app.core.system.paths import is_within

# Finding destinations can change the list of workspaces, and is then repeated. It runs at most this many times.
MAX_ATTEMPTS = 3


class SessionStart(NamedTuple):
    """What tells where a session belongs."""

    host: Host
    header: LogHeader
    # Empty for a caller who has no log.
    log_path: str = ""
    # If the session moved to other folders, what took place in each is a "part" of the log. These are their names.
    parts: tuple[str, ...] = ()

    def route_to(self, workspace_id: str) -> Route:
        folder = self.header.cwd if self.header.moved else ""
        return Route(host=self.host.host, session_id=self.header.session, workspace=workspace_id, folder=folder)

    def row_in(self, workspace_id: str) -> LogRow:
        """Return the catalog's row for the log, before any of it is read."""
        return LogRow(
            path=self.log_path,
            host=self.host.host,
            session=self.header.session,
            brain=workspace_id,
            started=self.header.started,
            cwd=self.header.cwd,
            parts="\n".join(self.parts),
            moved=self.header.moved,
        )


class Destination(NamedTuple):
    """Where a session belongs. The workspaces need not be registered yet."""

    workspace: Workspace
    # The workspace itself, or the skipped project that it lies in.
    project: Workspace
    is_left_out: bool


def read_sessions(log: LogFile, subagents: dict[str, LogHeader] | None = None) -> list[SessionStart] | Problem:
    """Return a log's session and its parts in other folders, or a problem if the log cannot be read.

    There are none for a subagent's log, or while too little has been written. The header of a subagent whose
    parent is known is added to `subagents`, by the log's path.
    """
    try:
        header = log.source.header(log.path)
        if header and header.subagent and header.parent not in ("", header.session) and subagents is not None:
            subagents[log.path] = header
        if not header or header.subagent:
            return []
        parts = moved_parts(log.source, log.path, header)
    except (UnreadableLog, OSError) as error:
        return unreadable_log_problem(log.path, error)
    whole = SessionStart(log.source, header, log.path, tuple(parts))
    return [whole, *(SessionStart(log.source, part, name) for name, part in parts.items())]


def find_destinations(store: Store, sessions: Sequence[SessionStart], *, uses_cache: bool = True) -> list[Destination]:
    """Return where each session's route leads, or else its start folder.

    With `uses_cache`, a session without a route stays in a brain that holds some of it already.
    """
    for _attempt in range(MAX_ATTEMPTS):
        listing = store.registry.file.read()
        router = _Router(store, uses_cache=uses_cache)
        destinations = [router.destination(session) for session in sessions]
        # One session's folder may have shown that a workspace has moved, which changes the answer for another.
        if store.registry.file.read() is listing:
            break
    return destinations


def names_in_hosts(store: Store) -> dict[str, str]:
    """Return by path what the user calls workspaces in the hosts, where that is not the folder's name."""
    names = {}
    for host, root in host_roots(store.folders, store.settings):
        with suppress(UnreadableLog, OSError), reading_host_file(root):
            for path, name in host.workspace_names(root).items():
                names[canonical(path)] = name
    return {path: name for path, name in names.items() if name != os.path.basename(path)}


class _Router:
    """Looks at each folder only once, however many sessions started in it."""

    def __init__(self, store: Store, *, uses_cache: bool) -> None:
        self._store = store
        self._uses_cache = uses_cache
        locator = store.locator
        self._canonical = cache(canonical)
        self._moves_from = cache(locator.tracker.moves_from)
        self._check_not_excluded = cache(locator.tracker.check_not_excluded)
        self._worktree_projects = cache(lambda host: WorktreeProjects(store, host))
        self._at = cache(locator.at)
        self._around = cache(locator.around)
        self._covering = cache(lambda path: locator.covering(locator.at(path)))

    def destination(self, session: SessionStart) -> Destination:
        own = self._routed(session) or self._holder(session, by_folder=self._by_folder(session))
        self._check_not_excluded(own.path)
        project = own if own.is_registered else self._covering(own.path)
        is_left_out = self._store.locator.left_out.includes(project, session.header.cwd)
        # When a skip is lifted, each subfolder becomes the workspace that it would have been.
        stays_apart = is_left_out and project.records and is_within(own.path, project.path)
        return Destination(own if stays_apart else project, project, is_left_out)

    def _routed(self, session: SessionStart) -> Workspace | None:
        workspace_id = self._store.decisions.routes.workspace_id(*session.route_to("").key)
        return self._store.registry.by_id(workspace_id) if workspace_id else None

    def _holder(self, session: SessionStart, by_folder: Workspace) -> Workspace:
        """Return the workspace whose brain already holds packs of the session, or else `by_folder`."""
        if not self._uses_cache or not session.header.session:
            return by_folder
        has_moved = session.header.moved or bool(session.parts)
        if has_moved or self._store.decisions.routes.has_moved(session.host.host, session.header.session):
            return by_folder  # Another brain may hold another part of it.
        items = self._store.catalog.items.of_session(session.header.session)
        holder_ids = [item.brain for item in items if item.host == session.host.host]
        if not holder_ids or by_folder.id in holder_ids:
            return by_folder
        return self._store.registry.by_id(holder_ids[0]) or by_folder

    def _by_folder(self, session: SessionStart) -> Workspace:
        """Return the workspace of the session's start folder or, if that is a removed worktree, of its project."""
        workspace = self._of_folder(session, session.header.cwd)
        worktree = session.header.removed_worktree
        if not worktree or workspace.id or self._store.exclusions().leaves_out(workspace.path):
            return workspace
        project_folder = self._worktree_projects(session.host).folder_of(worktree)
        return self._of_folder(session, project_folder) if project_folder else workspace

    def _of_folder(self, session: SessionStart, cwd: str) -> Workspace:
        """Return the workspace of `cwd`, following the folder if it was moved after the session began."""
        # A log that names no folder gets a placeholder. In a real workspace, that workspace's agents would see it.
        names_folder = bool(cwd) and "\0" not in cwd
        folder = self._canonical(cwd) if names_folder else f"({session.host.label})"
        for move in self._moves_from(folder):
            if _began_ns(session) < move.replaced_ns:
                folder = move.new_path
                break
        return self._at(folder) if session.host.cwd_is_workspace else self._around(folder)


def _began_ns(session: SessionStart) -> int:
    """Return when a log was first written, as far as the file system tells. Without a log, that is now."""
    log_path = session.log_path
    if log_path != log_file(log_path) and not session.header.moved:  # A database is older than its sessions.
        return session.header.started * 10**6
    try:
        status = os.stat(log_path)
    except OSError:
        return time.time_ns()
    return min(birth_time_ns(log_path, status) or status.st_mtime_ns, status.st_mtime_ns)
