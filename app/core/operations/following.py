"""Recording as it happens, for the window's recording process and `sync --watch`."""

import time
from collections.abc import Iterator
from datetime import date

from app.core.errors import Problem, UserError, describe
from app.core.operations.checkpoints import checkpoints_since
from app.core.operations.memory import Memory
from app.core.operations.recording import RenameFinder
from app.core.operations.status import all_problems
from app.core.recording.catch_up import feeds
from app.core.recording.watcher import WatchedFolder, Watcher, log_folders
from app.core.results import CheckpointInfo, SyncReport
from app.core.system import log
from app.core.system.polling import PollInterval
from app.core.tree import hooks as tree

# How often to check whether anything is due, while no file event comes.
TICK_SECONDS = 1.0
# The pause after a file event, which lets a burst of them end.
GATHER_SECONDS = 0.05
# A long import reports this often.
SLICE_SECONDS = 2.0
# An older checkpoint is history and is not announced.
FRESH_CHECKPOINT_MS = 60_000
REMEMBERED_CHECKPOINTS = 200
# Each watch takes threads and a scarce system resource, so only the most recently active brains get one.
WATCHED_BRAINS = 24


class Follower:
    """Catches up whenever a file event comes, and polls as well, because file events can be lost."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._store = memory.store
        self._watcher = Watcher()
        memory.use_watcher(self._watcher)
        # A rescan looks at every log. A glance looks only where writing is likely.
        self._rescans = PollInterval(shortest_seconds=1.5, longest_seconds=60)
        self._glances = PollInterval(shortest_seconds=0.9, longest_seconds=10)
        self._renames = RenameFinder(memory)
        self._started = memory.clock.now()
        self._announced: list[CheckpointInfo] = []
        self._versions: dict[str, object] = {}
        self._problems: list[Problem] | None = None
        self._last_cleanup: date | None = None
        self._stopped = False

    def stop(self) -> None:
        """Make `reports` end. Can be called from any thread."""
        self._stopped = True
        self._watcher.woken.set()

    def wake(self) -> None:
        """Catch up now. Can be called from any thread."""
        self._watcher.woken.set()

    def reports(self) -> Iterator[SyncReport]:
        """Until `stop`: a report at the start, and whenever any process changes memory or its problems."""
        log.info("Recording")
        woken = True
        thorough = True
        was_indexing = False
        try:
            while not self._stopped:
                report = self._round(woken or was_indexing, thorough)
                if report and self._is_news(report, was_indexing):
                    self._problems = report.problems
                    yield report
                thorough = False
                was_indexing = bool(report and report.indexing)
                woken = not was_indexing and self._watcher.woken.wait(TICK_SECONDS)
                if woken:
                    time.sleep(GATHER_SECONDS)
                self._watcher.woken.clear()
        finally:
            self._watcher.close()

    def _is_news(self, report: SyncReport, was_indexing: bool) -> bool:
        return bool(report.changed) or report.problems != self._problems or report.indexing != was_indexing

    def _round(self, woken: bool, thorough: bool) -> SyncReport | None:
        """Catch up if there is a reason to. A failure becomes a problem, so that recording goes on."""
        try:
            return self._store.with_cache_repair(lambda: self._catch_up_if_due(woken, thorough))
        except (UserError, OSError) as error:
            problems = [Problem(str(self._store.folders.config), describe(error))]
            if problems != self._problems:  # a lasting failure is logged once, and not every second
                log.failure("Recording failed", error)
            return SyncReport(problems=problems)

    def _catch_up_if_due(self, woken: bool, thorough: bool) -> SyncReport | None:
        rescan = self._rescans.is_due
        interval = self._rescans if rescan else self._glances
        if not (interval.is_due or woken or self._is_behind()):
            return None
        with interval.running():
            report = self._catch_up(rescan, thorough)
        if report.changed or report.indexing:
            interval.use_shortest_pause()  # the time went into storing, and says nothing about the cost of looking
        if rescan and not report.indexing:
            self._watcher.watch(log_folders(self._store.folders, self._store.settings) + self._active_brain_folders())
        return report

    def _is_behind(self) -> bool:
        """Whether another process has changed memory, or a note file has changed."""
        if self._current_versions() != self._versions:
            return True
        return bool(feeds.due(self._store, tree, self._store.registry.all()))

    def _catch_up(self, rescan: bool, thorough: bool) -> SyncReport:
        if rescan:
            self._renames.look()
        # A failed write causes file events too, so trying it again at every event would never end.
        report = self._memory.catch_up(seconds=SLICE_SECONDS, rescan=rescan, thorough=thorough, retry_failed=rescan)
        today = self._store.clock.today()
        if not report.indexing and self._last_cleanup != today:
            self._last_cleanup = today
            tree.daily(self._store)
        versions = self._current_versions()
        report.changed = {path for path, version in versions.items() if version != self._versions.get(path)}
        self._versions = versions
        report.problems = all_problems(self._memory)
        if report.changed:
            report.checkpoints = self._new_checkpoints()
        return report

    def _new_checkpoints(self) -> list[CheckpointInfo]:
        """The fresh checkpoints that no report has had yet."""
        store = self._store
        since = max(self._started, store.clock.now() - FRESH_CHECKPOINT_MS)
        fresh = checkpoints_since(store, store.registry.all(), since)
        new = [checkpoint for checkpoint in fresh if checkpoint not in self._announced]
        self._announced = self._announced[-REMEMBERED_CHECKPOINTS:] + new
        return new

    def _current_versions(self) -> dict[str, object]:
        """By workspace path, a value that changes with anything that the window shows about that workspace."""
        store = self._store
        state = store.catalog.state
        revisions = state.revisions()
        shared = (state.epoch(), store.settings)
        return {workspace.path: (revisions.get(workspace.id), workspace, shared) for workspace in store.registry.all()}

    def _active_brain_folders(self) -> list[WatchedFolder]:
        store = self._store
        folders = []
        for brain in store.catalog.activity.recently_active_brains(WATCHED_BRAINS):
            if workspace := store.registry.by_id(brain):
                folders.append(WatchedFolder(str(store.placement.brain(workspace).folder.path)))
        return folders
