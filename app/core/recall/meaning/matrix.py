"""What a process keeps in memory about the vectors of some brains: 84 bytes a piece, and not the vectors themselves.

Of each vector, less the brains' mean, it keeps the length and the signs. Vectors whose signs agree are similar, so
counting differing bits picks the few that are worth reading from the file.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from app.core.recall.meaning import backlog, model, stored_vectors
from app.core.recall.meaning.encoder import Vectors
from app.core.recall.meaning.stored_vectors import STORED_LENGTH, Pieces
from app.core.store.cache import Cache

# The general mean counts as this many pieces. A brain's own mean says little while it has few, and with a single piece
# it would leave nothing of that piece.
GENERAL_MEAN_PIECES = 20
# The mean is taken over at most about this many pieces.
MEAN_SAMPLE_PIECES = 10_000
# The mean is worked out again at any change while there are at most this many pieces, which takes a moment.
SMALL_PIECE_COUNT = 2_000
# With more, it is worked out again when their number has grown by this factor.
GROWTH_FACTOR = 1.1
# This many vectors fit into the processor's cache.
_PIECES_AT_ONCE = 2_000
_SIGN_WORDS = model.DIMENSIONS // 64
_BEFORE_ANY_REVISION = -1


class Rows(Struct, frozen=True):
    """Arrays with an entry for each piece."""

    pieces: Pieces
    item_numbers: NDArray[np.int32]
    # Of the stored vector less the mean.
    lengths: NDArray[np.float32]
    # A column for each piece, as from `sign_bits`.
    signs: NDArray[np.uint64]

    def without_items(self, item_numbers: Sequence[int]) -> "Rows":
        keep = ~np.isin(self.item_numbers, item_numbers)
        return Rows(self.pieces[keep], self.item_numbers[keep], self.lengths[keep], self.signs.compress(keep, axis=1))

    def followed_by(self, other: "Rows") -> "Rows":
        return Rows(
            np.concatenate([self.pieces, other.pieces]),
            np.concatenate([self.item_numbers, other.item_numbers]),
            np.concatenate([self.lengths, other.lengths]),
            np.concatenate([self.signs, other.signs], axis=1),
        )


class Matrix(Struct, frozen=True):
    """It never changes, so threads can share it."""

    rows: Rows
    # On the scale of stored vectors.
    mean: Vectors
    # How many pieces there were when the mean was taken.
    pieces_in_mean: int
    # The state of the table of embeddings that this reflects.
    generation: str
    revision: int

    @classmethod
    def load(cls, cache: Cache, brain_ids: Sequence[str], general_mean: Vectors) -> Self:
        table = cache.catalog.embeddings
        # These two are read first, so that a change during the loading is seen as one later.
        generation = table.facts().generation
        revision = table.latest_revision()
        pieces, item_numbers = _joined(table.pieces_by_item(brain_ids, _BEFORE_ANY_REVISION))
        mean = _mean(cache, pieces, general_mean)
        return cls(_rows(cache, pieces, item_numbers, mean), mean, len(pieces), generation, revision)

    def refreshed(self, cache: Cache, brain_ids: Sequence[str]) -> Self | None:
        """The matrix with what has changed since, or None if it has to be loaded anew."""
        table = cache.catalog.embeddings
        if table.facts().generation != self.generation:
            return None
        revision = table.latest_revision()
        changed = table.pieces_by_item(brain_ids, self.revision)
        if not changed:
            return replace(self, revision=revision)
        pieces, item_numbers = _joined(changed)
        kept = self.rows.without_items(list(changed))
        count = len(kept.pieces) + len(pieces)
        if count <= SMALL_PIECE_COUNT or count > self.pieces_in_mean * GROWTH_FACTOR:
            return None
        return replace(self, rows=kept.followed_by(_rows(cache, pieces, item_numbers, self.mean)), revision=revision)

    def sign_distances(self, direction: Vectors) -> NDArray[np.uint16]:
        """For each piece, in how many dimensions its sign differs from that of `direction`."""
        distances = np.zeros(len(self.rows.pieces), np.uint16)
        for words, wanted in zip(self.rows.signs, sign_bits(direction[None]), strict=True):
            distances += np.bitwise_count(words ^ wanted)
        return distances


def sign_bits(vectors: Vectors) -> NDArray[np.uint64]:
    """A column for each vector, with a bit for each dimension."""
    return np.packbits(vectors > 0, axis=1).view(np.uint64).T


def _joined(packed_by_item: dict[int, bytes]) -> tuple[Pieces, NDArray[np.int32]]:
    """The pieces of all the items, and the number of each one's item."""
    pieces = stored_vectors.piece_array(b"".join(packed_by_item.values()))
    counts = [len(packed) // pieces.itemsize for packed in packed_by_item.values()]
    return pieces, np.array(list(packed_by_item), np.int32).repeat(counts)


def _mean(cache: Cache, pieces: Pieces, general_mean: Vectors) -> Vectors:
    sample = pieces[:: len(pieces) // MEAN_SAMPLE_PIECES + 1]
    total = general_mean * STORED_LENGTH * GENERAL_MEAN_PIECES
    count = GENERAL_MEAN_PIECES
    for start in range(0, len(sample), _PIECES_AT_ONCE):
        vectors, is_sound = stored_vectors.read(cache.vectors.path, sample[start : start + _PIECES_AT_ONCE])
        total += vectors[is_sound].sum(axis=0, dtype=np.float32)
        count += int(is_sound.sum())
    return total / np.float32(count)


def _rows(cache: Cache, pieces: Pieces, item_numbers: NDArray[np.int32], mean: Vectors) -> Rows:
    lengths = np.empty(len(pieces), np.float32)
    signs = np.empty((_SIGN_WORDS, len(pieces)), np.uint64)
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        part = slice(start, start + _PIECES_AT_ONCE)
        vectors, is_sound = stored_vectors.read(cache.vectors.path, pieces[part])
        if not is_sound.all():
            backlog.request_check(cache)
        centered = vectors.astype(np.float32)
        centered -= mean
        lengths[part] = np.sqrt(np.einsum("ij,ij->i", centered, centered))
        signs[:, part] = sign_bits(centered)
    return Rows(pieces, item_numbers, lengths, signs)
