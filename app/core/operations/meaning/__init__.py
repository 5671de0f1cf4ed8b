"""Installing and removing the model for search by meaning, and embedding what is stored."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.recall.meaning import background, backlog, model
from app.core.recall.meaning import install as installer
from app.core.results import MeaningStatus, ModelState, Progress
from app.core.store.store import Store
from app.core.store.workspaces import typed_path
from app.core.system import log
from app.core.system.locks import Busy

DEFAULT_HUB = "https://huggingface.co"


def status(memory: Memory) -> MeaningStatus:
    """Does not catch up. The first call in a process reads the whole model, to check it."""
    state = _model_state(memory.folders.model)
    progress = memory.store.with_cache_repair(lambda: _progress(memory.store))
    return MeaningStatus(
        state=state,
        model=model.REPOSITORY,
        source=memory.folders.environment.get("HF_ENDPOINT") or DEFAULT_HUB,
        folder=str(memory.folders.model),
        download_bytes=model.DOWNLOAD_BYTES,
        installed_bytes=model.INSTALLED_BYTES,
        embedded=progress.done,
        total=progress.total,
        running=state == "ready" and progress.done < progress.total and background.is_running(memory.folders),
    )


def install(memory: Memory, folder: str | None = None) -> None:
    """Install the model from a folder, or else from the hub, unless it is ready. This embeds nothing.

    Progress is in bytes of the download. A download that was interrupted is resumed.
    """
    if folder is None and _model_state(memory.folders.model) == "ready":
        return
    source = None if folder is None else Path(typed_path(folder))
    with memory.progress(_("Installing the model")) as progress:

        def on_bytes(count: int) -> None:
            if progress:
                progress(Progress(count, model.DOWNLOAD_BYTES))

        installer.install(memory.folders, source, on_bytes)
    log.info("Installed the model")


def embed(memory: Memory) -> None:
    """Return when all that is stored is embedded. Progress is in messages, as in `status`.

    The work is done in this process, unless another is already at it. It includes a check of the stored vectors.
    """
    folder = memory.folders.model
    if not folder.exists():
        raise UserError(_("No model is installed. Run `memory-calendar meaning install`."))
    if not model.is_intact(folder):
        problem = model.damage_problem(folder)
        raise UserError(f"{problem.reason} {problem.remedy}")
    memory.store.with_cache_repair(lambda: _catch_up_and_embed(memory))


def embed_in_background(memory: Memory) -> None:
    """Start a process that embeds what is stored, unless one is running or nothing is left to do.

    Unlike the start that follows each change by itself, this also tries again what has failed.
    """
    store = memory.store
    progress = _progress(store)
    if store.folders.model.exists() and progress.done < progress.total:
        background.forget_failure(store)
        backlog.request_check(store.cache)
    memory.start_embedding()


def remove(memory: Memory) -> None:
    """Delete the model, any unfinished download and all vectors."""
    installer.remove(memory.folders)
    memory.store.with_cache_repair(lambda: _erase_vectors(memory.store))
    log.info("Removed the model")


def _catch_up_and_embed(memory: Memory) -> None:
    store = memory.store
    memory.catch_up()
    backlog.request_check(store.cache)
    with memory.progress(_("Embedding")) as progress:
        for _step in _embedding_steps(store):
            if progress:
                progress(_progress(store))
    background.forget_failure(store)


def _embedding_steps(store: Store) -> Iterator[None]:
    from app.core.recall.meaning.embedder import Embedder  # slow to import

    while store.folders.model.exists() and backlog.has_work(store.cache):
        # While another process has the lock, trying it takes a moment and then counts as a step.
        with suppress(Busy), background.embedding_lock(store.folders):
            yield from Embedder(store).steps()
        yield


def _progress(store: Store) -> Progress:
    embedded, total = store.catalog.embeddings.count_messages()
    is_in_use = store.folders.model.exists() and backlog.has_current_vectors(store.cache)
    return Progress(embedded if is_in_use else 0, total)


def _erase_vectors(store: Store) -> None:
    with store.writing() as transaction:
        transaction.vectors.stop()


def _model_state(folder: Path) -> ModelState:
    if not folder.exists():
        return "absent"
    return "ready" if model.is_intact(folder) else "damaged"
