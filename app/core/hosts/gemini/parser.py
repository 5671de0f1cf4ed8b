"""Turns Gemini CLI's logs into events.

A reply is logged again whenever its tool calls progress. "$patch" and "$rewindTo" change only what the model is
shown, so they take nothing away here. When Gemini CLI rebuilds the model's history, as in a compaction, it logs the
messages that it keeps once more, under new ids and times. These copies are left out.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from app.core.hosts.asking import digest, question_text, text_in
from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.dialogue import DialogueParser
from app.core.hosts.gemini import header, results, speech
from app.core.hosts.gemini.parts import parts_of, texts_of, thoughts_of
from app.core.hosts.gemini.schema import Metadata, Record, ToolCall, decode_metadata, decode_record
from app.core.hosts.model_calls import count_in, tokens_with_cache, usage_event
from app.core.hosts.reading.rewritten import RewrittenFileParser, read_json
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, token_sum
from app.core.records import Tokens

NOTICE_TYPES = ("info", "warning", "error")
FINAL_STATUSES = ("success", "error", "cancelled")
# Copies are written all at once. A message that comes this long after one is new.
COPYING_PAUSE_MS = 2000
# The sizes of the models' context windows, in tokens.
GEMINI_WINDOW = 1_048_576
GEMMA_WINDOW = 256_000


class _Reply(msgspec.Struct, omit_defaults=True, gc=False):
    """Which parts of the latest reply have been turned into events so far."""

    id: str = ""
    text_digest: str = ""
    has_tokens: bool = False
    # For each of its calls in order, whether it has its result.
    finished: list[bool] = []


class GeminiParser(DialogueParser):
    reply: _Reply = msgspec.field(default_factory=_Reply)
    # The latest time of any message.
    latest_time: int = 0
    # Whether the records being read are copies, logged while Gemini CLI rebuilds the model's history.
    is_copying: bool = False
    # The digest of what was sent to the model for the latest prompt.
    last_sent: str = ""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return header.read_lines_header(path)

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.changes:
            return self._metadata_events(record.changes)
        if record.type in ("user", "gemini"):
            return self._message_events(record)
        if record.type in NOTICE_TYPES:
            return ()
        if record.patch or record.rewind_to or record.session_id:
            self.is_copying = False
            return self._metadata_events(record)
        return unknown_record_events(record.type, line, self.time)

    def _metadata_events(self, metadata: Metadata) -> list[LogEvent]:
        """Return the events of the new messages and the title in a metadata record.

        Metadata may restate all messages. Only those that are later than the ones seen so far are new.
        """
        events = []
        if metadata.messages is not None:
            seen_until = self.latest_time
            for message in metadata.messages:
                with suppress(ValueError):
                    record = decode_record(message)
                    if record.type in ("user", "gemini") and iso_time(record.timestamp or "") > seen_until:
                        events += self._message_events(record)
            self.is_copying = False
        return events + self._title(metadata.summary)

    def _message_events(self, record: Record) -> list[LogEvent]:
        time = iso_time(record.timestamp) if record.timestamp else self.time
        if time < min(self.time, self.latest_time) and self._is_restated(record):
            return []
        if abs(time - self.time) > COPYING_PAUSE_MS:
            self.is_copying = False
        self.time = time
        events = self._user_events(record) if record.type == "user" else self._reply_events(record)
        self.latest_time = max(self.latest_time, time)
        return events

    def _is_restated(self, record: Record) -> bool:
        """Return whether this is an earlier reply, which some versions log again when they shorten its results."""
        return record.id != self.reply.id and any(call.result for call in record.tool_calls or ())

    def _user_events(self, record: Record) -> list[LogEvent]:
        record_id = self._record_id(record.id)
        sent = "\n".join(texts_of(record.content))
        if not sent:
            return []  # tools' results, which the reply holds too
        if speech.is_summary(record, sent):
            self.is_copying = True
            return [self._compaction()]
        if sent.startswith(speech.SESSION_CONTEXT) and self.latest_time:
            self.is_copying = True
        if self.is_copying:
            return []
        typed = speech.prompt_text(record)
        if not typed or self._is_continuation(record, typed=typed, sent=sent):
            return self._detail("other", record_id, sent)
        self.last_sent = digest(sent)
        is_mid_turn = any(part.function_response for part in parts_of(record.content))
        # Nothing marks the end of a turn before the next one starts.
        events = [self._turn_end()] if self.reply.id and not is_mid_turn else []
        return events + self._prompt(record_id, typed)

    def _is_continuation(self, record: Record, *, typed: str, sent: str) -> bool:
        """Return whether Gemini CLI or a hook sent this message to make the model go on.

        Such a message has the turn's prompt as its text to display, but sends the model a different text.
        """
        if not record.display_content or sent.startswith(typed):
            return False
        return digest(typed) == self.last_request and digest(sent) != self.last_sent

    def _reply_events(self, record: Record) -> list[LogEvent]:
        if not record.model and (self.is_copying or isinstance(record.content, list)):
            return []  # Gemini CLI wrote it, not the model
        self.is_copying = False
        record_id = self._record_id(record.id)
        events = []
        is_new = record_id != self.reply.id
        if is_new:
            self.reply = _Reply(record_id)
            events += self._detail("reasoning", record_id, _reasoning(record) if self.detail else "")

        text = "".join(texts_of(record.content))
        if text and digest(text) != self.reply.text_digest:
            self.reply.text_digest = digest(text)
            events += self._said("assistant", record_id, text)
        for number, call in enumerate(record.tool_calls or ()):
            events += self._call_events(number, call)
        has_new_tokens = record.tokens and not self.reply.has_tokens
        # A record with neither tokens nor text only holds further calls of the reply before it.
        if has_new_tokens or (is_new and record.model and text):
            events.append(usage_event(record_id, self.time, record.model, _tokens(record.tokens)))
        if has_new_tokens:
            self.reply.has_tokens = True
            window = GEMMA_WINDOW if "gemma" in (record.model or "") else GEMINI_WINDOW
            events += self._pressure(record.model, token_sum(record.tokens, "input"), likely_window=window)
        return events

    def _call_events(self, number: int, call: ToolCall) -> list[LogEvent]:
        reply = self.reply
        call_id = call.id or str(number)
        events = []
        if number == len(reply.finished):
            reply.finished.append(False)
            events.append(self._call(reply.id, call_id, call.name, call.args))
            if call.name == speech.QUESTION_TOOL:
                events += self._said("assistant", f"{reply.id}/{call_id}#question", question_text(call.args, "header"))
            if plan := speech.written_plan(call):
                events += self._plan(plan)
        if not reply.finished[number] and (call.result or call.status in FINAL_STATUSES):
            reply.finished[number] = True
            output = _output(call)
            result = self._result(reply.id, call_id, output)
            results.set_outcome(result, tool=call.name, status=call.status)
            if result.outcome == "passed" and (path := text_in(call.args, "file_path")):
                result.changed_lines = results.changed_lines(path, msgspec.json.decode(call.result_display))
            events.append(result)
            events += self._said("user", f"{reply.id}/{call_id}#answer", speech.typed_in_result(call, output))
        return events


class GeminiFileParser(GeminiParser, RewrittenFileParser):
    """Reads the single JSON object that older versions keep for a session."""

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return header.read_file_header(path)

    @classmethod
    def read_records(cls, path: str) -> Sequence[bytes]:
        session = read_json(path, decode_metadata) or Metadata()
        records = [bytes(message) for message in session.messages or ()]
        if session.summary:
            records.append(msgspec.json.encode({"$set": {"summary": session.summary}}))
        return records

    def _is_restated(self, record: Record) -> bool:
        return False  # such a file has each message once, even if the clock was set back


def _reasoning(record: Record) -> str:
    texts = [text for thought in record.thoughts or () for text in (thought.subject, thought.description) if text]
    return "\n".join(texts or thoughts_of(record.content))


def _tokens(counts: Any) -> Tokens | None:
    return tokens_with_cache(
        prompt=count_in(counts, "input") + count_in(counts, "tool"),
        output=count_in(counts, "output") + count_in(counts, "thoughts"),
        cache_read=count_in(counts, "cached"),
    )


def _output(call: ToolCall) -> str:
    """Return a call's output. Its result may also hold the responses to the calls that were made together with it."""
    responses = [part.function_response for part in parts_of(call.result) if part.function_response]
    own = [response for response in responses if response.id == call.id] or responses
    return "\n".join(response.output() for response in own) or "\n".join(texts_of(call.result))
