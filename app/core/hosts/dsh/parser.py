"""Turns DSH's logs into events."""

from collections.abc import Iterator, Sequence
from typing import Self

from app.core.clock import LATEST_MS
from app.core.hosts import asking
from app.core.hosts.base import LogEvent, LogHeader, Parser, UnreadableLog, tool_call, tool_result
from app.core.hosts.dsh import results
from app.core.hosts.dsh.files import NEWEST_FORMAT
from app.core.hosts.dsh.schema import (
    IGNORED_TYPES,
    Block,
    Header,
    Message,
    Record,
    decode_envelope,
    decode_fields,
    decode_header,
    decode_message,
    decode_record,
)
from app.core.hosts.reading.lines import all_lines, first_line
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import parse_arguments, token_sum, tokens_in, valid_time
from app.core.i18n import _

QUESTION_TOOL = "ask_user_question"
PLAN_TOOL = "exit_plan_mode"
GOAL_TOOLS = ("create_goal", "update_goal")
# In the result of a plan that was not approved, what the person typed follows this.
PLAN_FEEDBACK = "keep planning; their feedback: "
TOKEN_NAMES = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class DshParser(Parser):
    # How much of a fork's log is copied from its parent. Depending on the format, it is known as a number of lines or
    # of events (`seq` is an event's number).
    inherited_lines: int = 0
    inherited_seqs: int = 0
    # The size of the model's context window, as last logged.
    window: int = 0
    # The model, as last logged.
    model: str = ""
    # The working folder, once it has changed.
    cwd: str = ""
    # The ids of the calls that await the person's answer, and of those that await the review of a plan.
    question_calls: list[str] = []
    plan_calls: list[str] = []
    # The ids of the latest plan and goal.
    plan: str = ""
    goal: str = ""
    # The id of the model's running call that sets a goal. A goal logged while there is none was set by the person.
    goal_call: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        header = _read_header_record(path)
        if not header:
            return None
        started = int(min(max(header.created_at, 0), LATEST_MS - 1))
        is_subagent = header.origin == "subagent"
        parent = header.parent_session if is_subagent else None
        return LogHeader(
            session=header.id, cwd=header.cwd or "", started=started, subagent=is_subagent, parent=parent or ""
        )

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self | None:
        record = _read_header_record(path)
        if record and record.seed_length is not None:
            return cls(session=header.session, inherited_seqs=record.seed_length)
        if record and (record.parent_session or record.is_seeded):
            inherited_lines = _last_inherited_line(path)
            if record.is_seeded and not inherited_lines:
                return None  # the parent's events are still being copied
            return cls(session=header.session, inherited_lines=inherited_lines)
        return cls(session=header.session)

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.type in IGNORED_TYPES:
            return ()
        if record.type == "request/context":
            context = decode_fields(record.data)
            self.window = context.context_window or self.window
            self.model = str(context.model or self.model)
            return ()
        if record.type == "working-directory/change":
            self.cwd = str(decode_fields(record.data).cwd or "")
            return ()
        if record.type == "session/title":
            return [LogEvent("title", "", valid_time(record.time), decode_fields(record.data).title or "")]
        if self._is_inherited(record):
            if record.type == "goal/change":
                self.goal = _goal_id(decode_fields(record.data).goal)
            return ()
        read_events = _READERS_BY_TYPE.get(record.type)
        if not read_events:
            return unknown_record_events(record.type, line, valid_time(max(record.time, 0)))
        return list(read_events(self, record, valid_time(record.time)))

    def _is_inherited(self, record: Record) -> bool:
        return self.line <= self.inherited_lines or 0 <= record.seq < self.inherited_seqs

    def _user_message(self, record: Record, time: int) -> Iterator[LogEvent]:
        message = decode_message(record.data)
        message_id = message.id or f"user-{time}"
        text = _text(message.content)
        source = message.source.kind
        if source == "user":
            if text.strip():
                yield LogEvent("user", message_id, time, text)
            if self.detail and (names := _attachment_names(message)):
                yield LogEvent("other", f"{message_id}#attachments", time, "\n".join(names), name="attachments")
        elif source == "user-question-reply":  # an answer that came after the question's call stopped waiting
            if answer := _answer_text(text):
                yield LogEvent("user", message_id, time, answer)
        elif source == "compact-checkpoint":
            return  # this summary retells earlier turns, which may have been muted or forgotten
        elif self.detail:
            yield LogEvent("other", message_id, time, text, name=source)

    def _assistant_message(self, record: Record, time: int) -> Iterator[LogEvent]:
        reply = decode_envelope(record.data)
        message_id = reply.message.id or f"assistant-{time}"
        if self.detail and (reasoning := _text(reply.message.content, "reasoning")):
            yield LogEvent("reasoning", f"{message_id}#reasoning", time, reasoning)
        text = _text(reply.message.content)
        if text.strip():
            yield LogEvent("assistant", message_id, time, text)
        model = str(reply.message.source.model or self.model)
        usage = tokens_in(reply.usage, TOKEN_NAMES)
        if model or usage:
            yield LogEvent("usage", message_id, time, name=model, usage=usage)
        if reply.usage and self.window:
            tokens = token_sum(reply.usage, "inputTokens", "cacheReadTokens", "cacheWriteTokens")
            yield LogEvent("pressure", "", time, tokens=tokens, window=self.window)

    def _call(self, record: Record, time: int) -> Iterator[LogEvent]:
        call = decode_fields(record.data)
        call_id = call.sub_call_id or call.call_id
        arguments = parse_arguments(call.arguments)
        if call.name == QUESTION_TOOL:
            self.question_calls = asking.with_open_call(self.question_calls, call_id)
            if question := asking.question_text(arguments, "id"):
                yield LogEvent("assistant", f"question-{time}-{call_id}", time, question)
        elif call.name == PLAN_TOOL:
            self.plan_calls = asking.with_open_call(self.plan_calls, call_id)
            plan = asking.plan_event(asking.text_in(arguments, "plan"), time)
            if plan.text and plan.id != self.plan:
                self.plan = plan.id
                yield plan
        elif call.name in GOAL_TOOLS:
            self.goal_call = call_id
        event = tool_call(call_id, time, name=call.name, arguments=arguments)
        event.cwd = self.cwd
        yield event

    def _result(self, record: Record, time: int) -> Iterator[LogEvent]:
        envelope = decode_envelope(record.data)
        return self._result_events(envelope.message.source.call_id, envelope.message, time, envelope.meta)

    def _result_in_script(self, record: Record, time: int) -> Iterator[LogEvent]:
        return self._result_events(decode_fields(record.data).sub_call_id, decode_message(record.data), time)

    def _result_events(self, call_id: str, message: Message, time: int, meta: object = None) -> Iterator[LogEvent]:
        """Yield a tool's result, and the person's answer if the result holds one.

        A result may be logged again, shortened. Only the first copy is searched for an answer.
        """
        output = _text(message.content)
        result = tool_result(call_id, time, output)
        # A question or a plan ends as the person decides, which is never an error.
        if call_id not in self.question_calls and call_id not in self.plan_calls:
            results.add_ending(result, is_error=message.reports_error, meta=meta)
        yield result
        answer = ""
        if call_id in self.question_calls:
            self.question_calls.remove(call_id)
            answer = _answer_text(output)
        elif call_id in self.plan_calls:
            self.plan_calls.remove(call_id)
            answer = output.partition(PLAN_FEEDBACK)[2].strip()
        elif call_id == self.goal_call:
            self.goal_call = ""
        if answer:
            yield LogEvent("user", f"answer-{time}-{call_id}", time, answer)

    def _goal(self, record: Record, time: int) -> Iterator[LogEvent]:
        """Yield a goal's objective if it is new. DSH logs a goal again whenever it is paused, resumed or reached."""
        goal = decode_fields(record.data).goal
        objective = asking.text_in(goal, "objective").strip()
        if objective and _goal_id(goal) != self.goal:
            self.goal = _goal_id(goal)
            yield LogEvent("assistant" if self.goal_call else "user", f"{self.goal}-{time}", time, objective)

    def _compaction(self, record: Record, time: int) -> Iterator[LogEvent]:
        if not decode_fields(record.data).error:
            yield LogEvent("compaction", "", time)

    def _summary(self, record: Record, time: int) -> Iterator[LogEvent]:
        """Yield the model call that wrote a compaction's summary."""
        summary = decode_fields(record.data)
        if usage := tokens_in(summary.usage, TOKEN_NAMES):
            call_id = f"summary-{summary.compaction_id or time}"
            yield LogEvent("usage", call_id, time, name=str(summary.model or self.model), usage=usage)

    def _turn_end(self, _record: Record, time: int) -> Iterator[LogEvent]:
        self.goal_call = ""
        yield LogEvent("turn-end", "", time)


