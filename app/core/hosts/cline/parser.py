"""Turns Cline's messages into events."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

import msgspec

from app.core.hosts.asking import text_in, texts_in
from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog, tool_call, tool_result
from app.core.hosts.cline import LOG_SUFFIX, manifest_path, work
from app.core.hosts.cline.schema import (
    Block,
    Manifest,
    Message,
    MessageMetadata,
    decode_compaction,
    decode_manifest,
    decode_message,
    decode_transcript,
)
from app.core.hosts.endings import set_ending
from app.core.hosts.model_calls import usage_event
from app.core.hosts.reading.rewritten import RewrittenFileParser, read_json
from app.core.hosts.values import iso_time, parse_arguments, token_sum, valid_time
from app.core.i18n import _

QUESTION_TOOL = "ask_question"
# Its argument "summary" is the last reply of a run that nobody attends.
SUBMIT_TOOL = "submit_and_exit"
COMPACTION_KINDS = ("compaction", "compaction_summary")
# A prompt that starts like this was made by Cline.
GENERATED_OPENINGS = ("[TASK RESUMPTION]", "<hook_context", "[SYSTEM]", "The user approved switching to act mode.")
GENERATED_KINDS = frozenset(
    {"auto_compaction", "manual_compaction", "compaction_budget_emergency", "completion_reminder"}
    | {"loop_detection_notice", "mistake_stop_notice", "recovery_notice"}
)
KNOWN_BLOCKS = frozenset({"text", "thinking", "redacted_thinking", "tool_use", "tool_result", "image", "file"})
# The tag that opens what the person typed. For a slash command, it has the command's name.
_TYPED_START = re.compile(r'<(?P<tag>user_input|user_command)\b(?: slash="(?P<command>[^"<>]*)")?[^<>]*>')
_MODE_NOTICE = re.compile(r"<mode_notice>[^<]*</mode_notice>")


class ClineParser(RewrittenFileParser):
    # The time of the latest message. It stands in where one has none.
    time: int = 0
    # The id of the latest reply. Some models number their tool calls anew in each.
    reply_id: str = ""
    # The ids of that reply's calls that ask the person.
    question_ids: list[str] = []

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        session = os.path.basename(path).removesuffix(LOG_SUFFIX)
        folder_name = os.path.basename(os.path.dirname(path))
        if session != folder_name and not os.path.exists(manifest_path(path)):
            return LogHeader(f"{folder_name}__{session}", cwd="", started=0, subagent=True, parent=folder_name)
        if manifest := _read_manifest(path):
            with suppress(ValueError):
                return LogHeader(manifest.session_id, cwd=manifest.cwd or "", started=iso_time(manifest.started_at))
        raise UnreadableLog(
            _("The file that names its workspace is missing or damaged: {path}").format(path=manifest_path(path))
        )

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, time=header.started)

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        manifest = _read_manifest(path)
        if not (manifest and manifest.metadata and manifest.metadata.title):
            return None
        return LogEvent("title", "", int(os.path.getmtime(manifest_path(path)) * 1000), manifest.metadata.title)

    def read_branch(self, path: str) -> LogEvent | None:
        manifest = _read_manifest(path)
        branch = text_in(manifest.metadata.git, "branch") if manifest and manifest.metadata else ""
        return LogEvent("branch", "", self.time, branch) if branch else None

    @classmethod
    def read_records(cls, path: str) -> Sequence[bytes]:
        transcript = read_json(path, decode_transcript)
        records = [bytes(message) for message in transcript.messages] if transcript else []
        with suppress(UnreadableLog, OSError, ValueError):
            compaction = read_json(path.removesuffix(LOG_SUFFIX) + ".compaction.json", decode_compaction)
            if compaction and records:
                marker = Message("user", ts=iso_time(compaction.updated_at), metadata=MessageMetadata("compaction"))
                # The compaction is kept in another file, so a record for it is put in after the messages it covered.
                records.insert(max(compaction.source_message_count, 1), msgspec.json.encode(marker))
        return records

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        message = decode_message(line)
        self.time = valid_time(message.ts or self.time)
        metadata = message.metadata or MessageMetadata()
        if metadata.kind in COMPACTION_KINDS:
            return [LogEvent("compaction", "", self.time)]  # its text retells turns that may have been forgotten

        blocks = [Block("text", message.content)] if isinstance(message.content, str) else message.content
        message_id = message.id or f"{self.session}-{self.line}"
        text = "\n".join(block.text for block in blocks if block.type == "text" and block.text)
        unknown_blocks = [block for block in blocks if block.type not in KNOWN_BLOCKS and (block.text or block.content)]
        events = [LogEvent("unknown", "", self.time, name=f"block/{block.type}") for block in unknown_blocks]
        if message.role not in ("user", "assistant", "tool") and text:
            events.append(LogEvent("unknown", "", self.time, name=f"message/{message.role}"))
        elif _is_generated(message.role, metadata):
            events += self._injected(message_id, text)
        elif message.role == "assistant":
            events += self._reply(message_id, message, blocks, text)
        else:
            events += self._results(blocks)
            events += self._prompt(message_id, text)
        return events

    def _prompt(self, message_id: str, logged_text: str) -> Sequence[LogEvent]:
        text = logged_text
        if start := _TYPED_START.search(text):
            typed = text[start.end() :].rsplit(f"</{start['tag']}>", maxsplit=1)[0]
            text = f"/{start['command']} {typed}" if start["command"] else typed
        text = _MODE_NOTICE.sub("", text).strip()
        if not text or text.startswith(GENERATED_OPENINGS):
            return self._injected(message_id, logged_text)
        return [LogEvent("user", message_id, self.time, text)]

    def _reply(self, message_id: str, message: Message, blocks: list[Block], text: str) -> Iterator[LogEvent]:
        self.reply_id = message_id
        self.question_ids = []
        if self.detail and (reasoning := "\n".join(block.thinking for block in blocks if block.thinking)):
            yield LogEvent("reasoning", f"{message_id}#reasoning", self.time, reasoning)
        if text.strip():
            yield LogEvent("assistant", message_id, self.time, text)
        calls = [block for block in blocks if block.type == "tool_use"]
        for call in calls:
            yield from self._call(f"{message_id}/{call.id}", call.name or "", parse_arguments(call.input))
        model = message.model_info.id if message.model_info else None
        if model or message.metrics:
            yield usage_event(message_id, self.time, model, work.tokens_in(message.metrics))
        if tokens := token_sum(message.metrics, "inputTokens"):  # this count includes the cache
            yield LogEvent("pressure", "", self.time, name=model or "", tokens=tokens)
        if not calls:
            yield LogEvent("turn-end", "", self.time)

    def _call(self, call_id: str, name: str, arguments: Any) -> Iterator[LogEvent]:
        if name == QUESTION_TOOL:
            self.question_ids.append(call_id)
            if question := _question_text(arguments):
                yield LogEvent("assistant", f"{call_id}#question", self.time, question)
        elif name == SUBMIT_TOOL and isinstance(arguments, dict) and arguments.get("summary"):
            yield LogEvent("assistant", f"{call_id}#summary", self.time, str(arguments["summary"]))
        elif name == "run_commands":
            arguments = {"command": _command_lines(arguments)}
        yield tool_call(call_id, self.time, name=name, arguments=arguments)

    def _results(self, blocks: list[Block]) -> Iterator[LogEvent]:
        for block in blocks:
            if block.type == "tool_result":
                call_id = f"{self.reply_id}/{block.tool_use_id}"
                is_answer = call_id in self.question_ids
                output = _output_text(block.content if is_answer else work.decoded_content(block.content))
                result = tool_result(call_id, self.time, output)
                set_ending(result, work.ending(block, output))
                result.changed_lines = work.changed_lines(block)
                yield result
                if is_answer and output.strip() and not block.is_error:
                    yield LogEvent("user", f"{call_id}#answer", self.time, output)

    def _injected(self, message_id: str, text: str) -> Sequence[LogEvent]:
        return [LogEvent("other", message_id, self.time, text, name="injected")] if self.detail and text else ()


def _read_manifest(log: str) -> Manifest | None:
    """Return the session's manifest, or None if it is missing or damaged, as it may be while Cline writes it."""
    try:
        return read_json(manifest_path(log), decode_manifest)
    except (UnreadableLog, FileNotFoundError):
        return None


