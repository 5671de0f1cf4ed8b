"""The pass over a log whose records can change in place: a rewritten file, or a session in a database.

Each record has a version: bytes that change whenever it does. The cursor is the saved read position, with a checksum of
the versions of all records that were read. While that checksum still matches, only new records are read.

The cursor also keeps earlier positions, called marks here: one before the last record, and one before each of the
latest prompts. After a change, reading goes on from the latest mark whose checksum still matches, so a change further
back repeats whole turns.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import Protocol

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.base import LogEvent, LogHeader, Parser
from app.core.hosts.reading.parsing import parse_records
from app.core.hosts.reading.passes import Bookmark, Pass

# How many of the latest prompts have a mark before them.
PROMPT_MARKS = 8
# Events of these kinds make checkpoints that depend on the events before them. They are left out when a record is read
# again.
_CHECKPOINT_KINDS = ("pressure", "compaction")


class Records(Protocol):
    """The records that a log has now."""

    # For each record in order, bytes that change whenever it does.
    versions: Sequence[bytes]
    # Whether the log's name tells its session, so that it can never come to hold another.
    is_named_by_session: bool

    def read_batch(self, start: int) -> Sequence[bytes]:
        """Return at least one record, from this index on. One that is gone meanwhile is empty."""


class _Mark(Struct, array_like=True):
    """The position after the first `count` records, with the checksum of their versions."""

    count: int
    checksum: int
    # The parser's fields at that position, as JSON.
    parser: bytes


class _Cursor(Struct, array_like=True):
    count: int = 0
    checksum: int = 0
    before_prompts: list[_Mark] = []
    before_last: _Mark | None = None
    # The time of the latest event of the `_CHECKPOINT_KINDS`.
    checkpoint_time: int = 0


class RecordPass(Pass):
    def __init__(
        self, parser_type: type[Parser], records: Records, path: str, header: LogHeader, bookmark: Bookmark | None
    ) -> None:
        self.faults = []
        self._records = records
        # At each index, the checksum of that many records.
        self._checksums = [0]
        for version in records.versions:
            self._checksums.append(zlib.crc32(version, self._checksums[-1]))
        self._progress = bookmark.progress if bookmark else 0

        old = msgspec.json.decode(bookmark.cursor, type=_Cursor) if bookmark else _Cursor()
        mark = self._latest_valid_mark(old, bookmark.parser) if bookmark else None
        self.resumed = bookmark is not None and (mark is not None or old.count == 0 or records.is_named_by_session)
        self._old = old if self.resumed else _Cursor()
        self._cursor = _Cursor(checkpoint_time=self._old.checkpoint_time)
        if mark:
            self._go_back_to(mark)
            self.parser = msgspec.json.decode(mark.parser, type=parser_type)
        else:
            self.parser = parser_type.start(path, header)

    def skip_to_last(self, count: int) -> None:
        """Leave only this many records to be read."""
        self._cursor.count = max(self._cursor.count, len(self._records.versions) - count)

    def bookmark(self) -> Bookmark:
        self._cursor.checksum = self._checksums[self._cursor.count]
        return Bookmark(Raw(msgspec.json.encode(self._cursor)), msgspec.json.encode(self.parser), self._progress)

    def read_batches(self, parser: Parser, events: list[LogEvent]) -> Iterator[None]:
        while self._cursor.count < len(self._records.versions):
            for record in self._records.read_batch(self._cursor.count):
                events += self._read_record(parser, record)
            yield

    def _latest_valid_mark(self, old: _Cursor, parser: bytes) -> _Mark | None:
        """Return the latest mark up to which the log is unchanged, or None.

        A mark before the first record would match any log, so it does not count.
        """
        for mark in (_Mark(old.count, old.checksum, parser), old.before_last, *reversed(old.before_prompts)):
            if mark and 0 < mark.count < len(self._checksums) and self._checksums[mark.count] == mark.checksum:
                return mark
        return None

    def _go_back_to(self, mark: _Mark) -> None:
        self._cursor.count = mark.count
        self._cursor.before_prompts = [earlier for earlier in self._old.before_prompts if earlier.count < mark.count]
        if mark.count == self._old.count:
            self._cursor.before_last = self._old.before_last

    def _read_record(self, parser: Parser, record: bytes) -> list[LogEvent]:
        cursor = self._cursor
        mark = _Mark(cursor.count, self._checksums[cursor.count], msgspec.json.encode(parser))
        events: list[LogEvent] = []
        parse_records(parser, [record], events, self.faults)
        if cursor.count < self._old.count:
            events = [event for event in events if not self._is_repeated_checkpoint(event)]

        cursor.count += 1
        cursor.before_last = mark
        self._progress += len(record)
        for event in events:
            if event.kind == "user" and mark not in cursor.before_prompts[-1:]:
                cursor.before_prompts = [*cursor.before_prompts, mark][-PROMPT_MARKS:]
            elif event.kind in _CHECKPOINT_KINDS:
                cursor.checkpoint_time = event.time
        return events

    def _is_repeated_checkpoint(self, event: LogEvent) -> bool:
        return event.kind in _CHECKPOINT_KINDS and event.time <= self._old.checkpoint_time
