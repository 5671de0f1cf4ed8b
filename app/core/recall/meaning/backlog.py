"""Tells cheaply, without loading the model, whether the stored vectors can be used and what is left to embed."""

from contextlib import suppress
from pathlib import Path

from app.core.recall.meaning import model, pieces
from app.core.store.cache import Cache


def vector_version() -> str:
    return f"{model.VERSION} {pieces.VERSION}"


def has_current_vectors(cache: Cache) -> bool:
    """False if vectors were never made, were made in another way, or if their file has been cut short."""
    facts = cache.catalog.embeddings.facts()
    if facts.version != vector_version():
        return False
    return cache.vectors.path.exists() and cache.vectors.slot_count() >= facts.slots


def has_work(cache: Cache) -> bool:
    """Whether the embedder has anything to do, if a model is installed."""
    if not has_current_vectors(cache) or check_request(cache).exists():
        return True
    return bool(cache.catalog.embeddings.due(limit=1))


def request_check(cache: Cache) -> None:
    """Have the embedder check all vectors, and make the damaged ones again. This needs no lock."""
    with suppress(OSError):  # The cache may be read-only.
        check_request(cache).touch()


def check_request(cache: Cache) -> Path:
    """The file that exists while a check is wanted."""
    return cache.folder / "vectors.check"
