"""Brings memory up to date with the logs and the brains' folders. Every front does this before it answers."""

import math
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from app.core.errors import Problem, describe
from app.core.recording.backlog import Backlog
from app.core.results import Progress, SyncReport
from app.core.store.store import Store
from app.core.store.survey import ForgottenElsewhere, survey
from app.core.store.workspaces import Workspace
from app.core.system.json_file import NewerFormat
from app.core.system.locks import PATIENCE_SECONDS, Busy

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher
    from app.core.store.transaction import Transaction

COMMIT_SECONDS = 3.0
"""How often a long import becomes durable and searchable."""
TURN_SECONDS = 0.5
"""How long it keeps the lock while another process waits."""
READER_PATIENCE_SECONDS = 8.0
"""For catching up before an answer, which can do without."""
FILE_BYTES = 25_000
"""What taking in one file of a brain counts as, in progress."""


class Feed(Protocol):
    """Something besides hosts' logs that flows into brains, such as note files."""

    def stale(self, store: Store, workspaces: list[Workspace]) -> list[Workspace]:
        """The workspaces for which the feed has something new. This runs before every answer, without the lock."""

    def take_in(self, store: Store, transaction: "Transaction", workspace: Workspace) -> None:
        """Store what is new for one workspace."""


class _Run:
    """One catching up: its deadline and its tally."""

    def __init__(self, seconds: float, progress: Callable[[Progress], None] | None, thorough: bool) -> None:
        self._patience = PATIENCE_SECONDS if thorough else READER_PATIENCE_SECONDS
        self._deadline = time.monotonic() + seconds
        self._progress = progress
        self.thorough = thorough
        self.report = SyncReport()
        self.stored = Counter[str]()
        self.uncommitted = Counter[str]()
        """Messages by session."""
        self.failed: dict[str, Problem] = {}
        self.done = self.total = 0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def patience(self) -> float:
        """How long to wait for the lock."""
        return min(self.seconds_left, self._patience)

    def count_as_stored(self) -> None:
        self.stored = self.stored + self.uncommitted
        self.uncommitted = Counter()

    def advance(self, size: int) -> None:
        self.done += size
        if self._progress:
            self._progress(Progress(self.done, max(self.done, self.total)))


