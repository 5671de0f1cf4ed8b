"""Keeps track of the logs that have something new, and of the workspace that each belongs to.

If a session moved to other folders, what took place in each is a "part" of its log, and is routed like a log of its
own. A "hidden" workspace has no brain. It is listed only to keep track of a folder that is excluded or skipped.
"""

import os
import time
import zlib
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from app.core.errors import Problem
from app.core.hosts.base import LogHeader
from app.core.hosts.storage import log_file, without_last_name
from app.core.recording.log_places import LogPlace, log_places
from app.core.recording.routing import Destination, SessionStart, find_destinations, names_in_hosts, read_sessions
from app.core.recording.scanner import LogFile, LogScanner
from app.core.recording.silences.new_sessions import note_new_sessions
from app.core.recording.work.subagents import parent_log, subagent_row
from app.core.store.catalog import Catalog
from app.core.store.catalog.logs import LogRow, LogStatus
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher
    from app.core.store.transaction import Transaction

# While a full scan takes less processor time than this, it is always preferred to following the watcher's hints.
CHEAP_SCAN_SECONDS = 0.002


class _LogSelection(NamedTuple):
    """The settings that decide which logs are recorded."""

    places: list[LogPlace]
    exclusions_stamp: str


class Backlog:
    """The logs that remain to be stored.

    `refresh` finds changed logs. A new one is unrouted until `route` gives it a workspace. After that it is pending
    in that workspace until `mark_done` is called.
    """

    def __init__(self, store: Store, watcher: "Watcher | None") -> None:
        self._store = store
        self._watcher = watcher
        self.scanner = LogScanner(listings_folder=store.folders.cache / "listings")
        self._last_scan_seconds = 0.0
        # What the backlog was built for. It is built again when either changes. The epoch is a value in the catalog
        # that changes when the cache is emptied or a log is marked to be read again.
        self._epoch = ""
        self._selection: _LogSelection | None = None
        # By path.
        self._unrouted: dict[str, LogFile] = {}
        # By workspace id, then by path.
        self._pending: dict[str, dict[str, LogFile]] = {}
        # When the session of each pending log started, by path.
        self._start_times: dict[str, int] = {}

    @property
    def is_outdated(self) -> bool:
        """Whether, since the last refresh, the cache was emptied or some log was marked to be read again."""
        return self._selection is not None and self._epoch != self._store.catalog.state.epoch()

    @property
    def needs_routing(self) -> bool:
        return bool(self._unrouted)

    def refresh(self, *, rescan: bool) -> None:
        """Add the logs that have changed. While recording is off the backlog is empty. This needs no lock.

        With `rescan`, every log is checked, whatever the watcher says.
        """
        settings = self._store.settings
        if not settings.recording:
            self._reset(selection=None)
            return
        places = [place for place in log_places(self._store.folders, settings) if settings.hosts.get(place.host.host)]
        selection = _LogSelection(places, self._exclusions_stamp())
        must_rebuild = selection != self._selection or self.is_outdated
        changed_logs = self._find_changed_logs(places, rescan=rescan, may_use_hints=not must_rebuild)
        if must_rebuild:
            self._reset(selection)
            self._epoch = self._store.catalog.state.epoch()
            self._classify(list(self.scanner.logs.values()))
        else:
            self._classify(changed_logs)

    def invalidate(self) -> None:
        """Make the next refresh compare every log with the catalog, including those that could not be read."""
        self._selection = None

    def route(self, transaction: "Transaction") -> None:
        """Give each unrouted log its workspace, and register the workspaces that are new."""
        # Another process may have routed some of them before this one got the lock.
        self._classify(list(self._unrouted.values()))
        self._store.locator.tracker.check_left_out()
        subagents: dict[str, LogHeader] = {}
        sessions = self._read_headers(transaction.catalog, subagents)
        destinations = find_destinations(self._store, sessions)
        workspaces = self._listed_workspaces(destinations)
        exclusions_stamp = self._exclusions_stamp()
        routes = []
        for session, destination, workspace in zip(sessions, destinations, workspaces, strict=True):
            log = self._log_of(session)
            routes.append(session.route_to(workspace.id))
            row = session.row_in(workspace.id)
            row.stamp = log.stamp + exclusions_stamp if workspace.hidden else ""
            if row.parts or row.moved:
                _keep_read_position(transaction.catalog, row)
            transaction.catalog.logs.put(row)
            if not destination.is_left_out:
                self._add_pending(log, workspace.id, session.header.started)
        self._route_subagents(transaction.catalog, subagents)
        note_new_sessions(self._store, list(zip(sessions, workspaces, strict=True)))
        transaction.decisions.routes.add(routes)
        self._unrouted = {}

    def pending(self, workspace: Workspace) -> list[LogFile]:
        """Return the workspace's pending logs.

        The oldest comes first, so that a message is stored with its original session and not with a fork.
        """
        logs = self._pending.get(workspace.id, {}).values()
        return sorted(logs, key=lambda log: (self._start_times[log.path], log.path))

    def mark_done(self, workspace: Workspace, log: LogFile) -> None:
        self._pending[workspace.id].pop(log.path, None)

    def _reset(self, selection: _LogSelection | None) -> None:
        self._selection = selection
        self._unrouted = {}
        self._pending = {}

    def _find_changed_logs(self, places: list[LogPlace], *, rescan: bool, may_use_hints: bool) -> list[LogFile]:
        """Follow the watcher's hints where a full scan is slow and not required. Otherwise scan every log."""
        # The hints are taken even when they are not used, because a full scan covers them.
        hints = self._watcher.take_hints() if self._watcher else None
        is_scan_slow = self._last_scan_seconds >= CHEAP_SCAN_SECONDS
        if hints is not None and may_use_hints and is_scan_slow and not rescan:
            return self.scanner.scan_likely(hints)
        scan_start = time.thread_time()
        changed_logs = self.scanner.scan(places, assume_usual_names=not rescan)
        self._last_scan_seconds = time.thread_time() - scan_start
        return changed_logs

    def _read_headers(self, catalog: Catalog, subagents: dict[str, LogHeader]) -> list[SessionStart]:
        """Return the sessions of the unrouted logs. Add subagents to `subagents`, and mark the rest as not recorded."""
        sessions = []
        for path in sorted(self._unrouted):
            log = self._unrouted[path]
            found = read_sessions(log, subagents)
            catalog.problems.remove(path)
            if isinstance(found, Problem):
                catalog.problems.put("", found)
            elif found or path in subagents:
                sessions += found
                continue
            # A file that may not be read gets no stamp, so that the next process tries it again even if unchanged.
            stamp = log.stamp if os.access(log_file(path), os.R_OK) else ""
            catalog.logs.put(LogRow(path, log.source.host, stamp=stamp))
        return sessions

    def _route_subagents(self, catalog: Catalog, subagents: dict[str, LogHeader]) -> None:
        """Make each subagent's log pending in its parent's workspace, if that records. A parent is the older."""
        for path, header in sorted(subagents.items(), key=lambda entry: entry[1].started):
            log = self._unrouted[path]
            parent = parent_log(catalog.logs, log.source.host, header)
            if not parent:
                catalog.logs.put(LogRow(path, log.source.host, stamp=log.stamp))
                continue
            row = subagent_row(catalog.logs, path, header, parent)
            workspace = self._store.registry.by_id(parent.brain)
            if workspace and workspace.records and not self._is_left_out(workspace, parent.cwd):
                self._add_pending(log, workspace.id, max(header.started, parent.started + 1))
            else:
                row.stamp = log.stamp
            catalog.logs.put(row)

    def _is_left_out(self, workspace: Workspace, start_folder: str) -> bool:
        return workspace.hidden or self._store.locator.left_out.includes(workspace, start_folder)

    def _log_of(self, session: SessionStart) -> LogFile:
        """Return the unrouted log of a session. For a part, that is the whole log under the part's name."""
        if not session.header.moved:
            return self._unrouted[session.log_path]
        return replace(self._unrouted[without_last_name(session.log_path)], path=session.log_path)

    def _listed_workspaces(self, destinations: list[Destination]) -> list[Workspace]:
        """Return each destination's entry in the registry. A new one is hidden while all its sessions are left out."""
        registry = self._store.registry
        recorded = [destination.workspace for destination in destinations if not destination.is_left_out]
        new_paths = [workspace.path for workspace in recorded if not workspace.is_registered]
        if new_paths:
            self._store.placement.register(new_paths, names_in_hosts(self._store))
        follow = self._store.locator.tracker.follow
        workspaces = [destination.workspace for destination in destinations]
        return [registry.by_id(workspace.id) or follow(workspace.path) for workspace in workspaces]

    def _exclusions_stamp(self) -> str:
        """Return a checksum of the excluded and skipped folders, and of the mutes, which may cover them too.

        It is appended to the stamp of a hidden workspace's log, so that the log is routed again when they change.
        """
        settings = self._store.settings
        if not settings.exclude and not settings.skipped:
            return ":"
        muted_ids = [workspace.id for workspace in self._store.registry.all() if not workspace.records]
        exclusions = repr((settings.exclude, settings.skipped, muted_ids))
        return f":{zlib.crc32(exclusions.encode())}"

    def _classify(self, logs: list[LogFile]) -> None:
        """Compare the logs with the catalog, and add those that differ to the pending or the unrouted ones."""
        if not logs:
            return
        statuses = self._catalog_statuses(logs)
        unknown_status = LogStatus()
        exclusions_stamp = self._exclusions_stamp()
        left_out = self._store.locator.left_out
        workspaces = {workspace.id: workspace for workspace in self._store.registry.all()}
        check_not_excluded = cache(self._store.locator.tracker.check_not_excluded)

        def is_recorded(workspace: Workspace, start_folder: str) -> bool:
            if left_out.includes(workspace, start_folder):
                return False
            check_not_excluded(workspace.path)
            return not left_out.includes(self._store.registry.refreshed(workspace), start_folder)

        def classify(log: LogFile, status: LogStatus, whole_log: LogFile) -> None:
            if workspace := workspaces.get(status.brain):
                if status.stamp != log.stamp and is_recorded(workspace, status.cwd):
                    self._add_pending(log, workspace.id, status.started)
            elif status.stamp != log.stamp + (exclusions_stamp if status.brain else ""):
                self._unrouted[whole_log.path] = whole_log

        for log in logs:
            status = statuses.get(log.path, unknown_status)
            self._unrouted.pop(log.path, None)
            classify(log, status, log)
            if status.parts:
                names = status.parts.split("\n")
                part_statuses = self._store.catalog.logs.statuses(names)
                for name in names:
                    classify(replace(log, path=name), part_statuses.get(name, unknown_status), log)

    def _catalog_statuses(self, logs: list[LogFile]) -> dict[str, LogStatus]:
        table = self._store.catalog.logs
        if len(logs) == len(self.scanner.logs):  # reading the whole table is faster than naming every path
            return table.statuses()
        return table.statuses([log.path for log in logs])

    def _add_pending(self, log: LogFile, workspace_id: str, start_time: int) -> None:
        self._pending.setdefault(workspace_id, {})[log.path] = log
        self._start_times[log.path] = start_time


def _keep_read_position(catalog: Catalog, row: LogRow) -> None:
    """Copy the saved read position into `row`, if the log still has the same session and workspace.

    A log is routed again whenever it grows while one of its parts is left out. Its other parts need not be read again.
    """
    old_row = catalog.logs.get(row.path)
    if old_row and (old_row.session, old_row.brain) == (row.session, row.brain):
        row.state = old_row.state
