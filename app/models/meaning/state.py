"""What the window knows about search by meaning, and what the user can do about it."""

from typing import Literal

from msgspec import Struct
from PySide6.QtCore import QObject, QTimer, Signal

from app.core.operations.memory import Memory
from app.core.results import MeaningStatus
from app.models.meaning.installer import Installer
from app.models.view_state import ViewState
from app.models.work.bridge import Bridge

# The model's own state, unless work on it is going on. It is "unknown" until the status has been read.
Phase = Literal["unknown", "absent", "downloading", "installing", "damaged", "embedding", "paused", "ready"]

VIEW_SECTION = "meaning"
POLL_MS = 1000
# An embedding process takes a moment to start. If there is still none after this many looks, the looking ends.
MAX_LOOKS_WITHOUT_PROCESS = 10


class _Choices(Struct):
    """What is remembered between runs."""

    is_offer_dismissed: bool = False
    has_unfinished_download: bool = False


class MeaningState(QObject):
    """Follows the model while the window shows. It polls only while something waits to be embedded."""

    changed = Signal()
    # A search may answer differently, because the model came or went, or embedding has ended.
    results_changed = Signal()

    def __init__(self, parent: QObject, installer: Installer, bridge: Bridge, view: ViewState, demo: bool) -> None:
        super().__init__(parent)
        self.installer = installer
        self.status: MeaningStatus | None = None
        # The demo's folders are deleted when it quits, and a download may also be kept in the user's own model cache.
        self.can_download = not demo
        self._bridge = bridge
        self._view = view
        self._choices = view.load(VIEW_SECTION, _Choices)
        self._is_watching = False
        # Whether the model was installed after `status` was read.
        self._is_status_outdated = False
        self._looks_without_process = 0
        self._next_look = QTimer(self, singleShot=True, interval=POLL_MS)
        self._next_look.timeout.connect(self.refresh)
        installer.changed.connect(self.changed)
        installer.succeeded.connect(self._after_installing)
        installer.failed.connect(bridge.failed)

    @property
    def phase(self) -> Phase:
        if self.installer.is_running or self._is_status_outdated:
            return "downloading" if self.installer.download else "installing"
        if not self.status:
            return "unknown"
        if not _has_backlog(self.status):
            return self.status.state
        return "embedding" if self._looks_without_process < MAX_LOOKS_WITHOUT_PROCESS else "paused"

    @property
    def is_offered(self) -> bool:
        """Whether to offer the model after a miss."""
        return self.phase == "absent" and self.can_download and not self._choices.is_offer_dismissed

    @property
    def has_unfinished_download(self) -> bool:
        return self._choices.has_unfinished_download

    def set_watching(self, is_watching: bool) -> None:
        """Start or stop following the model. In the tray, nothing about it is read or loaded."""
        self._is_watching = is_watching
        self.refresh()

    def refresh(self) -> None:
        """Read the status again."""
        if self._is_watching:
            # A failure changes nothing: the search and the list of problems report what is wrong with the store.
            self._bridge.read(self, _read_status, self._take_status, lambda _error: None)

    def download(self) -> None:
        if self.can_download and self.status:
            self._choices.has_unfinished_download = True
            self._save_choices()
            self.installer.start_download(self.status.download_bytes)

    def cancel(self) -> None:
        self.installer.stop()
        self.refresh()

    def resume_embedding(self) -> None:
        self._looks_without_process = 0
        # Like every write, this ends in a refresh.
        self._bridge.write(self, _embed_in_background)

    def remove(self) -> None:
        """Delete the model, its vectors and any unfinished download. It is not offered again."""
        from app.core.operations.meaning import remove  # not needed at start-up

        self.installer.stop()
        self._bridge.in_process(self, remove, lambda _result: self._after_removing())

    def dismiss_offer(self) -> None:
        self._choices.is_offer_dismissed = True
        self._save_choices()

    def _after_installing(self) -> None:
        self._is_status_outdated = True
        self.resume_embedding()

    def _after_removing(self) -> None:
        self._choices.has_unfinished_download = False
        self.dismiss_offer()

    def _save_choices(self) -> None:
        self._view.save(VIEW_SECTION, self._choices)
        self.changed.emit()

    def _take_status(self, status: MeaningStatus) -> None:
        previous = self.status
        self.status = status
        self._is_status_outdated = False
        is_stalled = _has_backlog(status) and not status.running
        self._looks_without_process = self._looks_without_process + 1 if is_stalled else 0
        if self.phase == "embedding":
            self._next_look.start()
        if status.state == "ready" and self.has_unfinished_download:
            self._choices.has_unfinished_download = False
            self._save_choices()
        self.changed.emit()
        if previous and _changes_results(previous, status):
            self.results_changed.emit()


def _has_backlog(status: MeaningStatus) -> bool:
    return status.state == "ready" and status.embedded < status.total


def _changes_results(before: MeaningStatus, after: MeaningStatus) -> bool:
    has_embedding_ended = _has_backlog(before) and not _has_backlog(after)
    return before.state != after.state or has_embedding_ended


def _read_status(memory: Memory) -> MeaningStatus:
    from app.core.operations.meaning import status  # not needed at start-up

    return status(memory)


def _embed_in_background(memory: Memory) -> None:
    from app.core.operations.meaning import embed_in_background  # not needed at start-up

    embed_in_background(memory)
