"""Turns Codex's logs into events.

A log has two kinds of records. "event_msg" records hold what Codex showed to the user, and messages are taken from
them. "response_item" records hold what it exchanged with the model: tool calls, and the same messages again, mixed
with injected text. Messages are taken from these only in a log that has no message events.
"""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from app.core.hosts.base import LogEvent, LogHeader, Parser, UnreadableLog, tool_call, tool_result
from app.core.hosts.codex.schema import Payload, decode_payload, decode_record, decode_session_meta
from app.core.hosts.reading.lines import all_lines, first_line
from app.core.hosts.values import iso_time, parse_arguments
from app.core.i18n import _
from app.core.records import Role

# Text that starts like this was put into a response item by Codex, not typed.
INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<subagent_notification>",
)
# The IDE extension describes the open files, then puts this heading before what the user typed.
IDE_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
MESSAGE_EVENT = re.compile(rb'"type": ?"(?:user_message|agent_message|UserMessage|AgentMessage)"')
# By the role of a response item, or by the type of an event in any version of Codex.
ROLES: dict[str, Role] = {
    "user": "user",
    "user_message": "user",
    "UserMessage": "user",
    "assistant": "assistant",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
MESSAGE_ID_BYTES = 12


class CodexParser(Parser):
    # Whether messages are taken from response items.
    from_response_items: bool = False
    # The id of the current turn.
    turn: str = ""
    # How often each message has occurred in this turn, by its digest.
    repeats: dict[str, int] = {}

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        line = first_line(path)
        if line is None:
            return None
        with suppress(ValueError, RecursionError):
            record = decode_record(line)
            if record.type == "session_meta":
                meta = decode_session_meta(record.payload)
                return LogHeader(
                    session=meta.id,
                    cwd=meta.cwd or "",
                    started=iso_time(record.timestamp),
                    subagent=isinstance(meta.source, dict) and "subagent" in meta.source,
                    parent=meta.parent_thread_id or "",
                )
        raise UnreadableLog(_("It is damaged or not a Codex log: it does not start with session_meta."))

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, from_response_items=_lacks_message_events(path))

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.type == "event_msg":
            return self._parse_event(decode_payload(record.payload), iso_time(record.timestamp))
        if record.type == "response_item":
            return self._parse_response_item(decode_payload(record.payload), iso_time(record.timestamp))
        return ()

    def _parse_event(self, payload: Payload, time: int) -> list[LogEvent]:
        # Newer versions of Codex wrap an event in an item.
        if payload.type == "item_completed" and payload.item:
            event_type = payload.item.type
            content = payload.item.content
        else:
            event_type = payload.type
            content = payload.message

        if event_type in ROLES:
            if self.from_response_items:  # the log has message events after all
                self.from_response_items = False
                self.repeats = {}
            return self._message(ROLES[event_type], _texts(content), time)
        if event_type == "task_started" and payload.turn_id:
            self.turn = payload.turn_id
            self.repeats = {}
            return []
        if event_type in ("context_compacted", "ContextCompaction"):
            return [LogEvent("compaction", "", time)]
        if event_type in ("task_complete", "turn_aborted"):
            return [LogEvent("turn-end", "", time)]
        if event_type == "token_count" and payload.info and payload.info.last_token_usage:
            tokens = payload.info.last_token_usage.total_tokens
            window = payload.info.model_context_window or 0
            return [LogEvent("pressure", "", time, tokens=tokens, window=window)]
        return []

    def _parse_response_item(self, payload: Payload, time: int) -> list[LogEvent]:
        call_id = payload.call_id or f"{self.session}:{time}"
        if payload.type.endswith("_call_output"):
            return [tool_result(call_id, time, "\n".join(_texts(payload.output)))]
        if payload.type.endswith("_call"):
            arguments = parse_arguments(payload.arguments or payload.input or payload.action)
            return [tool_call(call_id, time, name=_tool_name(payload), arguments=arguments)]
        if payload.type == "reasoning":
            text = "\n".join(_texts(payload.summary) + _texts(payload.content))
            return [LogEvent("reasoning", f"reasoning-{time}", time, text)] if text and self.detail else []
        if self.from_response_items and payload.role in ROLES:
            texts = [text for text in _texts(payload.content) if not text.lstrip().startswith(INJECTED_OPENINGS)]
            return self._message(ROLES[payload.role], texts, time)
        return []

    def _message(self, role: Role, texts: list[str], time: int) -> list[LogEvent]:
        text = "\n".join(texts)
        if role == "user":
            text = IDE_REQUEST_HEADING.split(text, maxsplit=1)[-1]
        if not text.strip():
            return []
        return [LogEvent(role, self._next_message_id(role, text), time, text)]

    def _next_message_id(self, role: Role, text: str) -> str:
        """Make an id from the turn and the text. Codex's own ids and line numbers change when it migrates a log."""
        identity = f"{self.turn or self.session}\0{role}\0{text}"
        digest = hashlib.blake2b(identity.encode(), digest_size=MESSAGE_ID_BYTES).hexdigest()
        count = self.repeats.get(digest, 0) + 1
        self.repeats[digest] = count
        return f"{digest}-{count}"


def _lacks_message_events(path: str) -> bool:
    """A log that has other events and no reply yet is taken to be a new one, whose message events are still to come."""
    has_other_events = False
    has_reply = False
    for line in all_lines(path):
        if MESSAGE_EVENT.search(line):
            return False
        has_other_events = has_other_events or b'"event_msg"' in line
        has_reply = has_reply or b'"output_text"' in line
    return has_reply or not has_other_events


def _tool_name(call: Payload) -> str:
    """A built-in tool may have no name. It is then named after its type, such as "local_shell_call"."""
    if call.namespace and call.name:
        return f"{call.namespace}__{call.name}"
    return call.name or call.namespace or call.type.removesuffix("_call")


def _texts(content: Any) -> list[str]:
    """Return the texts of content that is either a string or a list of blocks."""
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block, dict) and isinstance(block.get("text"), str)]
    return [content] if isinstance(content, str) else []
