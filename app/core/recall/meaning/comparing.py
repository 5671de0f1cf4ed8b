"""Finds the pieces that are most similar to a question."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.recall.meaning import backlog, stored_vectors
from app.core.recall.meaning.encoder import Vectors, unit_length
from app.core.recall.meaning.matrix import Matrix
from app.core.recall.meaning.stored_vectors import STORED_LENGTH
from app.core.store.cache import Cache

PIECES_PER_ITEM = 3
# The most similar items are looked for among the pieces whose signs agree best: this many, or more for many items.
MIN_SHORTLIST = 2_000
SHORTLIST_PER_ITEM = 20
# This many vectors fit into the processor's cache.
_PIECES_AT_ONCE = 1_000

# Positions in the matrix's rows.
Positions = NDArray[np.intp]


class _Scored(NamedTuple):
    """Pieces with their cosines, best first."""

    positions: Positions
    cosines: NDArray[np.float32]


def most_similar(
    cache: Cache, matrix: Matrix, vector: Vectors, *, wanted: Collection[int], limit: int, times: tuple[int, int] | None
) -> dict[int, list[tuple[int, int, float]]]:
    """The place, time and cosine of the best pieces of the `limit` most similar items and of those `wanted`."""
    rows = matrix.rows
    direction = unit_length(unit_length(vector[None]) * STORED_LENGTH - matrix.mean)[0]
    in_times = np.ones(len(rows.pieces), np.bool_)
    if times:
        in_times = (rows.pieces["time"] >= times[0]) & (rows.pieces["time"] <= times[1])

    shortlist = _shortlist(matrix, direction, np.flatnonzero(in_times), max(MIN_SHORTLIST, limit * SHORTLIST_PER_ITEM))
    by_similarity = rows.item_numbers[_score(cache, matrix, direction, shortlist).positions]
    nearest = list(dict.fromkeys(by_similarity.tolist()))[:limit]

    # A wanted item that has no piece within the times is given those outside them.
    is_chosen = np.isin(rows.item_numbers, [*nearest, *wanted])
    has_piece_in_times = np.isin(rows.item_numbers[is_chosen], rows.item_numbers[is_chosen & in_times])
    chosen = np.flatnonzero(is_chosen)[in_times[is_chosen] | ~has_piece_in_times]
    return _best_by_item(matrix, _score(cache, matrix, direction, chosen))


def _shortlist(matrix: Matrix, direction: Vectors, positions: Positions, count: int) -> Positions:
    if len(positions) <= count:
        return positions
    distances = matrix.sign_distances(direction)[positions]
    return positions[np.sort(np.argpartition(distances, count)[:count])]


def _score(cache: Cache, matrix: Matrix, direction: Vectors, positions: Positions) -> _Scored:
    """Leaves out the pieces whose vectors are erased or damaged."""
    vectors, is_sound = stored_vectors.read(cache.vectors.path, matrix.rows.pieces[positions])
    if not is_sound.all():
        backlog.request_check(cache)
    products = np.empty(len(positions), np.float32)
    for start in range(0, len(positions), _PIECES_AT_ONCE):
        part = slice(start, start + _PIECES_AT_ONCE)
        # Unlike `@`, this starts no threads, which would wait for each other on a busy machine.
        products[part] = np.einsum("ij,j->i", vectors[part].astype(np.float32), direction)
    products -= matrix.mean @ direction
    cosines = products / matrix.rows.lengths[positions].clip(min=1)
    order = np.argsort(-cosines)
    order = order[is_sound[order]]
    return _Scored(positions[order], cosines[order])


def _best_by_item(matrix: Matrix, scored: _Scored) -> dict[int, list[tuple[int, int, float]]]:
    """The items come in the order of their best pieces."""
    item_numbers = matrix.rows.item_numbers[scored.positions]
    by_item = np.argsort(item_numbers, kind="stable")
    sorted_numbers = item_numbers[by_item]
    rank_in_item = np.arange(len(by_item)) - np.searchsorted(sorted_numbers, sorted_numbers)
    best = np.sort(by_item[rank_in_item < PIECES_PER_ITEM])
    pieces = matrix.rows.pieces[scored.positions[best]]
    entries = zip(pieces["packed_place"].tolist(), pieces["time"].tolist(), scored.cosines[best].tolist(), strict=True)
    found: dict[int, list[tuple[int, int, float]]] = {}
    for number, entry in zip(item_numbers[best].tolist(), entries, strict=True):
        found.setdefault(number, []).append(entry)
    return found
