"""Reads a log as events, in batches after which a later reading can resume."""

import zlib
from collections.abc import Iterator

import msgspec

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, ReaderFailure, reading_host_file
from app.core.hosts.reading.changing_records import RecordPass
from app.core.hosts.reading.moves import PartFilter
from app.core.hosts.reading.passes import Bookmark, LinePass, Pass
from app.core.hosts.reading.rewritten import FileRecords
from app.core.hosts.storage import AppendedLines, Database, RewrittenFile, Storage, without_last_name

__all__ = ["Bookmark", "LogReader"]


class LogReader:
    """Reads a log of any storage. If records have changed in place since the bookmark, their events come again."""

    def __init__(
        self, host: Host, path: str, header: LogHeader, bookmark: Bookmark | None = None, detail: bool = False
    ) -> None:
        """`path` is the log's name. For `detail`, see `Parser`."""
        if header.moved:
            path = without_last_name(path)
        self._path = path
        storage = host.storage_of(path)
        with reading_host_file(path):
            self._pass = _start_pass(storage, path, header, bookmark)
        # False if there is no bookmark, or the log has been rewritten so that it may be another session's.
        # It is then read from its start.
        self.resumed = self._pass.resumed
        self._title_checksum = bookmark.title_checksum if bookmark and self.resumed else 0
        self._part = None
        if host.move_marker or (isinstance(storage, Database) and storage.has_moves):
            self._part = PartFilter(header, bookmark.folder if bookmark and self.resumed else "")
        if self._pass.parser:
            self._pass.parser.detail = detail

    @property
    def faults(self) -> list[str]:
        """A description of each part of the log that was skipped."""
        return self._pass.faults

    @property
    def torn(self) -> bool:
        """Whether the log ends in the middle of a record."""
        return self._pass.torn

    @property
    def visited_folders(self) -> set[str]:
        """The folders that the session has moved to, in what was read. What took place there is in other logs."""
        return self._part.visited if self._part else set()

    def skip_to_last(self, record_count: int) -> None:
        """Read no more than the last records. This does nothing for appended lines, whose number is not known."""
        if isinstance(self._pass, RecordPass):
            self._pass.skip_to_last(record_count)

    def bookmark(self) -> Bookmark | None:
        """Return the read position after the last batch, or None if the log cannot be read yet."""
        if not self._pass.parser:
            return None
        folder = self._part.folder if self._part else ""
        return msgspec.structs.replace(self._pass.bookmark(), title_checksum=self._title_checksum, folder=folder)

    def batches(self) -> Iterator[list[LogEvent]]:
        """Yield the events in batches. Raises only `UnreadableLog`, or an `OSError` that names the log."""
        parser = self._pass.parser
        if not parser:
            return
        events: list[LogEvent] = []
        try:
            with reading_host_file(self._path):
                if branch := parser.read_branch(self._path):
                    branch.is_present = True
                    events.append(branch)  # It goes with the first batch, if there is anything new to read.
                for _step in self._pass.read_batches(parser, events):
                    batch = self._own(events)
                    events.clear()
                    yield batch
                if title := self._changed_title(parser):
                    yield [title]
        except ReaderFailure as failure:
            failure.events = self._own(events)
            raise

    def events(self) -> Iterator[LogEvent]:
        try:
            for batch in self.batches():
                yield from batch
        except ReaderFailure as failure:
            yield from failure.events
            raise

    def _own(self, events: list[LogEvent]) -> list[LogEvent]:
        """Return a new list of the events, without those that happened while the session was in another folder."""
        return self._part.own_events(events) if self._part else events.copy()

    def _changed_title(self, parser: Parser) -> LogEvent | None:
        title = parser.read_title(self._path)
        if not title:
            return None
        old_checksum = self._title_checksum
        self._title_checksum = zlib.crc32(title.text.encode())
        return title if self._title_checksum != old_checksum else None


def _start_pass(storage: Storage, path: str, header: LogHeader, bookmark: Bookmark | None) -> Pass:
    if isinstance(storage, AppendedLines):
        return LinePass(storage.load_parser(), path, header, bookmark)
    if isinstance(storage, RewrittenFile):
        file_parser = storage.load_parser()
        return RecordPass(file_parser, FileRecords(file_parser, path), path, header, bookmark)

    from app.core.hosts.reading.database import DatabaseRecords  # only needed where a host has a database

    database_parser = storage.load_parser()
    return RecordPass(database_parser, DatabaseRecords(database_parser, path), path, header, bookmark)
