"""Codex: `sessions/YYYY/MM/DD/rollout-….jsonl[.zst]` and `archived_sessions/`."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, UnreadableLog, iso_time, parse_arguments
from app.core.hosts.lines import all_lines
from app.core.i18n import _
from app.core.records import Role

INJECTED = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<subagent_notification>",
)
IDE_REQUEST = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
MESSAGE_EVENT = re.compile(rb'"type": ?"(?:user_message|agent_message|UserMessage|AgentMessage)"')
SESSION_IN_NAME = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ROLES: dict[str, Role] = {
    "user": "user",
    "user_message": "user",
    "UserMessage": "user",
    "assistant": "assistant",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}


class _Record(Struct, gc=False):
    type: str = ""
    timestamp: str = ""
    payload: Raw = Raw(b"{}")


class _Meta(Struct):
    id: str
    cwd: str | None = None
    source: Any = None
    parent_thread_id: str | None = None


class _Item(Struct):
    type: str = ""
    content: Any = None


class _Tokens(Struct):
    total_tokens: int = 0


class _TokenInfo(Struct):
    last_token_usage: _Tokens | None = None
    model_context_window: int | None = None


class _Payload(Struct, gc=False):
    type: str = ""
    turn_id: str | None = None
    role: str = ""
    message: Any = None
    content: Any = None
    summary: Any = None
    item: _Item | None = None
    info: _TokenInfo | None = None
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None


class _IndexRow(Struct):
    id: str
    thread_name: str


_record = msgspec.json.Decoder(_Record).decode
_payload = msgspec.json.Decoder(_Payload).decode


def _texts(content: Any) -> list[str]:
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block, dict) and isinstance(block.get("text"), str)]
    return [content] if isinstance(content, str) else []


class CodexParser(Parser):
    from_response_items: bool = False
    """For logs with no message events. Elsewhere response items only repeat them, among injected text."""
    turn: str = ""
    repeats: dict[str, int] = {}

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _record(line)
        if record.type == "event_msg":
            return self._event(_payload(record.payload), iso_time(record.timestamp))
        if record.type == "response_item":
            return self._response_item(_payload(record.payload), iso_time(record.timestamp))
        return ()

    def _id(self, kind: str, text: str) -> str:
        """Codex's own ids and line numbers change when it migrates a log; a turn's id and its texts do not."""
        digest = hashlib.blake2b(f"{self.turn or self.session}\0{kind}\0{text}".encode(), digest_size=12).hexdigest()
        self.repeats[digest] = count = self.repeats.get(digest, 0) + 1
        return f"{digest}-{count}"

    def _said(self, role: Role, texts: list[str], time: int) -> list[LogEvent]:
        text = "\n".join(texts)
        if role == "user":
            text = IDE_REQUEST.split(text, maxsplit=1)[-1]
        return [LogEvent(role, self._id(role, text), time, text)] if text.strip() else []

    def _event(self, payload: _Payload, time: int) -> list[LogEvent]:
        item = payload.item if payload.type == "item_completed" and payload.item else None
        kind = item.type if item else payload.type
        if kind in ROLES:
            if self.from_response_items:
                self.from_response_items = False
                self.repeats = {}
            return self._said(ROLES[kind], _texts(item.content if item else payload.message), time)
        if kind == "task_started" and payload.turn_id:
            self.turn = payload.turn_id
            self.repeats = {}
        elif kind in ("context_compacted", "ContextCompaction"):
            return [LogEvent("compaction", "", time)]
        elif kind in ("task_complete", "turn_aborted"):
            return [LogEvent("turn-end", "", time)]
        elif kind == "token_count" and (info := payload.info) and info.last_token_usage:
            tokens = info.last_token_usage.total_tokens
            window = info.model_context_window or 0
            return [LogEvent("pressure", "", time, tokens=tokens, window=window)]
        return []

    def _response_item(self, payload: _Payload, time: int) -> list[LogEvent]:
        call = payload.call_id or f"{self.session}:{time}"
        if payload.type.endswith("_call_output"):
            return [LogEvent("tool-result", f"{call}#result", time, "\n".join(_texts(payload.output)), "", call)]
        if payload.type.endswith("_call"):
            name = "__".join(filter(None, (payload.namespace, payload.name))) or payload.type.removesuffix("_call")
            given = payload.arguments or payload.input or payload.action
            arguments = parse_arguments(given) if isinstance(given, str) else given
            return [LogEvent("tool-call", call, time, "", name, call, arguments)]
        if payload.type == "reasoning":
            text = "\n".join(_texts(payload.summary) + _texts(payload.content))
            return [LogEvent("reasoning", f"reasoning-{time}", time, text)] if text and self.detail else []
        if self.from_response_items and payload.role in ROLES:
            texts = [text for text in _texts(payload.content) if not text.lstrip().startswith(INJECTED)]
            return self._said(ROLES[payload.role], texts, time)
        return []


class Codex(Host):
    host = "codex"
    label = "Codex"
    root_variable = "CODEX_HOME"
    root_name = ".codex"
    log_folders: ClassVar = {"sessions": 3, "archived_sessions": 0}
    parser_type = CodexParser
    forks_share_ids = True
    side_file = "session_index.jsonl"

    def pick_logs(self, names: list[str]) -> list[str]:
        plain = {name for name in names if name.endswith(".jsonl")}
        compressed = [name for name in names if name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in plain]
        return [*plain, *compressed]

    def header(self, path: str) -> LogHeader | None:
        if (line := next(all_lines(path, require_line=True), None)) is None:
            return None
        with suppress(ValueError, RecursionError):
            record = _record(line)
            if record.type == "session_meta":
                meta = msgspec.json.decode(record.payload, type=_Meta)
                subagent = isinstance(meta.source, dict) and "subagent" in meta.source
                return LogHeader(
                    meta.id, meta.cwd or "", iso_time(record.timestamp), subagent, meta.parent_thread_id or ""
                )
        raise UnreadableLog(_("It is damaged or not a Codex log: it does not start with session_meta."))

    def start(self, path: str, header: LogHeader) -> Parser:
        has_events = has_reply = False
        for line in all_lines(path):
            if MESSAGE_EVENT.search(line):
                return CodexParser(session=header.session)
            has_events = has_events or b'"event_msg"' in line
            has_reply = has_reply or b'"output_text"' in line
        return CodexParser(session=header.session, from_response_items=has_reply or not has_events)

    def side_titles(self, root: Path) -> dict[str, str]:
        titles = {}
        for line in all_lines(str(root / self.side_file)):
            with suppress(ValueError, RecursionError):
                row = msgspec.json.decode(line, type=_IndexRow)
                titles[row.id] = row.thread_name
        return titles

    def archived_sessions(self, root: Path) -> set[str]:
        folder = root / "archived_sessions"
        names = os.listdir(folder) if folder.is_dir() else []
        return {match[0] for name in names if (match := SESSION_IN_NAME.search(name))}

    def resume_arguments(self, session: str) -> list[str]:
        return ["codex", "resume", session]
