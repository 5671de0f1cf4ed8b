"""Keeps track of the logs that have something new, and of the workspace that each belongs to."""

import os
import time
import zlib
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from app.core.errors import Problem
from app.core.hosts.base import LogHeader
from app.core.hosts.storage import log_file
from app.core.recording.log_places import LogPlace, log_places
from app.core.recording.routing import Router, read_headers, route_of
from app.core.recording.scanner import LogFile, LogScanner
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


class _RoutedLog(NamedTuple):
    """A log and the workspace that it is to be recorded in, which may not be registered yet."""

    log: LogFile
    header: LogHeader
    workspace: Workspace
    # See `LogRow.parts`.
    parts: str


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
        # The catalog's epoch and the settings that the backlog was built for. It is built again when either changes.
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
        self._store.locator.left_out.remember()
        router = Router(self._store)
        routed_logs = self._choose_workspaces(transaction.catalog, router)
        new_paths = [routed.workspace.path for routed in routed_logs if not routed.workspace.id]
        if new_paths:
            self._store.placement.register(new_paths, router.host_names())
        new_ids = {path: self._store.locator.at(path).id for path in set(new_paths)}
        routes = []
        for routed in routed_logs:
            workspace_id = routed.workspace.id or new_ids[routed.workspace.path]
            routes.append(route_of(routed.log.source, routed.header, workspace_id))
            _save_row(transaction.catalog, routed, workspace_id)
            self._add_pending(routed.log, workspace_id, routed.header.started)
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

    def _choose_workspaces(self, catalog: Catalog, router: Router) -> list[_RoutedLog]:
        """Return the unrouted logs that are to be recorded. Mark the others in the catalog as not recorded."""
        routed_logs = []
        left_out_paths = set()
        for path in sorted(self._unrouted):
            whole_log = self._unrouted[path]
            headers = read_headers(whole_log)
            catalog.problems.remove(path)
            if isinstance(headers, Problem):
                catalog.problems.put("", headers)
                headers = {}
            if not headers:
                self._mark_not_recorded(catalog, whole_log, parts="")
            for name, header in headers.items():
                log = replace(whole_log, path=name) if header.moved else whole_log
                parts = "" if header.moved else "\n".join(other for other in headers if other != path)
                workspace = router.home_of(log.source, header, log.modified_ns)
                if self._store.exclusions().leaves_out(workspace.path, header.cwd):
                    left_out_paths.update([workspace.path, header.cwd])
                    self._mark_not_recorded(catalog, log, parts)
                else:
                    routed_logs.append(_RoutedLog(log, header, workspace, parts))
        self._store.locator.left_out.remember(left_out_paths)
        return routed_logs

    def _mark_not_recorded(self, catalog: Catalog, log: LogFile, parts: str) -> None:
        # A file that may not be read gets no stamp, so that the next process tries it again even if it is unchanged.
        is_readable = os.access(log_file(log.path), os.R_OK)
        stamp = log.stamp + self._exclusions_stamp() if is_readable else ""
        catalog.logs.put(LogRow(log.path, log.source.host, stamp=stamp, parts=parts))

    def _exclusions_stamp(self) -> str:
        """Return a checksum of the excluded and skipped folders.

        It is appended to the stamp of each log that is not recorded, so the log is routed again when they change.
        """
        settings = self._store.settings
        exclusions = repr((settings.exclude, settings.skipped))
        return f":{zlib.crc32(exclusions.encode())}"

    def _classify(self, logs: list[LogFile]) -> None:
        """Compare the logs with the catalog, and add those that differ to the pending or the unrouted ones."""
        if not logs:
            return
        statuses = self._catalog_statuses(logs)
        unknown_status = LogStatus()
        exclusions_stamp = self._exclusions_stamp()
        exclusions = self._store.exclusions()
        workspaces = {workspace.id: workspace for workspace in self._store.registry.all()}

        def classify(log: LogFile, status: LogStatus, whole_log: LogFile) -> None:
            if workspace := workspaces.get(status.brain):
                if status.stamp != log.stamp and not exclusions.leaves_out(workspace.path, status.cwd):
                    self._add_pending(log, workspace.id, status.started)
            elif status.stamp != log.stamp + exclusions_stamp:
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


def _save_row(catalog: Catalog, routed: _RoutedLog, workspace_id: str) -> None:
    header = routed.header
    row = LogRow(
        path=routed.log.path,
        host=routed.log.source.host,
        session=header.session,
        brain=workspace_id,
        started=header.started,
        cwd=header.cwd,
        parts=routed.parts,
        moved=header.moved,
    )
    # A log is routed again whenever it grows while one of its parts is left out. The others keep their read positions.
    old_row = catalog.logs.get(row.path) if routed.parts or header.moved else None
    if old_row and (old_row.session, old_row.brain) == (row.session, row.brain):
        row.state = old_row.state
    catalog.logs.put(row)
