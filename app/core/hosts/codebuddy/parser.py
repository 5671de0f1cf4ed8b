"""Turns CodeBuddy's logs into events."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from app.core.hosts.asking import Answer, answer_text, fields_in, question_text, text_in
from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.codebuddy import work
from app.core.hosts.codebuddy.schema import (
    IGNORED_TYPES,
    ProviderData,
    Record,
    decode_envelope,
    decode_record,
    fork_time,
    texts_of,
)
from app.core.hosts.codebuddy.windows import context_window
from app.core.hosts.dialogue import DialogueParser, first_records, slash_command
from app.core.hosts.model_calls import usage_event
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import clamped_time, iso_time, parse_arguments, token_sum, valid_time

# The types of records that make up the conversation. A "model-usage" has the tokens of a response that was not kept.
STEP_TYPES = ("message", "reasoning", "function_call", "function_call_result", "goal-state", "model-usage")
# The types of records that give a title. A title is never replaced by one of a lower rank.
TITLE_RANKS = {"topic": 1, "ai-title": 2, "custom-title": 3}
PLACEHOLDER_TITLES = ("(No content)", "/compact")
SUMMARY_OPENINGS = ("<cb_summary", "<conversation_history_summary")
# Text that starts like this was put into a user's message by CodeBuddy, not typed.
INJECTED_OPENINGS = ("<local-command-", "<bash-", "<task-notification", "<agent-notification", "<teammate-message")
ADDED_TO_PROMPT = re.compile(r"<(system-reminder|image_local_path)\b.*?</\1>", re.DOTALL)
# Editors put the prompt in this, after their own context.
USER_QUERY = re.compile(r"<user_query>(?P<typed>.*)</user_query>\s*$", re.DOTALL)
COMMAND_NAME = re.compile(r"<command-name>([^<]*)")
COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
PLAN_FILE = re.compile(r"\.codebuddy[/\\]plans[/\\][^/\\]+\.md$")
QUESTION_TOOL = "AskUserQuestion"
# Each answer follows its question and an arrow.
ANSWERED_QUESTION = re.compile(r"^ ?· .*? → ", re.MULTILINE | re.DOTALL)


class CodeBuddyParser(DialogueParser):
    models_path: str = ""
    model: str = ""
    window: int = 0
    # The rank of the session's title so far.
    title_rank: int = 0
    # The id of the latest response of the model that has had a "usage" event.
    response_id: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        """The log has no header line, so the first time and the first folder are taken from any of its records."""
        session = Path(path).stem
        started = 0
        is_worth_reading = False
        for record in first_records(path, decode_envelope):
            # Reading the log reports a bad record.
            is_worth_reading = is_worth_reading or not record or record.type not in IGNORED_TYPES
            if record and not started and isinstance(record.timestamp, float):
                started = clamped_time(record.timestamp)
            if record and record.cwd:
                return LogHeader(session=session, cwd=record.cwd, started=fork_time(path) or started)
        return LogHeader(session=session, cwd="", started=started) if is_worth_reading else None

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        parser = super().start(path, header)
        parser.models_path = str(Path(path).parent.parent.parent / "models.json")
        return parser

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        envelope = decode_envelope(line)
        if envelope.type in IGNORED_TYPES:
            return ()
        if envelope.type in TITLE_RANKS:
            return self._title_events(TITLE_RANKS[envelope.type], decode_record(line))
        if envelope.type not in STEP_TYPES:
            return unknown_record_events(envelope.type, line, self.time)
        if stamp := envelope.timestamp:
            self.time = iso_time(stamp) if isinstance(stamp, str) else valid_time(stamp)
        record = decode_record(line)
        source = record.provider_data or ProviderData()
        usage = self._usage_events(envelope.type, record, source)
        if source.is_sub_agent or envelope.type == "model-usage":
            return usage
        if _is_compaction(record, source):
            # A summary retells or quotes earlier turns, which may have been muted or forgotten.
            return [*usage, self._compaction()] if source.is_compacted or _has_summary(record) else usage
        return self._step_events(envelope.type, record, source) + usage + self._pressure_events(record, source)

    def _title_events(self, rank: int, record: Record) -> list[LogEvent]:
        title = record.custom_title or record.ai_title or record.topic
        if rank < self.title_rank or title in PLACEHOLDER_TITLES:
            return []
        self.title_rank = rank
        return self._title(title)

    def _step_events(self, record_type: str, record: Record, source: ProviderData) -> list[LogEvent]:
        record_id = self._record_id(record.id)
        match record_type:
            case "message":
                return self._message_events(record_id, record, source)
            case "reasoning":
                return self._detail("reasoning", record_id, "\n".join(texts_of(record.raw_content or record.content)))
            case "function_call":
                return self._call_events(record_id, record)
            case "function_call_result":
                return self._result_events(record_id, record, source)
        # What is left is a "goal-state" record. Setting a goal counts as a prompt.
        is_set = text_in(source.goal_status, "kind") == "set"
        return self._prompt(record_id, text_in(source.goal_status, "condition"), is_goal=True) if is_set else []

    def _message_events(self, record_id: str, record: Record, source: ProviderData) -> list[LogEvent]:
        texts = texts_of(record.content)
        is_generated = source.skip_run or source.is_meta or source.is_additional_data or source.teammate_message
        if record.role == "assistant":
            events = [] if is_generated else self._said("assistant", record_id, "\n".join(texts))
            # `record.message` holds the token usage, which is logged on the last record of a model's response. So no
            # tool call follows a reply that has it, and the turn is over.
            return [*events, self._turn_end()] if is_generated or record.message else events
        typed = _typed_text(texts) if record.role == "user" and not is_generated else ""
        return self._prompt(record_id, typed) if typed else self._detail("other", record_id, "\n".join(texts))

    def _call_events(self, record_id: str, record: Record) -> list[LogEvent]:
        name = record.name
        arguments = parse_arguments(record.arguments)
        if name == "DeferExecuteTool":  # it runs a tool that was not loaded from the start, such as one of ours
            name = text_in(arguments, "toolName")
            arguments = fields_in(arguments, "params")
        call = self._call(record_id, record.call_id, name, arguments)
        if name == QUESTION_TOOL:
            return [call, *self._said("assistant", f"{call.id}#question", question_text(arguments, "header"))]
        return [call, *self._plan(_written_plan(name, arguments))]

    def _result_events(self, record_id: str, record: Record, source: ProviderData) -> list[LogEvent]:
        result = self._result(record_id, record.call_id, "\n".join(texts_of(record.output)))
        work.set_outcome(result, record, source)
        if record.name == QUESTION_TOOL:
            answers = ANSWERED_QUESTION.split(ADDED_TO_PROMPT.sub("", result.text))[1:]
            typed = answer_text([Answer("", [answer]) for answer in answers])
            return [result, *self._said("user", f"{result.id}#answer", typed)]
        if record.name == "ExitPlanMode" and source.tool_result:
            return [result, *self._plan(text_in(source.tool_result.raw_response, "plan"))]
        return [result]

    def _usage_events(self, record_type: str, record: Record, source: ProviderData) -> list[LogEvent]:
        """Return the request that a record answers. Only the last record of a response has its tokens."""
        if record.role != "assistant" and record_type not in ("function_call", "reasoning", "model-usage"):
            return []
        tokens = work.tokens_in(record.message.usage if record.message else None, source.raw_usage)
        # Without an id, a response is known only by its last record.
        is_new = source.message_id != self.response_id if source.message_id else record.message is not None
        names_model = is_new and source.model and not source.skip_run
        if not tokens and not names_model:
            return []
        self.response_id = source.message_id or self._record_id(record.id)
        return [usage_event(self.response_id, self.time, source.model or self.model, tokens)]

    def _pressure_events(self, record: Record, source: ProviderData) -> list[LogEvent]:
        if not record.message:
            return []
        if source.model and source.model != self.model:
            self.model = source.model
            self.window = context_window(self.models_path, source.model)
        return self._pressure(self.model, token_sum(record.message.usage, "input_tokens"), likely_window=self.window)


def _is_compaction(record: Record, source: ProviderData) -> bool:
    is_marked = source.is_compact_internal or source.is_compacted or source.is_summary or source.agent == "compact"
    return is_marked or _has_summary(record)


def _has_summary(record: Record) -> bool:
    return record.role == "user" and any(text.startswith(SUMMARY_OPENINGS) for text in texts_of(record.content))


def _typed_text(texts: list[str]) -> str:
    """Return what the person typed to produce a message in the user's role, or "" if nothing."""
    typed = []
    for block in texts:
        text = ADDED_TO_PROMPT.sub("", block).strip()
        if query := USER_QUERY.search(text):
            text = query["typed"].strip()
        if text.startswith("<command-") and (name := COMMAND_NAME.search(text)):
            arguments = COMMAND_ARGUMENTS.search(text)
            return slash_command(name[1], arguments[1] if arguments else "")
        if text and not text.startswith(INJECTED_OPENINGS):
            typed.append(text)
    return "\n".join(typed)


def _written_plan(tool: str, arguments: Any) -> str:
    """Return the plan that a tool call writes or proposes, or "" if it has none.

    A plan is written to a file, which the log repeats only if it is approved. Older versions pass it to a tool.
    """
    if tool == "Write" and PLAN_FILE.search(text_in(arguments, "file_path")):
        return text_in(arguments, "content")
    return text_in(arguments, "plan") if tool == "ExitPlanMode" else ""
