"""Turns OpenCode's messages into events. A reply is one step of the model, and holds its tool calls' results."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from app.core.hosts.asking import Answer, answer_text, fields_in, objects_in, question_text, text_in
from app.core.hosts.base import LogEvent, Parser, tool_call, tool_result
from app.core.hosts.endings import set_ending
from app.core.hosts.model_calls import count_in, tokens_of, usage_event, whole_output
from app.core.hosts.opencode import results
from app.core.hosts.opencode.schema import Part, QuestionMetadata, Record, ToolState, decode_part, decode_record
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import token_sum, valid_time
from app.core.records import Tokens

# A "subtask" has the prompt that a command gives to a subagent.
KNOWN_PARTS = frozenset(
    {"text", "reasoning", "tool", "compaction", "file", "agent", "subtask"}
    | {"step-start", "step-finish", "patch", "snapshot", "retry"}
)
QUESTION_TOOL = "question"
# In the error of a call that the person refused, this comes before their reason.
FEEDBACK_MARK = "with the following feedback: "
_PLAN_FILE = re.compile(r"opencode[/\\]plans[/\\][^/\\]+\.md\Z")
_PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT")


class OpenCodeParser(Parser):
    prompt_checksum: int = 0
    # After a prompt has overflowed the context, OpenCode compacts and then repeats that prompt.
    expects_repeated_prompt: bool = False

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        time = valid_time(record.message.time.created)
        events = [LogEvent("move", "", time, record.folder)]
        parts = {}
        for part_id, part_json in record.parts:
            part = decode_part(part_json)
            parts[part_id] = part
            if part.type not in KNOWN_PARTS:
                events += unknown_record_events(f"part/{part.type}", part_json, time)
        if record.message.role == "user":
            events += self._prompt(record, list(parts.values()), time)
        elif record.message.role == "assistant":
            events += self._reply(record, parts, time)
            events += _usage_events(record, list(parts.values()), time)
        elif _spoken_text(list(parts.values())):
            events.append(LogEvent("unknown", "", time, name=f"message/{record.message.role}"))
        return events

    def _prompt(self, record: Record, parts: list[Part], time: int) -> Iterator[LogEvent]:
        text = _spoken_text(parts)
        if text.strip():
            checksum = zlib.crc32(text.encode())
            if not (self.expects_repeated_prompt and checksum == self.prompt_checksum):
                yield LogEvent("user", record.id, time, text)
            self.prompt_checksum = checksum
        self.expects_repeated_prompt = any(part.overflow for part in parts)

        if self.detail and (names := "\n".join(part.filename for part in parts if part.filename)):
            yield LogEvent("other", f"{record.id}#attachments", time, names, name="attachments")
        if self.detail and (added := "\n".join(part.text for part in parts if part.synthetic and part.text)):
            yield LogEvent("other", f"{record.id}#injected", time, added, name="injected")

    def _reply(self, record: Record, parts: dict[str, Part], time: int) -> Iterator[LogEvent]:
        message = record.message
        if bytes(message.summary) == b"true":
            # Its text retells earlier turns, which may have been muted or forgotten.
            if not record.is_open and bytes(message.error) == b"null":
                yield LogEvent("compaction", "", time)
            return

        finished = [part for part in parts.values() if not record.is_open or (part.time and part.time.end)]
        if self.detail and (reasoning := "\n".join(part.text or "" for part in finished if part.type == "reasoning")):
            yield LogEvent("reasoning", f"{record.id}#reasoning", time, reasoning)
        text = _spoken_text(finished)
        if text.strip():
            yield LogEvent("assistant", record.id, time, text)
        for part_id, part in parts.items():
            if part.state and part.state.status != "pending":  # a pending call has no arguments yet
                yield from _tool_events(part_id, part.tool, part.state, time)

        cache = message.tokens.get("cache") if isinstance(message.tokens, dict) else None
        if tokens := token_sum(message.tokens, "input") + token_sum(cache, "read", "write"):
            yield LogEvent("pressure", "", time, name=message.model or "", tokens=tokens)
        if message.time.completed and message.finish != "tool-calls":
            yield LogEvent("turn-end", "", time)


def title_event(title: str, time: int) -> LogEvent | None:
    return None if _PLACEHOLDER_TITLE.match(title) else LogEvent("title", "", time, title)


def _spoken_text(parts: list[Part]) -> str:
    texts = [part.text for part in parts if part.type == "text" and not (part.synthetic or part.ignored)]
    return "\n".join(text for text in texts if text)


def _usage_events(record: Record, parts: list[Part], time: int) -> Iterator[LogEvent]:
    """Yield a reply's requests to the model. In older versions it has several, and only the last one's counts."""
    message = record.message
    steps = [part.tokens for part in parts if part.type == "step-finish" and part.tokens]
    for number, counts in enumerate(steps or [message.tokens]):
        tokens = _tokens(counts)
        # A reply with none of these holds a command that the person ran, or a request that got no answer.
        if tokens or message.finish or _spoken_text(parts):
            yield usage_event(f"{record.id}/{number}", time, message.model, tokens)


def _tokens(counts: Any) -> Tokens | None:
    uncached = count_in(counts, "input")
    cache_read = count_in(fields_in(counts, "cache"), "read")
    cache_write = count_in(fields_in(counts, "cache"), "write")
    output = whole_output(
        output=count_in(counts, "output"),
        reasoning=count_in(counts, "reasoning"),
        prompt=uncached + cache_read + cache_write,
        total=count_in(counts, "total"),
    )
    return tokens_of(uncached=uncached, output=output, cache_read=cache_read, cache_write=cache_write)


def _tool_events(call_id: str, tool: str, state: ToolState, reply_time: int) -> Iterator[LogEvent]:
    """Yield a tool call and its result, with any question, plan or answer in them.

    `call_id` is the part's id, because some models number their calls anew in each reply.
    """
    start = valid_time(state.time.start or reply_time)
    if tool == QUESTION_TOOL and (questions := question_text(state.input, "header")):
        yield LogEvent("assistant", f"{call_id}#question", start, questions)
    elif tool == "write" and (plan := _written_plan(state)):
        yield LogEvent("assistant", f"{call_id}#plan", start, plan)
    yield tool_call(call_id, start, name=tool, arguments=state.input)
    if state.status == "running":
        return

    end = valid_time(state.time.end or start)
    metadata = results.metadata_of(state)
    result = tool_result(call_id, end, str(state.output or state.error or ""))
    set_ending(result, results.ending(tool, state, metadata))
    result.changed_lines = results.changed_lines(state, metadata)
    yield result
    answer = _answers(state) if tool == QUESTION_TOOL else ""
    if isinstance(state.error, str) and "The user rejected" in state.error.partition(FEEDBACK_MARK)[0]:
        answer = state.error.partition(FEEDBACK_MARK)[2]
    if answer.strip():
        yield LogEvent("user", f"{call_id}#answer", end, answer)


def _written_plan(state: ToolState) -> str:
    if isinstance(state.input, dict) and _PLAN_FILE.search(str(state.input.get("filePath"))):
        return str(state.input.get("content") or "").strip()
    return ""


def _answers(state: ToolState) -> str:
    try:
        answers = msgspec.json.decode(state.metadata, type=QuestionMetadata).answers
    except ValueError:
        return ""
    labels = [text_in(question, "header") for question in objects_in(state.input, "questions")]
    return answer_text([Answer(label, chosen) for label, chosen in zip(labels, answers, strict=False)])
