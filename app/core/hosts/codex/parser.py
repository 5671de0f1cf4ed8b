"""Turns Codex's logs into events.

A log has two main kinds of records. "event_msg" records hold what Codex showed to the user, and messages are taken
from them. "response_item" records hold what it exchanged with the model: tool calls, and the same messages again, mixed
with injected text. Messages are taken from these only in a log that has no message events. Until September 2025, a log
holds nothing but response items, with no wrapper and no time.
"""

from collections.abc import Sequence
from typing import Self

import msgspec
from msgspec import Raw, field

from app.core.hosts import asking
from app.core.hosts.base import LogEvent, LogHeader, Parser, tool_call, tool_result
from app.core.hosts.codex import SCRIPT_TOOL, forks, schema, scripts, speech
from app.core.hosts.codex.header import read_header
from app.core.hosts.codex.messages import Messages
from app.core.hosts.codex.results import Processes
from app.core.hosts.codex.schema import Payload, decode_payload, decode_record, texts_of
from app.core.hosts.codex.scripts import Scripts
from app.core.hosts.codex.speech import ROLES
from app.core.hosts.codex.usage import Usage
from app.core.hosts.reading.lines import all_lines
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, parse_arguments, token_sum

QUESTION_TOOL = "request_user_input"
GOAL_TOOL = "create_goal"
# The id of a turn that /import has copied from another host's log starts with this.
IMPORTED_TURN_PREFIX = "external-import-turn-"
# The id of an item that Codex made from an event, when migrating a log to a newer format, starts with this.
MIGRATED_ITEM_PREFIX = "item-"
# Early versions log a compaction as a reply with this text.
COMPACTION_NOTICE = "Compact task completed"
# The reply that ends an import.
IMPORT_NOTICE = "<EXTERNAL SESSION IMPORTED>"
VOICE_TYPES = ("transcript_segment", "frame")


