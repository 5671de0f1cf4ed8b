"""Brings memory up to date with the logs and the brains' folders. Every front does this before it answers."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from app.core.recording.backlog import Backlog
from app.core.recording.catch_up_run import CatchUpRun
from app.core.recording.scanner import LogFile
from app.core.results import Progress, SyncReport
from app.core.store.store import Store
from app.core.store.survey import ForgottenElsewhere, survey
from app.core.store.workspaces import Workspace
from app.core.system.json_file import NewerFormat
from app.core.system.locks import PATIENCE_SECONDS, Busy

if TYPE_CHECKING:
    from app.core.recording.watcher import Watcher
    from app.core.store.transaction import Transaction

# How often a long import commits, which makes its work durable and searchable.
COMMIT_INTERVAL_SECONDS = 3.0
# How long a catch-up before an answer waits for a writer that is stuck. The answer can be given without the lock.
READER_PATIENCE_SECONDS = 8.0
# In the progress, one file of a brain counts as this many bytes of a log.
BRAIN_FILE_PROGRESS_BYTES = 25_000

# Returns the workspaces to catch up. It is a function because catching up may register new workspaces.
WorkspaceLister = Callable[[], Sequence[Workspace]]


class Feed(Protocol):
    """A source other than the hosts' logs whose content is stored in brains, such as note files."""

    def stale(self, store: Store, workspaces: list[Workspace]) -> list[Workspace]:
        """Return the workspaces for which the feed has something new. Runs before every answer, without the lock."""

    def take_in(self, store: Store, transaction: "Transaction", workspace: Workspace) -> None:
        """Store what is new for one workspace."""


