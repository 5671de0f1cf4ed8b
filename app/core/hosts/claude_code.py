"""Claude Code: `projects/<slug>/<session id>.jsonl`. Subagents' logs lie deeper and are never read."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any, ClassVar

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, iso_time, token_sum
from app.core.hosts.lines import all_lines

HEADER_LINES = 200
INJECTED = (
    "<system-reminder",
    "<task-notification",
    "<local-command-",
    "Caveat: The messages below",
    "<bash-",
    "<ide_",
    "[Request interrupted",
)
TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}


class _Origin(Struct):
    kind: str = "human"


class _Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    message: Raw = Raw(b"{}")
    attachment: Raw = Raw(b"{}")
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    prompt_source: str | None = None
    origin: _Origin | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None


class _Message(Struct, gc=False):
    content: list[_Block | str] | str
    id: str | None = None
    model: str | None = None
    usage: Any = None


class _Attachment(Struct, rename="camel"):
    type: str = ""
    command_mode: str | None = None
    prompt: list[_Block | str] | str = ""


_record = msgspec.json.Decoder(_Record).decode
_message = msgspec.json.Decoder(_Message).decode
_attachment = msgspec.json.Decoder(_Attachment).decode


def _blocks(content: list[_Block | str] | str) -> list[_Block]:
    if isinstance(content, str):
        return [_Block("text", content)]
    return [_Block("text", block) if isinstance(block, str) else block for block in content]


def _typed(text: str) -> str:
    """What the person typed, of one block."""
    opening = text[:64].lstrip()
    if opening.startswith("<command-"):
        name = re.search(r"<command-name>([^<]*)", text)
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
        return f"{name[1]} {arguments}" if name and arguments else ""
    return "" if opening.startswith(INJECTED) else text


def _output(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(str(block["text"]) for block in content if isinstance(block, dict) and "text" in block)
    return str(content or "")


class ClaudeCodeParser(Parser):
    time: int = 0
    title_rank: int = 0
    reply: str = ""
    """A reply is logged as a record per block: the id they share, and that of the first with text."""
    reply_start: str = ""

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _record(line)
        kind = record.type
        if record.is_sidechain:
            return ()
        if kind == "assistant":
            return self._assistant(record)
        if kind == "user":
            return self._user(record, _message(record.message).content)
        if kind == "attachment" and b"queued_command" in line:
            attachment = _attachment(record.attachment)
            if (attachment.type, attachment.command_mode) == ("queued_command", "prompt"):
                return self._user(record, attachment.prompt)
        elif kind == "system" and record.subtype == "compact_boundary":
            return [LogEvent("compaction", "", self._stamp(record)[1])]
        elif TITLE_RANKS.get(kind, -1) >= self.title_rank:
            title = record.custom_title or record.ai_title or record.summary
            if isinstance(title, str):
                self.title_rank = TITLE_RANKS[kind]
                return [LogEvent("title", "", self.time, title)]
        return ()

    def _stamp(self, record: _Record) -> tuple[str, int]:
        if record.timestamp:
            self.time = iso_time(record.timestamp)
        return record.uuid or f"{self.session}:{self.line}", self.time

    def _user(self, record: _Record, content: list[_Block | str] | str) -> list[LogEvent]:
        id, time = self._stamp(record)
        if record.is_compact_summary:
            return []  # it retells earlier turns, which may have been muted or forgotten
        injected = record.is_meta or record.prompt_source == "system" or (record.origin or _Origin()).kind != "human"
        events = []
        typed = []
        for number, block in enumerate(_blocks(content)):
            if block.type == "tool_result":
                call = block.tool_use_id
                events.append(LogEvent("tool-result", f"{call}#result", time, _output(block.content), "", call))
            elif block.type == "text" and block.text.strip():
                if not injected and (text := _typed(block.text)):
                    typed.append(text)
                elif self.detail:
                    events.append(LogEvent("other", f"{id}#{number}", time, block.text))
        if typed:
            self.reply = ""
            events.append(LogEvent("user", id, time, "\n".join(typed)))
        return events

    def _assistant(self, record: _Record) -> list[LogEvent]:
        message = _message(record.message)
        id, time = self._stamp(record)
        if record.is_api_error_message or message.model == "<synthetic>":
            return []
        thoughts = []
        texts = []
        calls = []
        for block in _blocks(message.content):
            if block.type == "text" and block.text.strip():
                texts.append(block.text)
            elif block.type == "tool_use":
                calls.append(LogEvent("tool-call", block.id, time, "", block.name, block.id, block.input))
            elif block.thinking and self.detail:
                thoughts.append(block.thinking)
        events = [LogEvent("reasoning", f"{id}#reasoning", time, "\n".join(thoughts))] if thoughts else []
        if texts:
            continues = self.reply_start if message.id and message.id == self.reply else ""
            self.reply = message.id or ""
            self.reply_start = continues or id
            events.append(LogEvent("assistant", id, time, "\n".join(texts), continues=continues))
        if message.usage:
            tokens = token_sum(message.usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
            calls.append(LogEvent("pressure", "", time, "", message.model or "", tokens=tokens))
        return events + calls


class ClaudeCode(Host):
    host = "claude-code"
    label = "Claude Code"
    root_variable = "CLAUDE_CONFIG_DIR"
    root_name = ".claude"
    log_folders: ClassVar = {"projects": 1}
    parser_type = ClaudeCodeParser
    forks_share_ids = True

    def pick_logs(self, names: list[str]) -> list[str]:
        return [name for name in names if name.endswith(".jsonl")]

    def header(self, path: str) -> LogHeader | None:
        """No line is a header: the first time and the first folder may stand on any record."""
        session = os.path.basename(path).removesuffix(".jsonl")
        started = 0
        needs_reading = False
        for line in islice(all_lines(path, require_line=True), HEADER_LINES):
            try:
                record = _record(line)
                started = started or (iso_time(record.timestamp) if record.timestamp else 0)
            except (ValueError, RecursionError):
                needs_reading = True  # so that it is reported
                continue
            if record.cwd:
                return LogHeader(session, record.cwd, started, bool(record.is_sidechain))
            needs_reading = needs_reading or record.type in ("user", "assistant")
        return LogHeader(session, "", started) if needs_reading else None

    def start(self, path: str, header: LogHeader) -> Parser:
        return ClaudeCodeParser(session=header.session, time=header.started)

    def resume_arguments(self, session: str) -> list[str]:
        return ["claude", "--resume", session]
