"""The columns of the items table that all packs of a session share."""

from typing import NamedTuple

from msgspec import Struct

from app.core.store.catalog.database import Database

# The unary plus keeps SQLite from using an index of brains, which would go through all of a brain's items.
_OF_SESSION = "+brain = ? AND host = ? AND session = ?"


class SessionKey(NamedTuple):
    """One session in one brain. Two hosts may use the same id, and two brains may hold the same session."""

    brain: str
    host: str
    session: str


class TitledPack(Struct, gc=False):
    """A pack as the choice of its session's title needs it. The fields are those of `Item`."""

    id: str
    follows: str
    start: int
    own_title: str
    title_rank: int
    given_title: str


class SessionQueries:
    """Reads and changes all packs of one session."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def packs(self, key: SessionKey) -> list[TitledPack]:
        query = f"SELECT id, follows, start, own_title, title_rank, given_title FROM items WHERE {_OF_SESSION}"
        return [TitledPack(*row) for row in self._database.rows(query, *key)]

    def update(self, key: SessionKey, title: str, *, starred: bool) -> None:
        query = f"UPDATE items SET title = ?, starred = ? WHERE {_OF_SESSION} AND (title != ? OR starred != ?)"
        self._database.run(query, title, starred, *key, title, starred)
