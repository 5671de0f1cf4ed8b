"""Installs the model in a worker process, which can be stopped at any moment."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.core import i18n
from app.core.clock import Clock
from app.core.results import Progress
from app.core.system.folders import Folders
from app.models.work.processes import WorkerProcess
from app.models.work.worker import Order

# From here on the download counts as done, because a worker may leave out its last report of progress.
DOWNLOADED_PERCENT = 99


class Installer(QObject):
    """Runs one installation at a time. Unlike the bridge's jobs, it is not waited for when the program quits."""

    changed = Signal()
    succeeded = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, folders: Folders, clock: Clock) -> None:
        super().__init__(parent)
        self._folders = folders
        self._clock = clock
        self._process: WorkerProcess | None = None
        # The bytes downloaded so far. None without a download, and once the model is being checked and converted.
        self.download: Progress | None = None
        # Why the latest installation failed, or "".
        self.error = ""

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start_download(self, size: int) -> None:
        """Download and install the model, which has `size` bytes."""
        self._start(folder=None)
        # On a slow connection, the first report is long in coming.
        self._take_progress(Progress(0, size))

    def start_from(self, folder: Path) -> None:
        self._start(str(folder))

    def stop(self) -> None:
        """End the installation and forget its error. What was downloaded is kept, so that the next one resumes."""
        if self._process:
            self._process.abort()
        self._set_process(None)

    def dismiss_error(self) -> None:
        self.error = ""
        self.changed.emit()

    def _start(self, folder: str | None) -> None:
        from app.core.operations.meaning import install  # not needed at start-up

        self.stop()
        order = Order(self._folders, self._clock, i18n.language(), partial(install, folder=folder))
        process = WorkerProcess(self, order)
        process.progressed.connect(self._take_progress)
        process.succeeded.connect(self._succeed)
        process.failed.connect(self._fail)
        self._set_process(process)
        process.begin()

    def _take_progress(self, progress: Progress) -> None:
        is_downloading = progress.done * 100 < progress.total * DOWNLOADED_PERCENT
        self.download = progress if is_downloading and self.is_running else None
        self.changed.emit()

    def _succeed(self) -> None:
        # This comes first, so that nothing is shown from the old status in between.
        self.succeeded.emit()
        self._set_process(None)

    def _fail(self, reason: str) -> None:
        self._set_process(None, error=reason)
        self.failed.emit(reason)

    def _set_process(self, process: WorkerProcess | None, error: str = "") -> None:
        self._process = process
        self.download = None
        self.error = error
        self.changed.emit()
