"""Keeps to one desktop program for each user: a second launch asks the first to show its window."""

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

# How long to wait for another instance that holds the lock but is still starting, or is just quitting.
CLAIM_TIMEOUT_SECONDS = 5
CONNECT_TIMEOUT_MS = 100
RETRY_DELAY_SECONDS = 0.1


class SingleInstance(QObject):
    """The lock that only one instance can hold, and the local socket through which later launches reach it.

    The holder writes the socket's address to a file. Connecting is the whole request: no data is sent.
    """

    # Emitted when another launch asks this instance to show its window.
    show_requested = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        files.make_private_folder(folder)
        self._address_file = folder / "window.address"
        self._lock = QLockFile(str(folder / "window.lock"))
        # The lock never goes stale with age, only when its process has ended.
        self._lock.setStaleLockTime(0)
        self._server = QLocalServer(self)
        self._server.newConnection.connect(self._on_connection)
        self._socket_folder: TemporaryDirectory[str] | None = None

    def claim(self, show_existing: bool) -> bool:
        """Try to become the only instance. Return False if another is running.

        With `show_existing`, the other instance is asked to show its window. Raises `UserError` if it does not answer,
        or if the lock file cannot be written.
        """
        deadline = time.monotonic() + CLAIM_TIMEOUT_SECONDS
        while not self._try_lock():
            if not show_existing:
                return False
            if self._request_window():
                return False
            if time.monotonic() > deadline:
                raise UserError(_("Memory Calendar is already running but does not answer. End it, and start again."))
            time.sleep(RETRY_DELAY_SECONDS)
        self._listen()
        return True

    def release(self) -> None:
        """Give up the claim, if there is one."""
        if not self._socket_folder:
            return
        self._server.close()
        self._address_file.unlink(missing_ok=True)
        self._socket_folder.cleanup()
        self._lock.unlock()

    def _try_lock(self) -> bool:
        """Take the lock without waiting. Return False if another process holds it."""
        if self._lock.tryLock(0):
            return True
        if self._lock.error() == QLockFile.LockError.LockFailedError:
            return False
        message = _("{path} could not be written. Check that its folder is writable.")
        raise UserError(message.format(path=self._lock.fileName()))

    def _listen(self) -> None:
        # A socket's path must be short and the data folder's may be long, so the socket goes in a temporary folder.
        self._socket_folder = TemporaryDirectory(prefix="memory-calendar-")
        folder = self._socket_folder.name
        # On Windows the socket is a named pipe, which needs a unique name instead of a path.
        address = os.path.basename(folder) if WINDOWS else os.path.join(folder, "s")
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.listen(address)
        files.write_atomically(self._address_file, self._server.fullServerName().encode(), sync_folder=False)

    def _request_window(self) -> bool:
        """Ask the running instance to show its window. Return whether it could be reached."""
        socket = QLocalSocket()
        with suppress(FileNotFoundError):
            socket.connectToServer(self._address_file.read_text("utf-8"))
        return socket.waitForConnected(CONNECT_TIMEOUT_MS)

    def _on_connection(self) -> None:
        self._server.nextPendingConnection().deleteLater()
        self.show_requested.emit()
