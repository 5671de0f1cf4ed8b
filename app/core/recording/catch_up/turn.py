"""Stores what is new during one hold of the writing lock, and confines a failure to its log, feed or workspace.

A failure may leave a change half made, so the transaction is rolled back. The recorder then takes another turn, in
which the work is done again without the part that failed.

A "turn" here is one such hold of the lock, not a turn of a conversation.
"""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from app.core.errors import UserError
from app.core.hosts.base import ReaderFailure
from app.core.recording.backlog import Backlog
from app.core.recording.catch_up import feeds
from app.core.recording.catch_up.feeds import Feed, Predecessor
from app.core.recording.catch_up.run import BRAIN_FILE_PROGRESS_BYTES, CatchUpRun
from app.core.recording.scanner import LogFile
from app.core.store import reconcile, relocation
from app.core.store.access import drop_future_silences
from app.core.store.pending import BrainsNotWritten
from app.core.store.store import Store
from app.core.store.survey import ForgottenElsewhere
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.system import log as diagnostic_log
from app.core.system.json_file import DamagedSettings
from app.core.system.locks import Busy
from app.core.system.versioned import NewerFormat

if TYPE_CHECKING:
    from app.core.recording.log_import import LogImport

# How often a long import commits, which makes its work durable and searchable.
COMMIT_INTERVAL_SECONDS = 3.0


class _StepFailed(Exception):
    """An error, with the workspace and the log or feed that was being stored."""

    def __init__(self, error: Exception, workspace: Workspace, log: LogFile | None, feed: Feed | None) -> None:
        super().__init__()
        self.error = error
        self.workspace = workspace
        self.log = log
        self.feed = feed