# "ptc", or "code" in older formats, marks the calls that the model makes from a script.
_READERS_BY_TYPE = {
    "user/message": DshParser._user_message,
    "assistant/message": DshParser._assistant_message,
    "tool/call": DshParser._call,
    "tool/result": DshParser._result,
    "tool/ptc-dispatch-start": DshParser._call,
    "tool/ptc-dispatch": DshParser._result_in_script,
    "tool/code-dispatch-start": DshParser._call,
    "tool/code-dispatch": DshParser._result_in_script,
    "goal/change": DshParser._goal,
    "compaction/summary": DshParser._summary,
    "compaction/end": DshParser._compaction,
    "turn/end": DshParser._turn_end,
}


def _text(content: list[Block] | str, block_type: str = "text") -> str:
    """Join the blocks of one type, nested ones too. Before version 4 of DSH's log format, a tool's output is nested."""
    if isinstance(content, str):
        return content if block_type == "text" else ""
    texts = []
    for block in content:
        text = block.text if block.type == block_type else _text(block.content, block_type)
        if text:
            texts.append(text)
    return "\n".join(texts)


def _answer_text(json_text: str) -> str:
    answers = []
    for answer in asking.objects_in(parse_arguments(json_text), "answers"):
        parts = [", ".join(asking.texts_in(answer, "selected")), asking.text_in(answer, "custom")]
        answers.append(asking.Answer(asking.text_in(answer, "id"), parts))
    return asking.answer_text(answers)


