"""One window for each user: a second launch asks the first to show itself."""

import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system import files
from app.core.system.platform import WINDOWS

PATIENCE_SECONDS = 5
"""For a first launch that is still starting, or just quitting."""
RETRY_MS = 100


class SingleInstance(QObject):
    summoned = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        files.make_private_folder(folder)
        self._address_file = folder / "window.address"
        self._lock = QLockFile(str(folder / "window.lock"))
        self._lock.setStaleLockTime(0)  # stale only when its process has gone
        self._server = QLocalServer(self)
        self._server.newConnection.connect(self._answer)
        self._socket_folder: TemporaryDirectory[str] | None = None

    def claim(self, summon: bool) -> bool:
        """False if another holds it; with `summon`, that one has been asked for its window."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError:
                raise UserError(
                    _("{path} could not be written. Check that its folder is writable.").format(
                        path=self._lock.fileName()
                    )
                )
            if not summon or self._summon():
                return False
            if time.monotonic() > deadline:
                raise UserError(_("Memory Calendar is already running but does not answer. End it, and start again."))
            time.sleep(RETRY_MS / 1000)
        self._listen()
        return True

    def release(self) -> None:
        if self._socket_folder:
            self._server.close()
            self._address_file.unlink(missing_ok=True)
            self._socket_folder.cleanup()
            self._lock.unlock()

    def _listen(self) -> None:
        # A socket's path must be short, which the data folder's need not be.
        self._socket_folder = TemporaryDirectory(prefix="memory-calendar-")
        folder = self._socket_folder.name
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.listen(os.path.basename(folder) if WINDOWS else os.path.join(folder, "s"))
        files.write_atomically(self._address_file, self._server.fullServerName().encode(), sync_folder=False)

    def _summon(self) -> bool:
        socket = QLocalSocket()
        with suppress(FileNotFoundError):
            socket.connectToServer(self._address_file.read_text("utf-8"))
        return socket.waitForConnected(RETRY_MS)

    def _answer(self) -> None:
        self._server.nextPendingConnection().deleteLater()
        self.summoned.emit()