class Recorder:
    """Stores what is new in the logs, the brains' folders and the feeds.

    Keep one for as long as the process runs: it remembers what it has seen, which makes the next catch-up cheap.
    """

    def __init__(
        self,
        store: Store,
        feeds: Sequence[Feed],
        prepare_workspaces: Callable[[Store], None],
        watcher: "Watcher | None" = None,
    ) -> None:
        """`prepare_workspaces` runs after new workspaces are registered, before any of their logs is stored.

        Without a `watcher`, every catch-up checks every log.
        """
        self._store = store
        self._feeds = feeds
        self._prepare_workspaces = prepare_workspaces
        self.backlog = Backlog(store, watcher)
        self._epoch = ""

    @property
    def is_outdated(self) -> bool:
        """Whether, since the last catch-up, the cache was emptied or some log was marked to be read again."""
        return self._epoch != self._store.catalog.state.epoch()

    def catch_up(
        self,
        scope: WorkspaceLister | None = None,
        *,
        seconds: float = math.inf,
        progress: Callable[[Progress], None] | None = None,
        rescan: bool = False,
        thorough: bool = False,
    ) -> SyncReport:
        """Store what is new for the workspaces that `scope` returns, or for all, in at most about `seconds`.

        `rescan` checks every log, whatever the watcher says. `thorough` also checks every file of every brain.
        A failure to write is raised if `thorough`. Otherwise it is reported as a problem, so that reading can go on.
        """
        run = CatchUpRun(
            seconds=seconds,
            patience_seconds=PATIENCE_SECONDS if thorough else READER_PATIENCE_SECONDS,
            on_progress=progress,
            thorough=thorough,
        )
        list_workspaces = scope or self._store.registry.all
        if thorough:
            self._store.placement.find_strays()
            self._prepare_workspaces(self._store)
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
        return run.report(is_unfinished=not is_finished)

    def _catch_up(self, list_workspaces: WorkspaceLister, run: CatchUpRun, *, rescan: bool) -> bool:
        """Route and store the backlog, again if the cache was emptied meanwhile. Return False if time ran out."""
        while True:
            self._epoch = self._store.catalog.state.epoch()
            self.backlog.refresh(rescan=rescan)
            if self.backlog.needs_routing and not self._route_new_logs(run):
                return False
            if not self._update(list_workspaces, run, brains_only=False):
                return False
            if not self.is_outdated:
                return True

    def _route_new_logs(self, run: CatchUpRun) -> bool:
        """Give each new log its workspace. Return False if time ran out."""
        # A session stays where it was first stored, so a new cache must learn what every brain holds before routing.
        if not self._store.catalog.state.knows_all_brains():
            if not self._update(self._store.registry.all, run, brains_only=True):
                return False
        with self._store.writing(run.lock_wait) as transaction:
            if not self.backlog.is_outdated:
                transaction.catalog.state.set_knows_all_brains()
                self.backlog.route(transaction)
                self._prepare_workspaces(self._store)
        return True

    def _update(self, list_workspaces: WorkspaceLister, run: CatchUpRun, *, brains_only: bool) -> bool:
        """Bring the workspaces up to date. Return False if time ran out.

        With `brains_only`, the brains' folders are read but the logs and feeds are not.
        """
        # Another process may write whenever the lock is released, so what remains is worked out again each time.
        while workspaces := self._stale_workspaces(list_workspaces(), run, brains_only=brains_only):
            if run.is_out_of_time:
                return False
            try:
                if self._update_under_lock(workspaces, run, brains_only=brains_only):
                    return True
            except PermissionError as error:
                # The error came from the commit, so the work for the other workspaces is lost too and is redone.
                run.fail_workspace(self._workspace_denied_by(error, workspaces), error)
                self.backlog.invalidate()
                self.backlog.refresh(rescan=True)
        return True

    def _stale_workspaces(
        self, candidates: Sequence[Workspace], run: CatchUpRun, *, brains_only: bool
    ) -> list[Workspace]:
        """Return the workspaces that have something to store, and tell `run` how much that is."""
        workspaces = [workspace for workspace in candidates if workspace.id and not run.has_failed(workspace)]
        bytes_left: dict[str, int] = {}
        for workspace in workspaces:
            try:
                changes = survey(self._store.catalog, workspace, self._store.placement.brain(workspace), run.thorough)
            except OSError as error:
                run.fail_workspace(workspace, error)
                continue
            logs = [] if brains_only else self._pending_logs(workspace)
            if logs or changes.names or changes.folders_changed:
                log_bytes = sum(log.size for log in logs)
                bytes_left[workspace.id] = log_bytes + BRAIN_FILE_PROGRESS_BYTES * len(changes.names)
        run.set_bytes_left(sum(bytes_left.values()))

        stale_ids = set(bytes_left)
        if not brains_only:
            for feed in self._feeds:
                stale_ids.update(workspace.id for workspace in feed.stale(self._store, workspaces))
        return [workspace for workspace in workspaces if workspace.id in stale_ids and not run.has_failed(workspace)]

    def _pending_logs(self, workspace: Workspace) -> list[LogFile]:
        return self.backlog.pending(workspace) if workspace.records else []

    def _workspace_denied_by(self, error: PermissionError, workspaces: list[Workspace]) -> Workspace:
        """Return the workspace whose brain holds the file that the error names. Raise the error if there is none."""
        denied_path = Path(error.filename or "")
        for workspace in workspaces:
            places = self._store.placement.brain(workspace).places
            if any(denied_path.is_relative_to(place.path) for place in places):
                return workspace
        raise error

    def _update_under_lock(self, workspaces: list[Workspace], run: CatchUpRun, *, brains_only: bool) -> bool:
        """Take the writing lock once, and store as much as possible. Return whether everything was stored."""
        is_finished = False
        run.discard_uncommitted()
        with self._store.writing(run.lock_wait) as transaction:
            try:
                with closing(self._steps(transaction, workspaces, run, brains_only=brains_only)) as steps:
                    is_finished = self._run_steps(transaction, steps, run)
            except ForgottenElsewhere:
                transaction.erase_cache()
        run.mark_committed()
        return is_finished

    def _run_steps(self, transaction: "Transaction", steps: Iterator[int], run: CatchUpRun) -> bool:
        """Run the steps, committing at intervals. Return False on stopping for the deadline or another process."""
        last_commit = time.monotonic()
        for byte_count in steps:
            run.advance(byte_count)
            if run.is_out_of_time or self._store.lock.should_give_way():
                return False
            if time.monotonic() - last_commit > COMMIT_INTERVAL_SECONDS:
                transaction.commit()
                run.mark_committed()
                last_commit = time.monotonic()
        return True

    def _steps(
        self, transaction: "Transaction", workspaces: list[Workspace], run: CatchUpRun, *, brains_only: bool
    ) -> Generator[int, None, None]:
        """Store in small steps, and yield the bytes done in each. After any step the caller may commit, or stop."""
        from app.core.store import reconcile  # slow to import, and most catch-ups have nothing to store

        for listed in workspaces:
            workspace = self._with_current_settings(listed)
            try:
                for _file in reconcile.take_in(transaction, workspace, run.thorough):
                    yield BRAIN_FILE_PROGRESS_BYTES
                if brains_only:
                    continue
                yield from self._import_logs(transaction, workspace, run)
                for feed in self._feeds:
                    if feed.stale(self._store, [workspace]):
                        feed.take_in(self._store, transaction, workspace)
            except (NewerFormat, PermissionError) as error:
                run.fail_workspace(workspace, error)

    def _import_logs(self, transaction: "Transaction", workspace: Workspace, run: CatchUpRun) -> Iterator[int]:
        """Store the workspace's pending logs, and yield the bytes read in each step."""
        logs = self._pending_logs(workspace)
        if not logs:
            return
        from app.core.recording.log_import import LogImport  # slow to import, and needed only for a changed log

        for log in logs:
            current = self._with_current_settings(workspace)
            if not current.records:
                return
            for step in LogImport(transaction, current, self._store.settings, log).steps():
                run.count_messages(step.session, step.messages_added)
                yield step.bytes_read
            self.backlog.mark_done(workspace, log)

    def _with_current_settings(self, workspace: Workspace) -> Workspace:
        """Read the workspace from the registry again, because it may have been muted since it was listed."""
        return self._store.registry.by_id(workspace.id) or workspace