class CodexParser(Parser):
    # Whether messages are taken from response items.
    from_response_items: bool = False
    started: int = 0
    # How much of a fork's log is copied from its parent.
    inherited_lines: int = 0
    is_in_imported_turn: bool = False
    # The ids of the calls that await the person's answer.
    question_calls: list[str] = []
    # Whether the model's latest call sets a goal. Otherwise a goal is the person's.
    model_sets_goal: bool = False
    messages: Messages = field(default_factory=Messages)
    scripts: Scripts = field(default_factory=Scripts)
    processes: Processes = field(default_factory=Processes)
    usage: Usage = field(default_factory=Usage)
    # The working folder of the latest turn.
    cwd: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return read_header(path)

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self | None:
        inherited_lines = forks.last_copied_line(path)
        if inherited_lines is None:
            return None
        return cls(
            session=header.session,
            from_response_items=_lacks_message_events(path),
            started=header.started,
            inherited_lines=inherited_lines,
            messages=Messages(turn=header.session),
        )

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        # Records copied from a parent or another host are parsed too, because the ids of later messages depend on it.
        events = self._parse_record(line)
        is_copy = self.is_in_imported_turn or 1 < self.line <= self.inherited_lines
        return () if is_copy else events

    def _parse_record(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.type in schema.IGNORED_RECORDS or not record.type:
            return ()
        if record.type in ("session_meta", "turn_context"):
            return self._context_events(record)
        if not record.payload:
            # The line's number stands in for the time, so that the events keep their order.
            return self._parse_response_item(Raw(line), self.started + self.line)
        time = iso_time(record.timestamp)
        if record.type == "event_msg":
            return self._parse_event(record.payload, time)
        if record.type == "response_item":
            return self._parse_response_item(record.payload, time)
        fields = msgspec.json.decode(record.payload)
        payload_type = asking.text_in(fields, "type")
        if record.type == "retained_context" and payload_type == "verified_answer":
            return self._answer_events(asking.text_in(fields, "call_id"), speech.verified_answers(fields), time)
        if record.type == "realtime_item":
            return self.messages.voice_events(fields, time) if payload_type in VOICE_TYPES else ()
        return unknown_record_events(f"{record.type}/{payload_type}".rstrip("/"), record.payload, time)

    def _context_events(self, record: schema.Record) -> list[LogEvent]:
        """Take note of the model and the folder. Only the log's first line names the session's own branch."""
        context = schema.decode_context(record.payload or b"{}")
        if record.type == "turn_context":
            self.usage.model = str(context.model or self.usage.model)
            self.cwd = str(context.cwd or "")
        branch = asking.text_in(context.git, "branch") if self.line == 1 else ""
        return [LogEvent("branch", "", self.started, branch)] if branch else []

    def _parse_event(self, raw: Raw, time: int) -> list[LogEvent]:
        payload = decode_payload(raw)
        # Newer versions of Codex wrap an event in an item.
        item = payload.item if payload.type == "item_completed" else None
        event_type = item.type if item else payload.type
        if event_type in schema.IGNORED_EVENTS:
            return []
        if event_type == "token_count":
            if not payload.info:
                return []
            return self.usage.events(payload.info, self.messages.turn, time) + _pressure_events(payload.info, time)
        if event_type in ROLES:
            self.scripts.logs_commands = bool(item and not str(item.id).startswith(MIGRATED_ITEM_PREFIX))
            return self._message_events(event_type, texts_of(item.content if item else payload.message), time)
        if event_type in scripts.CALL_TYPES:
            call_id = str((item.id if item else payload.call_id) or "")
            if not self.scripts.made_call(call_id):
                return []
            fields = msgspec.json.decode(raw)
            return self.scripts.call_events(call_id, fields["item"] if item else fields, time)
        if event_type == "task_started":
            self._start_turn(payload.turn_id or "")
            return []
        if event_type in ("task_complete", "turn_aborted"):
            self.scripts.running = ""
            self.model_sets_goal = False
            was_imported = self.is_in_imported_turn
            self.is_in_imported_turn = False
            return [] if was_imported else [LogEvent("turn-end", "", time)]
        if event_type in ("context_compacted", "ContextCompaction"):
            return [LogEvent("compaction", "", time)]
        if event_type == "Plan" and item:
            return self.messages.plan_events("\n".join(texts_of(item.text)), time)
        if event_type == "thread_goal_updated":
            return self.messages.goal_events("assistant" if self.model_sets_goal else "user", payload.goal, time)
        return unknown_record_events(f"event_msg/{event_type}", raw, time)

    def _start_turn(self, turn: str) -> None:
        self.is_in_imported_turn = turn.startswith(IMPORTED_TURN_PREFIX)
        if turn:
            self.messages.start_turn(turn)

    def _message_events(self, event_type: str, texts: list[str], time: int) -> list[LogEvent]:
        if self.from_response_items:  # the log has message events after all
            self.from_response_items = False
            self.messages.repeats = {}
        role = ROLES[event_type]
        self.usage.has_output = self.usage.has_output or role == "assistant"
        if role == "assistant" and texts == [COMPACTION_NOTICE]:
            return [LogEvent("compaction", "", time)]
        if role == "assistant" and texts == [IMPORT_NOTICE]:
            return []
        return self.messages.message(role, texts, time)

    def _parse_response_item(self, raw: Raw, time: int) -> list[LogEvent]:
        payload = decode_payload(raw)
        call_id = payload.call_id or f"{self.session}:{time}"
        if payload.type.endswith("_call") or payload.type == "reasoning" or payload.role == "assistant":
            self.usage.has_output = True
        if payload.type.endswith("_call_output"):
            return self._result_events(tool_result(call_id, time, "\n".join(_output_texts(payload))))
        if payload.type.endswith("_call"):
            arguments = parse_arguments(payload.arguments or payload.input or payload.action)
            return self._call_events(tool_call(call_id, time, name=_tool_name(payload), arguments=arguments))
        if payload.type == "reasoning":
            text = "\n".join(texts_of(payload.summary) + texts_of(payload.content)) if self.detail else ""
            return [LogEvent("reasoning", f"reasoning-{time}", time, text)] if text else []
        if self.from_response_items and payload.role in ROLES:
            texts = [text for text in texts_of(payload.content) if not speech.is_injected(text)]
            return self.messages.message(ROLES[payload.role], texts, time)
        if payload.role or payload.type in schema.IGNORED_RESPONSE_ITEMS:
            return []
        return unknown_record_events(f"response_item/{payload.type}", raw, time)

    def _call_events(self, call: LogEvent) -> list[LogEvent]:
        call.cwd = self.cwd
        self.processes.on_call(call)
        self.model_sets_goal = call.name.endswith(GOAL_TOOL)
        if call.name == SCRIPT_TOOL:
            self.model_sets_goal = GOAL_TOOL in str(call.arguments)
            return [call, *self.scripts.start(call)]
        self.scripts.running = ""
        if call.name.endswith(QUESTION_TOOL):
            self.question_calls = asking.with_open_call(self.question_calls, call.call_id)
            question = asking.question_text(call.arguments, "id")
            return [*self.messages.said_through_call("assistant", question, call.time, call.call_id), call]
        return [call]

    def _result_events(self, result: LogEvent) -> list[LogEvent]:
        if result.call_id == self.scripts.running:
            self.scripts.running = ""
        if result.call_id not in self.question_calls:
            self.processes.add_ending(result)
            return [result]
        return [result, *self._answer_events(result.call_id, speech.answers_in_output(result.text), result.time)]

    def _answer_events(self, call_id: str, answer: str, time: int) -> list[LogEvent]:
        """Return the event of the person's answer. Newer versions log it separately, before the call's output."""
        if answer and call_id in self.question_calls:
            self.question_calls.remove(call_id)
        return self.messages.said_through_call("user", answer, time, call_id)


def _pressure_events(info: schema.TokenInfo, time: int) -> list[LogEvent]:
    if info.last_token_usage is None:
        return []
    tokens = token_sum(info.last_token_usage, "total_tokens")
    return [LogEvent("pressure", "", time, tokens=tokens, window=info.model_context_window or 0)]


def _lacks_message_events(path: str) -> bool:
    """Return whether the log's messages must be taken from its response items.

    A log that has other events and no reply yet is taken to be a new one, whose message events are still to come.
    """
    has_other_events = False
    has_reply = False
    for line in all_lines(path):
        if schema.MESSAGE_EVENT.search(line):
            return False
        has_other_events = has_other_events or b'"event_msg"' in line
        has_reply = has_reply or b'"output_text"' in line
    return has_reply or not has_other_events


def _tool_name(call: Payload) -> str:
    """Return the name of the called tool. A built-in one without a name is named after its type, as "local_shell"."""
    if call.namespace and call.name:
        return f"{call.namespace}__{call.name}"
    return call.name or call.namespace or call.type.removesuffix("_call")


def _output_texts(result: Payload) -> list[str]:
    """Return the texts of a tool's output. The earliest versions put them into an object."""
    return texts_of(result.output.get("content") if isinstance(result.output, dict) else result.output)
