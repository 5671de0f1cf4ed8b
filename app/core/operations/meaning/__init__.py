"""Installing and removing the model for search by meaning, and embedding what is stored."""

from pathlib import Path

from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.recall.meaning import install as installer
from app.core.recall.meaning import model
from app.core.results import MeaningStatus, ModelState, Progress
from app.core.store.workspaces import typed_path
from app.core.system import log

DEFAULT_HUB = "https://huggingface.co"


def status(memory: Memory) -> MeaningStatus:
    """Does not catch up. The first call in a process reads the whole model, to check it."""
    return MeaningStatus(
        state=_model_state(memory.folders.model),
        model=model.REPOSITORY,
        source=memory.folders.environment.get("HF_ENDPOINT") or DEFAULT_HUB,
        folder=str(memory.folders.model),
        download_bytes=model.DOWNLOAD_BYTES,
        installed_bytes=model.INSTALLED_BYTES,
        embedded=0,
        total=0,
        running=False,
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
    """Return when all that is stored is embedded. Progress is in messages, as in `status`."""


def embed_in_background(memory: Memory) -> None:
    """Start a process that embeds what is stored, unless one is running or nothing is left to do."""


def remove(memory: Memory) -> None:
    """Delete the model, any unfinished download and all vectors."""
    installer.remove(memory.folders)
    log.info("Removed the model")


def _model_state(folder: Path) -> ModelState:
    if not folder.exists():
        return "absent"
    return "ready" if model.is_intact(folder) else "damaged"
