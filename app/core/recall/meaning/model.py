"""The facts about the model, and the check of the folder in which it is installed."""

import zlib
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core.errors import Problem
from app.core.i18n import _
from app.core.system import files


class PublishedFile(Struct, frozen=True):
    """A file in the publisher's repository."""

    name: str
    size: int
    sha256: str


REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
PUBLISHED_TOKENIZER = PublishedFile(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
PUBLISHED_WEIGHTS = PublishedFile(
    "model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
)
PUBLISHED_FILES = (PUBLISHED_TOKENIZER, PUBLISHED_WEIGHTS)
DOWNLOAD_BYTES = sum(file.size for file in PUBLISHED_FILES)
# Roughly what the installed folder takes.
INSTALLED_BYTES = 124_000_000

DIMENSIONS = 384
# The model was trained on texts of up to this many tokens. The rest of a longer text is ignored.
MAX_TOKENS = 128
# Names what is installed. Raise its number when the conversion changes, which means installing and embedding again.
VERSION = f"{COMMIT}.1"

# The files of an installed model.
TOKENIZER_FILE = "tokenizer.model"
NETWORK_FILE = "network.onnx"
TOKEN_TABLE_FILE = "tokens.npy"
GENERAL_MEAN_FILE = "mean.npy"
INSTALLED_FILES = (TOKENIZER_FILE, NETWORK_FILE, TOKEN_TABLE_FILE, GENERAL_MEAN_FILE)
MANIFEST_FILE = "manifest.json"

_READ_BYTES = 2**20


class _Manifest(Struct):
    version: str
    # The CRC-32 of each installed file, by its name.
    checksums: dict[str, int]


def stamp(folder: Path) -> str:
    """A text that changes whenever a file of the installed model does."""
    return " ".join(files.stamp(folder / name) for name in (MANIFEST_FILE, *INSTALLED_FILES))


def write_manifest(folder: Path) -> None:
    files.write_atomically(folder / MANIFEST_FILE, msgspec.json.encode(_manifest_of_files(folder)))


def is_intact(folder: Path) -> bool:
    """Whether the folder holds this version of the model, undamaged. Reads all of it, unless it has not changed."""
    try:
        return _matches_manifest(folder, stamp(folder))
    except (OSError, msgspec.DecodeError):
        return False


def damage_problem(folder: Path) -> Problem:
    """What to report about an installed model that cannot be used."""
    reason = _("The model for search by meaning is damaged or cannot be loaded, so only words are searched.")
    return Problem(str(folder), reason, _("Run `memory-calendar meaning install`."))


@lru_cache(maxsize=1)
def _matches_manifest(folder: Path, _stamp: str) -> bool:
    manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=_Manifest)
    return manifest == _manifest_of_files(folder)


def _manifest_of_files(folder: Path) -> _Manifest:
    return _Manifest(VERSION, {name: _checksum(folder / name) for name in INSTALLED_FILES})


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while data := file.read(_READ_BYTES):
            checksum = zlib.crc32(data, checksum)
    return checksum
