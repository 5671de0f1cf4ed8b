"""Reads a log as events, in batches after which a later reading can resume."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, ReaderFailure, reading_host_file
from app.core.hosts.lines import LineReader, ReadPosition
from app.core.i18n import _

_SURROGATE_ESCAPE = re.compile(
    rb"""
    (?P<sound>
        \\\\                                          # an escaped backslash, which starts no escape
      | \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w       # a whole surrogate pair
    )
    | \\u[dD][89a-fA-F]\w\w                           # half of a pair
    """,
    re.VERBOSE,
)


class Bookmark(Struct, frozen=True, array_like=True):
    """Everything that is needed to go on reading a log."""

    position: ReadPosition
    # The parser's fields, as JSON.
    parser: bytes


class LogReader:
    def __init__(
        self, host: Host, path: str, header: LogHeader, bookmark: Bookmark | None = None, detail: bool = False
    ) -> None:
        """Read from the bookmark on, unless the log has been rewritten since. For `detail`, see `Parser`."""
        self._lines = LineReader(path)
        self._path = path
        # None if the log cannot be read yet.
        self._parser: Parser | None
        with reading_host_file(path):
            self.resumed = bookmark is not None and self._lines.continues(bookmark.position)
            parser_type = host.load_parser()
            if bookmark and self.resumed:
                self._position = bookmark.position
                self._parser = msgspec.json.decode(bookmark.parser, type=parser_type)
            else:
                self._position = ReadPosition()
                self._parser = parser_type.start(path, header)
        if self._parser:
            self._parser.detail = detail

    @property
    def faults(self) -> list[str]:
        """A description of each part of the log that was skipped."""
        return self._lines.faults

    @property
    def torn(self) -> bool:
        """Whether the log ends in the middle of a record."""
        return self._lines.torn

    def bookmark(self) -> Bookmark | None:
        """Return the place after the last batch, or None if the log cannot be read yet."""
        if not self._parser:
            return None
        return Bookmark(self._position, msgspec.json.encode(self._parser))

    def batches(self) -> Iterator[list[LogEvent]]:
        """Raises only `UnreadableLog`, or an `OSError` that names the log."""
        if not self._parser:
            return
        events: list[LogEvent] = []
        try:
            with reading_host_file(self._path):
                for lines, position in self._lines.batches(self._position):
                    self._parse_lines(self._parser, lines, events)
                    self._position = position
                    yield events
                    events = []
        except ReaderFailure as failure:
            failure.events = events
            raise

    def events(self) -> Iterator[LogEvent]:
        try:
            for batch in self.batches():
                yield from batch
        except ReaderFailure as failure:
            yield from failure.events
            raise

    def _parse_lines(self, parser: Parser, lines: list[bytes], events: list[LogEvent]) -> None:
        """Add the lines' events to `events`."""
        for line in lines:
            if not line or line.isspace():
                continue
            parser.line += 1
            try:
                line_events = parser.parse(line)
            except (ValueError, RecursionError):
                line_events = self._parse_bad_line(parser, line)
            for event in line_events:
                event.line = parser.line
                events.append(event)

    def _parse_bad_line(self, parser: Parser, line: bytes) -> Sequence[LogEvent]:
        """Try again without half characters. If that fails too, add the line to the faults."""
        try:
            return parser.parse(without_half_characters(line))
        except (ValueError, RecursionError) as error:
            # msgspec's messages name a place and never the content. Other messages may quote a secret.
            cause = str(error) if isinstance(error, msgspec.DecodeError) else type(error).__name__
            self.faults.append(_("record {number}: {cause}").format(number=parser.line, cause=cause))
            return ()


def without_half_characters(json_text: bytes) -> bytes:
    """Replace each escaped lone surrogate, which msgspec refuses, with U+FFFD.

    Hosts written in JavaScript cut strings in the middle of an emoji, and log the half that is left.
    """
    return _SURROGATE_ESCAPE.sub(lambda match: match["sound"] or rb"\ufffd", json_text)
