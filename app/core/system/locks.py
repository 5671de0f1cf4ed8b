"""Locks between processes. The system frees them when their holder dies."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system.files import make_private_folder

PATIENCE_SECONDS = 30.0


class Busy(UserError):
    def __init__(self) -> None:
        super().__init__(_("Another Memory Calendar process has been writing for a long time. Try again shortly."))


@contextmanager
def locked(path: Path, timeout: float = PATIENCE_SECONDS) -> Iterator[None]:
    import filelock  # slow to import, and reading never needs it

    make_private_folder(path.parent)
    lock = filelock.FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=max(timeout, 0), poll_interval=0.005)
    except filelock.Timeout:
        raise Busy from None
    try:
        yield
    finally:
        lock.release()


class FairLock:
    """A lock that a long import gives up between steps. Waiters hold a turnstile, so it cannot take it right back."""

    def __init__(self, folder: Path) -> None:
        self._lock = folder / "writing.lock"
        self._turnstile = folder / "waiting.lock"

    @contextmanager
    def held(self, timeout: float = PATIENCE_SECONDS) -> Iterator[None]:
        with ExitStack() as stack:
            with locked(self._turnstile, timeout / 2):
                stack.enter_context(locked(self._lock, timeout / 2))
            yield

    def is_wanted(self) -> bool:
        try:
            with locked(self._turnstile, 0):
                return False
        except Busy:
            return True
