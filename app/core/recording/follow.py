"""Recording as it happens, for the window's worker and `sync --watch`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from app.core import checkpoints
from app.core.errors import Problem, UserError, describe
from app.core.memory import Memory
from app.core.recording.recorder import Recorder
from app.core.recording.watcher import Watcher, log_folders
from app.core.results import CheckpointInfo, Progress, SyncReport
from app.core.status import problems
from app.core.tree import hooks as tree

TICK_SECONDS = 1.0
GATHER_SECONDS = 0.05
"""Lets a burst of file events end."""
SLICE_SECONDS = 2.0
"""A long import reports this often."""
FRESH_MS = 60_000
ANNOUNCED = 200
WATCHED_BRAINS = 24
"""Each watch takes threads and a scarce system resource, so the rest are polled."""


class PollInterval:
    """Spaces out a repeated check, so that it takes under a thousandth of the processor however large things grow."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest = shortest
        self._longest = longest
        self._next = 0.0

    @property
    def is_due(self) -> bool:
        # The wall clock, because it runs on while the machine sleeps.
        return not 0 < self._next - time.time() <= self._longest

    def hasten(self) -> None:
        self._next = time.time() + self._shortest

    @contextmanager
    def running(self) -> Iterator[None]:
        began = time.thread_time()
        try:
            yield
        finally:
            self._next = time.time() + min(max((time.thread_time() - began) * 1500, self._shortest), self._longest)


class Follower:
    def __init__(self, memory: Memory, progress: Callable[[Progress], None] | None = None) -> None:
        self._memory = memory
        self._progress = progress
        self._watcher = Watcher()
        self._recorder = Recorder(memory, self._watcher)
        self._rescans = PollInterval(1.5, 60)
        self._glances = PollInterval(0.9, 10)
        self._since = memory.clock.now()
        self._announced: list[CheckpointInfo] = []
        self._versions: dict[str, object] = {}
        self._problems: list[Problem] | None = None
        self._cleaned: date | None = None
        self._stopped = False

    def stop(self) -> None:
        """From any thread."""
        self._stopped = True
        self._watcher.woken.set()

    def wake(self) -> None:
        """Look now. From any thread."""
        self._watcher.woken.set()

    def reports(self) -> Iterator[SyncReport]:
        """Until `stop`: a report at the start, and whenever memory or its problems change, by whichever process."""
        woken = True
        thorough = True
        indexing = False
        try:
            while not self._stopped:
                report = self._round(woken or indexing, thorough)
                if report and (report.changed or report.problems != self._problems or report.indexing != indexing):
                    self._problems = report.problems
                    yield report
                thorough = False
                indexing = bool(report and report.indexing)
                if woken := not indexing and self._watcher.woken.wait(TICK_SECONDS):
                    time.sleep(GATHER_SECONDS)
                self._watcher.woken.clear()
        finally:
            self._watcher.close()

    def _round(self, woken: bool, thorough: bool) -> SyncReport | None:
        try:
            return self._memory.healing(lambda: self._look(woken, thorough))
        except (UserError, OSError) as error:
            return SyncReport(problems=[Problem(str(self._memory.folders.config), describe(error))])

    def _look(self, woken: bool, thorough: bool) -> SyncReport | None:
        pace = self._rescans if self._rescans.is_due else self._glances
        if not (pace.is_due or woken or self._is_behind()):
            return None
        with pace.running():
            report = self._catch_up(rescan=pace is self._rescans, thorough=thorough)
        if report.changed or report.indexing:
            pace.hasten()  # that took long for what it stored, which says nothing about the cost of looking
        if pace is self._rescans and not report.indexing:
            self._watcher.watch([*log_folders(self._memory), *self._active_brains()])
        return report

    def _is_behind(self) -> bool:
        memory = self._memory
        return self._current_versions() != self._versions or bool(tree.stale(memory, memory.registry.all()))

    def _catch_up(self, rescan: bool, thorough: bool) -> SyncReport:
        memory = self._memory
        report = self._recorder.catch_up(
            seconds=SLICE_SECONDS, progress=self._progress, rescan=rescan, thorough=thorough
        )
        if not report.indexing and self._cleaned != (today := memory.clock.today()):
            self._cleaned = today
            tree.daily(memory)
        versions = self._current_versions()
        report.changed = {path for path, version in versions.items() if version != self._versions.get(path)}
        self._versions = versions
        report.problems = problems(memory, self._recorder, report)
        if report.changed:
            recent = checkpoints.since(memory, max(self._since, memory.clock.now() - FRESH_MS))
            report.checkpoints = [checkpoint for checkpoint in recent if checkpoint not in self._announced]
            self._announced = [*self._announced[-ANNOUNCED:], *report.checkpoints]
        return report

    def _current_versions(self) -> dict[str, object]:
        memory = self._memory
        changed = memory.catalog.facts("changed:")
        shared = (memory.catalog.fact("epoch"), memory.settings)
        return {w.path: (changed.get(w.id), w, shared) for w in memory.registry.all()}

    def _active_brains(self) -> list[str]:
        query = "SELECT brain FROM items WHERE kind = 'pack' GROUP BY brain ORDER BY max(start) DESC LIMIT ?"
        workspaces = (self._memory.registry.by_id(id) for (id,) in self._memory.catalog.rows(query, WATCHED_BRAINS))
        return [str(self._memory.brain(workspace).folder.path) for workspace in workspaces if workspace]
