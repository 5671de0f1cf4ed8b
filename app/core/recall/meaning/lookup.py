"""What a search calls to compare its question with the stored vectors."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from app.core.errors import Problem
from app.core.recall.meaning import backlog, model
from app.core.store.cache import Cache
from app.core.store.store import Store
from app.core.system import log

if TYPE_CHECKING:
    from app.core.recall.meaning.encoder import Encoder
    from app.core.recall.meaning.matrix import Matrix


class Similar(NamedTuple):
    """A piece of an item, and how similar it is to a text."""

    # The `PassagePlace` of the passage in which the piece starts.
    packed_place: int
    time: int
    # Between the two vectors, each less the mean of the brains that are searched.
    cosine: float


class UnusableModel(Exception):
    """A model is installed, but is damaged or cannot be loaded. The search should report it, and go by words."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.reason)
        self.problem = problem


class Lookup:
    """The vectors of some brains, for one search."""

    def __init__(self, cache: Cache, encoder: "Encoder", matrix: "Matrix") -> None:
        self._cache = cache
        self._matrix = matrix
        # A miss compares the same texts a second time.
        self._encode = lru_cache(encoder.encode)

    def compare(
        self, texts: Sequence[str], *, wanted: Collection[int] = (), limit: int, times: tuple[int, int] | None = None
    ) -> list[dict[int, list[Similar]]]:
        """For each text, by item number, the item's best few pieces. Items and pieces both come best first.

        The items are the `limit` most similar ones, and those in `wanted` that have vectors. Only pieces within
        `times`, both ends included, count, except for a wanted item that has none there.
        """
        from app.core.recall.meaning.comparing import most_similar

        try:
            vectors = self._encode(tuple(texts))
        except FileNotFoundError:  # The model has just been removed.
            return [{} for _text in texts]
        results = []
        for vector in vectors:
            found = most_similar(self._cache, self._matrix, vector, wanted=wanted, limit=limit, times=times)
            results.append({number: list(map(Similar._make, pieces)) for number, pieces in found.items()})
        return results


def open_lookup(store: Store, brain_ids: Sequence[str]) -> Lookup | None:
    """None if no model is installed, or these brains have no vectors yet. Raises `UnusableModel`."""
    folder = store.folders.model
    if not folder.exists():
        return None
    if not model.is_intact(folder):
        raise UnusableModel(model.damage_problem(folder))
    cache = store.cache
    if not backlog.has_current_vectors(cache):
        return None
    try:
        from app.core.recall.meaning.loaded import loaded_model

        loaded = loaded_model(folder)
    except Exception as error:  # A library may be missing or broken, and each has errors of its own.
        log.failure("The model could not be loaded", error)
        raise UnusableModel(model.damage_problem(folder)) from error
    matrix = loaded.matrix(cache, brain_ids)
    return Lookup(cache, loaded.encoder, matrix) if len(matrix.rows.pieces) else None
