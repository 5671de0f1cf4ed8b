"""Keeps the vectors in step with the items, inside the transaction that changes those.

A vector is erased before the catalog commits. After a kill in between, the change is made again, and until then the
erased vector fails its checksum.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from app.core.records import ItemKind
from app.core.store.catalog.embeddings import Embedding, EmbeddingTable
from app.core.store.catalog.items import Item
from app.core.store.passages import Passage
from app.core.store.vectors.file import SLOT_BYTES, StoredPiece, VectorFile, pack_pieces, unpack_pieces
from app.core.store.vectors.sources import Sources


class VectorUpkeep:
    """Does nothing while no vectors are kept."""

    def __init__(self, table: EmbeddingTable, file: VectorFile) -> None:
        self._table = table
        self._file = file

    def start(self, version: str) -> None:
        """Erase all vectors, and make every item due."""
        self._file.empty()
        self._table.start(version)

    def stop(self) -> None:
        """Erase all vectors, and keep none from now on."""
        self._file.empty()
        self._table.clear()

    def put_item(self, item: Item, passages: Iterable[Passage]) -> None:
        """Erase the vectors of the texts that the item no longer has. If any text has changed, the item is due."""
        if not self._table.facts().version:
            return
        sources = Sources(passages)
        embedding = self._table.get(item.brain, item.id)
        if embedding is None:
            embedding = Embedding(item.brain, item.id, item.number, "due", sources.content, b"")
        elif embedding.content != sources.content:
            pieces = unpack_pieces(embedding.pieces)
            outdated = {piece for piece in pieces if piece.source != sources.digest_at(piece.packed_place)}
            self._erase(outdated)
            embedding.pieces = pack_pieces(piece for piece in pieces if piece not in outdated)
            embedding.content = sources.content
            embedding.state = "due"
        elif embedding.state == "skipped":
            embedding.state = "due"
        elif embedding.item == item.number:
            return
        self._table.put(item, embedding)

    def renew_item(self, item: Item, embedding: Embedding) -> None:
        """Erase all of an item's vectors, and make it due."""
        self._erase(unpack_pieces(embedding.pieces))
        self._table.put(item, replace(embedding, state="due", pieces=b""))

    def remove_item(self, item: Item) -> None:
        if embedding := self._table.get(item.brain, item.id):
            self._remove([embedding])

    def remove_unlisted(self, brains: Sequence[str], kinds: Sequence[ItemKind]) -> None:
        """Erase the vectors of the items that were lost when the cache was emptied. Call it when the rest are back."""
        if embeddings := self._table.unlisted(brains, kinds):
            self._remove(embeddings)

    def append(self, vectors: bytes) -> int:
        """Put vectors into new slots, and return the number of the first."""
        first_slot = self._table.facts().slots
        self._file.write(first_slot, vectors)
        self._table.set_slots(first_slot + len(vectors) // SLOT_BYTES)
        return first_slot

    def _remove(self, embeddings: Sequence[Embedding]) -> None:
        self._erase(piece for embedding in embeddings for piece in unpack_pieces(embedding.pieces))
        self._table.remove(embeddings)

    def _erase(self, pieces: Iterable[StoredPiece]) -> None:
        self._file.erase(sorted(piece.slot for piece in pieces), slots_taken=self._table.facts().slots)
