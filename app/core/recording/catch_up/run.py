"""The deadline, progress and results of one call of `Recorder.catch_up`."""

import time
from collections import Counter
from collections.abc import Callable, Container, Mapping, Set

from app.core.errors import Problem, describe
from app.core.i18n import _
from app.core.recording.log_problems import failure_reason
from app.core.results import Progress, SyncReport
from app.core.store.workspaces import Workspace
from app.core.system import log
from app.core.system.writing_lock import Wait

# In the progress, one file of a brain counts as this many bytes of a log.
BRAIN_FILE_PROGRESS_BYTES = 25_000


class CatchUpRun:
    """Keeps the time and the counts while the recorder catches up."""

    def __init__(
        self,
        *,
        seconds: float,
        patience_seconds: float,
        on_progress: Callable[[Progress], None] | None,
        thorough: bool,
        retries_failed: bool,
        failures: dict[str, Problem],
        earlier_keys: Mapping[str, Set[str]],
    ) -> None:
        """`failures` has the problem of each failed workspace, by id. It outlasts the run, which updates it.

        For `earlier_keys`, see `Recorder.catch_up`.
        """
        self.earlier_keys = earlier_keys
        self._deadline = time.monotonic() + seconds
        self._patience_seconds = patience_seconds
        self._on_progress = on_progress
        self.thorough = thorough
        self.retries_failed = retries_failed
        self._failures = failures
        # The numbers of messages added, by workspace id and session.
        self._committed = Counter[tuple[str, str]]()
        self._uncommitted = Counter[tuple[str, str]]()
        # By workspace id. The problem under the empty id concerns the whole store.
        self._problems: dict[str, Problem] = {}
        self.disk_errors: list[OSError] = []
        # The problems in applying the settings of a predecessor, such as the old plugin. None until that was tried.
        self.takeover_problems: list[Problem] | None = None
        self.bytes_done = 0
        self._bytes_total = 0

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def lock_wait(self) -> Wait:
        """How to wait for the writing lock."""
        return Wait(limit=self._deadline - time.monotonic(), patience=self._patience_seconds)

    def stores_logs_of(self, workspace: Workspace) -> bool:
        return workspace.records or workspace.id in self.earlier_keys

    def set_bytes_left(self, byte_count: int) -> None:
        self._bytes_total = self.bytes_done + byte_count

    def advance(self, byte_count: int) -> None:
        """Count these bytes as done, and report the progress."""
        self.bytes_done += byte_count
        if self._on_progress:
            self._on_progress(Progress(self.bytes_done, max(self.bytes_done, self._bytes_total)))

    def count_messages(self, workspace: Workspace, session: str, count: int) -> None:
        """Count messages that were added. They are reported only after `mark_committed`."""
        if count:
            self._uncommitted[workspace.id, session] += count

    def mark_committed(self, except_for: Container[str] = ()) -> None:
        """Count the added messages as stored, apart from those of the workspaces whose ids are in `except_for`."""
        for (workspace_id, session), count in self._uncommitted.items():
            if workspace_id not in except_for:
                self._committed[workspace_id, session] += count
        self._uncommitted.clear()

    def discard_uncommitted(self) -> None:
        self._uncommitted.clear()

    def fail_workspace(self, workspace: Workspace, error: Exception) -> None:
        """Report the error, and leave the workspace out of the rest of the run."""
        if isinstance(error, OSError) and not self.has_failed(workspace):
            self.disk_errors.append(error)
        if workspace.id not in self._failures:  # A lasting failure is logged once.
            log.failure("Storing a workspace failed", error)
        self._fail(workspace, Problem(workspace.path, failure_reason(error)))

    def hold_back(self, workspace: Workspace, takeover_problem: Problem) -> None:
        """Report that the workspace's logs wait for a predecessor's settings, and leave it out like one that failed."""
        reason = _("Its logs wait, because the old plugin may have muted it. {cause}")
        self._fail(workspace, Problem(workspace.path, reason.format(cause=takeover_problem.reason)))

    def fail_store(self, data_folder: str, error: Exception) -> None:
        self._problems[""] = Problem(data_folder, describe(error))

    def has_failed(self, workspace: Workspace) -> bool:
        return workspace.id in self._problems

    def has_failed_before(self, workspace: Workspace) -> bool:
        """Whether the workspace failed when it was last tried, in this run or an earlier one."""
        return workspace.id in self._failures

    def pass_over(self, workspace: Workspace) -> None:
        """Report the earlier failure of a workspace in place of trying it again."""
        self._problems[workspace.id] = self._failures[workspace.id]

    def longest_failed(self, workspaces: list[Workspace]) -> Workspace:
        """Of workspaces that have failed before, return the one that was tried longest ago."""
        order = list(self._failures)
        return min(workspaces, key=lambda workspace: order.index(workspace.id))

    def mark_recovered(self, workspaces: list[Workspace]) -> None:
        """Drop the earlier failures of workspaces that have had a turn or need none, unless they failed in this run."""
        for workspace in workspaces:
            if not self.has_failed(workspace):
                self._failures.pop(workspace.id, None)

    def report(self, *, is_unfinished: bool) -> SyncReport:
        problems = list(self._problems.values())
        if self.thorough:
            problems += self.takeover_problems or []
        return SyncReport(
            sessions=len(self._committed), messages=self._committed.total(), problems=problems, indexing=is_unfinished
        )

    def _fail(self, workspace: Workspace, problem: Problem) -> None:
        self._problems[workspace.id] = problem
        self._failures.pop(workspace.id, None)  # It moves to the end, so that the failures stay in order of time.
        self._failures[workspace.id] = problem
