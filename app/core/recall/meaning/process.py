"""The process that embeds in the background. `background` starts it."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from app.core.recall.meaning import background, backlog, model
from app.core.store.store import Store
from app.core.system import log, platform
from app.core.system.folders import Folders
from app.core.system.locks import Busy

# Started by a process that goes on recording, it waits this long for the next turn before it ends.
LINGER_SECONDS = 10.0
POLL_SECONDS = 0.25


def main() -> None:
    lifetime, *paths = sys.argv[1:]
    home, config, data, cache = map(Path, paths)
    folders = Folders(home=home, config=config, data=data, cache=cache, environment=dict(os.environ))
    platform.lower_priority()
    log.start(folders.log_file, "embedder")
    ends_with_parent = lifetime == "until-input-ends"
    if ends_with_parent:
        _exit_when_input_ends()
    with Store(folders) as store:
        try:
            _embed(store, linger_seconds=LINGER_SECONDS if ends_with_parent else 0)
        except Busy:
            pass  # Another process is embedding, or has been writing for long.
        except Exception as error:
            if folders.model.exists():  # Otherwise it failed because the model was removed.
                log.failure("Embedding failed", error)
                background.note_failure(store)


def _embed(store: Store, linger_seconds: float) -> None:
    # A process that adds work just before the lock is released starts no embedder, so look again after releasing it.
    while _has_work(store):
        with background.embedding_lock(store.folders):
            if not model.is_intact(store.folders.model):
                background.note_failure(store)
                return
            _embed_and_linger(store, linger_seconds)


def _embed_and_linger(store: Store, linger_seconds: float) -> None:
    from app.core.recall.meaning.embedder import Embedder  # slow to import, and another process may have the lock

    with store.writing() as transaction:
        transaction.catalog.embeddings.retry_skipped()
    embedder = Embedder(store)
    last_work = time.monotonic()
    while True:
        for _batch in embedder.steps():
            last_work = time.monotonic()
        if time.monotonic() - last_work >= linger_seconds:
            return
        time.sleep(POLL_SECONDS)


def _has_work(store: Store) -> bool:
    return store.folders.model.exists() and backlog.has_work(store.cache)


def _exit_when_input_ends() -> None:
    """The parent holds the other end of standard input, which closes however it ends. Stopping loses nothing stored."""
    # The pipe is moved off standard input, because on Windows a library that asks about that would hang meanwhile.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        with suppress(OSError):
            os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
