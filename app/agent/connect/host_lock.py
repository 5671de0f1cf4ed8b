"""Takes the lock with which a host guards a config that it rewrites: a folder named `<file>.lock`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _

# A holder renews the folder's time. By the host's own rule, a lock that is older than this was left by a crash.
STALE_SECONDS = 10.0
MAX_WAIT_SECONDS = 12.0
RETRY_SECONDS = 0.05


@contextmanager
def holding_host_lock(config: Path) -> Iterator[None]:
    lock = config.with_name(f"{config.name}.lock")
    is_held = _acquire(lock, config)
    try:
        yield
    finally:
        if is_held:
            with suppress(OSError):
                lock.rmdir()


def _acquire(lock: Path, config: Path) -> bool:
    """Wait for the lock, and return True once it is held. Raises `UserError` if the wait is too long.

    Return False if no lock can be made there, as in a missing folder. The host cannot hold one then either.
    """
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            lock.mkdir()
        except FileExistsError:
            _remove_if_stale(lock)
            time.sleep(RETRY_SECONDS)
        except OSError:
            return False
        else:
            return True
    raise UserError(_("Another program is writing to {path}. Try again.").format(path=config))


def _remove_if_stale(lock: Path) -> None:
    with suppress(OSError):
        if time.time() - lock.stat().st_mtime > STALE_SECONDS:
            lock.rmdir()
