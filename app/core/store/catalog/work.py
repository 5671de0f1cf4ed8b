"""The table that sums up the work in each pack, so that a report need not open the packs' files."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from app.core.records import Tokens
from app.core.store.catalog.database import LIST, Database

# A first and a last millisecond.
Span = tuple[int, int]


class CountedCall(Struct, array_like=True, gc=False):
    """A model call as a report counts it."""

    model: str
    # None if the host does not log them.
    tokens: Tokens | None


class PackWork(Struct, array_like=True, gc=False):
    """What was done in a pack, or in the part of it that lies between two times."""

    # The stretches without a long pause between events, oldest first. There is at least one.
    spans: list[Span]
    # The number of edits that did not fail, by the path relative to the workspace.
    edits: dict[str, int]
    # The id and the subject of each commit.
    commits: list[tuple[str, str]]
    outcome: str
    has_replies: bool
    # The sum of the calls of each model. A model's calls without tokens are an entry of their own.
    call_totals: list[CountedCall]
    # A hash of each call's id, in eight bytes.
    call_keys: bytes


class WorkRow(Struct, gc=False):
    """A pack with its work."""

    item: int
    brain: str
    host: str
    session: str
    # The session's title.
    title: str
    file: str
    work: PackWork


_encode = msgspec.msgpack.Encoder().encode
_decode_work = msgspec.msgpack.Decoder(PackWork).decode
_decode_calls = msgspec.msgpack.Decoder(list[CountedCall]).decode


class WorkTable:
    """A row for each pack. It has its own times, since actions and model calls go on after a pack's last message."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, item: int, brain: str, work: PackWork, calls: list[CountedCall]) -> None:
        """`calls` are in the order of `work.call_keys`."""
        start = work.spans[0][0]
        end = work.spans[-1][1]
        query = "REPLACE INTO work VALUES (?, ?, ?, ?, ?, ?)"
        self._database.run(query, item, brain, start, end, _encode(work), _encode(calls))

    def remove(self, item: int) -> None:
        self._database.run("DELETE FROM work WHERE item = ?", item)

    def overlapping(self, brains: Sequence[str], times: Span) -> list[WorkRow]:
        """The packs of these brains whose events overlap `times`, oldest first."""
        query = f"""
            SELECT item, work.brain, host, session, title, file, summary FROM work JOIN items ON number = item
            WHERE work.brain IN {LIST} AND work.end >= ? AND work.start <= ?
        """
        rows = [
            WorkRow(item, brain, host, session, title, file, _decode_work(summary))
            for item, brain, host, session, title, file, summary in self._database.rows(query, list(brains), *times)
        ]
        # The file's name breaks ties in the same way after every rebuild.
        rows.sort(key=lambda row: (row.work.spans[0][0], row.file))
        return rows

    def calls(self, items: list[int]) -> dict[int, list[CountedCall]]:
        """The single calls of these packs, in the order of their `call_keys`."""
        rows = self._database.rows(f"SELECT item, calls FROM work WHERE item IN {LIST}", items)
        return {item: _decode_calls(calls) for item, calls in rows}