def _goal_id(goal: object) -> str:
    return "goal-" + asking.digest(asking.text_in(goal, "id"), asking.text_in(goal, "objective").strip())


def _attachment_names(message: Message) -> list[str]:
    if isinstance(message.content, str):
        return []
    return [block.attachment.name for block in message.content if block.attachment and block.attachment.name]


def _read_header_record(path: str) -> Header | None:
    """Return a log's header, or None if the log is empty. Raises `UnreadableLog` if it is in no known DSH format."""
    line = first_line(path)
    if line is None:
        return None
    try:
        header = decode_header(line)
    except (ValueError, RecursionError):
        header = Header(type="")
    if header.type == "session" and header.version > NEWEST_FORMAT:
        message = _("It has DSH log format {version}; the newest known is {known}. Update Memory Calendar.")
        raise UnreadableLog(message.format(version=header.version, known=NEWEST_FORMAT))
    if header.type != "session" or not header.id:
        raise UnreadableLog(_("It is damaged or not a DSH log: it does not start with a session header."))
    return header


def _last_inherited_line(path: str) -> int:
    """Return the number of the line that ends the copy of the parent's events, or 0 if there is none.

    A fork of a fork has several such lines, and the last one counts.
    """
    last = 0
    for number, line in enumerate(all_lines(path), 1):
        if b"end-seed" not in line:
            continue
        try:
            record = decode_record(line)
            if record.type == "session/end-seed" and decode_fields(record.data).inherited:
                last = number
        except (ValueError, RecursionError):
            continue  # it is reported when the line is parsed
    return last
