"""The file of vectors: a row of slots of one size, each written once. An erased slot is overwritten with zeros."""

import os
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from app.core.system import files

# A vector has a byte for each dimension.
SLOT_BYTES = 384


class StoredPiece(NamedTuple):
    """What the catalog keeps about one vector."""

    slot: int
    # Of the slot's bytes, by which damage is noticed.
    checksum: int
    # The digest of the text that the piece is from.
    source: int
    packed_place: int
    time: int


# The type of each field of a packed `StoredPiece`, in the notation that `struct` and NumPy share.
PIECE_FIELD_TYPES = "IIIqq"
_PACKED_PIECE = struct.Struct(f"<{PIECE_FIELD_TYPES}")


def pack_pieces(pieces: Iterable[StoredPiece]) -> bytes:
    return b"".join(_PACKED_PIECE.pack(*piece) for piece in pieces)


def unpack_pieces(packed: bytes) -> list[StoredPiece]:
    return [StoredPiece(*values) for values in _PACKED_PIECE.iter_unpack(packed)]


class VectorFile:
    """Changes are made under the writing lock, and are durable on return."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def slot_count(self) -> int:
        """How many whole slots the file has."""
        return self._size() // SLOT_BYTES

    def empty(self) -> None:
        files.write_atomically(self.path, b"")

    def write(self, first_slot: int, vectors: bytes) -> None:
        self._write_at([(first_slot * SLOT_BYTES, vectors)])

    def erase(self, slots: Sequence[int], *, slots_taken: int) -> None:
        """Erase these slots, and whatever a killed process has written beyond those that are taken."""
        size = self._size()
        changes = [(slot * SLOT_BYTES, bytes(SLOT_BYTES)) for slot in slots if slot * SLOT_BYTES < size]
        end_of_taken = slots_taken * SLOT_BYTES
        if size > end_of_taken:
            # Windows would refuse to shorten the file while a search reads it.
            changes.append((end_of_taken, bytes(size - end_of_taken)))
        if changes:
            self._write_at(changes)

    def _write_at(self, changes: Sequence[tuple[int, bytes]]) -> None:
        with files.naming_errors(self.path), self.path.open("r+b") as file:
            for offset, data in changes:
                file.seek(offset)
                file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def _size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0
