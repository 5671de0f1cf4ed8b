"""The logs that have something new, sorted by workspace."""

import os
import time
import zlib
from typing import TYPE_CHECKING

from app.core.errors import Problem
from app.core.hosts.base import LogHeader
from app.core.recording.routing import Router, read_header
from app.core.recording.scanner import LogFile, LogScanner, host_roots
from app.core.store.catalog.logs import LogRow, LogStatus
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher
    from app.core.store.transaction import Transaction

CHEAP_SCAN_SECONDS = 0.002


class Backlog:
    def __init__(self, store: Store, watcher: "Watcher | None") -> None:
        self._store = store
        self._watcher = watcher
        self.scanner = LogScanner()
        self._scan_seconds = 0.0
        self._epoch = ""
        self._policy: object = None
        self._unrouted: dict[str, LogFile] = {}
        self._waiting: dict[str, dict[str, LogFile]] = {}
        self._started: dict[str, int] = {}

    @property
    def is_outdated(self) -> bool:
        """The cache was emptied, or some log is to be read again."""
        return self._policy is not None and self._epoch != self._store.catalog.state.epoch()

    @property
    def needs_routing(self) -> bool:
        return bool(self._unrouted)

    def look(self, rescan: bool) -> None:
        """Notice changed logs; while recording is off, there are none. Needs no lock."""
        store = self._store
        settings = self._store.settings
        if not settings.recording:
            self._policy = None
            self._unrouted = {}
            self._waiting = {}
            return
        roots = host_roots(store.folders, settings)
        policy = roots, self._left_out()
        afresh = policy != self._policy or self.is_outdated
        hints = self._watcher.take_hints() if self._watcher else None
        if afresh or rescan or hints is None or self._scan_seconds < CHEAP_SCAN_SECONDS:
            began = time.thread_time()
            changed = self.scanner.scan(roots, in_a_hurry=not rescan)
            self._scan_seconds = time.thread_time() - began
        else:
            changed = self.scanner.glance(hints)
        if afresh:
            self._policy = policy
            self._epoch = store.catalog.state.epoch()
            self._unrouted = {}
            self._waiting = {}
        self._sort(list(self.scanner.logs.values()) if afresh else changed)

    def forget_looks(self) -> None:
        """Have the next look compare every log with the catalog, those that could not be read too."""
        self._policy = None

    def route(self, transaction: "Transaction") -> None:
        """Give each new log its workspace, and register those."""
        store = self._store
        catalog = transaction.catalog
        router = Router(self._store)
        exclusions = store.exclusions()
        self._sort(list(self._unrouted.values()))  # another process may have been quicker
        recorded: list[tuple[LogFile, LogHeader, Workspace]] = []
        for _path, log in sorted(self._unrouted.items()):
            header = read_header(log)
            catalog.problems.remove(log.path)
            if isinstance(header, LogHeader) and not header.subagent:
                workspace = router.home_of(log.source, header)
                if not exclusions.leaves_out(workspace.path, header.cwd):
                    recorded.append((log, header, workspace))
                    continue
            elif isinstance(header, Problem):
                catalog.problems.put("", header)
            # A file that was only out of reach is tried again by the next process, though it has not changed.
            stamp = log.stamp + self._left_out() if os.access(log.path, os.R_OK) else ""
            catalog.logs.put(LogRow(log.path, log.source.host, "", "", stamp))
        if new := [workspace.path for _log, _header, workspace in recorded if not workspace.id]:
            store.placement.register(new, router.host_names())
        for log, header, workspace in recorded:
            brain = workspace.id or store.registry.at(workspace.path).id
            catalog.logs.put(
                LogRow(log.path, log.source.host, header.session, brain, started=header.started, cwd=header.cwd)
            )
            self._wait(log, brain, header.started)
        self._unrouted = {}

    def waiting(self, workspace: Workspace) -> list[LogFile]:
        """Oldest first, so that a message belongs to the session that said it and not to a fork."""
        logs = self._waiting.get(workspace.id, {}).values()
        return sorted(logs, key=lambda log: (self._started[log.path], log.path))

    def done(self, workspace: Workspace, log: LogFile) -> None:
        self._waiting[workspace.id].pop(log.path, None)

    def _left_out(self) -> str:
        """Part of the stamp of each log that is not recorded, so that it is looked at again when these change."""
        settings = self._store.settings
        return f":{zlib.crc32(repr((settings.exclude, settings.skipped)).encode())}"

    def _sort(self, logs: list[LogFile]) -> None:
        if not logs:
            return
        is_every_log = len(logs) == len(self.scanner.logs)
        statuses = self._store.catalog.logs.statuses(None if is_every_log else [log.path for log in logs])
        unknown = LogStatus()
        left_out = self._left_out()
        exclusions = self._store.exclusions()
        known = {workspace.id: workspace for workspace in self._store.registry.all()}
        for log in logs:
            status = statuses.get(log.path, unknown)
            self._unrouted.pop(log.path, None)
            if status.brain in known:
                if status.stamp != log.stamp and not exclusions.leaves_out(known[status.brain].path, status.cwd):
                    self._wait(log, status.brain, status.started)
            elif status.stamp != log.stamp + left_out:
                self._unrouted[log.path] = log

    def _wait(self, log: LogFile, brain: str, started: int) -> None:
        self._waiting.setdefault(brain, {})[log.path] = log
        self._started[log.path] = started
