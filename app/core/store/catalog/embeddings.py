"""The tables that say which vectors each item has, and which items are still to be embedded.

They hold no text and no vector. Unlike the other tables they outlast `Catalog.erase`, so that forgetting one thing
does not mean embedding everything again. While no model is installed, they are empty.
"""

import os
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from app.core.records import ItemKind
from app.core.store.catalog.database import LIST, Database
from app.core.store.catalog.items import Item

# An item is "skipped" if its file could not be read, or was not what the catalog lists.
EmbeddingState = Literal["due", "done", "skipped"]


class Embedding(Struct):
    """What is embedded of one item."""

    brain: str
    id: str
    # The item's number. It is None from the cache being emptied until the item is listed again.
    item: int | None
    state: EmbeddingState
    # The digest of all the item's texts. It is None until they are first read.
    content: int | None
    # Its `StoredPiece`s, packed.
    pieces: bytes


class VectorFacts(Struct, frozen=True):
    """What holds for all vectors."""

    # Names the model and the rule that made them. It is empty while no vectors are kept.
    version: str = ""
    # How many slots of the vector file are taken.
    slots: int = 0
    # Changes when an item stops being listed. Other changes raise the revision of their row instead.
    generation: str = ""


_COLUMNS = "brain, id, item, state, content, pieces"
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM embeddings)"
_IS_DUE = "state = 'due' AND item IS NOT NULL"


class EmbeddingTable:
    """A `brain` is always the id of a workspace."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def facts(self) -> VectorFacts:
        rows = self._database.rows("SELECT version, slots, generation FROM vector_facts")
        return VectorFacts(*rows[0]) if rows else VectorFacts()

    def start(self, version: str) -> None:
        """Begin to keep vectors of this version. Every item is due."""
        self.clear()
        self._database.run("INSERT INTO vector_facts VALUES (?, 0, '')", version)
        self._database.run(
            "INSERT INTO embeddings SELECT brain, id, kind, end, number, 'due', NULL, 0, x'' FROM items",
        )
        self._renew_generation()

    def clear(self) -> None:
        self._database.run("DELETE FROM vector_facts")
        self._database.run("DELETE FROM embeddings")

    def set_slots(self, count: int) -> None:
        self._database.run("UPDATE vector_facts SET slots = ?", count)

    def get(self, brain: str, id: str) -> Embedding | None:
        embeddings = self._select("brain = ? AND id = ?", brain, id)
        return embeddings[0] if embeddings else None

    def put(self, item: Item, embedding: Embedding) -> None:
        query = f"REPLACE INTO embeddings VALUES (?, ?, ?, ?, ?, ?, ?, {_NEXT_REVISION}, ?)"
        item_values = (item.brain, item.id, item.kind, item.end, item.number)
        self._database.run(query, *item_values, embedding.state, embedding.content, embedding.pieces)

    def remove(self, embeddings: Sequence[Embedding]) -> None:
        keys = [(embedding.brain, embedding.id) for embedding in embeddings]
        self._database.executemany("DELETE FROM embeddings WHERE brain = ? AND id = ?", keys)
        self._renew_generation()

    def unlist_all(self) -> None:
        """Note that the table of items has been emptied."""
        self._database.run("UPDATE embeddings SET item = NULL")
        self._renew_generation()

    def unlisted(self, brains: Sequence[str], kinds: Sequence[ItemKind]) -> list[Embedding]:
        """Those whose items have not come back since the cache was emptied."""
        return self._select(f"item IS NULL AND brain IN {LIST} AND kind IN {LIST}", list(brains), list(kinds))

    def listed(self) -> list[Embedding]:
        return self._select("item IS NOT NULL")

    def due(self, limit: int) -> list[Embedding]:
        """Those that are to be embedded, newest first."""
        return self._select(f"{_IS_DUE} ORDER BY end DESC LIMIT ?", limit)

    def retry_skipped(self) -> None:
        self._database.run("UPDATE embeddings SET state = 'due' WHERE state = 'skipped'")

    def latest_revision(self) -> int:
        return int(self._database.column("SELECT coalesce(max(revision), 0) FROM embeddings")[0])

    def pieces_by_item(self, brains: Sequence[str], after_revision: int) -> dict[int, bytes]:
        """The packed pieces of the listed items that have changed since a revision, by item number."""
        query = f"""
            SELECT item, pieces FROM embeddings INDEXED BY embeddings_by_revision
            WHERE revision > ? AND brain IN {LIST} AND item IS NOT NULL
        """
        return dict(self._database.rows(query, after_revision, list(brains)))

    def count_messages(self) -> tuple[int, int]:
        """How many messages are in items that are embedded, and in all items. A pin or a note counts as one."""
        query = """
            SELECT total(max(messages, 1)) FILTER (WHERE state = 'done'), total(max(messages, 1))
            FROM items LEFT JOIN embeddings USING (brain, id)
        """
        embedded, total = self._database.rows(query)[0]
        return int(embedded), int(total)

    def _renew_generation(self) -> None:
        self._database.run("UPDATE vector_facts SET generation = ?", os.urandom(8).hex())

    def _select(self, condition: str, *values: object) -> list[Embedding]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM embeddings WHERE {condition}", *values)
        return [Embedding(*row) for row in rows]
