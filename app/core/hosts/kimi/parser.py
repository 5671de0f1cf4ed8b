"""Turns Kimi Code's logs into events.

Prompts are logged as messages, and replies as the events of a loop. A session that was migrated from Kimi CLI has
only messages, without ids or times.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from app.core.hosts.asking import (
    Answer,
    answer_text,
    digest,
    fields_in,
    question_text,
    text_in,
    texts_in,
    with_open_call,
)
from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.dialogue import DialogueParser, slash_command
from app.core.hosts.endings import Ending, set_ending
from app.core.hosts.kimi import MAIN_AGENT, results, state_path
from app.core.hosts.kimi.files import context_window, read_state
from app.core.hosts.kimi.schema import (
    IGNORED_TYPES,
    LoopEvent,
    Message,
    Origin,
    Record,
    decode_envelope,
    decode_record,
    parts_of,
    text_of,
)
from app.core.hosts.kimi.usage import UsageCounter
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import parse_arguments, token_sum, valid_time
from app.core.i18n import _

# How many folders lie between the root and a log.
LOG_DEPTH = 5
# The size of the context window, in tokens, for a model that the configuration does not have.
USUAL_WINDOW = 262_144
# Text that starts like this was put into a user's message by Kimi Code, not typed.
INJECTED_OPENINGS = ("<system-reminder>", "<system>", "<kimi-skill-loaded", "<hook_result")
# Kimi CLI put a compaction's summary after this, in the same message.
MIGRATED_SUMMARY_OPENING = "<system>Previous context has been compacted"
# The values of `meta.source` that mark a part of a prompt as added by Kimi Code.
INJECTING_SOURCES = ("skill activation", "user prompt submit hook")
QUESTION_TOOL = "AskUserQuestion"
GOAL_TOOL = "CreateGoal"


class KimiParser(DialogueParser):
    config_path: str = ""
    model: str = ""
    model_alias: str = ""
    window: int = USUAL_WINDOW
    # The id of the latest step of the loop that had text, and the id of its first text part. The step's later parts
    # continue that message.
    step: str = ""
    step_start: str = ""
    # The ids of the calls that await the person's answers.
    questions: list[str] = []
    # Whether the latest call was the model's, to set itself a goal.
    is_setting_goal: bool = False
    # The number of messages so far that had no time.
    untimed_count: int = 0
    usage: UsageCounter = msgspec.field(default_factory=UsageCounter)

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        if not os.path.getsize(path):
            return None
        state_file = state_path(path)
        state = read_state(state_file)
        if not state:
            reason = _("The file that names its workspace is missing or damaged: {path}")
            raise UnreadableLog(reason.format(path=state_file))
        session = state.id or Path(state_file).parent.name
        cwd = state.cwd or state.work_dir or ""
        agent = Path(path).parent.name
        if agent != MAIN_AGENT:
            return LogHeader(f"{session}/{agent}", cwd=cwd, started=state.started(), subagent=True, parent=session)
        return LogHeader(session=session, cwd=cwd, started=state.started())

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        parser = super().start(path, header)
        folders = Path(path).parents
        if len(folders) > LOG_DEPTH:
            parser.config_path = str(folders[LOG_DEPTH] / "config.toml")
        return parser

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        state = read_state(state_path(path))
        return LogEvent("title", "", state.started(), state.own_title()) if state and state.own_title() else None

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        envelope = decode_envelope(line)
        if envelope.type in IGNORED_TYPES:
            return ()
        if envelope.time is not None:
            self.time = valid_time(envelope.time)
        match envelope.type:
            case "context.append_loop_event":
                return self._loop_events(decode_record(line).event or LoopEvent(), line)
            case "context.append_message":
                message = decode_record(line).message or Message()
                return self._message_events(message, is_timed=envelope.time is not None)
            case "metadata":
                self.time = valid_time(envelope.created_at or self.time)
                return ()
            case "llm.request":
                self._note_model(decode_record(line))
                return ()
            case "usage.record":
                return self.usage.record_events(decode_record(line), self.time)
            case "permission.record_approval_result":
                return self._feedback_events(decode_record(line).result)
            case "goal.create" | "goal.update":
                return self._goal_events(decode_record(line))
            case "context.apply_compaction":
                return [self._compaction()]
            case "turn.ended" | "turn.cancel":
                return [self._turn_end()]
        return unknown_record_events(envelope.type, line, self.time)

    def _id_for(self, text: str) -> str:
        """Make an id for a record that has none. It is the same in a fork's copy and in a rewritten log."""
        return digest(str(self.time), text)

    def _note_model(self, request: Record) -> None:
        self.usage.note_request(request)
        self.model = request.model or ""
        if request.model_alias and request.model_alias != self.model_alias:
            self.model_alias = request.model_alias
            self.window = context_window(self.config_path, request.model_alias) or USUAL_WINDOW

    def _feedback_events(self, approval: Any) -> list[LogEvent]:
        """Return what the person typed when approving or refusing a call or a plan."""
        feedback = text_in(approval, "feedback") if text_in(approval, "decision") != "cancelled" else ""
        return self._said("user", self._id_for(feedback), feedback)

    def _goal_events(self, record: Record) -> list[LogEvent]:
        if self.is_setting_goal or not record.objective or record.actor not in (None, "user"):
            return []
        return self._prompt(self._id_for(record.objective), record.objective, is_goal=True)

    def _message_events(self, message: Message, *, is_timed: bool) -> list[LogEvent]:
        text = text_of(message.content)
        if is_timed:
            message_id = message.id or self._id_for(text)
        else:
            self.untimed_count += 1
            message_id = message.id or self._id_for(f"{self.untimed_count} {text}")
        origin = message.origin or Origin()
        if message.role == "tool":
            return self._result_events(message_id, message.tool_call_id or "", text)
        if origin.kind == "compaction_summary" or text.startswith(MIGRATED_SUMMARY_OPENING):
            return []  # it retells earlier turns, which may have been muted or forgotten
        if message.role == "assistant" and origin.kind == "user":
            return self._whole_reply_events(message_id, message)
        typed = _typed_text(message, origin) if message.role == "user" else ""
        return self._prompt(message_id, typed) if typed.strip() else self._detail("other", message_id, text)

    def _whole_reply_events(self, message_id: str, message: Message) -> list[LogEvent]:
        thoughts = [part.think for part in parts_of(message.content) if part.think]
        events = self._detail("reasoning", message_id, "\n".join(thoughts))
        events += self._said("assistant", message_id, text_of(message.content))
        for call in message.tool_calls or ():
            function = fields_in(call, "function") or call
            arguments = parse_arguments(text_in(function, "arguments"))
            events += self._call_events(message_id, text_in(call, "id"), text_in(function, "name"), arguments)
        return events

    def _loop_events(self, event: LoopEvent, line: bytes) -> list[LogEvent]:
        event_id = event.uuid or event.parent_uuid or self._record_id(None)
        match event.type:
            case "content.part":
                return self._part_events(event_id, event)
            case "tool.call":
                events = self._call_events(event_id, event.tool_call_id, event.name, event.args)
                is_plan = text_in(event.display, "kind") == "plan_review"
                return events + self._plan(text_in(event.display, "plan")) if is_plan else events
            case "tool.result":
                output = text_of(event.result.output) if event.result else ""
                ending = results.ending(output, is_error=bool(event.result.is_error)) if event.result else ""
                return self._result_events(event_id, event.tool_call_id, output, ending)
            case "step.end":
                tokens = token_sum(event.usage, "inputOther", "inputCacheRead", "inputCacheCreation")
                pressure = self._pressure(self.model, tokens, likely_window=self.window)
                return pressure + self.usage.step_end_events(event_id, event, self.time)
            case "step.begin":
                return []
        return unknown_record_events(f"context.append_loop_event/{event.type}", line, self.time)

    def _part_events(self, event_id: str, event: LoopEvent) -> list[LogEvent]:
        if not event.part or not event.part.text or event.part.text.isspace():
            return self._detail("reasoning", event_id, event.part.think or "") if event.part else []
        continues = self.step_start if event.step_uuid == self.step else ""
        self.step = event.step_uuid or ""
        self.step_start = continues or event_id
        return [LogEvent("assistant", event_id, self.time, event.part.text, continues=continues)]

    def _call_events(self, record_id: str, call_id: str, name: str, arguments: Any) -> list[LogEvent]:
        call = self._call(record_id, call_id, name, arguments)
        self.is_setting_goal = name == GOAL_TOOL
        said = ""
        if name == QUESTION_TOOL:
            self.questions = with_open_call(self.questions, call_id)
            said = question_text(arguments, "header")
        elif name == "NotifyUser":
            said = f"{text_in(arguments, 'title')}\n{text_in(arguments, 'message')}".strip()
        return [call, *self._said("assistant", f"{call.id}#said", said)]

    def _result_events(self, record_id: str, call_id: str, output: str, ending: Ending = "") -> list[LogEvent]:
        result = self._result(record_id, call_id, output)
        set_ending(result, ending)
        self.is_setting_goal = False
        if call_id not in self.questions:
            return [result]
        self.questions.remove(call_id)
        by_question = fields_in(parse_arguments(output), "answers")
        answers = [Answer("", texts_in(by_question, question)) for question in by_question]
        return [result, *self._said("user", f"{result.id}#answer", answer_text(answers))]


def _typed_text(message: Message, origin: Origin) -> str:
    """Return what the person typed to produce a message in the user's role, or "" if nothing."""
    if origin.trigger == "user-slash":
        name = origin.skill_name or origin.command_name or ""
        return slash_command(name, origin.skill_args or origin.command_args or "")
    if origin.kind != "user":
        return ""
    parts = parts_of(message.content)
    unmarked = [part for part in parts if text_in(part.meta, "source") not in INJECTING_SOURCES]
    if len(unmarked) == len(parts):
        # Older versions do not mark the text of a prompt's skills. It comes first, with one part for each.
        unmarked = parts[len(origin.skill_activations or ()) :]
    return "\n".join(part.text for part in unmarked if part.text and not part.text.startswith(INJECTED_OPENINGS))
