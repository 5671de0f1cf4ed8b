"""Starts the process that embeds in the background. There is at most one for each user."""

import sys
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.recall.meaning import backlog, model
from app.core.store.cache import Cache
from app.core.store.store import Store
from app.core.system import platform
from app.core.system.folders import Folders
from app.core.system.locks import Busy, locked

if TYPE_CHECKING:
    from threading import Thread

# -P keeps the current folder off the path: users' projects often have an `app` of their own.
PROCESS_ARGUMENTS = ["-P", "-c", "from app.core.recall.meaning.process import main; main()"]
# After a failure, no process is started for this long, unless the model changes.
RETRY_SECONDS = 600
# Whoever asks whether the process is running holds its lock for a moment.
LOCK_WAIT_SECONDS = 0.5

# By data folder, the thread that waits for the latest process that this one has started.
_waiters: dict[Path, "Thread"] = {}


def embedding_lock(folders: Folders, timeout: float = LOCK_WAIT_SECONDS) -> AbstractContextManager[None]:
    """Held by the process that embeds. Raises `Busy` if another has it."""
    return locked(folders.data / "embedding.lock", timeout)


def is_running(folders: Folders) -> bool:
    """Whether a process is embedding, or is about to."""
    waiter = _waiters.get(folders.data)
    if waiter and waiter.is_alive():
        return True
    try:
        with suppress(OSError), embedding_lock(folders, timeout=0):  # In a sandbox, the lock cannot be tried.
            pass
    except Busy:
        return True
    return False


def start_if_due(store: Store, *, ends_with_this_process: bool) -> None:
    """Start the process, unless there is no model, nothing to do, or one is running."""
    folders = store.folders
    if not folders.model.exists() or store.cache.is_read_only or not backlog.has_work(store.cache):
        return
    if not has_just_failed(store) and not is_running(folders):
        _start(folders, ends_with_this_process)


def note_failure(store: Store) -> None:
    """Keep each command from starting a process that would fail in the same way."""
    with suppress(OSError):
        _failure_file(store.cache).write_text(model.stamp(store.folders.model), "ascii")


def forget_failure(store: Store) -> None:
    _failure_file(store.cache).unlink(missing_ok=True)


def has_just_failed(store: Store) -> bool:
    path = _failure_file(store.cache)
    try:
        is_recent = abs(time.time() - path.stat().st_mtime) < RETRY_SECONDS
        return is_recent and path.read_bytes() == model.stamp(store.folders.model).encode()
    except OSError:
        return False


def _failure_file(cache: Cache) -> Path:
    return cache.folder / "vectors.failed"


def _start(folders: Folders, ends_with_this_process: bool) -> None:
    # These two are slow to import, and most commands start nothing.
    import subprocess
    import threading

    lifetime = "until-input-ends" if ends_with_this_process else "until-done"
    paths = [str(path) for path in (folders.home, folders.config, folders.data, folders.cache)]
    process = subprocess.Popen(
        [sys.executable, *PROCESS_ARGUMENTS, lifetime, *paths],
        stdin=subprocess.PIPE if ends_with_this_process else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # On Windows, a process keeps its current folder from being renamed or deleted.
        cwd=Path(sys.executable).parent,
        start_new_session=not platform.WINDOWS,
        creationflags=platform.background_process_flags(),
    )

    def wait() -> None:
        with process:  # Leaving this closes the pipe.
            process.wait()

    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    _waiters[folders.data] = waiter
