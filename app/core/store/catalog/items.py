"""The table of items: every pack, pin and note of every brain."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from app.core.clock import LATEST_MS
from app.core.records import Checkpoint, ItemKind
from app.core.store.catalog.database import LIST, Database, to_json
from app.core.store.catalog.sessions import SessionKey


class Item(Struct):
    """A pack, pin or note. The fields are in the order of the table's columns."""

    # Identifies the item in the search index. It is 0 until the item is stored.
    number: int
    # The id of the workspace whose brain holds the item.
    brain: str
    kind: ItemKind
    id: str
    file: str
    # For a pack, the title of its session, which all the session's packs in this brain share.
    title: str
    start: int
    end: int
    chars: int
    tags: list[str]
    # The whole text of a pin or note. For a pack, the start of its last message.
    body: str
    host: str = ""
    session: str = ""
    messages: int = 0
    checkpoints: list[Checkpoint] = []
    # The id of the session's previous pack.
    follows: str = ""
    # The title that this pack offers its session, and its `TitleRank`.
    own_title: str = ""
    title_rank: int = 0
    # The title that the person gave the session. Only its first pack has this, and is found by it.
    given_title: str = ""
    # Whether the person has starred the session.
    starred: bool = False

    @property
    def session_key(self) -> SessionKey:
        return SessionKey(self.brain, self.host, self.session)


decode_tags = msgspec.json.Decoder(list[str]).decode
_decode_checkpoints = msgspec.json.Decoder(list[Checkpoint]).decode
_NO_LIMIT = -1


