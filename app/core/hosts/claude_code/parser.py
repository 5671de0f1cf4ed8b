"""Turns Claude Code's logs into events."""

from collections.abc import Sequence
from typing import Self
from zlib import crc32

import msgspec
from msgspec import field

from app.core.hosts import asking
from app.core.hosts.base import LogEvent, LogHeader, Parser, tool_call, tool_result
from app.core.hosts.claude_code import files, results, schema, speech
from app.core.hosts.claude_code.context_window import ContextWindow
from app.core.hosts.claude_code.moves import Moves
from app.core.hosts.claude_code.prompt_queue import LOGS_ATTACHMENTS_SINCE, PromptQueue
from app.core.hosts.claude_code.replays import Replays
from app.core.hosts.claude_code.schema import Block, Content, Message, Record, decode_message, decode_record
from app.core.hosts.claude_code.usage import is_from_model, usage_events
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, token_sum

# The types of records that give a title. A title is never replaced by one of a lower rank.
TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}
QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOLS = ("ExitPlanMode", "exit_plan_mode")
MAX_REMEMBERED_PLANS = 8
# What is logged as the branch when none is checked out.
NO_BRANCH = "HEAD"


class ClaudeCodeParser(Parser):
    path: str = ""
    # The time of the latest record that had one.
    time: int = 0
    # The rank of the session's title so far.
    title_rank: int = 0
    # A reply is logged as one record per block. These are the message id that the records of the latest reply share,
    # and the id of the first of them that had text.
    reply: str = ""
    reply_start: str = ""
    # Whether the records so far are the copy that /branch made of another session.
    is_in_copy: bool = False
    # The ids of the calls that await the person's answer, and of those that await the approval of a plan.
    question_calls: list[str] = []
    plan_calls: list[str] = []
    # The ids of the latest plans.
    plans: list[str] = []
    last_compaction_time: int = 0
    # The checksum of the git branch's name.
    branch: int = 0
    moves: Moves = field(default_factory=Moves)
    queue: PromptQueue = field(default_factory=PromptQueue)
    replays: Replays = field(default_factory=Replays)
    window: ContextWindow = field(default_factory=ContextWindow)

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return files.read_header(path)

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, path=path, time=header.started)

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.is_sidechain:
            return self._subagent_events(record) if record.type == "assistant" and not record.forked_from else ()
        if record.forked_from:
            self.is_in_copy = True
            self.moves.folder = self.moves.folder or record.cwd or ""
            return ()
        if record.cwd:
            self.is_in_copy = False
            self.moves.folder = self.moves.folder or record.cwd
        if record.type == "assistant":
            return self._with_branch(record, self._assistant_events(record))
        if record.type != "user":
            return self._other_events(record, line)

        events = self._with_branch(record, self._user_events(record, decode_message(record.message).content, line))
        if record.cwd and record.cwd != self.moves.cwd and not self.replays.is_replaying:
            events = self._move_events(self.moves.on_changed_cwd(record.cwd)) + events
        return events

    def finish_batch(self, events: list[LogEvent]) -> None:
        self.replays.remove_replayed_prompts(events)

    def _other_events(self, record: Record, line: bytes) -> Sequence[LogEvent]:
        if record.type in schema.IGNORED_TYPES:
            return ()
        if record.type == "attachment":
            return self._attachment_events(record) if b"queued_command" in line else ()
        if record.type == "system":
            return self._compaction_events(record) if record.subtype == "compact_boundary" else ()
        if record.type in TITLE_RANKS:
            return self._title_events(record)
        if record.type == "relocated":
            has_moved = self.moves.on_relocated(record.relocated_cwd or self.moves.relocated)
            return self._move_events(has_moved and not self.is_in_copy)
        if record.type == "queue-operation":
            self.queue.apply(str(record.operation), record.timestamp or "")
            return ()
        return unknown_record_events(record.type, line, self.time)

    def _advance_time(self, record: Record) -> int:
        """Return the record's time or, if it has none, that of the record before it."""
        if record.timestamp:
            self.time = iso_time(record.timestamp)
        return self.time

    def _id_of(self, record: Record) -> str:
        return record.uuid or f"{self.session}:{self.line}"

    def _is_replay(self, record: Record, message: LogEvent, provider_id: str = "") -> bool:
        """Return whether the message is an earlier one that was written into the log again.

        A record without a time never counts as one, because it cannot be told from a real repetition.
        """
        return bool(record.timestamp) and self.replays.is_replay(message, self.line, provider_id)

    def _move_events(self, has_moved: bool) -> list[LogEvent]:
        if not has_moved:
            return []
        self.branch = 0  # What follows is recorded apart, and must be told the branch again.
        return [LogEvent("move", "", self.time, self.moves.folder)]

    def _with_branch(self, record: Record, events: list[LogEvent]) -> list[LogEvent]:
        """Return the record's events, after one for its git branch if that has changed."""
        name = record.git_branch
        if not isinstance(name, str) or name in ("", NO_BRANCH):
            return events
        checksum = crc32(name.encode())
        if checksum == self.branch:
            return events
        self.branch = checksum
        return [LogEvent("branch", "", self.time, name), *events]

    def _subagent_events(self, record: Record) -> list[LogEvent]:
        """Return the model call of a subagent's reply. Nothing else of a subagent is kept."""
        message = decode_message(record.message)
        time = iso_time(record.timestamp) if record.timestamp else self.time
        return usage_events(message, self._id_of(record), time) if is_from_model(record, message) else []

    def _title_events(self, record: Record) -> list[LogEvent]:
        rank = TITLE_RANKS[record.type]
        title = record.custom_title or record.ai_title or record.summary
        if rank < self.title_rank or not isinstance(title, str):
            return []
        # A summary is written into whichever log is open. It names the last record of the session that it is about.
        if record.leaf_uuid and record.leaf_uuid.encode() not in files.index_of(self.path).record_ids:
            return []
        self.title_rank = rank
        return [LogEvent("title", "", self.time, title)]

    def _compaction_events(self, record: Record) -> list[LogEvent]:
        time = self._advance_time(record)
        if time == self.last_compaction_time or self.replays.covers(time):
            return []
        self.last_compaction_time = time
        if asking.text_in(record.compact_metadata, "trigger") == "auto":
            self.window.note_compaction(token_sum(record.compact_metadata, "preTokens"))
        return [LogEvent("compaction", "", time)]

    def _attachment_events(self, record: Record) -> list[LogEvent]:
        """Return the events of a prompt that was handed to the running turn. It is logged as an attachment."""
        attachment = schema.decode_attachment(record.attachment)
        if attachment.type != "queued_command":
            return []
        self.queue.take_handed_over()
        if attachment.command_mode != "prompt":
            return results.background_endings(attachment.prompt, self.time)
        record.is_meta = record.is_meta or attachment.is_meta
        record.origin = record.origin or attachment.origin
        return self._user_events(record, attachment.prompt)

    def _handed_over_events(self, reply: Record) -> list[LogEvent]:
        """Return the prompts that an older version handed to the running turn, without logging them again."""
        timestamps = self.queue.take_handed_over()
        if schema.release_of(reply.version or "") >= LOGS_ATTACHMENTS_SINCE:
            return []
        prompts = files.index_of(self.path).queued_prompts
        events = []
        for timestamp in timestamps:
            content = prompts.get(timestamp)
            if content and not speech.is_bare_slash_command(content):
                prompt_id = f"queued-{asking.digest(self.session, timestamp)}"
                events += self._user_events(Record(uuid=prompt_id, timestamp=timestamp), content)
        return events

    def _user_events(self, record: Record, content: Content, line: bytes = b"") -> list[LogEvent]:
        time = self._advance_time(record)
        if record.is_compact_summary:
            return []  # it retells earlier turns, which may have been muted or forgotten
        record_id = self._id_of(record)
        is_injected = record.is_from_program
        events = []
        typed_texts = []
        for number, block in enumerate(schema.blocks_of(content)):
            if block.type == "tool_result":
                output = block.output
                events.append(self._result(record, block, output, line))
                if block.is_error or record.user_feedback or self.question_calls or self.plan_calls:
                    events += self._said_in_result(record, block, output, f"{record_id}#answer{number}")
            elif block.type == "text" and block.text.strip():
                typed = "" if is_injected else speech.typed_text(block.text)
                if typed:
                    typed_texts.append(typed)
                    continue
                events += results.background_endings(block.text, time)
                if self.detail and not block.text.startswith(speech.SUMMARY_OPENING):
                    events.append(LogEvent("other", f"{record_id}#{number}", time, block.text))
            elif block.text and block.type not in schema.KNOWN_BLOCK_TYPES:
                events.append(LogEvent("unknown", "", time, name=f"user/{block.type}"))
        if typed_texts:
            prompt = LogEvent("user", record_id, time, "\n".join(typed_texts))
            if not self._is_replay(record, prompt):
                self.reply = ""
                is_plan = prompt.text.startswith(speech.PLAN_PROMPT_OPENING)
                events += self._plan_prompt_events(prompt) if is_plan else [prompt]
        return events

    def _result(self, record: Record, block: Block, output: str, line: bytes) -> LogEvent:
        result = tool_result(block.tool_use_id, self.time, output)
        # A question or a plan ends as the person decides, which is never an error.
        if result.call_id not in self.question_calls and result.call_id not in self.plan_calls:
            results.add_ending(result, record, block, line)
        return result

    def _plan_prompt_events(self, prompt: LogEvent) -> list[LogEvent]:
        """Return the events of a prompt that repeats an approved plan, and of the person's feedback in it.

        The plan was usually approved in the session before. If it is one of this session's, it is not given again.
        """
        plan, feedback = speech.split_plan_prompt(prompt.text)
        prompt.text = speech.PLAN_PROMPT_OPENING + plan
        prompt.alias = asking.plan_id(plan)
        events = [] if prompt.alias in self.plans else [prompt]
        if feedback:
            events.append(LogEvent("user", f"{prompt.id}#feedback", prompt.time, feedback))
        return events

    def _said_in_result(self, record: Record, block: Block, output: str, message_id: str) -> list[LogEvent]:
        """Return the reason for a refusal, the answers to questions, or the plan as it was approved."""
        call_id = block.tool_use_id
        is_question = call_id in self.question_calls
        is_plan = call_id in self.plan_calls
        if is_question:
            self.question_calls.remove(call_id)
        if is_plan:
            self.plan_calls.remove(call_id)

        if block.is_error or record.user_feedback:
            text = speech.refusal_reason(output, record.user_feedback)
        elif is_question:
            text = speech.answers(msgspec.json.decode(record.tool_use_result), output)
        else:
            return self._plan_events(msgspec.json.decode(record.tool_use_result)) if is_plan else []
        return self._said_through_call(record, LogEvent("user", message_id, self.time, text), call_id)

    def _said_through_call(self, record: Record, message: LogEvent, call_id: str) -> list[LogEvent]:
        """Return a question or an answer from a tool call or its result, unless it is empty or a replay."""
        if not message.text or self._is_replay(record, message, call_id):
            return []
        self.reply = ""
        return [message]

    def _plan_events(self, holder: object) -> list[LogEvent]:
        """Return the plan's event if it is new. `holder` is the arguments or the result of the proposing call."""
        plan = asking.plan_event(asking.text_in(holder, "plan"), self.time)
        if not plan.text or plan.id in self.plans:
            return []
        self.plans = [*self.plans, plan.id][-MAX_REMEMBERED_PLANS:]
        self.reply = ""
        return [plan]

    def _assistant_events(self, record: Record) -> list[LogEvent]:
        message = decode_message(record.message)
        events = self._handed_over_events(record) if self.queue.handed_over else []
        time = self._advance_time(record)
        if not is_from_model(record, message):
            return events
        record_id = self._id_of(record)
        texts = []
        thoughts = []
        calls = []
        for block in schema.blocks_of(message.content):
            if block.type == "text":
                if text := speech.reply_text(block.text):
                    texts.append(text)
            elif block.type == "tool_use":
                calls.append(block)
            elif block.thinking and self.detail:
                thoughts.append(block.thinking)
            elif block.text and block.type not in schema.KNOWN_BLOCK_TYPES:
                events.append(LogEvent("unknown", "", time, name=f"assistant/{block.type}"))

        reply = LogEvent("assistant", record_id, time, "\n".join(texts)) if texts else None
        is_replay = self._is_replay(record, reply, message.id or "") if reply else self.replays.covers(time)
        if is_replay:
            return events
        if thoughts:
            events.append(LogEvent("reasoning", f"{record_id}#reasoning", time, "\n".join(thoughts)))
        if reply:
            reply.continues = self.reply_start if message.id and message.id == self.reply else ""
            self.reply = message.id or ""
            self.reply_start = reply.continues or record_id
            events.append(reply)
        for call in calls:
            events += self._call_events(record, call)
        events += usage_events(message, record_id, time)
        if message.usage:
            events.append(self._pressure(record, message))
        return events

    def _call_events(self, record: Record, block: Block) -> list[LogEvent]:
        call = tool_call(block.id, self.time, name=block.name, arguments=block.input)
        if block.name == QUESTION_TOOL:
            self.question_calls = asking.with_open_call(self.question_calls, block.id)
            question_id = f"{self._id_of(record)}#{block.id}"
            question = LogEvent("assistant", question_id, self.time, asking.question_text(block.input, "header"))
            return [*self._said_through_call(record, question, block.id), call]
        if block.name in PLAN_TOOLS:
            self.plan_calls = asking.with_open_call(self.plan_calls, block.id)
            return [*self._plan_events(block.input), call]
        return [call]

    def _pressure(self, record: Record, message: Message) -> LogEvent:
        tokens = token_sum(message.usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        model = message.model or ""
        # Only the requested model's name shows whether a large window was asked for.
        window = self.window.size(record.requested_model or model, record.version or "", tokens)
        return LogEvent("pressure", "", self.time, name=model, tokens=tokens, likely_window=window)
