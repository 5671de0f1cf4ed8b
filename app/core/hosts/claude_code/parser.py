"""Turns Claude Code's logs into events."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any, Self

from app.core.hosts.base import LogEvent, LogHeader, Parser, tool_call, tool_result
from app.core.hosts.claude_code.schema import Block, Content, Record, decode_attachment, decode_message, decode_record
from app.core.hosts.reading.lines import all_lines
from app.core.hosts.values import iso_time, token_sum

# The session's start folder is looked for in this many lines.
HEADER_LINES = 200
# Text that starts like this was put into a user's message by Claude Code, not typed.
INJECTED_OPENINGS = (
    "<system-reminder",
    "<task-notification",
    "<local-command-",
    "Caveat: The messages below",
    "<bash-",
    "<ide_",
    "[Request interrupted",
)
# How much of a text is looked at to see how it starts.
OPENING_CHARS = 64
COMMAND_NAME = re.compile(r"<command-name>([^<]*)")
# The types of records that give a title. A title is never replaced by one of a lower rank.
TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}


class ClaudeCodeParser(Parser):
    # The time of the latest record that had one.
    time: int = 0
    # The rank of the session's title so far.
    title_rank: int = 0
    # A reply is logged as one record per block. These are the message id that the records of the latest reply share,
    # and the id of the first of them that had text.
    reply: str = ""
    reply_start: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        """The log has no header line, so the first time and the first folder are taken from any of its records."""
        session = os.path.basename(path).removesuffix(".jsonl")
        started = 0
        is_worth_reading = False
        for line in islice(all_lines(path, require_line=True), HEADER_LINES):
            try:
                record = decode_record(line)
                if not started and record.timestamp:
                    started = iso_time(record.timestamp)
            except (ValueError, RecursionError):
                is_worth_reading = True  # reading the log reports the bad record
                continue
            if record.cwd:
                return LogHeader(session=session, cwd=record.cwd, started=started, subagent=bool(record.is_sidechain))
            if record.type in ("user", "assistant"):
                is_worth_reading = True
        return LogHeader(session=session, cwd="", started=started) if is_worth_reading else None

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, time=header.started)

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.is_sidechain:
            return ()
        if record.type == "assistant":
            return self._assistant_events(record)
        if record.type == "user":
            return self._user_events(record, decode_message(record.message).content)
        if record.type == "attachment" and b"queued_command" in line:
            return self._queued_prompt_events(record)
        if record.type == "system" and record.subtype == "compact_boundary":
            return [LogEvent("compaction", "", self._advance_time(record))]
        if record.type in TITLE_RANKS:
            return self._title_events(record)
        return ()

    def _advance_time(self, record: Record) -> int:
        """Return the record's time or, if it has none, that of the record before it."""
        if record.timestamp:
            self.time = iso_time(record.timestamp)
        return self.time

    def _id_of(self, record: Record) -> str:
        return record.uuid or f"{self.session}:{self.line}"

    def _title_events(self, record: Record) -> list[LogEvent]:
        rank = TITLE_RANKS[record.type]
        title = record.custom_title or record.ai_title or record.summary
        if rank < self.title_rank or not isinstance(title, str):
            return []
        self.title_rank = rank
        return [LogEvent("title", "", self.time, title)]

    def _queued_prompt_events(self, record: Record) -> list[LogEvent]:
        """A prompt that is typed while the assistant is working is logged as an attachment."""
        attachment = decode_attachment(record.attachment)
        if attachment.type == "queued_command" and attachment.command_mode == "prompt":
            return self._user_events(record, attachment.prompt)
        return []

    def _user_events(self, record: Record, content: Content) -> list[LogEvent]:
        time = self._advance_time(record)
        if record.is_compact_summary:
            return []  # it retells earlier turns, which may have been muted or forgotten
        record_id = self._id_of(record)
        is_injected = _is_injected(record)
        events = []
        typed_texts = []
        for number, block in enumerate(_blocks(content)):
            if block.type == "tool_result":
                events.append(tool_result(block.tool_use_id, time, _tool_output(block.content)))
            elif block.type == "text" and block.text.strip():
                typed = "" if is_injected else _typed_text(block.text)
                if typed:
                    typed_texts.append(typed)
                elif self.detail:
                    events.append(LogEvent("other", f"{record_id}#{number}", time, block.text))
        if typed_texts:
            self.reply = ""
            events.append(LogEvent("user", record_id, time, "\n".join(typed_texts)))
        return events

    def _assistant_events(self, record: Record) -> list[LogEvent]:
        message = decode_message(record.message)
        time = self._advance_time(record)
        if record.is_api_error_message or message.model == "<synthetic>":
            return []  # Claude Code wrote it, not the model
        record_id = self._id_of(record)
        thoughts = []
        texts = []
        calls = []
        for block in _blocks(message.content):
            if block.type == "text" and block.text.strip():
                texts.append(block.text)
            elif block.type == "tool_use":
                calls.append(tool_call(block.id, time, name=block.name, arguments=block.input))
            elif block.thinking and self.detail:
                thoughts.append(block.thinking)

        events = []
        if thoughts:
            events.append(LogEvent("reasoning", f"{record_id}#reasoning", time, "\n".join(thoughts)))
        if texts:
            continues = self.reply_start if message.id and message.id == self.reply else ""
            self.reply = message.id or ""
            self.reply_start = continues or record_id
            events.append(LogEvent("assistant", record_id, time, "\n".join(texts), continues=continues))
        events += calls
        if message.usage:
            tokens = token_sum(message.usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
            events.append(LogEvent("pressure", "", time, name=message.model or "", tokens=tokens))
        return events


def _is_injected(record: Record) -> bool:
    """Return whether a record in the user's role came from a program."""
    is_from_human = record.origin is None or record.origin.kind == "human"
    return record.is_meta or record.prompt_source == "system" or not is_from_human


def _blocks(content: Content) -> list[Block]:
    if isinstance(content, str):
        return [Block("text", content)]
    return [Block("text", block) if isinstance(block, str) else block for block in content]


def _typed_text(text: str) -> str:
    """Return what the user typed to produce a text block, or "" if Claude Code injected the block."""
    opening = text[:OPENING_CHARS].lstrip()
    if opening.startswith("<command-"):
        return _typed_slash_command(text)
    return "" if opening.startswith(INJECTED_OPENINGS) else text


def _typed_slash_command(text: str) -> str:
    """A command without arguments, such as /clear, says nothing and is left out."""
    name = COMMAND_NAME.search(text)
    from_arguments_on = text.partition("<command-args>")[2]
    arguments = from_arguments_on.rpartition("</command-args>")[0].strip()
    return f"{name[1]} {arguments}" if name and arguments else ""


def _tool_output(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(str(block["text"]) for block in content if isinstance(block, dict) and "text" in block)
    return str(content or "")
