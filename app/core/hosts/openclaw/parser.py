"""Turns OpenClaw's entries into events. They have Pi's format, but OpenClaw adds generated and copied messages."""

import re
import zlib
from collections.abc import Sequence

from app.core.hosts.asking import digest, question_text
from app.core.hosts.base import LogEvent
from app.core.hosts.endings import set_ending, with_running_command
from app.core.hosts.openclaw import speech
from app.core.hosts.pi.parser import PiParser
from app.core.hosts.pi.schema import Details, Entry, Message, text_of
from app.core.hosts.pi.work import details_of, ending
from app.core.hosts.values import token_sum
from app.core.records import Outcome

QUESTION_TOOL = "ask_user"
SHELL_TOOLS = ("exec", "bash")
# It looks at a command that goes on in the background.
PROCESS_TOOL = "process"
# The provider that is named in the replies that OpenClaw makes or copies itself.
OWN_PROVIDER = "openclaw"
_NOT_A_WORD = re.compile(r"\W+")
# Older versions have ids of this length, which are unique only within a session.
SHORT_ID_CHARS = 8


class OpenClawParser(PiParser):
    # The size of the model's context window, if it is known.
    window: int = 0
    last_entry_id: str = ""
    # Whether a new branch has begun, and has had no new message yet.
    is_branch_new: bool = False
    # By role or `OWN_PROVIDER`, when the latest message was made, and a checksum of its text.
    latest_messages: dict[str, tuple[int, int]] = {}
    last_reply_checksum: int = 0
    # See `with_running_command`.
    running: dict[str, str] = {}

    def _parse_entry(self, entry: Entry, line: bytes) -> Sequence[LogEvent]:
        if entry.parent_id and entry.parent_id != self.last_entry_id:
            self.is_branch_new = True
        self.last_entry_id = entry.id or ""
        return super()._parse_entry(entry, line)

    def _parse_message(self, entry: Entry, message: Message, time: int) -> Sequence[LogEvent]:
        return () if self._is_copy(message, time) else super()._parse_message(entry, message, time)

    def _is_copy(self, message: Message, time: int) -> bool:
        """Return whether the message is a copy of an earlier one. If it is not, remember it as the latest.

        To shorten a tool's result, OpenClaw writes all later entries again, on a new branch and under new ids.
        """
        if message.role not in ("user", "assistant") or type(message.timestamp) is not int:
            return False
        # A model's reply has the time of its request, so it can be older than what OpenClaw has logged meanwhile.
        author = OWN_PROVIDER if message.provider == OWN_PROVIDER else message.role
        latest = self.latest_messages.get(author, (0, 0))
        current = (message.timestamp, _checksum(text_of(message.content)))
        if self.is_branch_new and time > self.latest_time and (current == latest or current[0] < latest[0]):
            return True
        self.is_branch_new = False
        self.latest_messages[author] = current
        return False

    def _message_id(self, entry: Entry, time: int) -> str:
        id_from_time = super()._message_id(entry, time)
        if not entry.id:
            return id_from_time
        return entry.id if len(entry.id) > SHORT_ID_CHARS else f"{entry.id}-{time}"

    def _prompt(self, message_id: str, message: Message, time: int) -> Sequence[LogEvent]:
        self.last_reply_checksum = 0
        text = speech.prompt_text(message)
        if text and speech.is_from_owner(message, text):
            return [LogEvent("user", message_id, time, text)]
        return self._injected(message_id, time, text)

    def _reply_text(self, message: Message) -> str:
        """Return a reply's text, or "" if it repeats the last reply.

        OpenClaw logs a reply again, with no usage, as it was formatted for a chat channel. So only the words are
        compared.
        """
        text = speech.reply_text(message)
        checksum = _checksum(_NOT_A_WORD.sub("", text) or text)
        if checksum == self.last_reply_checksum and not token_sum(message.usage, "output"):
            return ""
        self.last_reply_checksum = checksum or self.last_reply_checksum
        return text

    def _usage(self, message: Message, time: int) -> Sequence[LogEvent]:
        return () if message.provider == OWN_PROVIDER else super()._usage(message, time)

    def _call(self, call_id: str, time: int, name: str, arguments: object) -> Sequence[LogEvent]:
        events = super()._call(call_id, time, name, arguments)
        if name == QUESTION_TOOL and (questions := question_text(arguments, "id")):
            return [LogEvent("assistant", f"{call_id}#question", time, questions), *events]
        return events

    def _result(self, call_id: str, message: Message, time: int) -> Sequence[LogEvent]:
        events = super()._result(call_id, message, time)
        self._apply_details(events[0], message.tool_name, details_of(message))
        if message.tool_name == QUESTION_TOOL and (answers := speech.answers_text(message)):
            return [*events, LogEvent("user", f"{call_id}#answer", time, answers)]
        return events

    def _apply_details(self, result: LogEvent, tool: str | None, details: Details) -> None:
        """Correct a result's outcome. OpenClaw often leaves the error flag unset, and only the details tell."""
        if details.status == "error":
            # The text is JSON, in which the error is escaped.
            result.text = details.error if isinstance(details.error, str) else result.text
            set_ending(result, ending(result.text, is_error=True))
        elif details.status and tool in SHELL_TOOLS:
            result.outcome = _command_outcome(details)
            if details.status == "running" and details.session_id:
                self.running = with_running_command(self.running, details.session_id, result.call_id)
        elif tool == PROCESS_TOOL:
            result.outcome = _command_outcome(details)
            if result.outcome:
                result.started_by = self.running.pop(digest(details.session_id or ""), "")

    def _pressure(self, time: int, model: str, tokens: int) -> LogEvent:
        return LogEvent("pressure", "", time, name=model, tokens=tokens, window=self.window)


def _command_outcome(details: Details) -> Outcome:
    """A command has no exit code while it runs or awaits approval, and after it was stopped."""
    if details.exit_code is None:
        return "failed" if details.timed_out else ""
    return "failed" if details.exit_code else "passed"


def is_subagent_key(key: str) -> bool:
    """Return whether a conversation's key is a subagent's, as in "agent:<agent>:subagent:<id>"."""
    return "subagent" in key.split(":")[:3]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())
