"""Finds the tool calls whose result is not in their log yet, by reading only the end of each log."""

from contextlib import suppress

from app.core.hosts.base import LogEvent, UnreadableLog, reading_host_file
from app.core.hosts.caller_rule import Log, OpenCall
from app.core.hosts.reading.lines import LineReader, ReadPosition
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.reading.reader import LogReader
from app.core.hosts.storage import AppendedLines
from app.core.system import log as diagnostic_log

# How many bytes of a log's end are read. The next size is tried only if one does not reach far enough back in time.
TAIL_SIZES = (2**15, 2**18, 2**21, 2**23)
# If a log has grown by this much since it was last read, its new end is read instead of all that was added.
MAX_GROWTH_BYTES = 2**18
# How many records are read at the end of a log that does not consist of appended lines.
TAIL_RECORDS = 64


class _Tail:
    """The end of one log, and the calls that are open in it."""

    def __init__(self, log: Log, offset: int) -> None:
        """Start at `offset`. If that is inside a line or a compressed frame, the rest of it is skipped as damaged."""
        # By id.
        self.open_calls: dict[str, OpenCall] = {}
        # The time of the earliest event read.
        self.first_time: int | None = None
        # The time of the last prompt, call or result, or 0 if a reply or the end of the turn has followed.
        self.busy_at = 0
        # The log's stamp when it was last read.
        self.stamp = ""
        self._position = ReadPosition(offset)
        self._has_logged_failure = False
        parser_type = log.source.storage_of(log.path).load_parser()
        # Line 0 would count as inherited from a parent session.
        self._parser = parser_type(session="", line=1)

    def can_continue(self, log: Log) -> bool:
        growth = log.size - self._position.offset
        return growth < MAX_GROWTH_BYTES and LineReader(log.path).continues(self._position)

    def read_to_end(self, log: Log) -> None:
        for lines, position in LineReader(log.path).batches(self._position):
            self._position = position
            for line in lines:
                self._read_line(log, line)
        self.stamp = log.stamp

    def read_last_records(self, log: Log) -> None:
        if header := log.source.header(log.path):
            reader = LogReader(log.source, log.path, header)
            reader.skip_to_last(TAIL_RECORDS)
            for event in reader.events():
                self._apply(log, event)
        self.stamp = log.stamp

    def _read_line(self, log: Log, line: bytes) -> None:
        # Such an escape may be half of a surrogate pair, which is not valid text by itself.
        if b"\\ud" in line:
            line = replace_lone_surrogates(line)
        try:
            for event in self._parser.parse(line):
                self._apply(log, event)
        except (ValueError, RecursionError):
            return  # recording reports bad records
        except Exception as error:
            # Only this line is passed over. Without the log's later calls, another session could be taken for this one.
            if not self._has_logged_failure:
                diagnostic_log.failure("Looking for a log's open calls failed", error)
                self._has_logged_failure = True

    def _apply(self, log: Log, event: LogEvent) -> None:
        self.first_time = self.first_time or event.time
        if event.kind in ("user", "tool-call", "tool-result"):
            self.busy_at = event.time
        elif event.kind in ("assistant", "turn-end"):
            self.busy_at = 0

        if event.kind == "tool-call":
            self.open_calls[event.call_id] = OpenCall(
                log=log, id=event.call_id, name=event.name, arguments=event.arguments, time=event.time
            )
        elif event.kind == "tool-result":
            self.open_calls.pop(event.call_id, None)
        elif event.kind == "turn-end":
            self.open_calls.clear()


class OpenCalls:
    """Finds open calls. It remembers where the last `find` stopped in each log, and next reads only what was added."""

    def __init__(self) -> None:
        # By the log's path.
        self._tails: dict[str, _Tail] = {}

    def find(self, logs: list[Log], since: int) -> list[OpenCall]:
        """Return all open calls that were made from `since` on, and perhaps earlier ones."""
        old_tails = self._tails
        self._tails = {}
        for log in logs:
            with suppress(UnreadableLog, OSError), reading_host_file(log.path):
                self._tails[log.path] = _current_tail(log, old_tails.get(log.path), since)
        return [call for tail in self._tails.values() for call in tail.open_calls.values()]

    def logs_in_a_turn(self, logs: list[Log], since: int) -> list[Log]:
        """Return the logs that end in a prompt, a tool call or a result from `since` on."""
        self.find(logs, since)
        return [log for log in logs if log.path in self._tails and self._tails[log.path].busy_at >= since]

    def close(self, call: OpenCall) -> None:
        """Treat a call that the last `find` returned as no longer open."""
        self._tails[call.log.path].open_calls.pop(call.id, None)


def _current_tail(log: Log, old_tail: _Tail | None, since: int) -> _Tail:
    if old_tail and old_tail.stamp == log.stamp:
        return old_tail
    if not isinstance(log.source.storage_of(log.path), AppendedLines):
        tail = _Tail(log, offset=0)
        tail.read_last_records(log)
        return tail
    if old_tail and old_tail.can_continue(log):
        old_tail.read_to_end(log)
        return old_tail
    return _read_new_tail(log, since)


def _read_new_tail(log: Log, since: int) -> _Tail:
    for size in TAIL_SIZES:
        tail = _Tail(log, offset=max(log.size - size, 0))
        tail.read_to_end(log)
        reaches_back_enough = tail.first_time and tail.first_time < since
        if reaches_back_enough or size >= log.size:
            break
    return tail
