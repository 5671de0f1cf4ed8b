"""Puts the model in the data folder, and takes it away. A kill leaves either the whole model or none."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.recall.meaning import download, model
from app.core.system import files, platform
from app.core.system.folders import Folders
from app.core.system.locks import Busy, locked

# Is told how many of the download's bytes have arrived.
OnBytes = Callable[[int], None]


def install(folders: Folders, source: Path | None, on_bytes: OnBytes) -> None:
    """Install the model from the folder `source`, or else from the hub. A model that is there is replaced."""
    with _only_installer(folders):
        work_folder = _work_folder(folders)
        new_model = work_folder / "new"
        shutil.rmtree(new_model, ignore_errors=True)
        files.make_private_folder(new_model)
        if source is None:
            _build(download.fetch(work_folder, on_bytes), new_model)
        elif (source / model.MANIFEST_FILE).is_file():
            _copy_installed(source, new_model)
        else:
            _build(_published_files_in(source), new_model)
        _set_aside(folders)
        platform.replace(new_model, folders.model)
        platform.sync_folder(folders.data)
        shutil.rmtree(work_folder, ignore_errors=True)


def remove(folders: Folders) -> None:
    """Delete the model, and any unfinished download."""
    with _only_installer(folders):
        _set_aside(folders)
        with suppress(FileNotFoundError):
            shutil.rmtree(_work_folder(folders))


def _work_folder(folders: Folders) -> Path:
    return folders.data / "model-unfinished"


@contextmanager
def _only_installer(folders: Folders) -> Iterator[None]:
    try:
        with locked(folders.data / "model.lock", timeout=0):
            yield
    except Busy:
        raise UserError(_("Another Memory Calendar process is installing the model.")) from None


def _set_aside(folders: Folders) -> None:
    """Move the installed model into the work folder, so that it is gone in one step."""
    if folders.model.exists():
        old_model = _work_folder(folders) / "old"
        shutil.rmtree(old_model, ignore_errors=True)
        files.make_private_folder(old_model.parent)
        platform.replace(folders.model, old_model)


def _published_files_in(source: Path) -> dict[model.PublishedFile, Path]:
    paths = {published: source / published.name for published in model.PUBLISHED_FILES}
    for published, path in paths.items():
        if not path.is_file():
            message = _("{folder} has no {name}. Give a download of {model}, or an installed model's folder.")
            raise UserError(message.format(folder=source, name=published.name, model=model.REPOSITORY))
        if not download.is_published(path, published):
            message = _("{path} is incomplete, or is not the file of {model}. Download it again.")
            raise UserError(message.format(path=path, model=model.REPOSITORY))
    return paths


def _copy_installed(source: Path, folder: Path) -> None:
    if not model.is_intact(source):
        message = _("The model in {folder} is incomplete or damaged, or is from another version of Memory Calendar.")
        raise UserError(message.format(folder=source))
    for name in (model.MANIFEST_FILE, *model.INSTALLED_FILES):
        _copy(source / name, folder / name)


def _build(published: dict[model.PublishedFile, Path], folder: Path) -> None:
    # These are slow to import, and removing needs none of them.
    import numpy as np

    from app.core.recall.meaning import conversion, general_talk
    from app.core.recall.meaning.encoder import Encoder, unit_length

    _copy(published[model.PUBLISHED_TOKENIZER], folder / model.TOKENIZER_FILE)
    conversion.convert(published[model.PUBLISHED_WEIGHTS], folder)
    general_vectors = unit_length(Encoder(folder).encode(general_talk.SENTENCES))
    with files.replacing(folder / model.GENERAL_MEAN_FILE) as file:
        np.save(file, general_vectors.mean(axis=0))
    model.write_manifest(folder)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, files.replacing(target) as copy:
        shutil.copyfileobj(original, copy)