class Recorder:
    """Keep one for as long as the process runs: it remembers what it has seen, so the next look is cheap."""

    def __init__(
        self,
        store: Store,
        feeds: Sequence[Feed],
        prepare_workspaces: Callable[[Store], None],
        watcher: "Watcher | None" = None,
    ) -> None:
        """`prepare_workspaces` runs after new workspaces are registered, before any of their logs is stored.

        Without a `watcher`, every look goes over every log.
        """
        self.store = store
        self._feeds = feeds
        self._prepare_workspaces = prepare_workspaces
        self.backlog = Backlog(store, watcher)
        self._epoch = ""

    @property
    def is_outdated(self) -> bool:
        """The cache has been emptied since the last catching up, or some log is to be read again."""
        return self._epoch != self.store.catalog.state.epoch()

    def catch_up(
        self,
        scope: Callable[[], Sequence[Workspace]] | None = None,
        *,
        seconds: float = math.inf,
        progress: Callable[[Progress], None] | None = None,
        rescan: bool = False,
        thorough: bool = False,
    ) -> SyncReport:
        """Store what is new, for the workspaces that `scope` gives once new ones are registered, or for all.

        `rescan` looks at every log, whatever the watcher says. `thorough` also checks every file of every brain.
        A failure to write is raised if `thorough`; otherwise it is a problem, so that reading can go on.
        """
        run = _Run(seconds, progress, thorough)
        if thorough:
            self.store.placement.find_strays()
            self._prepare_workspaces(self.store)
            self.backlog.forget_looks()
        try:
            run.report.indexing = not self.store.with_cache_repair(
                lambda: self._catch_up(scope, run, rescan or thorough)
            )
        except (Busy, OSError) as error:
            self.backlog.forget_looks()
            if thorough:
                raise
            run.report.indexing = isinstance(error, Busy)
            if not (run.report.indexing and run.done):
                run.failed[""] = Problem(str(self.store.folders.data), describe(error))
        except BaseException:
            self.backlog.forget_looks()
            raise
        run.report.sessions = len(run.stored)
        run.report.messages = run.stored.total()
        run.report.problems = list(run.failed.values())
        return run.report

    def _catch_up(self, scope: Callable[[], Sequence[Workspace]] | None, run: _Run, rescan: bool) -> bool:
        store = self.store
        while True:
            self._epoch = store.catalog.state.epoch()
            self.backlog.look(rescan)
            if self.backlog.needs_routing:
                # A session stays where it was first stored, so a new cache must know every brain first.
                if not store.catalog.state.knows_all_brains() and not self._store(store.registry.all, run, logs=False):
                    return False
                with store.writing(run.patience) as transaction:
                    if not self.backlog.is_outdated:
                        transaction.catalog.state.set_knows_all_brains()
                        self.backlog.route(transaction)
                        self._prepare_workspaces(store)
            if not self._store(scope or store.registry.all, run, logs=True):
                return False
            if not self.is_outdated:
                return True

    def _store(self, scope: Callable[[], Sequence[Workspace]], run: _Run, logs: bool) -> bool:
        """False if time ran out. The lock is given up between turns, so each turn looks afresh."""
        while workspaces := self._outstanding(scope(), run, logs):
            if run.seconds_left <= 0:
                return False
            try:
                if self._store_some(workspaces, run, logs):
                    return True
            except PermissionError as error:  # met only at the commit, which it undid for the others too
                owner = self._owner_of(error, workspaces)
                run.failed[owner.id] = Problem(owner.path, describe(error))
                self.backlog.forget_looks()
                self.backlog.look(rescan=True)
        return True

    def _store_some(self, workspaces: list[Workspace], run: _Run, logs: bool) -> bool:
        """One turn with the lock. True if that was all."""
        finished = False
        run.uncommitted.clear()
        with self.store.writing(run.patience) as transaction:
            try:
                with closing(self._steps(transaction, workspaces, run, logs)) as steps:
                    finished = self._take_turn(transaction, steps, run)
            except ForgottenElsewhere:
                transaction.erase_cache()
        run.count_as_stored()
        return finished

    def _owner_of(self, error: PermissionError, workspaces: list[Workspace]) -> Workspace:
        for workspace in workspaces:
            if any(
                Path(error.filename or "").is_relative_to(p.path) for p in self.store.placement.brain(workspace).places
            ):
                return workspace
        raise error

    def _outstanding(self, scope: Sequence[Workspace], run: _Run, logs: bool) -> list[Workspace]:
        store = self.store
        sizes = {}
        workspaces = [w for w in scope if w.id and w.id not in run.failed]
        for workspace in workspaces:
            try:
                found = survey(store.catalog, workspace, store.placement.brain(workspace), run.thorough)
            except OSError as error:
                run.failed[workspace.id] = Problem(workspace.path, describe(error))
                continue
            waiting = self.backlog.waiting(workspace) if logs and workspace.records else []
            if waiting or found.names or found.folders_changed:
                sizes[workspace.id] = sum(log.size for log in waiting) + FILE_BYTES * len(found.names)
        run.total = run.done + sum(sizes.values())
        fed = {w.id for feed in self._feeds for w in feed.stale(store, workspaces)} if logs else set()
        return [w for w in workspaces if w.id not in run.failed and (w.id in sizes or w.id in fed)]

    def _take_turn(self, transaction: "Transaction", steps: Iterator[int], run: _Run) -> bool:
        """False if it stopped early, for the deadline or for another process."""
        committed = asked = time.monotonic()
        for size in steps:
            run.advance(size)
            now = time.monotonic()
            if run.seconds_left <= 0:
                return False
            if now - asked > TURN_SECONDS:
                if self.store.lock.is_wanted():
                    return False
                asked = now
            if now - committed > COMMIT_SECONDS:
                transaction.commit()
                run.count_as_stored()
                committed = time.monotonic()
        return True

    def _steps(
        self, transaction: "Transaction", workspaces: list[Workspace], run: _Run, logs: bool
    ) -> Generator[int, None, None]:
        """Yields the bytes done, wherever the work may be committed or left."""
        from app.core.store import reconcile

        for listed in workspaces:
            workspace = self.store.registry.by_id(listed.id) or listed
            try:
                yield from (FILE_BYTES for _file in reconcile.take_in(transaction, workspace, run.thorough))
                if logs:
                    yield from self._import_logs(transaction, workspace, run)
                    for feed in self._feeds:
                        if feed.stale(self.store, [workspace]):
                            feed.take_in(self.store, transaction, workspace)
            except (NewerFormat, PermissionError) as error:
                run.failed[workspace.id] = Problem(workspace.path, describe(error))

    def _import_logs(self, transaction: "Transaction", workspace: Workspace, run: _Run) -> Iterator[int]:
        if not workspace.records or not (waiting := self.backlog.waiting(workspace)):
            return
        from app.core.recording.log_import import LogImport

        for log in waiting:
            current = self.store.registry.by_id(workspace.id) or workspace  # it may have been muted meanwhile
            if not current.records:
                return
            for session, messages, size in LogImport(self.store, transaction, current, log).steps():
                run.uncommitted[session] += messages
                yield size
            self.backlog.done(workspace, log)
