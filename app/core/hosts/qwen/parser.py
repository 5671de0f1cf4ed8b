"""Turns Qwen Code's logs into events. Turns that the person rewound stay in the log, and are recorded too."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.asking import Answer, answer_text, fields_in, question_text, text_in
from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.dialogue import DialogueParser, first_records, names, window_size
from app.core.hosts.gemini import results
from app.core.hosts.gemini.parts import (
    Content,
    FunctionCall,
    FunctionResponse,
    parts_of,
    texts_of,
    thoughts_of,
    typed_text,
)
from app.core.hosts.model_calls import usage_event
from app.core.hosts.qwen.usage import RESPONSE_EVENT, tokens_in
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, token_sum

TYPED_SUBTYPES = (None, "mid_turn_user_message", "realtime_message")
GENERATED_SUBTYPES = ("notification", "cron", "goal_runtime")
READ_SYSTEM_SUBTYPES = ("custom_title", "slash_command", "goal_state")
IGNORED_SYSTEM_SUBTYPES = names(
    """
    agent_bootstrap agent_launch_prompt agent_retry agent_session_ready at_command attribution_snapshot
    background_task_completed branch_checkpoint file_history_snapshot goal_turn_end managed_session_commit_v1
    managed_session_event_v1 managed_session_header_v1 omni_recall parent_session rewind session_artifact_event
    session_artifact_snapshot session_model session_source session_sources_snapshot turn_result user_text_elements
    """
)
# Text that starts like this was put into a user's message by Qwen Code, not typed.
INJECTED_OPENINGS = ("<system-reminder>", "<qwen:")
MID_TURN_OPENING = "[User message received during tool execution]: "
# The values of `cause` in a "goal_state" record that mean the goal has a new text.
NEW_GOAL_CAUSES = ("create", "replace", "edit")
# A slash command's expansion is the prompt that it stands for, which is logged within this time after it.
EXPANSION_MS = 60_000
# Older logs do not say whether an expansion will follow. Their limit is too short for the person to type a prompt.
UNANNOUNCED_EXPANSION_MS = 900
QUESTION_TOOL = "ask_user_question"
ANSWERS_OPENING = "User has provided the following answers:"
ANSWER_LABEL = re.compile(r"^\*\*(.*?)\*\*: ", re.MULTILINE)


class _Message(Struct, gc=False):
    parts: Content = None


class _Record(Struct, rename="camel", gc=False):
    uuid: str | None = None
    session_id: str | None = None
    timestamp: str | None = None
    type: str = ""
    subtype: str | None = None
    provenance: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    forked_from: Any = None
    model: str | None = None
    message: _Message | None = None
    usage_metadata: Any = None
    context_window_size: Any = None
    tool_call_result: Any = None
    system_payload: Raw = Raw(b"null")


_decode_record = msgspec.json.Decoder(_Record).decode


class QwenParser(DialogueParser):
    # Up to this time, a message in the user's role is the expansion of a slash command.
    expansion_due: int = 0
    # Whether the log has telemetry of the requests to the model. That also has those of subagents and compactions, so
    # it is counted in place of the replies.
    has_telemetry: bool = False

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        """Make the header from the first record that names a folder. The log has no header line."""
        file_session = os.path.basename(path).removesuffix(".jsonl")
        header = None
        for record in first_records(path, _decode_record):
            header = LogHeader(session=file_session, cwd="", started=0)  # reading the log reports what is wrong
            if record and record.cwd:
                with suppress(ValueError):
                    started = iso_time(record.timestamp or "")
                    session = record.session_id or file_session
                    return LogHeader(session, record.cwd, started, subagent=bool(record.is_sidechain))
        return header

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _decode_record(line)
        if record.is_sidechain or record.forked_from or record.subtype in IGNORED_SYSTEM_SUBTYPES:
            return ()
        if record.subtype == "ui_telemetry":
            return self._telemetry_events(record)
        if record.timestamp:
            self.time = iso_time(record.timestamp)
        return self._move(record.cwd) + self._branch(record.git_branch) + self._events(record, line)

    def _telemetry_events(self, record: _Record) -> list[LogEvent]:
        event = fields_in(msgspec.json.decode(record.system_payload), "uiEvent")
        if event.get("event.name") != RESPONSE_EVENT:
            return []
        self.has_telemetry = True
        time = iso_time(record.timestamp) if record.timestamp else self.time
        return [usage_event(self._record_id(record.uuid), time, text_in(event, "model"), tokens_in(event))]

    def _events(self, record: _Record, line: bytes) -> list[LogEvent]:
        record_id = self._record_id(record.uuid)
        content = record.message.parts if record.message else None
        if record.type == "assistant":
            return self._reply_events(record_id, record, content)
        if record.type == "tool_result":
            return self._result_events(record_id, content, record.tool_call_result)
        if record.type == "user" and record.subtype in TYPED_SUBTYPES + GENERATED_SUBTYPES:
            return self._user_events(record_id, record, content)
        if record.type == "system" and record.subtype == "chat_compression":
            return [self._compaction()]
        if record.type == "system" and record.subtype in READ_SYSTEM_SUBTYPES:
            return self._system_events(record_id, record.subtype, msgspec.json.decode(record.system_payload))
        type_name = f"{record.type}/{record.subtype}" if record.subtype else record.type
        return unknown_record_events(type_name, line, self.time)

    def _user_events(self, record_id: str, record: _Record, content: Content) -> list[LogEvent]:
        texts = texts_of(content)
        is_expansion = self.time < self.expansion_due
        self.expansion_due = 0
        if is_expansion or record.subtype in GENERATED_SUBTYPES or record.provenance not in (None, "real_user"):
            return self._detail("other", record_id, "\n".join(texts))
        displayed = text_in(msgspec.json.decode(record.system_payload), "displayText")
        typed = typed_text([displayed] if displayed else texts, INJECTED_OPENINGS)
        return self._prompt(record_id, typed.removeprefix(MID_TURN_OPENING))

    def _system_events(self, record_id: str, subtype: str | None, payload: Any) -> list[LogEvent]:
        if subtype == "custom_title":
            return self._title(text_in(payload, "customTitle"))
        if subtype == "slash_command":
            return self._command_events(record_id, payload) if isinstance(payload, dict) else []
        if text_in(payload, "cause") not in NEW_GOAL_CAUSES:
            return []
        goal = fields_in(fields_in(payload, "snapshot"), "goal")
        return self._prompt(record_id, text_in(goal, "objective"), is_goal=True)

    def _command_events(self, record_id: str, payload: dict[str, Any]) -> list[LogEvent]:
        """Keep a command as it was typed, in place of the prompt that it stands for."""
        is_sent = payload.get("sentToModel")
        if payload.get("phase") != "invocation":
            # A command that has shown output has no expansion, unless the log announced one.
            is_unannounced = self.expansion_due <= self.time + UNANNOUNCED_EXPANSION_MS
            if payload.get("outputHistoryItems") and is_unannounced:
                self.expansion_due = 0
            return []
        if is_sent is False:
            return []
        self.expansion_due = self.time + (EXPANSION_MS if is_sent else UNANNOUNCED_EXPANSION_MS)
        command = text_in(payload, "rawCommand").strip()
        has_arguments = len(command.split(maxsplit=1)) > 1
        return self._prompt(record_id, command) if is_sent or has_arguments else []

    def _reply_events(self, record_id: str, record: _Record, content: Content) -> list[LogEvent]:
        self.expansion_due = 0
        calls = [part.function_call for part in parts_of(content) if part.function_call]
        events = self._detail("reasoning", record_id, "".join(thoughts_of(content)) if self.detail else "")
        events += self._said("assistant", record_id, "".join(texts_of(content)))
        for call in calls:
            events += self._call_events(record_id, call)
        if not self.has_telemetry and (record.model or record.usage_metadata):
            events.append(usage_event(record_id, self.time, record.model, tokens_in(record.usage_metadata)))
        tokens = token_sum(record.usage_metadata, "promptTokenCount")
        events += self._pressure(record.model, tokens, window=window_size(record.context_window_size))
        return events if calls else [*events, self._turn_end()]

    def _call_events(self, record_id: str, call: FunctionCall) -> list[LogEvent]:
        name = call.name
        arguments = call.args
        if name == "tool_call":  # it runs a tool that was not loaded from the start, such as one of ours
            name = text_in(call.args, "name")
            arguments = fields_in(call.args, "arguments")
        event = self._call(record_id, call.id or call.name, name, arguments)
        if name == QUESTION_TOOL:
            return [event, *self._said("assistant", f"{event.id}#question", question_text(arguments, "header"))]
        if name == "exit_plan_mode":
            return [event, *self._plan(text_in(arguments, "plan"))]
        return [event]

    def _result_events(self, record_id: str, content: Content, details: Any) -> list[LogEvent]:
        events = []
        for part in parts_of(content):
            if response := part.function_response:
                result = self._result(record_id, response.id or response.name, response.output())
                results.set_outcome(result, tool=response.name, status=_status(response, details))
                if result.outcome == "passed":
                    display = fields_in(details, "resultDisplay")
                    path = text_in(display, "filePath") or text_in(display, "fileName")
                    result.changed_lines = results.changed_lines(path, display)
                events.append(result)
                if response.name in (QUESTION_TOOL, "tool_call") and result.text.startswith(ANSWERS_OPENING):
                    events += self._said("user", f"{result.id}#answer", _answers(result.text))
        return events


def _status(response: FunctionResponse, details: Any) -> str:
    """Return how a call ended, in Gemini CLI's words. Some versions log no status."""
    if text_in(details, "errorType") == "execution_denied":
        return "cancelled"
    return text_in(details, "status") or ("error" if text_in(response.response, "error") else "success")


def _answers(output: str) -> str:
    # Splitting gives the text before the first label, and then labels and answers in turn.
    labels_and_answers = ANSWER_LABEL.split(output)[1:]
    pairs = zip(labels_and_answers[::2], labels_and_answers[1::2], strict=True)
    return answer_text([Answer(label, [answer]) for label, answer in pairs])
