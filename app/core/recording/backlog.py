"""The logs that have something new, sorted by workspace."""

import os
import time
import zlib
from typing import TYPE_CHECKING

from app.core.errors import Problem
from app.core.hosts.base import LogHeader
from app.core.memory import Memory
from app.core.recording.routing import Router, read_header
from app.core.recording.scanner import LogFile, LogScanner, host_roots
from app.core.store.catalog import LogRow
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher
    from app.core.store.transaction import Transaction

CHEAP_SCAN_SECONDS = 0.002


class Backlog:
    def __init__(self, memory: Memory, watcher: "Watcher | None") -> None:
        self._memory = memory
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
        return self._policy is not None and self._epoch != self._memory.catalog.fact("epoch")

    @property
    def needs_routing(self) -> bool:
        return bool(self._unrouted)

    def look(self, rescan: bool) -> None:
        """Notice changed logs; while recording is off, there are none. Needs no lock."""
        memory = self._memory
        settings = self._memory.settings
        if not settings.recording:
            self._policy = None
            self._unrouted = {}
            self._waiting = {}
            return
        roots = host_roots(memory.folders, settings)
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
            self._epoch = memory.catalog.fact("epoch")
            self._unrouted = {}
            self._waiting = {}
        self._sort(list(self.scanner.logs.values()) if afresh else changed)

    def forget_looks(self) -> None:
        """Have the next look compare every log with the catalog, those that could not be read too."""
        self._policy = None

    def route(self, transaction: "Transaction") -> None:
        """Give each new log its workspace, and register those."""
        memory = self._memory
        catalog = transaction.catalog
        router = Router(self._memory)
        self._sort(list(self._unrouted.values()))  # another process may have been quicker
        recorded: list[tuple[LogFile, LogHeader, Workspace]] = []
        for _path, log in sorted(self._unrouted.items()):
            header = read_header(log)
            catalog.remove_problem(log.path)
            if isinstance(header, LogHeader) and not header.subagent:
                workspace = router.home_of(log.source, header)
                if not router.is_left_out(workspace, header.cwd):
                    recorded.append((log, header, workspace))
                    continue
            elif isinstance(header, Problem):
                catalog.put_problem("", header)
            # A file that was only out of reach is tried again by the next process, though it has not changed.
            stamp = log.stamp + self._left_out() if os.access(log.path, os.R_OK) else ""
            catalog.put_log(LogRow(log.path, log.source.host, "", "", stamp))
        if new := [workspace.path for _log, _header, workspace in recorded if not workspace.id]:
            memory.placement.register(new, router.host_names())
        for log, header, workspace in recorded:
            brain = workspace.id or memory.registry.at(workspace.path).id
            catalog.put_log(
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
        settings = self._memory.settings
        return f":{zlib.crc32(repr((settings.exclude, settings.skipped)).encode())}"

    def _sort(self, logs: list[LogFile]) -> None:
        if not logs:
            return
        query = "SELECT path, brain, stamp, started, cwd FROM logs"
        catalog = self._memory.catalog
        if len(logs) == len(self.scanner.logs):
            listed = catalog.rows(query)
        else:
            listed = catalog.rows(f"{query} WHERE path IN (SELECT value FROM json_each(?))", [g.path for g in logs])
        rows = {row[0]: row for row in listed}
        left_out = self._left_out()
        router = Router(self._memory)
        known = {workspace.id: workspace for workspace in self._memory.registry.all()}
        for log in logs:
            _path, brain, stamp, started, cwd = rows.get(log.path, ("", "", "", 0, ""))
            self._unrouted.pop(log.path, None)
            if brain in known:
                if stamp != log.stamp and not router.is_left_out(known[brain], cwd):
                    self._wait(log, brain, started)
            elif stamp != log.stamp + left_out:
                self._unrouted[log.path] = log

    def _wait(self, log: LogFile, brain: str, started: int) -> None:
        self._waiting.setdefault(brain, {})[log.path] = log
        self._started[log.path] = started
