"""Turns Pi's entries into events. They form a tree, and every branch is read, because all of it was said."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from app.core.hosts.asking import digest
from app.core.hosts.base import LogEvent, LogHeader, Parser, UnreadableLog, tool_call, tool_result
from app.core.hosts.endings import set_ending
from app.core.hosts.model_calls import usage_event
from app.core.hosts.pi import work
from app.core.hosts.pi.schema import (
    Entry,
    Message,
    decode_content,
    decode_entry,
    decode_header,
    decode_message,
    text_of,
)
from app.core.hosts.reading.lines import first_line
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, token_sum, valid_time
from app.core.i18n import _

# Entry types and message roles that give no events. Summaries are among them because they retell earlier turns, which
# may have been muted or forgotten.
IGNORED_TYPES = frozenset(
    {"session", "model_change", "thinking_level_change", "usage", "label", "custom", "context_edit", "leaf"}
    | {"branch_summary"}
)
IGNORED_ROLES = frozenset({"system", "branchSummary", "compactionSummary"})
# The size of the digest in `PiParser.family`.
FAMILY_BYTES = 6
# Pi puts these in front of a prompt: the files named with "@" on its command line, or the text of a skill.
_ATTACHED_FILES = re.compile(r'\A(?:<file name="[^"\n]*">.*?</file>\n?)+', re.DOTALL)
_SKILL = re.compile(r'\A<skill name="(?P<name>[^"\n]+)" location="[^"\n]+">\n.*?\n</skill>\s*', re.DOTALL)


class PiParser(Parser):
    # A digest of the first message. A session has it in common with its forks, and with no other session.
    family: str = ""
    # The id of the latest reply. Some models number their tool calls anew in each.
    reply_id: str = ""
    # The time of the latest message, and how many messages were no later than one before them.
    latest_time: int = 0
    out_of_order_count: int = 0
    # The model of the latest reply.
    model: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        line = first_line(path)
        return None if line is None else session_header(line)

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        entry = decode_entry(line)
        events = self._parse_entry(entry, line)
        return [*self._side_request(entry), *events] if entry.usage else events

    def _side_request(self, entry: Entry) -> Sequence[LogEvent]:
        """Return the usage of a request that gave no reply, such as one for a summary."""
        tokens = work.tokens_in(entry.usage)
        if not tokens:
            return ()
        time = time_of(entry.timestamp)
        # A summary keeps its text when OpenClaw writes it again, but not its time.
        request_id = digest(self.family, str(entry.summary or time), str(tokens.input), str(tokens.output))
        model = entry.model if isinstance(entry.model, str) else self.model
        return [usage_event(request_id, time, model, tokens)]

    def _parse_entry(self, entry: Entry, line: bytes) -> Sequence[LogEvent]:
        if entry.type in IGNORED_TYPES:
            return ()
        if entry.type not in ("message", "session_info", "compaction", "reset", "custom_message"):
            return unknown_record_events(entry.type, line, self.latest_time)

        time = time_of(entry.timestamp)
        if entry.type == "message":
            return self._parse_message(entry, decode_message(entry.message), time)
        if entry.type == "session_info":
            return [LogEvent("title", "", time, entry.name)] if isinstance(entry.name, str) else ()
        if entry.type == "custom_message":
            return self._injected(f"{self.family}-custom-{time}", time, text_of(decode_content(entry.content)))
        return [LogEvent("compaction", "", time)]

    def _parse_message(self, entry: Entry, message: Message, time: int) -> Sequence[LogEvent]:
        if message.role in IGNORED_ROLES:
            return ()
        if not self.family:
            first_message = f"{time} {text_of(message.content)}"
            self.family = hashlib.blake2b(first_message.encode(), digest_size=FAMILY_BYTES).hexdigest()
        if message.role == "user":
            return self._prompt(self._message_id(entry, time), message, time)
        if message.role == "assistant":
            self.reply_id = self._message_id(entry, time)
            return list(self._reply(message, time))
        if message.role == "toolResult":
            return self._result(f"{self.reply_id}/{message.tool_call_id}", message, time)
        if message.role == "bashExecution":
            call_id = self._message_id(entry, time)
            call = tool_call(call_id, time, name="bash", arguments={"command": message.command})
            result = tool_result(call_id, time, message.output or "")
            set_ending(result, work.own_command_ending(message))
            return [call, result]
        text = text_of(message.content)
        if message.role in ("custom", "hookMessage"):
            return self._injected(f"{self.family}-custom-{time}", time, text)
        return [LogEvent("unknown", "", time, name=f"message/{message.role}")] if text else ()

    def _message_id(self, entry: Entry, time: int) -> str:
        """Make a message's id from `family` and its time.

        Pi's ids cannot be used: they repeat across sessions, and entries in version 1 of its log format get random ones
        when Pi migrates the log.
        """
        if time > self.latest_time:
            self.latest_time = time
            return f"{self.family}-{time}"
        self.out_of_order_count += 1
        return f"{self.family}-{time}-{self.out_of_order_count}"

    def _prompt(self, message_id: str, message: Message, time: int) -> Sequence[LogEvent]:
        text = _ATTACHED_FILES.sub("", text_of(message.content))
        if skill := _SKILL.match(text):
            text = f"/skill:{skill['name']} {text[skill.end() :]}".rstrip()
        return [LogEvent("user", message_id, time, text)] if text.strip() else ()

    def _reply(self, message: Message, time: int) -> Iterator[LogEvent]:
        blocks = message.content if isinstance(message.content, list) else []
        if self.detail and (reasoning := "\n".join(block.thinking for block in blocks if block.thinking)):
            yield LogEvent("reasoning", f"{self.reply_id}#reasoning", time, reasoning)
        text = self._reply_text(message)
        if text.strip():
            yield LogEvent("assistant", self.reply_id, time, text)
        for block in blocks:
            if block.type == "toolCall":
                yield from self._call(f"{self.reply_id}/{block.id}", time, block.name or "", block.arguments)
        yield from self._usage(message, time)
        if tokens := token_sum(message.usage, "input", "cacheRead", "cacheWrite"):
            yield self._pressure(time, message.model or "", tokens)
        if message.stop_reason in ("stop", "aborted", "error"):
            yield LogEvent("turn-end", "", time)

    def _usage(self, message: Message, time: int) -> Sequence[LogEvent]:
        self.model = message.model or self.model
        tokens = work.tokens_in(message.usage)
        is_answered = message.model and message.stop_reason not in ("aborted", "error")
        return [usage_event(self.reply_id, time, message.model, tokens)] if tokens or is_answered else ()

    def _reply_text(self, message: Message) -> str:
        return text_of(message.content)

    def _call(self, call_id: str, time: int, name: str, arguments: object) -> Sequence[LogEvent]:
        return [tool_call(call_id, time, name=name, arguments=arguments)]

    def _result(self, call_id: str, message: Message, time: int) -> Sequence[LogEvent]:
        result = tool_result(call_id, time, text_of(message.content))
        set_ending(result, work.ending(result.text, is_error=message.is_error))
        if message.tool_name == "edit":
            result.changed_lines = work.changed_lines(result.text, work.details_of(message))
        return [result]

    def _pressure(self, time: int, model: str, tokens: int) -> LogEvent:
        return LogEvent("pressure", "", time, name=model, tokens=tokens)

    def _injected(self, event_id: str, time: int, text: str) -> Sequence[LogEvent]:
        return [LogEvent("other", event_id, time, text, name="injected")] if self.detail and text else ()


def session_header(line: bytes) -> LogHeader:
    """Return the header in a log's first line. Raises `UnreadableLog` if the line is no header."""
    with suppress(ValueError, RecursionError):
        header = decode_header(line)
        if header.type == "session" and header.id:
            return LogHeader(session=header.id, cwd=header.cwd or "", started=time_of(header.timestamp))
    raise UnreadableLog(_("It is damaged: it does not start with a session header."))


def time_of(timestamp: str | float | None) -> int:
    if timestamp is None:
        raise ValueError("no time")
    return iso_time(timestamp) if isinstance(timestamp, str) else valid_time(timestamp)