class Turn:
    """One hold of the writing lock by the recorder."""

    def __init__(
        self,
        store: Store,
        transaction: Transaction,
        run: CatchUpRun,
        *,
        backlog: Backlog,
        feeds: Sequence[Feed],
        predecessor: Predecessor,
    ) -> None:
        self._store = store
        self._transaction = transaction
        self._run = run
        self._backlog = backlog
        self._feeds = feeds
        self._predecessor = predecessor
        # The logs that were read since the last commit. They stay in the backlog until the next.
        self._read_logs: list[tuple[Workspace, LogFile]] = []

    def store(self, workspaces: list[Workspace], *, brains_only: bool) -> bool:
        """Store as much as possible, and commit. Return whether everything was stored."""
        self._run.discard_uncommitted()
        try:
            return self._store_and_commit(workspaces, brains_only=brains_only)
        except BrainsNotWritten as failure:
            self._transaction.roll_back()
            for workspace in workspaces:
                if workspace.id in failure.errors:
                    self._run.fail_workspace(workspace, failure.errors[workspace.id])
            # The other brains have their files, from which the next turn fills the cache.
            self._run.mark_committed(except_for=failure.errors.keys())
        except _StepFailed as failure:
            self._transaction.roll_back()
            self._report(failure)
        return False

    def _store_and_commit(self, workspaces: list[Workspace], *, brains_only: bool) -> bool:
        try:
            with closing(self._steps(workspaces, brains_only=brains_only)) as steps:
                is_finished = self._run_steps(steps)
        except ForgottenElsewhere:
            self._transaction.erase_cache()
            is_finished = False
        self._commit()
        return is_finished

    def _run_steps(self, steps: Iterator[int]) -> bool:
        """Run the steps, committing at intervals. Return False on stopping for the deadline or another process."""
        last_commit = time.monotonic()
        for byte_count in steps:
            self._run.advance(byte_count)
            if self._run.is_out_of_time or self._store.lock.should_give_way():
                return False
            if time.monotonic() - last_commit > COMMIT_INTERVAL_SECONDS:
                self._commit()
                last_commit = time.monotonic()
        return True

    def _commit(self) -> None:
        self._transaction.commit()
        self._run.mark_committed()
        for workspace, log in self._read_logs:
            self._backlog.mark_done(workspace, log)
        self._read_logs = []

    def _steps(self, workspaces: list[Workspace], *, brains_only: bool) -> Generator[int, None, None]:
        """Store in small steps, and yield the bytes done in each. After any step the caller may commit, or stop."""
        for listed in workspaces:
            workspace = self._with_current_settings(listed)
            with self._working_on(workspace):
                if self._open_brain(workspace):
                    yield from self._store_workspace(workspace, brains_only=brains_only)

    def _open_brain(self, workspace: Workspace) -> bool:
        """Open the workspace's brain, and return whether that worked.

        A failure is reported, not raised: it changes nothing, so nothing has to be rolled back.
        """
        try:
            self._transaction.brain(workspace)
        except (NewerFormat, OSError) as error:
            self._run.fail_workspace(workspace, error)
            return False
        return True

    def _store_workspace(self, workspace: Workspace, *, brains_only: bool) -> Iterator[int]:
        if self._transaction.deliver_tombstones(workspace):  # A `forget` was killed, or could not write here.
            raise ForgottenElsewhere
        try:
            has_reconciled = yield from self._reconcile(workspace)
            if self._store.placement.is_move_due(workspace):
                self._commit()  # What the brain holds must be searchable even if it cannot be moved.
                for _step in relocation.move_steps(self._store, self._transaction, workspace):
                    yield 0
                workspace = self._with_current_settings(workspace)
                has_reconciled = yield from self._reconcile(workspace)
        except reconcile.FilesLeftOut as failure:
            self._run.fail_workspace(workspace, failure.first_error)
            return
        if brains_only:
            return

        logs = self._backlog.pending(workspace) if self._run.stores_logs_of(workspace) else []
        if has_reconciled and (logs or self._due_feeds(workspace)):
            self._commit()  # What the brain holds must be searchable even if nothing can be added to it.
        if logs and self._must_wait_for_predecessor(workspace):
            return
        yield from self._import_logs(workspace, logs)
        for feed in self._feeds:
            if feeds.due(self._store, feed, [workspace]):
                with self._working_on(workspace, feed=feed):
                    feeds.take_in(self._store, self._transaction, feed, workspace)

    def _reconcile(self, workspace: Workspace) -> Generator[int, None, bool]:
        """Bring the cache in line with the brain's files. Return whether any differed."""
        has_reconciled = False
        for _file in reconcile.take_in(self._transaction, workspace, self._run.thorough):
            has_reconciled = True
            yield BRAIN_FILE_PROGRESS_BYTES
        return has_reconciled

    def _due_feeds(self, workspace: Workspace) -> list[Feed]:
        return [feed for feed in self._feeds if feeds.due(self._store, feed, [workspace])]

    def _must_wait_for_predecessor(self, workspace: Workspace) -> bool:
        """Whether the logs must wait, because the old plugin's settings cannot be read and may mute the workspace.

        If so, that is reported as a problem.
        """
        if self._run.takeover_problems == [] or not self._predecessor.may_be_muted(self._store, workspace):
            return False
        if self._run.takeover_problems is None:
            self._run.takeover_problems = self._predecessor.take_over_settings(self._store)
        if not self._run.takeover_problems:
            return False
        self._run.hold_back(workspace, self._run.takeover_problems[0])
        return True

    def _import_logs(self, workspace: Workspace, logs: list[LogFile]) -> Iterator[int]:
        """Store the logs, and yield the bytes read in each step."""
        drop_future_silences(self._store.registry, self._store.decisions.silences, workspace, self._store.clock.now())
        for log in logs:
            current = self._with_current_settings(workspace)
            if not self._run.stores_logs_of(current):
                return
            with self._working_on(workspace, log=log):
                for step in self._log_import(current, log).steps():
                    self._run.count_messages(workspace, step.session, step.messages_added)
                    yield step.bytes_read
            self._read_logs.append((workspace, log))

    def _log_import(self, workspace: Workspace, log: LogFile) -> "LogImport":
        from app.core.recording.log_import import LogImport  # slow to import, and needed only for a changed log

        only = None if workspace.records else self._run.earlier_keys.get(workspace.id, frozenset())
        return LogImport(self._store, self._transaction, workspace, log, only)

    def _with_current_settings(self, workspace: Workspace) -> Workspace:
        """Read the workspace from the registry again, because it may have been muted since it was listed."""
        return self._store.registry.by_id(workspace.id) or workspace

    @contextmanager
    def _working_on(
        self, workspace: Workspace, *, log: LogFile | None = None, feed: Feed | None = None
    ) -> Iterator[None]:
        """Wrap an error from the block in `_StepFailed`, which names the workspace and the log or feed.

        Errors that another handler deals with, such as those of the cache, the lock or the settings, are raised
        unchanged.
        """
        try:
            yield
        except (_StepFailed, BrainsNotWritten, ForgottenElsewhere, Busy, DamagedSettings):
            raise
        except Exception as error:
            if self._store.is_cache_failure(error):
                raise
            raise _StepFailed(error, workspace, log, feed) from error

    def _report(self, failure: _StepFailed) -> None:
        """Blame the log or the feed that was being stored, unless the error came from the brain."""
        error = failure.error
        workspace = failure.workspace
        if failure.feed and not self._is_from_brain(error, workspace):
            diagnostic_log.failure("Storing a feed failed", error)
            feeds.give_up(self._store, failure.feed, workspace, error)
        elif failure.log and not isinstance(error, OSError | UserError):  # `LogImport` reports the log's own `OSError`
            diagnostic_log.failure("Storing a log failed", error)
            self._log_import(workspace, failure.log).give_up(ReaderFailure(error))
        else:
            self._run.fail_workspace(workspace, error)

    def _is_from_brain(self, error: Exception, workspace: Workspace) -> bool:
        if isinstance(error, OSError):
            return self._transaction.brain(workspace).is_source_of(error)
        return isinstance(error, NewerFormat)
