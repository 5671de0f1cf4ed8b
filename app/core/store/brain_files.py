"""The kinds of file in a brain, and how each is encoded."""

import re
import threading
from collections.abc import Iterable
from typing import TypeVar

import msgspec
import zstandard

from app.core import limits, records
from app.core.system import files
from app.core.system.versioned import NewerFormat, Versioned, decode_versioned, newest_format, readable_json

_RECORD_TYPES: dict[re.Pattern[str], type[Versioned]] = {
    records.PACK_FILE: records.Pack,
    records.PIN_FILE: records.Pin,
    records.LABEL_FILE: records.Label,
    records.TOMBSTONE_FILE: records.Tombstone,
    records.RAW_FILE: records.RawArchive,
}
_TREE_FILE = re.compile(r"tree/\w[\w.-]{0,100}")

T = TypeVar("T", bound=Versioned)


class _Zstandard(threading.local):
    """Each thread's compressor and decompressor. Creating one costs as much as using it, and none is thread-safe."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_zstandard = _Zstandard()


def encode(name: str, record: Versioned) -> bytes:
    """The content of the file `name`: compressed JSON if the name ends in `.zst`, and indented JSON otherwise."""
    # The record may have been read from a file in an older format, but is always written in the newest.
    record.format = newest_format(type(record))
    if name.endswith(".zst"):
        return _zstandard.compressor.compress(msgspec.json.encode(record))
    return readable_json(record)


def decode(name: str, data: bytes, kind: type[T]) -> T:
    """The record in the file `name`. Raises `NewerFormat`, or `ValueError` if the file is damaged."""
    if name.endswith(".zst"):
        data = decompress(data)
    return decode_versioned(data, kind, name)


def decompress(data: bytes) -> bytes:
    """Raises `ValueError` if the data is damaged or expands beyond the limit."""
    try:
        if zstandard.frame_content_size(data) > limits.BRAIN_FILE_BYTES:
            raise ValueError(f"over {limits.BRAIN_FILE_BYTES // 2**20} MB")
        return _zstandard.decompressor.decompress(data, max_output_size=limits.BRAIN_FILE_BYTES)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None


def record_type(name: str) -> type[Versioned] | None:
    """The type of record that a file of this name holds, if any."""
    for pattern, kind in _RECORD_TYPES.items():
        if pattern.fullmatch(name):
            return kind
    return None


def is_record(name: str) -> bool:
    """Whether this program writes files of this name, either as records or for the tree."""
    return bool(record_type(name) or _TREE_FILE.fullmatch(name))


def is_sound(name: str, data: bytes) -> bool:
    """False if the file is damaged. One in a newer format, or of no record type, cannot be checked and passes."""
    kind = record_type(name)
    if kind is None:
        return True
    try:
        decode(name, data, kind)
    except ValueError:
        return False
    except NewerFormat:
        return True
    return True


def tombstones_first(names: Iterable[str]) -> list[str]:
    """File names with the tombstones first, so that what was forgotten is known before any other file is processed.

    Hidden files are left out, except this program's temporary files.
    """
    relevant = [name for name in names if "/." not in name or name.endswith(files.TEMPORARY_SUFFIX)]
    return sorted(relevant, key=lambda name: (not name.startswith("tombstones/"), name))
