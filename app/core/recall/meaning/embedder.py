"""Embeds the items that are due, newest first. The writing lock is held only to save each second's work."""

import os
import time
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from app.core.errors import UserError
from app.core.recall.meaning import backlog, pieces, stored_vectors
from app.core.recall.meaning.encoder import Encoder
from app.core.recall.meaning.pieces import Piece
from app.core.records import Pack
from app.core.store import passages
from app.core.store.cache import Cache
from app.core.store.catalog.embeddings import Embedding
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.vectors.file import StoredPiece, pack_pieces, unpack_pieces
from app.core.store.vectors.sources import Sources

# The work of this many seconds is saved together, and is what a kill can lose.
BATCH_SECONDS = 1.0
MAX_BATCH_ITEMS = 200
MAX_THREADS = 4


class _NewVectors(Struct):
    """The vectors that an item lacked."""

    # The item's embedding when the work began.
    before: Embedding
    sources: Sources
    pieces: list[Piece]
    vectors: stored_vectors.StoredVectors


class Embedder:
    """Only the process that holds `background.embedding_lock` should use one."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._store.folders.model, threads=min(os.cpu_count() or 1, MAX_THREADS))

    def steps(self) -> Iterator[None]:
        """Embed until nothing is due or the model is removed. Yields after each batch."""
        store = self._store
        while store.folders.model.exists() and backlog.has_work(store.cache):
            if not backlog.has_current_vectors(store.cache):
                self._start_anew()
            elif backlog.check_request(store.cache).exists():
                check_vectors(store)
            else:
                self._embed_batch()
            yield

    def _start_anew(self) -> None:
        with self._store.writing() as transaction:
            if self._store.folders.model.exists() and not backlog.has_current_vectors(self._store.cache):
                transaction.vectors.start(backlog.vector_version())

    def _embed_batch(self) -> None:
        deadline = time.monotonic() + BATCH_SECONDS
        made: list[_NewVectors] = []
        skipped: list[Embedding] = []
        for embedding in self._store.catalog.embeddings.due(MAX_BATCH_ITEMS):
            if new := self._embed(embedding):
                made.append(new)
            else:
                skipped.append(embedding)
            if time.monotonic() > deadline:
                break
        if self._store.folders.model.exists():
            with self._store.writing() as transaction:
                _save(transaction, made)
                _mark_skipped(transaction, skipped)

    def _embed(self, embedding: Embedding) -> _NewVectors | None:
        """None if the item's texts cannot be read, or are not those that the catalog lists."""
        item = self._store.catalog.items.get(embedding.brain, embedding.id)
        if item and item.kind != "pack":
            sources = Sources(passages.of_pin_or_note(item))
            all_pieces = pieces.of_pin_or_note(item)
        elif item and (pack := self._load_pack(item)):
            sources = Sources(passages.of_pack(pack))
            all_pieces = pieces.of_pack(pack)
        else:
            return None
        if embedding.content not in (None, sources.content):
            return None
        embedded = {piece.source for piece in unpack_pieces(embedding.pieces)}
        new_pieces = [piece for piece in all_pieces if sources.digest_at(piece.packed_place) not in embedded]
        vectors = self._encoder.encode([piece.text for piece in new_pieces])
        return _NewVectors(embedding, sources, new_pieces, stored_vectors.to_stored(vectors))

    def _load_pack(self, item: Item) -> Pack | None:
        workspace = self._store.registry.by_id(item.brain)
        if not workspace:
            return None
        try:
            return self._store.placement.brain(workspace).load(item.file, Pack)
        except (OSError, UserError):  # Catching up reports what is wrong with the brain.
            return None


def check_vectors(store: Store) -> None:
    """Make the items due that were skipped, or that have a damaged vector."""
    damaged = damaged_embeddings(store.cache)
    with store.writing() as transaction:
        transaction.catalog.embeddings.retry_skipped()
        for embedding in damaged:
            if item := _item_if_unchanged(transaction, embedding):
                transaction.vectors.renew_item(item, embedding)
    backlog.check_request(store.cache).unlink(missing_ok=True)


def damaged_embeddings(cache: Cache) -> list[Embedding]:
    """The embeddings that have a vector which fails its checksum. Reads all vectors."""
    damaged = []
    for embedding in cache.catalog.embeddings.listed():
        _vectors, is_sound = stored_vectors.read(cache.vectors.path, stored_vectors.piece_array(embedding.pieces))
        if not is_sound.all():
            damaged.append(embedding)
    return damaged


def _item_if_unchanged(transaction: Transaction, embedding: Embedding) -> Item | None:
    """The item, unless another process has changed or forgotten it since `embedding` was read."""
    if transaction.catalog.embeddings.get(embedding.brain, embedding.id) != embedding:
        return None
    return transaction.catalog.items.get(embedding.brain, embedding.id)


def _save(transaction: Transaction, made: list[_NewVectors]) -> None:
    still_wanted = []
    for new in made:
        if item := _item_if_unchanged(transaction, new.before):
            still_wanted.append((item, new))
    if not still_wanted:
        return
    slot = transaction.vectors.append(np.concatenate([new.vectors for _item, new in still_wanted]).tobytes())
    for item, new in still_wanted:
        stored_pieces = []
        for piece, checksum in zip(new.pieces, stored_vectors.checksums(new.vectors).tolist(), strict=True):
            source = new.sources.digest_at(piece.packed_place) or 0
            stored_pieces.append(StoredPiece(slot, checksum, source, piece.packed_place, piece.time))
            slot += 1
        packed = new.before.pieces + pack_pieces(stored_pieces)
        embedding = replace(new.before, state="done", content=new.sources.content, pieces=packed)
        transaction.catalog.embeddings.put(item, embedding)


def _mark_skipped(transaction: Transaction, skipped: list[Embedding]) -> None:
    for embedding in skipped:
        if item := _item_if_unchanged(transaction, embedding):
            transaction.catalog.embeddings.put(item, replace(embedding, state="skipped"))
