"""Brings memory up to date with the logs and the brains' folders. Every front does this before it answers."""

import math
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from typing import TYPE_CHECKING

from app.core.errors import Problem, UserError
from app.core.recording.backlog import Backlog
from app.core.recording.catch_up import feeds
from app.core.recording.catch_up.feeds import Feed, Predecessor
from app.core.recording.catch_up.run import BRAIN_FILE_PROGRESS_BYTES, CatchUpRun
from app.core.results import Progress, SyncReport
from app.core.store.store import Store
from app.core.store.survey import survey
from app.core.store.workspaces import Workspace
from app.core.system.locks import PATIENCE_SECONDS, Busy

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher

# How long a catch-up before an answer waits for a writer that is stuck. The answer can be given without the lock.
READER_PATIENCE_SECONDS = 8.0

# Returns the workspaces to catch up. It is a function because catching up may register new workspaces.
WorkspaceLister = Callable[[], Sequence[Workspace]]


class Recorder:
    """Stores what is new in the logs, the brains' folders and the feeds.

    Keep one for as long as the process runs: it remembers what it has seen, which makes the next catch-up cheap.
    """

    def __init__(
        self,
        store: Store,
        feeds: Sequence[Feed],
        predecessor: Predecessor,
        watcher: "Watcher | None" = None,
    ) -> None:
        """Without a `watcher`, every catch-up checks every log."""
        self._store = store
        self._feeds = feeds
        self._predecessor = predecessor
        self.backlog = Backlog(store, watcher)
        # The catalog's epoch at the last catch-up. It changes when the cache is emptied or a log is to be read again.
        self._epoch = ""
        # The problems of the workspaces that failed when they were last tried, by id.
        self._failures: dict[str, Problem] = {}
        # The error of each workspace whose disk failed in the latest catch-up.
        self.disk_errors: list[OSError] = []

    @property
    def is_outdated(self) -> bool:
        """Whether, since the last catch-up, the cache was emptied or some log was marked to be read again."""
        return self._epoch != self._store.catalog.state.epoch()

    def feed_problems(self) -> list[Problem]:
        """The feeds that have failed, in any process, and are left alone until they change."""
        return feeds.problems(self._store, self._feeds)

    def catch_up(
        self,
        scope: WorkspaceLister | None = None,
        *,
        seconds: float = math.inf,
        progress: Callable[[Progress], None] | None = None,
        rescan: bool = False,
        thorough: bool = False,
        retry_failed: bool = True,
        earlier_keys: Mapping[str, Set[str]] | None = None,
    ) -> SyncReport:
        """Store what is new for the workspaces that `scope` returns, or for all, in at most about `seconds`.

        `rescan` checks every log, whatever the watcher says. `thorough` also checks every file of every brain, and
        tries again the logs and feeds that have failed. Without `retry_failed`, a workspace that failed in an earlier
        catch-up is only reported again. `earlier_keys` has, by the id of a workspace that has just stopped recording,
        the keys of the events that are stored all the same, because they came before that.

        A failure in one workspace, log or feed is reported as a problem, and stops nothing else. A failure of the cache
        or the lock is raised if `thorough`. Otherwise it is reported too, so that reading can go on.
        """
        run = CatchUpRun(
            seconds=seconds,
            patience_seconds=PATIENCE_SECONDS if thorough else READER_PATIENCE_SECONDS,
            on_progress=progress,
            thorough=thorough,
            retries_failed=retry_failed or thorough,
            failures=self._failures,
            earlier_keys=earlier_keys or {},
        )
        self.disk_errors = run.disk_errors
        list_workspaces = scope or self._store.registry.all
        if thorough:
            self._store.placement.find_strays()
            run.takeover_problems = self._predecessor.take_over_settings(self._store)
            self.backlog.invalidate()
        try:
            is_finished = self._store.with_cache_repair(
                lambda: self._catch_up(list_workspaces, run, rescan=rescan or thorough)
            )
        except (Busy, OSError) as error:
            self.backlog.invalidate()
            if thorough:
                raise
            is_busy = isinstance(error, Busy)
            # Losing the lock to another process is no problem if some of the work was done first.
            if not (is_busy and run.bytes_done):
                run.fail_store(str(self._store.folders.data), error)
            return run.report(is_unfinished=is_busy)
        except BaseException:
            self.backlog.invalidate()
            raise
        if earlier_keys:
            self.backlog.invalidate()  # Logs that were read only in part must be pending again.
        return run.report(is_unfinished=not is_finished)

    def _catch_up(self, list_workspaces: WorkspaceLister, run: CatchUpRun, *, rescan: bool) -> bool:
        """Route and store the backlog, again if the cache was emptied meanwhile. Return False if time ran out."""
        self._store.upgrade_if_needed(run.lock_wait)
        if run.thorough:
            self._retry_logs_and_feeds(run)
        # Any catch-up finishes a `forget` that was interrupted, whichever workspaces it is for.
        if self._store.decisions.owed() and not self._update(self._owed_workspaces, run, brains_only=True):
            return False
        while True:
            epoch = self._store.catalog.state.epoch()
            if epoch != self._epoch:
                self._failures.clear()  # A new cache must learn what even a failing brain holds.
            self._epoch = epoch
            self.backlog.refresh(rescan=rescan)
            if self.backlog.needs_routing and not self._route_new_logs(list_workspaces, run):
                return False
            if not self._update(list_workspaces, run, brains_only=False):
                return False
            if list_workspaces == self._store.registry.all and self._store.catalog.state.holds_redacted_secrets():
                with self._store.writing(run.lock_wait) as transaction:
                    transaction.erase_cache()
            if not self.is_outdated:
                return True

    def _owed_workspaces(self) -> list[Workspace]:
        """Return the workspaces whose brains may still lack a tombstone of an unfinished `forget`."""
        owed_ids = self._store.decisions.owed().keys()
        return [workspace for workspace in self._store.registry.all() if not owed_ids.isdisjoint(workspace.ids)]

    def _retry_logs_and_feeds(self, run: CatchUpRun) -> None:
        if self._store.catalog.logs.any_has_problem() or self.feed_problems():
            with self._store.writing(run.lock_wait) as transaction:
                transaction.catalog.logs.retry_those_with_problems()
                feeds.retry_failed(transaction.catalog.state, self._feeds)

    def _route_new_logs(self, list_workspaces: WorkspaceLister, run: CatchUpRun) -> bool:
        """Give each new log its workspace. Return False if time ran out."""
        # A session stays where it was first stored, so a new cache must learn what every brain holds before routing.
        if not self._store.catalog.state.knows_all_brains():
            if not self._update(lambda: self._all_workspaces(first=list_workspaces), run, brains_only=True):
                return False
        with self._store.writing(run.lock_wait) as transaction:
            if not self.backlog.is_outdated:
                transaction.catalog.state.set_knows_all_brains()
                self.backlog.route(transaction)
                run.takeover_problems = self._predecessor.take_over_settings(self._store)
        return True

    def _all_workspaces(self, first: WorkspaceLister) -> list[Workspace]:
        """Return all workspaces, starting with those that `first` lists.

        Those were asked for, so an answer is of use even if time runs out before the rest.
        """
        workspaces = self._store.registry.all()
        first_ids: set[str] = set()
        if len(workspaces) > 1:
            with suppress(UserError):  # The folder that was asked for may be known only once the logs are routed.
                first_ids = {workspace.id for workspace in first()}
        return sorted(workspaces, key=lambda workspace: workspace.id not in first_ids)

    def _update(self, list_workspaces: WorkspaceLister, run: CatchUpRun, *, brains_only: bool) -> bool:
        """Bring the workspaces up to date. Return False if time ran out.

        With `brains_only`, the brains' folders are read but the logs and feeds are not.
        """
        finished_ids: set[str] = set()
        while True:
            # Another process may write whenever the lock is released, so what remains is worked out again each time.
            unfinished = [workspace for workspace in list_workspaces() if workspace.id not in finished_ids]
            stale = self._stale_workspaces(unfinished, run, brains_only=brains_only)
            stale_ids = {workspace.id for workspace in stale}
            run.mark_recovered([workspace for workspace in unfinished if workspace.id not in stale_ids])
            workspaces = self._choose_for_turn(stale, run)
            if not workspaces:
                return True
            if run.is_out_of_time:
                return False
            is_finished = self._take_turn(workspaces, run, brains_only=brains_only)
            run.mark_recovered(workspaces)
            if is_finished and len(workspaces) == len(stale):
                return True
            if is_finished:
                finished_ids.update(workspace.id for workspace in workspaces)

    def _choose_for_turn(self, stale: list[Workspace], run: CatchUpRun) -> list[Workspace]:
        """Return the workspaces to store in the next turn, which is one hold of the writing lock.

        Workspaces that have failed before come last and one at a time, so that a new failure undoes no other work.
        """
        sound = [workspace for workspace in stale if not run.has_failed_before(workspace)]
        if sound or not stale:
            return sound
        if run.retries_failed and not run.is_out_of_time:
            return [run.longest_failed(stale)]
        for workspace in stale:
            run.pass_over(workspace)
        return []

    def _take_turn(self, workspaces: list[Workspace], run: CatchUpRun, *, brains_only: bool) -> bool:
        """Take the writing lock once, and store as much as possible. Return whether everything was stored."""
        from app.core.recording.catch_up.turn import Turn  # slow to import, and most catch-ups have nothing to store

        with self._store.writing(run.lock_wait) as transaction:
            turn = Turn(
                self._store, transaction, run, backlog=self.backlog, feeds=self._feeds, predecessor=self._predecessor
            )
            return turn.store(workspaces, brains_only=brains_only)

    def _stale_workspaces(
        self, candidates: Sequence[Workspace], run: CatchUpRun, *, brains_only: bool
    ) -> list[Workspace]:
        """Return the workspaces that have something to store, and tell `run` how much that is."""
        workspaces = [
            workspace for workspace in candidates if workspace.is_registered and not run.has_failed(workspace)
        ]
        owed_ids = self._store.decisions.owed().keys()
        bytes_left: dict[str, int] = {}
        for workspace in workspaces:
            try:
                changes = survey(self._store.catalog, workspace, self._store.placement.brain(workspace), run.thorough)
            except OSError as error:
                if self._store.is_cache_failure(error):
                    raise
                run.fail_workspace(workspace, error)
                continue
            logs = self.backlog.pending(workspace) if run.stores_logs_of(workspace) and not brains_only else []
            is_due = self._store.placement.is_move_due(workspace) or not owed_ids.isdisjoint(workspace.ids)
            if logs or changes.names or changes.folders_changed or is_due:
                log_bytes = sum(log.size for log in logs)
                bytes_left[workspace.id] = log_bytes + BRAIN_FILE_PROGRESS_BYTES * len(changes.names)
        run.set_bytes_left(sum(bytes_left.values()))

        workspaces = [workspace for workspace in workspaces if not run.has_failed(workspace)]
        stale_ids = set(bytes_left)
        if not brains_only:
            for feed in self._feeds:
                stale_ids.update(workspace.id for workspace in feeds.due(self._store, feed, workspaces))
        return [workspace for workspace in workspaces if workspace.id in stale_ids]
