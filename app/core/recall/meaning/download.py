"""Fetches the publisher's files from the model hub. This is the only module that uses the network."""

import hashlib
import io
import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.errors import UserError, describe
from app.core.i18n import _
from app.core.recall.meaning.model import COMMIT, PUBLISHED_FILES, REPOSITORY, PublishedFile
from app.core.system import files

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# With one of these set, the person has chosen a place for models, and the download is kept there too.
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE")


def is_published(path: Path, published: PublishedFile) -> bool:
    """Whether the file at `path` is exactly the publisher's."""
    if not path.is_file() or path.stat().st_size != published.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == published.sha256


def folder_in_client_cache() -> Path:
    """Where the hub's client keeps the published files, if it has them."""
    _configure_client()
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    repository_folder = repo_folder_name(repo_id=REPOSITORY, repo_type="model")
    return Path(constants.HF_HUB_CACHE, repository_folder, "snapshots", COMMIT)


def fetch(folder: Path, on_bytes: Callable[[int], None]) -> dict[PublishedFile, Path]:
    """The path of each published file: in the hub client's cache if it is there, or else downloaded into `folder`.

    A download that `folder` holds a part of is resumed. `on_bytes` is told how many bytes have arrived in all.
    """
    paths: dict[PublishedFile, Path] = {}

    def on_file_bytes(count: int) -> None:
        on_bytes(sum(finished.size for finished in paths) + count)

    for published in PUBLISHED_FILES:
        path = folder_in_client_cache() / published.name
        if not is_published(path, published):
            path = folder / published.name
            _download(published, path, on_file_bytes)
            _keep_in_chosen_cache(published, path)
        paths[published] = path
    return paths


def _configure_client() -> None:
    """The hub's client reads these when it is imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"


class _ReportingFile(io.FileIO):
    """A file that tells its size after each write."""

    def __init__(self, path: Path, on_size: Callable[[int], None]) -> None:
        super().__init__(path, "ab")
        self._on_size = on_size

    def write(self, data: "ReadableBuffer", /) -> int:
        with files.naming_errors(str(self.name)):
            written = super().write(data)
        self._on_size(self.tell())
        return written


def _download(published: PublishedFile, path: Path, on_size: Callable[[int], None]) -> None:
    _configure_client()
    from huggingface_hub import hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # It is exported lazily.

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It warns of each retry.
    url = hf_hub_url(REPOSITORY, published.name, revision=COMMIT)
    try:
        with io.BufferedWriter(_ReportingFile(path, on_size)) as file:
            if file.tell() < published.size:
                # `hf_hub_download` would start from nothing after an interruption. This call sends no token.
                http_get(url, file, resume_size=file.tell())
    except (httpx.HTTPError, OfflineModeIsEnabled) as error:
        message = _("The model could not be downloaded ({cause}). Try again to resume, or set HF_ENDPOINT to a mirror.")
        raise UserError(message.format(cause=describe(error))) from error
    if not is_published(path, published):
        path.unlink()
        message = _("The download of {name} is not the publisher's file, and was deleted. Try again.")
        raise UserError(message.format(name=published.name))


def _keep_in_chosen_cache(published: PublishedFile, path: Path) -> None:
    if not any(os.environ.get(name) for name in _CACHE_VARIABLES):
        return
    target = folder_in_client_cache() / published.name
    with suppress(OSError):  # A shared cache may be read-only.
        target.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as source, files.replacing(target, mode=0o666) as copy:
            shutil.copyfileobj(source, copy)
