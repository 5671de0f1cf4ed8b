"""The deadline, progress and results of one call of `Recorder.catch_up`."""

import time
from collections import Counter
from collections.abc import Callable

from app.core.errors import Problem, describe
from app.core.results import Progress, SyncReport
from app.core.store.workspaces import Workspace
from app.core.system.writing_lock import Wait


class CatchUpRun:
    """Keeps the time and the counts while the recorder catches up."""

    def __init__(
        self,
        *,
        seconds: float,
        patience_seconds: float,
        on_progress: Callable[[Progress], None] | None,
        thorough: bool,
    ) -> None:
        self._deadline = time.monotonic() + seconds
        self._patience_seconds = patience_seconds
        self._on_progress = on_progress
        self.thorough = thorough
        # The numbers of messages added, by session.
        self._committed = Counter[str]()
        self._uncommitted = Counter[str]()
        # By workspace id. The problem under the empty id concerns the whole store.
        self._failures: dict[str, Problem] = {}
        self.bytes_done = 0
        self._bytes_total = 0

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def lock_wait(self) -> Wait:
        """How to wait for the writing lock."""
        return Wait(limit=self._deadline - time.monotonic(), patience=self._patience_seconds)

    def set_bytes_left(self, byte_count: int) -> None:
        self._bytes_total = self.bytes_done + byte_count

    def advance(self, byte_count: int) -> None:
        """Count these bytes as done, and report the progress."""
        self.bytes_done += byte_count
        if self._on_progress:
            self._on_progress(Progress(self.bytes_done, max(self.bytes_done, self._bytes_total)))

    def count_messages(self, session: str, count: int) -> None:
        """Count messages that were added. They are reported only after `mark_committed`."""
        self._uncommitted[session] += count

    def mark_committed(self) -> None:
        # Unlike `update`, adding counters drops the sessions that have no new message.
        self._committed += self._uncommitted
        self._uncommitted.clear()

    def discard_uncommitted(self) -> None:
        self._uncommitted.clear()

    def fail_workspace(self, workspace: Workspace, error: Exception) -> None:
        self._failures[workspace.id] = Problem(workspace.path, describe(error))

    def fail_store(self, data_folder: str, error: Exception) -> None:
        self._failures[""] = Problem(data_folder, describe(error))

    def has_failed(self, workspace: Workspace) -> bool:
        return workspace.id in self._failures

    def report(self, *, is_unfinished: bool) -> SyncReport:
        return SyncReport(
            sessions=len(self._committed),
            messages=self._committed.total(),
            problems=list(self._failures.values()),
            indexing=is_unfinished,
        )
