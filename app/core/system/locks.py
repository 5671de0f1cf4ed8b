"""Locks between processes. The system frees them when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system.files import make_private_folder

# How long to wait for a lock by default.
PATIENCE_SECONDS = 30.0
_POLL_SECONDS = 0.005


class Busy(UserError):
    """The wait for a lock that another process holds was given up."""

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
