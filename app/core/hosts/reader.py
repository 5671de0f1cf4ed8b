"""Reads a log as events, in batches that a later reading can resume after."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser
from app.core.hosts.lines import LineReader, ReadPosition
from app.core.i18n import _

# Hosts written in JavaScript cut strings in the middle of an emoji, and log the half that is left.
ESCAPES = re.compile(rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


class Bookmark(Struct, frozen=True, array_like=True):
    position: ReadPosition
    parser: bytes


class LogReader:
    def __init__(
        self, source: Host, path: str, header: LogHeader, bookmark: Bookmark | None = None, detail: bool = False
    ) -> None:
        self._lines = LineReader(path)
        self.resumed = bookmark is not None and self._lines.continues(bookmark.position)
        self._parser: Parser | None
        if bookmark and self.resumed:
            self._position = bookmark.position
            self._parser = msgspec.json.decode(bookmark.parser, type=source.parser_type)
        else:
            self._position = ReadPosition()
            self._parser = source.start(path, header)
        if self._parser:
            self._parser.detail = detail

    @property
    def faults(self) -> list[str]:
        return self._lines.faults

    @property
    def torn(self) -> bool:
        return self._lines.torn

    def bookmark(self) -> Bookmark | None:
        """The place after the last batch."""
        return Bookmark(self._position, msgspec.json.encode(self._parser)) if self._parser else None

    def batches(self) -> Iterator[list[LogEvent]]:
        if not (parser := self._parser):
            return
        for lines, position in self._lines.batches(self._position):
            self._position = position
            events: list[LogEvent] = []
            for line in lines:
                if not line or line.isspace():
                    continue
                parser.line += 1
                try:
                    parsed = parser.parse(line)
                except (ValueError, RecursionError):
                    parsed = self._retry(parser, line)
                for event in parsed:
                    event.line = parser.line
                    events.append(event)
            yield events

    def events(self) -> Iterator[LogEvent]:
        for batch in self.batches():
            yield from batch

    def _retry(self, parser: Parser, line: bytes) -> Sequence[LogEvent]:
        try:
            return parser.parse(without_half_characters(line))
        except (ValueError, RecursionError) as error:
            # msgspec's own messages name a place, never content; others may quote a secret.
            cause = str(error) if isinstance(error, msgspec.DecodeError) else type(error).__name__
            self.faults.append(_("record {number}: {cause}").format(number=parser.line, cause=cause))
            return ()


def without_half_characters(json_text: bytes) -> bytes:
    return ESCAPES.sub(lambda match: match[1] or rb"\ufffd", json_text)
