"""What all of the window shares: the current workspace, the status, the settings, and news of change."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from app.core import access, checkpoints
from app.core.clock import DAY_MS, Clock
from app.core.errors import Problem
from app.core.i18n import _
from app.core.memory import Memory
from app.core.results import Progress, Status, SyncReport, WorkspaceStatus
from app.core.settings import Settings
from app.core.status import status
from app.core.store.workspaces import Workspace
from app.core.system.folders import Folders
from app.models.jobs import checkpoint_now
from app.models.view_state import ViewState
from app.models.work.bridge import Bridge
from app.models.work.processes import Recording

BACKLOG_BYTES = 200_000
"""Less is stored before anyone could read about it."""


class Scope(Struct, frozen=True):
    """A workspace's path, or None for all of them. A job may take it along to its thread or process."""

    path: str | None = None

    def workspace(self, memory: Memory) -> Workspace | None:
        return None if self.path is None else memory.registry.at(self.path)

    def brains(self, memory: Memory) -> list[Workspace]:
        return memory.browsable(self.workspace(memory))


def _told_apart(workspaces: list[WorkspaceStatus]) -> list[WorkspaceStatus]:
    """Workspaces that share a name each get as many of the folders above them as it takes: "app (client)"."""
    namesakes = defaultdict[str, list[PurePath]](list)
    names = dict[PurePath, str]()
    for workspace in workspaces:
        namesakes[workspace.name].append(PurePath(workspace.path))
    for name, paths in namesakes.items():
        if len(paths) > 1:
            above = [path.parts[:-1] if path.name == name else path.parts for path in paths]
            deepest = max(map(len, above))
            depth = next((n for n in range(1, deepest) if len({parts[-n:] for parts in above}) == len(paths)), deepest)
            names |= {path: f"{name} ({PurePath(*parts[-depth:])})" for path, parts in zip(paths, above, strict=True)}
    return [replace(workspace, name=names.get(PurePath(workspace.path), workspace.name)) for workspace in workspaces]


class WindowState(QObject):
    scope_changed = Signal()
    status_changed = Signal()
    memory_changed = Signal()
    """Something was stored, edited, linked or erased, by any process. `status` is up to date by then."""
    settings_changed = Signal()
    progress_changed = Signal()
    checkpoints_made = Signal(list)

    def __init__(self, folders: Folders, demo: bool = False) -> None:
        """Raises `UserError` if the settings are damaged."""
        super().__init__()
        self.folders = folders
        self.demo = demo
        self.clock = Clock()
        self.settings = Memory(folders).settings
        self.bridge = Bridge(self, folders)
        self.view = ViewState(self, folders.config, self.bridge)
        self.recording = Recording(self, folders)
        self.scope = self.view.load("scope", Scope)
        self.status = Status([], [], self.settings.recording)
        self.is_loaded = False
        """Whether `status` has been read yet."""
        self.percent_stored: int | None = None
        """While a backlog of logs is being stored."""
        self._checkpoints: dict[str, datetime] = {}
        self._by_path: dict[str, WorkspaceStatus] = {}
        self._problems: list[Problem] | None = None
        self._edits = 0
        self._is_changed = True
        self.bridge.wrote.connect(self._after_write)
        self.recording.reported.connect(self._take_report)
        self.recording.progressed.connect(self._set_progress)
        self.recording.failed.connect(self._recording_failed)
        self.refresh()

    @property
    def current(self) -> WorkspaceStatus | None:
        """None while all workspaces are shown."""
        return self._by_path.get(self.scope.path or "")

    @property
    def last_checkpoint(self) -> datetime | None:
        """In the workspaces shown, within a day."""
        return max((time for path, time in self._checkpoints.items() if self.scope.path in (path, None)), default=None)

    def workspace_at(self, path: str) -> WorkspaceStatus | None:
        return self._by_path.get(path)

    def brains_of(self, scope: Scope) -> list[WorkspaceStatus]:
        own = self._by_path.get(scope.path or "")
        return [self._by_path[path] for path in own.brains if path in self._by_path] if own else self.status.workspaces

    def name_of(self, path: str) -> str:
        return (self._by_path.get(path) or Workspace("", path)).name

    def choose_workspace(self, path: str | None) -> None:
        if path != self.scope.path:
            self.scope = Scope(path)
            self.view.save("scope", self.scope)
            self.scope_changed.emit()

    def set_muted(self, path: str | None, muted: bool) -> None:
        if path:
            self.bridge.write(self, lambda memory: access.set_muted(memory, memory.registry.at(path), muted))

    def make_checkpoint(self) -> None:
        """In the current workspace, or else the one last talked in. The recording process announces it."""
        if workspace := self.current or next((w for w in self.status.workspaces if not w.muted), None):
            self.bridge.in_process(self, partial(checkpoint_now, path=workspace.path))
        else:
            self.bridge.failed.emit(_("No conversation is stored yet, so there is nothing to checkpoint."))

    def change_settings(self, **values: Any) -> None:
        """In effect at once, and saved in the background. If saving fails, the change is taken back."""

        def save(memory: Memory) -> None:
            with memory.settings_file.edit() as settings:
                for name, value in values.items():
                    setattr(settings, name, value)

        def saved(error: str | None) -> None:
            self._edits -= 1
            if error:
                self.bridge.failed.emit(error)

        self._edits += 1
        self.bridge.write(self, save, saved, saved)
        self._set_settings(replace(self.settings, **values))

    def expect_backlog(self) -> None:
        """Show progress from now until the recording process next reports that it has caught up."""
        self.percent_stored = 0
        self.progress_changed.emit()

    def refresh(self) -> None:
        """Read the status and the settings again."""
        problems = self._problems

        def look(memory: Memory) -> tuple[Status, Settings, dict[str, datetime]]:
            recent = checkpoints.since(memory, memory.clock.now() - DAY_MS)
            return status(memory, problems), memory.settings, {made.brain: made.time for made in recent}

        self.bridge.read(self, look, self._take_status)

    def close(self) -> None:
        self.view.flush()
        self.recording.stop()
        self.bridge.close()

    def _take_status(self, answer: tuple[Status, Settings, dict[str, datetime]]) -> None:
        found, settings, self._checkpoints = answer
        self.status = replace(found, workspaces=_told_apart(found.workspaces))
        self._by_path = {workspace.path: workspace for workspace in self.status.workspaces}
        self.is_loaded = True
        if not self._edits:
            self._set_settings(settings)
        if not self.current:
            self.choose_workspace(None)
        self.status_changed.emit()
        if self._is_changed:
            self._is_changed = False
            self.memory_changed.emit()

    def _set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.emit()

    def _after_write(self) -> None:
        self._is_changed = True
        self.recording.wake()
        self.refresh()

    def _take_report(self, report: SyncReport) -> None:
        self._problems = report.problems
        self._is_changed |= bool(report.changed)
        if not report.indexing:
            self._set_progress(None)
        self.refresh()
        if report.checkpoints:
            self.checkpoints_made.emit(report.checkpoints)

    def _set_progress(self, progress: Progress | None) -> None:
        is_long = progress and progress.done < progress.total and progress.total > BACKLOG_BYTES
        percent = progress.done * 100 // progress.total if progress and is_long else None
        if percent is not None:
            percent = max(percent, self.percent_stored or 0)
        if percent != self.percent_stored:
            self.percent_stored = percent
            self.progress_changed.emit()

    def _recording_failed(self, reason: str) -> None:
        remedy = _("Recording starts again by itself. If this stays, run `memory-calendar doctor`.")
        self._take_report(SyncReport(problems=[Problem(str(self.folders.data), reason, remedy)]))
