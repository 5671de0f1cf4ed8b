"""The tool calls that a log has not seen answered, read from its end."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.lines import LineReader, ReadPosition
from app.core.hosts.reader import without_half_characters
from app.core.recording.scanner import LogFile

TAIL_BYTES = (2**15, 2**18, 2**21, 2**23)
"""How far before its end a log is entered; further only while that is not far enough back in time."""
SCRIPT_TOOL = "run_code"
"""With DSH's `ptc` preset the model calls tools from scripts."""


class OpenCall(Struct):
    log: LogFile
    id: str
    name: str
    arguments: Any
    time: int

    def is_call_of(self, tool: str, arguments: dict[str, Any]) -> bool:
        return self.name.endswith(f"__{tool}") and (self.arguments or {}) == arguments

    @property
    def may_call_memory(self) -> bool:
        return self.name == SCRIPT_TOOL and "memory" in str(self.arguments)


class _Tail:
    def __init__(self, log: LogFile, offset: int) -> None:
        """At any offset: the readers skip to the next whole line or frame."""
        self.stamp = ""
        self.position = ReadPosition(offset)
        self.calls: dict[str, OpenCall] = {}
        self.first_time: int | None = None
        self._parser = log.source.load_parser()(session="", line=1)

    def read(self, log: LogFile) -> None:
        for lines, position in LineReader(log.path).batches(self.position):
            self.position = position
            for line in lines:
                with suppress(ValueError, RecursionError):  # recording reports bad records
                    for event in self._parser.parse(without_half_characters(line) if b"\\ud" in line else line):
                        self._note(log, event)
        self.stamp = log.stamp

    def _note(self, log: LogFile, event: LogEvent) -> None:
        self.first_time = self.first_time or event.time
        if event.kind == "tool-call":
            self.calls[event.call_id] = OpenCall(log, event.call_id, event.name, event.arguments, event.time)
        elif event.kind == "tool-result":
            self.calls.pop(event.call_id, None)
        elif event.kind == "turn-end":
            self.calls.clear()


class OpenCalls:
    """Remembers where it stopped in each log, so a look costs only what was written since."""

    def __init__(self) -> None:
        self._tails: dict[str, _Tail] = {}

    def of(self, logs: list[LogFile], since: int) -> list[OpenCall]:
        """All that were made from `since` on, and perhaps earlier ones."""
        known = self._tails
        self._tails = {}
        for log in logs:
            with suppress(UnreadableLog, OSError):
                self._tails[log.path] = _caught_up(known.get(log.path), log, since)
        return [call for tail in self._tails.values() for call in tail.calls.values()]

    def close(self, call: OpenCall) -> None:
        """A call is sent once, though its result reaches the log only later."""
        self._tails[call.log.path].calls.pop(call.id, None)


def _caught_up(tail: _Tail | None, log: LogFile, since: int) -> _Tail:
    if tail and tail.stamp == log.stamp:
        return tail
    if tail and log.size - tail.position.offset < TAIL_BYTES[1] and LineReader(log.path).continues(tail.position):
        tail.read(log)
        return tail
    for size in TAIL_BYTES:
        tail = _Tail(log, max(log.size - size, 0))
        tail.read(log)
        if size >= log.size or (tail.first_time and tail.first_time < since):
            break
    assert tail
    return tail