class ItemTable:
    """Looks up and changes items. A `brain` is always the id of a workspace."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, brain: str, id: str) -> Item | None:
        return self._first("id = ? AND brain = ?", id, brain)

    def with_id(self, id: str) -> list[Item]:
        """The items with this id. After an import, several brains may hold the same one."""
        return self._select("id = ?", id)

    def numbered(self, numbers: Iterable[int]) -> dict[int, Item]:
        return {item.number: item for item in self._select(f"number IN {LIST}", list(numbers))}

    def in_file(self, brain: str, file: str) -> list[Item]:
        return self._select("brain = ? AND file = ?", brain, file)

    def of_session(self, session: str) -> list[Item]:
        """A session's packs in every brain, oldest first."""
        return self._select("session = ? ORDER BY start, number", session)

    def of_sessions_starting(self, prefix: str) -> list[Item]:
        """The packs of the sessions whose ids start with `prefix`, also after DSH's "session-", oldest first."""
        # "~" sorts after every character of an id, and a range can use the table's index.
        condition = "session BETWEEN ?1 AND ?1 || '~' OR session BETWEEN 'session-' || ?1 AND 'session-' || ?1 || '~'"
        return self._select(f"{condition} ORDER BY start, number", prefix)

    def numbers_in_sessions_of(self, numbers: list[int]) -> set[int]:
        """The numbers of all packs of the sessions that these packs belong to."""
        sessions = f"SELECT session, host, brain FROM items WHERE number IN {LIST}"
        return set(
            self._database.column(f"SELECT number FROM items WHERE (session, host, brain) IN ({sessions})", numbers)
        )

    def sessions_by_number(self, numbers: list[int]) -> dict[int, str]:
        return dict(self._database.rows(f"SELECT number, session FROM items WHERE number IN {LIST}", numbers))

    def packs_and_pins(self, brain: str) -> list[Item]:
        """A brain's packs and pins, oldest first."""
        return self._select("brain = ? AND kind != 'note' ORDER BY start", brain)

    def packs_by_session(self, brain: str) -> list[Item]:
        """Each session's packs together, oldest first."""
        return self._select("brain = ? AND kind = 'pack' ORDER BY host, session, start, number", brain)

    def pins(self, brain: str) -> list[Item]:
        """A brain's pins, oldest first."""
        return self._select("brain = ? AND kind = 'pin' ORDER BY start, id", brain)

    def notes(self, brains: Sequence[str]) -> list[Item]:
        """The notes of these brains, in the order in which they were first read."""
        return self._select(f"brain IN {LIST} AND kind = 'note' ORDER BY number", list(brains))

    def pin_with_text(self, brain: str, text: str) -> Item | None:
        return self._first("brain = ? AND kind = 'pin' AND body = ?", brain, text)

    def latest_pack(self, brain: str, session: str | None = None) -> Item | None:
        """The latest pack of one session, or of any."""
        condition = "brain = ? AND kind = 'pack' AND session = coalesce(?, session) ORDER BY end DESC, number DESC"
        return self._first(condition, brain, session)

    def with_checkpoints(self, brains: Sequence[str], since: int) -> list[Item]:
        """The packs whose last checkpoint is at or after `since`, oldest first."""
        condition = f"""
            checkpoints != '[]' AND brain IN {LIST} AND json_extract(checkpoints, '$[#-1].time') >= ?
            ORDER BY start
        """
        return self._select(condition, list(brains), since)

    def newest(
        self,
        brains: Sequence[str],
        kind: ItemKind,
        times: tuple[int, int] = (0, LATEST_MS),
        limit: int | None = None,
        tags: Sequence[str] = (),
    ) -> list[Item]:
        """The items that overlap `times` and have all the `tags`, newest first."""
        conditions = [f"brain IN {LIST}", "kind = ?", "end >= ?", "start <= ?"]
        values: list[object] = [list(brains), kind, *times]
        for tag in tags:
            conditions.append("instr(lower(tags), lower(?))")
            values.append(to_json(tag))  # with its quotes, so that only a whole tag matches
        values.append(_NO_LIMIT if limit is None else limit)
        return self._select(f"{' AND '.join(conditions)} ORDER BY end DESC, number DESC LIMIT ?", *values)

    def sessions_titled(self, brain: str, titles: Iterable[str]) -> list[tuple[str, str]]:
        """The host and id of each session with a pack whose own title is one of the `titles`."""
        query = f"SELECT DISTINCT host, session FROM items WHERE brain = ? AND own_title IN {LIST}"
        return self._database.rows(query, brain, sorted(titles))

    def has_any(self, brain: str, kinds: Sequence[ItemKind] = ("pack", "pin", "note")) -> bool:
        return self._first(f"brain = ? AND kind IN {LIST}", brain, list(kinds)) is not None

    def count_packs(self, brain: str) -> int:
        (count,) = self._database.column("SELECT count(*) FROM items WHERE brain = ? AND kind = 'pack'", brain)
        return int(count)

    def put(self, item: Item) -> None:
        """Add the item, or replace the one with its id, and set its `number`."""
        numbers = self._database.column("SELECT number FROM items WHERE id = ? AND brain = ?", item.id, item.brain)
        row = list(msgspec.structs.astuple(item))
        row[0] = numbers[0] if numbers else None  # with None, SQLite picks a new number
        placeholders = ",".join("?" * len(row))
        cursor = self._database.run(f"REPLACE INTO items VALUES ({placeholders})", *row)
        item.number = cursor.lastrowid or 0

    def remove(self, item: Item) -> None:
        self._database.run("DELETE FROM items WHERE number = ?", item.number)

    def _select(self, condition: str, *values: object) -> list[Item]:
        return [_item_from(row) for row in self._database.rows(f"SELECT * FROM items WHERE {condition}", *values)]

    def _first(self, condition: str, *values: object) -> Item | None:
        items = self._select(f"{condition} LIMIT 1", *values)
        return items[0] if items else None


def _item_from(row: tuple[Any, ...]) -> Item:
    item: Any = Item(*row)
    # These two columns hold JSON.
    item.tags = decode_tags(item.tags)
    item.checkpoints = _decode_checkpoints(item.checkpoints)
    item.starred = bool(item.starred)
    return item  # type: ignore[no-any-return]
