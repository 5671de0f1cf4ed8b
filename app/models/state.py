"""What all of the window shares: the current workspace, the status, the settings, and news of change."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from app.core.clock import DAY_MS, Clock
from app.core.errors import Problem
from app.core.i18n import _
from app.core.operations import brains, checkpoints
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.settings import change_settings
from app.core.operations.status import status, take_move_notice
from app.core.results import Progress, Status, SyncReport, WorkspaceStatus
from app.core.settings import Settings
from app.core.system.folders import Folders, folder_name
from app.models.graph_choices import GRAPH_SECTION, GraphChoices, after_moves
from app.models.meaning.installer import Installer
from app.models.meaning.state import MeaningState
from app.models.view_state import ViewState
from app.models.work.bridge import Bridge, Failed
from app.models.work.processes import Recording
from app.models.workspace_moves import Moves, take_moves
from app.models.workspace_names import with_distinct_names

# Progress is shown only if more than this many bytes of logs wait to be stored. Fewer are stored too fast to see it.
BACKLOG_BYTES = 200_000
# How long a checkpoint on request waits for an import to end.
CHECKPOINT_WAIT_SECONDS = 5
# How long a mute waits for an import before it begins its own work. Without a limit it would wait for the end.
MUTE_WAIT_SECONDS = 0.1


class _Snapshot(Struct):
    """What `refresh` reads."""

    status: Status
    settings: Settings
    # The time of each workspace's last checkpoint within a day, by path.
    checkpoints: dict[str, datetime]


class WindowState(QObject):
    """One for the whole window. Pages read it, and listen to its signals."""

    scope_changed = Signal()
    status_changed = Signal()
    # Something was stored, edited, linked or erased, by any process. `status` is up to date by then.
    memory_changed = Signal()
    settings_changed = Signal()
    progress_changed = Signal()
    checkpoints_made = Signal(list)
    # Carries `Moves`, when workspaces were renamed or joined. The saved view has followed them by then.
    workspaces_moved = Signal(object)
    # The recording process has reported that nothing is left to store or to move.
    caught_up = Signal()
    move_notice_changed = Signal()

    def __init__(self, folders: Folders, demo: bool = False, clock: Clock | None = None) -> None:
        """Raises `UserError` if the settings are damaged."""
        super().__init__()
        self.folders = folders
        self.demo = demo
        self.clock = clock or Clock()
        self.settings = Memory(folders).settings
        self.bridge = Bridge(self, folders, self.clock)
        self.view = ViewState(self, folders.config, self.bridge)
        self.recording = Recording(self, folders, self.clock)
        self.meaning = MeaningState(self, Installer(self, folders, self.clock), self.bridge, self.view, demo)
        self.scope = self.view.load("scope", Scope)
        self.status = Status([], [], self.settings.recording)
        # Whether `status` has been read yet.
        self.is_loaded = False
        # How much of a backlog of logs has been stored, or None if there is no backlog.
        self.percent_stored: int | None = None
        # Whether the latest report of the recording process said that nothing is left to store.
        self.is_caught_up = False
        # The text that says which brains an upgrade has moved. It is "" once the user has dismissed it.
        self.move_notice = ""
        # By workspace path, the mutes and unmutes that have not been saved yet, oldest first.
        self._unsaved_mutes: dict[str, list[bool]] = {}
        self._checkpoints: dict[str, datetime] = {}
        self._by_path: dict[str, WorkspaceStatus] = {}
        self._problems: list[Problem] | None = None
        self._unsaved_edits = 0
        self._has_unannounced_change = True
        self.status_changed.connect(self.meaning.refresh)
        self.bridge.wrote.connect(self._after_write)
        self.recording.reported.connect(self._take_report)
        self.recording.progressed.connect(self._set_progress)
        self.recording.failed.connect(self._recording_failed)
        self.refresh()

    @property
    def current(self) -> WorkspaceStatus | None:
        """The current workspace, or None while all workspaces are shown."""
        return self._by_path.get(self.scope.path or "")

    @property
    def last_checkpoint(self) -> datetime | None:
        """The time of the latest checkpoint in the workspaces shown, or None if there was none within a day."""
        times = [time for path, time in self._checkpoints.items() if self.scope.path in (path, None)]
        return max(times, default=None)

    def workspace_at(self, path: str) -> WorkspaceStatus | None:
        return self._by_path.get(path)

    def brains_of(self, scope: Scope) -> list[WorkspaceStatus]:
        """Return the brains that the scope's workspace reads, or all brains if the scope names no known workspace."""
        own = self._by_path.get(scope.path or "")
        if not own:
            return self.status.workspaces
        return [self._by_path[path] for path in own.brains if path in self._by_path]

    def name_of(self, path: str) -> str:
        workspace = self._by_path.get(path)
        return workspace.name if workspace else folder_name(path)

    def choose_workspace(self, path: str | None) -> None:
        if path != self.scope.path:
            self.scope = Scope(path)
            self.view.save("scope", self.scope)
            self.scope_changed.emit()

    def set_muted(self, path: str | None, muted: bool) -> None:
        """Mute or unmute a workspace. The change is shown at once, and taken back if saving it fails.

        A worker process saves it, because muting reads the logs.
        """
        if not path:
            return

        def saved(_path: object) -> None:
            self._unsaved_mutes[path].pop(0)

        def failed(error: str) -> None:
            saved(path)
            self.bridge.failed.emit(error)

        self._unsaved_mutes.setdefault(path, []).append(muted)
        scope = Scope(path, wait_seconds=MUTE_WAIT_SECONDS)
        job = partial(brains.set_muted, scope=scope, muted=muted, asked_ns=time.time_ns())
        self.bridge.in_process(self, job, saved, failed, series=path)
        self._set_status(self.status)
        self.status_changed.emit()

    def set_link(
        self,
        owner: QObject,
        *,
        workspace: str,
        brain: str,
        linked: bool,
        done: Callable[[None], object] | None = None,
        failed: Failed = None,
    ) -> None:
        """Link or unlink a brain without asking the user.

        Changing the link to a workspace's own brain reads the logs, as muting does, so it runs in a worker process.
        """
        scope = Scope(workspace, wait_seconds=MUTE_WAIT_SECONDS)
        job = partial(brains.set_link, scope=scope, brain_folder=brain, linked=linked)
        if brain == workspace:
            self.bridge.in_process(owner, job, done, failed, series=workspace)
        else:
            self.bridge.write(owner, job, done, failed)

    def fetch_move_notice(self) -> None:
        """Load any new text for `move_notice`. Each text is given only once, so call this when the user can see it."""

        def add(notice: str) -> None:
            if notice:
                self.move_notice = f"{self.move_notice}\n\n{notice}".strip()
                self.move_notice_changed.emit()

        # A failure is ignored: the recording process's next report causes another try, and lists any lasting problem.
        self.bridge.write(self, take_move_notice, add, failed=lambda _error: None, quiet=True)

    def dismiss_move_notice(self) -> None:
        self.move_notice = ""
        self.move_notice_changed.emit()

    def make_checkpoint(self) -> None:
        """Make a checkpoint in the current workspace, or else in the unmuted one with the latest conversation.

        `checkpoints_made` is emitted when the recording process reports it.
        """
        unmuted = (workspace for workspace in self.status.workspaces if not workspace.muted)
        workspace = self.current or next(unmuted, None)
        if workspace:
            scope = Scope(workspace.path, wait_seconds=CHECKPOINT_WAIT_SECONDS)
            self.bridge.in_process(self, partial(checkpoints.make_checkpoint, requester=scope))
        else:
            self.bridge.failed.emit(_("No conversation is stored yet, so there is nothing to checkpoint."))

    def change_settings(self, **values: Any) -> None:
        """Apply the values at once, and save them in the background. If saving fails, the change is taken back."""

        def saved(error: str | None) -> None:
            self._unsaved_edits -= 1
            if error:
                self.bridge.failed.emit(error)

        self._unsaved_edits += 1
        self.bridge.write(self, partial(change_settings, **values), saved, saved)
        self._set_settings(replace(self.settings, **values))

    def expect_backlog(self) -> None:
        """Show progress from now until the recording process next reports that it has caught up."""
        self.percent_stored = 0
        self.progress_changed.emit()

    def refresh(self) -> None:
        """Read the status and the settings again."""
        problems = self._problems

        def look(memory: Memory) -> _Snapshot:
            recent = checkpoints.recent_checkpoints(memory, memory.clock.now() - DAY_MS)
            return _Snapshot(status(memory, problems), memory.settings, {made.brain: made.time for made in recent})

        self.bridge.read(self, look, self._take_status)

    def close(self) -> None:
        self.meaning.installer.stop()
        self.view.flush()
        self.recording.stop()
        self.bridge.close()

    def _take_status(self, snapshot: _Snapshot) -> None:
        self._checkpoints = snapshot.checkpoints
        self._set_status(replace(snapshot.status, workspaces=with_distinct_names(snapshot.status.workspaces)))
        self.is_loaded = True
        if moves := take_moves(self.view, self.status.workspaces):
            self._follow(moves)
        if not self._unsaved_edits:
            self._set_settings(snapshot.settings)
        if not self.current:
            self.choose_workspace(None)
        self.status_changed.emit()
        if self._has_unannounced_change:
            self._has_unannounced_change = False
            self.memory_changed.emit()

    def _set_status(self, status: Status) -> None:
        """Store `status`, with the mutes and unmutes that are still being saved applied to it."""
        workspaces = []
        for workspace in status.workspaces:
            if unsaved := self._unsaved_mutes.get(workspace.path):
                workspace = replace(workspace, muted=unsaved[-1])
            workspaces.append(workspace)
        self.status = replace(status, workspaces=workspaces)
        self._by_path = {workspace.path: workspace for workspace in workspaces}

    def _follow(self, moves: Moves) -> None:
        """Give the graph's choices and the current workspace their new paths."""
        graph_choices = self.view.load(GRAPH_SECTION, GraphChoices)
        self.view.save(GRAPH_SECTION, after_moves(graph_choices, moves))
        self._has_unannounced_change = True
        self.workspaces_moved.emit(moves)
        if self.scope.path in moves:
            self.choose_workspace(moves[self.scope.path])

    def _set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.emit()

    def _after_write(self) -> None:
        self._has_unannounced_change = True
        self.recording.wake()
        self.refresh()

    def _take_report(self, report: SyncReport) -> None:
        self._problems = report.problems
        self._has_unannounced_change |= bool(report.changed)
        self.is_caught_up = not report.indexing
        if self.is_caught_up:
            self._set_progress(None)
            self.caught_up.emit()
        self.refresh()
        if report.checkpoints:
            self.checkpoints_made.emit(report.checkpoints)

    def _set_progress(self, progress: Progress | None) -> None:
        percent = None
        if progress and progress.total > BACKLOG_BYTES and progress.done < progress.total:
            # The total grows as logs do, and the figure shown must not go back.
            percent = max(progress.done * 100 // progress.total, self.percent_stored or 0)
        if percent != self.percent_stored:
            self.percent_stored = percent
            self.progress_changed.emit()

    def _recording_failed(self, reason: str) -> None:
        remedy = _("Recording starts again by itself. If this stays, run `memory-calendar doctor`.")
        self._take_report(SyncReport(problems=[Problem(str(self.folders.data), reason, remedy)]))
