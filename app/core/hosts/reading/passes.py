"""One pass over a log: what `LogReader` needs from each storage, and the pass over appended lines."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.base import LogEvent, LogHeader, Parser
from app.core.hosts.reading.lines import LineReader, ReadPosition
from app.core.hosts.reading.parsing import parse_records


class Bookmark(Struct, frozen=True, array_like=True):
    """Everything that is needed to go on reading a log. Only `progress` has a meaning outside this package."""

    # JSON, of a type that depends on the storage.
    cursor: Raw
    # The parser's fields, as JSON.
    parser: bytes
    # About how many bytes have been read.
    progress: int = 0
    # The checksum of the last title that `Parser.read_title` gave.
    title_checksum: int = 0
    # The folder that the session has last moved to, if any.
    folder: str = ""


class Pass(ABC):
    """Reads a log from a bookmark, or from its start. `LogReader` describes the attributes."""

    resumed: bool
    faults: list[str]
    # None if the log cannot be read yet.
    parser: Parser | None

    @property
    def torn(self) -> bool:
        return False

    @abstractmethod
    def bookmark(self) -> Bookmark:
        """Return the read position after the last batch."""

    @abstractmethod
    def read_batches(self, parser: Parser, events: list[LogEvent]) -> Iterator[None]:
        """Add a batch to `events` in each step."""


class LinePass(Pass):
    def __init__(self, parser_type: type[Parser], path: str, header: LogHeader, bookmark: Bookmark | None) -> None:
        self._lines = LineReader(path)
        self.faults = self._lines.faults
        position = msgspec.json.decode(bookmark.cursor, type=ReadPosition) if bookmark else ReadPosition()
        self.resumed = bookmark is not None and self._lines.continues(position)
        if bookmark and self.resumed:
            self._position = position
            self.parser = msgspec.json.decode(bookmark.parser, type=parser_type)
        else:
            self._position = ReadPosition()
            self.parser = parser_type.start(path, header)

    @property
    def torn(self) -> bool:
        return self._lines.torn

    def bookmark(self) -> Bookmark:
        cursor = Raw(msgspec.json.encode(self._position))
        return Bookmark(cursor, msgspec.json.encode(self.parser), progress=self._position.offset)

    def read_batches(self, parser: Parser, events: list[LogEvent]) -> Iterator[None]:
        for lines, position in self._lines.batches(self._position):
            parse_records(parser, lines, events, self.faults)
            self._position = position
            yield
