"""The table that says which pack holds each message and each model call, so that none is stored twice."""

import hashlib
from functools import lru_cache

from app.core.store.catalog.database import LIST, Database


# Cached because each key is needed twice: to look the message up, and to store it.
@lru_cache(maxsize=4096)
def message_key(brain: str, scoped_id: str) -> int:
    """The message's key in the table: a 64-bit hash, which keeps the table small.

    `scoped_id` is the message's id, after the prefix from `hosts.id_scope` that makes it unique.
    """
    digest = hashlib.blake2b(f"{brain}{scoped_id}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def call_key(brain: str, scoped_id: str) -> int:
    """The key of a model call, which may have the same id as its reply."""
    return message_key(brain, f"call/{scoped_id}")


class MessageTable:
    """Maps each `message_key` to the item number of a pack."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def packs_holding(self, keys: list[int]) -> dict[int, int]:
        """The pack of each key that is stored."""
        return dict(self._database.rows(f"SELECT key, item FROM messages WHERE key IN {LIST}", keys))

    def put(self, keys: list[int], pack: int) -> None:
        self._database.run("REPLACE INTO messages SELECT value, ? FROM json_each(?)", pack, keys)

    def remove_pack(self, pack: int) -> None:
        self._database.run("DELETE FROM messages WHERE item = ?", pack)
