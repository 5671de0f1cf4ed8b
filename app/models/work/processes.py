"""The window's end of its worker processes."""

import pickle
import sys
import time

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from app.core import i18n
from app.core.clock import Clock
from app.core.i18n import _
from app.core.system import log
from app.core.system.folders import Folders
from app.models.work.worker import GRACE_SECONDS, LENGTH_BYTES, MessageKind, Order, framed

# -P keeps the current folder off the path: users' projects often have an `app` of their own.
WORKER_ARGUMENTS = ["-P", "-c", "from app.models.work.worker import main; main()"]
# The pause before recording is started again doubles with each failure, between these two.
FIRST_RETRY_MS = 250
LAST_RETRY_MS = 60_000
STOP_TIMEOUT_MS = int(2 * GRACE_SECONDS * 1000)


class WorkerProcess(QProcess):
    """One worker process, whose messages become signals."""

    progressed = Signal(object)
    reported = Signal(object)
    succeeded = Signal(object)
    # Carries the reason. Emitted once if the process reports an error, or ends without a result.
    failed = Signal(str)

    def __init__(self, parent: QObject, order: Order) -> None:
        super().__init__(parent)
        self._order = framed(order)
        self._received = bytearray()
        self._answered = False
        self._was_dismissed = False
        self.setStandardErrorFile(QProcess.nullDevice())
        self.readyReadStandardOutput.connect(self._receive)
        self.finished.connect(self._ended)
        self.errorOccurred.connect(self._on_error)

    def begin(self) -> None:
        self.start(sys.executable, WORKER_ARGUMENTS)
        if self.isOpen():
            self.write(self._order)

    def dismiss(self) -> None:
        """Close its input, which tells a recording process to end."""
        self._was_dismissed = True
        self.closeWriteChannel()

    def abort(self) -> None:
        """Kill the process. It emits no more signals."""
        self.blockSignals(True)
        self.kill()
        self.waitForFinished()
        self.deleteLater()

    def _receive(self) -> None:
        self._received += self.readAllStandardOutput().data()
        while True:
            # Each message is its length followed by a pickle. An incomplete one stays in the buffer.
            end = LENGTH_BYTES + int.from_bytes(self._received[:LENGTH_BYTES])
            if len(self._received) < end:
                return
            kind, value = pickle.loads(self._received[LENGTH_BYTES:end])
            del self._received[:end]
            self._emit(kind, value)

    def _emit(self, kind: MessageKind, value: object) -> None:
        self._answered = kind in ("result", "error")
        signals = {"progress": self.progressed, "report": self.reported, "result": self.succeeded, "error": self.failed}
        signals[kind].emit(value)

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._ended()

    def _ended(self) -> None:
        if not self._answered:
            if not self._was_dismissed:
                log.info("A worker ended without an answer", exit_code=self.exitCode())
            self.failed.emit(_("The background process stopped unexpectedly. Nothing stored is lost."))
        self.deleteLater()


class Recording(QObject):
    """Keeps the recording process running, and starts it again when it fails."""

    progressed = Signal(object)
    reported = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject, folders: Folders, clock: Clock) -> None:
        super().__init__(parent)
        self._folders = folders
        self._clock = clock
        self._retry_delay_ms = FIRST_RETRY_MS
        self._started = 0.0
        self.process: WorkerProcess | None = None
        self._retry = QTimer(self, singleShot=True)
        self._retry.timeout.connect(self.start)

    def start(self) -> None:
        if not self.process:
            self.process = WorkerProcess(self, Order(self._folders, self._clock, i18n.language()))
            self.process.progressed.connect(self.progressed)
            self.process.reported.connect(self.reported)
            self.process.failed.connect(self._on_failure)
            self._started = time.monotonic()
            self.process.begin()

    def wake(self) -> None:
        """Tell the recording process to catch up now. Any byte on its input means that."""
        if self.process and self.process.isOpen():
            self.process.write(b"!")

    def restart(self) -> None:
        if self.process:
            self._dismiss(self.process)
            self.start()

    def stop(self) -> None:
        self._retry.stop()
        for process in self.findChildren(WorkerProcess):
            self._dismiss(process)
            if not process.waitForFinished(STOP_TIMEOUT_MS):
                process.kill()
                process.waitForFinished()

    def _dismiss(self, process: WorkerProcess) -> None:
        if process is self.process:
            self.process = None
            process.failed.disconnect(self._on_failure)
            process.dismiss()

    def _on_failure(self, message: str) -> None:
        self.process = None
        ran_for_ms = (time.monotonic() - self._started) * 1000
        if ran_for_ms > LAST_RETRY_MS:
            self._retry_delay_ms = FIRST_RETRY_MS
        self._retry.start(self._retry_delay_ms)
        self._retry_delay_ms = min(self._retry_delay_ms * 2, LAST_RETRY_MS)
        self.failed.emit(message)
