"""Locks between processes. The system frees them when their holder dies."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system.files import make_private_folder

# How long to wait for a lock by default.
PATIENCE_SECONDS = 30.0
_POLL_SECONDS = 0.005


class Busy(UserError):
    """Another process held a lock for the whole timeout."""

    def __init__(self) -> None:
        super().__init__(_("Another Memory Calendar process has been writing for a long time. Try again shortly."))


@contextmanager
def locked(path: Path, timeout: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold the lock file at `path`. Raises `Busy` after waiting for `timeout` seconds."""
    import filelock  # slow to import, and reading never needs it

    make_private_folder(path.parent)
    lock = filelock.FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=max(timeout, 0), poll_interval=_POLL_SECONDS)
    except filelock.Timeout:
        raise Busy from None
    try:
        yield
    finally:
        lock.release()


class FairLock:
    """A lock that its holder cannot take straight back while another process is waiting for it.

    A process holds a second lock while it waits for the first. A long import that releases the lock between its steps
    therefore has to queue behind the waiting process.
    """

    def __init__(self, folder: Path) -> None:
        self._writing_lock = folder / "writing.lock"
        self._waiting_lock = folder / "waiting.lock"

    @contextmanager
    def held(self, timeout: float = PATIENCE_SECONDS) -> Iterator[None]:
        """Hold the lock. Raises `Busy` after waiting for at most `timeout` seconds."""
        with ExitStack() as stack:
            with locked(self._waiting_lock, timeout / 2):
                stack.enter_context(locked(self._writing_lock, timeout / 2))
            yield

    def is_wanted(self) -> bool:
        """Whether another process is waiting for the lock."""
        try:
            with locked(self._waiting_lock, 0):
                return False
        except Busy:
            return True
