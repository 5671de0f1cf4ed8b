"""Converts between vectors and the bytes that the store keeps."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.core.recall.meaning.encoder import Vectors, unit_length
from app.core.store.vectors.file import PIECE_FIELD_TYPES, SLOT_BYTES, StoredPiece

# An array with the fields of `StoredPiece`.
Pieces = NDArray[np.void]
StoredVectors = NDArray[np.int8]

# A vector is stored with this length, as integers. At this length the model's largest values still fit into a byte.
STORED_LENGTH = 200
_LARGEST_VALUE = 127
_PIECE = np.dtype([(name, f"<{code}") for name, code in zip(StoredPiece._fields, PIECE_FIELD_TYPES, strict=True)])


def to_stored(vectors: Vectors) -> StoredVectors:
    rounded = np.rint(unit_length(vectors) * STORED_LENGTH)
    stored: StoredVectors = rounded.clip(-_LARGEST_VALUE, _LARGEST_VALUE).astype(np.int8)
    return stored


def checksums(vectors: StoredVectors) -> NDArray[np.uint32]:
    sums: NDArray[np.uint32] = vectors.view("<u4").sum(axis=1, dtype=np.uint32)
    return sums


def piece_array(packed: bytes) -> Pieces:
    return np.frombuffer(packed, _PIECE)


def read(path: Path, pieces: Pieces) -> tuple[StoredVectors, NDArray[np.bool_]]:
    """The vector of each piece, and whether it is sound. One that is erased, damaged or missing is not.

    The file is mapped only during the call, so it takes no memory in between, and Windows can delete it.
    """
    try:
        slots = np.memmap(path, np.int8, "r", shape=(path.stat().st_size // SLOT_BYTES, SLOT_BYTES))
        vectors = np.asarray(slots).take(pieces["slot"], axis=0, mode="clip")
    except (FileNotFoundError, ValueError, IndexError):  # The last two mean that the file is empty.
        vectors = np.zeros((len(pieces), SLOT_BYTES), np.int8)
    return vectors, checksums(vectors) == pieces["checksum"]