def _is_generated(role: str, metadata: MessageMetadata) -> bool:
    if metadata.display_role in ("system", "status", "error"):
        return True
    return role == "user" and (metadata.user_run_span == 0 or metadata.kind in GENERATED_KINDS)


def _question_text(arguments: Any) -> str:
    options = [f"- {option}" for option in texts_in(arguments, "options")]
    return "\n".join([text_in(arguments, "question"), *options]).strip()


def _command_lines(commands: Any) -> str:
    """Return the commands in a call's arguments, one on each line.

    Cline accepts a command as text or with separate arguments, alone or in a list, and under several names.
    """
    if isinstance(commands, list):
        return "\n".join(_command_lines(command) for command in commands)
    if not isinstance(commands, dict):
        return str(commands or "")
    if "commands" in commands:
        return _command_lines(commands["commands"])
    arguments = commands.get("args")
    words = [commands.get("command") or commands.get("cmd") or ""] + (arguments if isinstance(arguments, list) else [])
    return " ".join(str(word) for word in words)


def _output_text(content: Any) -> str:
    """Return a tool's result as text. It is logged as text, as text blocks, or as an entry for each command or file."""
    if isinstance(content, list):
        return "\n".join(_output_text(entry) for entry in content)
    if isinstance(content, dict):
        return _output_text([content[name] for name in ("text", "result", "error", "content") if content.get(name)])
    return "" if content is None else str(content)
