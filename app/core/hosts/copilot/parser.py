"""Turns Copilot CLI's logs into events."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from app.core.hosts.asking import digest, text_in, texts_in, with_open_call
from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.copilot import LOG_NAME, results, workspace_path
from app.core.hosts.copilot.schema import (
    IGNORED_FAMILIES,
    IGNORED_TYPES,
    Data,
    ToolRequest,
    decode_data,
    decode_record,
    yaml_field,
)
from app.core.hosts.copilot.usage import UsageCounter
from app.core.hosts.dialogue import DialogueParser, first_records, window_size
from app.core.hosts.endings import set_ending, with_running_command
from app.core.hosts.unknown_records import unknown_record_events
from app.core.hosts.values import iso_time, parse_arguments, token_sum

READ_TYPES = frozenset(
    {
        "abort",
        "assistant.message",
        "assistant.reasoning",
        "human_response.recorded",
        "permission.completed",
        "session.compaction_complete",
        "session.context_changed",
        "session.model_change",
        "session.resume",
        "session.shutdown",
        "session.start",
        "session.task_complete",
        "session.usage_record",
        "tool.execution_complete",
        "user.message",
    }
)
# Of a subagent's records, only these are read, for their tokens.
SUBAGENT_TYPES = ("assistant.message", "session.compaction_complete", "session.usage_record")
# The tags that older versions of Copilot CLI add to a prompt before they log it.
ADDED_TO_PROMPT = re.compile(r"<(current_datetime|reminder|system_notification)>.*?</\1>", re.DOTALL)
PLAN_FILE = re.compile(r"session-state[/\\][^/\\]+[/\\]plan\.md$")
WATCHING_TOOLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
ASKING_TOOLS = ("ask_user", "exit_plan_mode")
# The result of a call to one of the `ASKING_TOOLS`. `typed` is the person's answer.
ANSWER = re.compile(
    r"""
    (?: User [ ] (?:selected|responded): | Plan [ ] not [ ] approved\. [ ] User [ ] feedback: ) \s*
    (?P<typed> .*? )
    (?: \s* Please [ ] update [ ] the [ ] plan [ ] based [ ] on [ ] this [ ] feedback .* )? $
    """,
    re.VERBOSE | re.DOTALL,
)
REFUSAL_OPENING = "The user rejected this tool call. User feedback: "


class CopilotParser(DialogueParser):
    # The ids of the calls that await the person's answers.
    questions: list[str] = []
    # The digest of the latest answer with its call's id. The reason for refusing a call is logged twice, and this
    # detects the second time.
    last_answer: str = ""
    # See `with_running_command`.
    running: dict[str, str] = {}
    # For each of the latest reply's calls that looks at a running command, the call that started the command.
    watching: dict[str, str] = {}
    usage: UsageCounter = msgspec.field(default_factory=UsageCounter)

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        """Read the header from the first record.

        If that record is lost, the log's path gives the session, and the file beside the log gives the folder.
        """
        records = first_records(path, decode_record)
        for record in records:
            data = Data()
            started = 0
            if record:
                with suppress(ValueError, RecursionError):
                    data = decode_data(record.data) if record.type == "session.start" else data
                    started = iso_time(data.start_time or record.timestamp or "")
            log = Path(path)
            session = data.session_id or (log.parent.name if log.name == LOG_NAME else log.stem)
            return LogHeader(session, text_in(data.context, "cwd") or yaml_field(workspace_path(path), "cwd"), started)
        return None

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        workspace_file = workspace_path(path)
        title = yaml_field(workspace_file, "name") or yaml_field(workspace_file, "summary")
        header = cls.read_header(path) if title else None
        return LogEvent("title", "", header.started, title) if header else None

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = decode_record(line)
        if record.type in IGNORED_TYPES or record.type.partition(".")[0] in IGNORED_FAMILIES:
            return ()
        if record.agent_id and record.type not in SUBAGENT_TYPES:
            return ()
        if record.type not in READ_TYPES:
            return unknown_record_events(record.type, record.data, self.time)
        data = decode_data(record.data)
        # The totals at an exit belong to the time of the work, which may be days earlier.
        if record.timestamp and record.type != "session.shutdown":
            self.time = iso_time(record.timestamp)
        record_id = self._record_id(record.id)
        is_subagents = record.agent_id or data.parent_tool_call_id
        events = [] if is_subagents else self._events(record.type, record_id, data)
        return events + self.usage.events(record.type, record_id, self.time, data)

    def _events(self, record_type: str, record_id: str, data: Data) -> list[LogEvent]:
        match record_type:
            case "assistant.message":
                return self._reply_events(record_id, data)
            case "tool.execution_complete":
                return self._result_events(record_id, data)
            case "session.usage_record":
                return self._pressure_events(data.usage)
            case "user.message":
                return self._user_events(record_id, data)
            case "assistant.reasoning":
                return self._detail("reasoning", record_id, data.content or "")
            case "permission.completed" if text_in(data.result, "kind") == "denied-interactively-by-user":
                return self._answer(record_id, data.tool_call_id or "", text_in(data.result, "feedback"))
            case "human_response.recorded":
                return self._plan(text_in(data.response, "planContent"))
            case "session.task_complete":
                return self._said("assistant", record_id, data.summary or "")
            case "session.compaction_complete" if data.success is not False:
                return [self._compaction()]
            case "session.start" | "session.resume" | "session.context_changed":
                moves = self._move(data.cwd or text_in(data.context, "cwd"))
                return moves + self._branch(data.branch or text_in(data.context, "branch"))
            case "abort":
                return [self._turn_end()]
        return []

    def _user_events(self, record_id: str, data: Data) -> list[LogEvent]:
        """Return a prompt if the person typed the message, and otherwise treat it as injected text.

        Skills, schedules and other agents write in the user's role too, and name themselves in `source`.
        """
        text = data.content or ""
        source = data.source or "user"
        is_typed_command = source.startswith("command-") and text.startswith("/")
        if data.is_autopilot_continuation or (source != "user" and not is_typed_command):
            return self._detail("other", record_id, text)
        return self._prompt(record_id, ADDED_TO_PROMPT.sub("", text).strip())

    def _reply_events(self, record_id: str, data: Data) -> list[LogEvent]:
        events = self._detail("reasoning", record_id, data.reasoning_text or "")
        events += self._said("assistant", record_id, data.content or "")
        self.watching = {}
        for request in data.tool_requests or ():
            events += self._call_events(record_id, request)
        return events if data.tool_requests else [*events, self._turn_end()]

    def _call_events(self, record_id: str, request: ToolRequest) -> list[LogEvent]:
        arguments = parse_arguments(request.arguments)
        call = self._call(record_id, request.tool_call_id, request.name, arguments)
        if request.name in WATCHING_TOOLS:
            name = text_in(arguments, "shellId") or text_in(arguments, "sessionId")
            self.watching[request.tool_call_id] = self.running.get(digest(name), "")
        if request.name in ASKING_TOOLS:
            self.questions = with_open_call(self.questions, request.tool_call_id)
            return [call, *self._said("assistant", f"{call.id}#question", _asked_text(arguments))]
        if PLAN_FILE.search(text_in(arguments, "path")):
            return [call, *self._plan(text_in(arguments, "file_text"))]
        return [call]

    def _result_events(self, record_id: str, data: Data) -> list[LogEvent]:
        call_id = data.tool_call_id or ""
        output = text_in(data.result, "content") or text_in(data.error, "message")
        if not output and isinstance(data.error, str):
            output = data.error
        typed = ""
        if data.success is False and output.startswith(REFUSAL_OPENING):
            typed = output.removeprefix(REFUSAL_OPENING)
        if call_id in self.questions:
            self.questions.remove(call_id)
            answer = ANSWER.match(output)
            typed = answer["typed"] if answer else typed
        result = self._result(record_id, call_id, output)
        set_ending(result, results.ending(data, output))
        if call_id in self.watching:
            result.started_by = self.watching.pop(call_id)
        elif name := results.running_command(output):
            self.running = with_running_command(self.running, name, call_id)
        result.changed_lines = results.changed_lines(data)
        return [result, *self._answer(record_id, call_id, typed)]

    def _answer(self, record_id: str, call_id: str, typed: str) -> list[LogEvent]:
        if not typed:
            return []
        answer = digest(call_id, typed.strip())
        is_repeated = answer == self.last_answer
        self.last_answer = answer
        return [] if is_repeated else self._said("user", f"{record_id}#answer", typed.strip())

    def _pressure_events(self, usage: Any) -> list[LogEvent]:
        """Return how full the context window is. Side requests, such as for a title or a summary, are ignored."""
        if not isinstance(usage, dict) or usage.get("interactionType") not in (
            None,
            "conversation-agent",
            "conversation-user",
        ):
            return []
        window = window_size(usage.get("maxPromptTokens"))
        return self._pressure(text_in(usage, "model"), token_sum(usage, "inputTokens"), window=window)


def _asked_text(arguments: Any) -> str:
    """Return a question with its choices, the message above a form, or the summary of a plan."""
    text = text_in(arguments, "question") or text_in(arguments, "message") or text_in(arguments, "summary")
    return "\n".join([text, *(f"- {choice}" for choice in texts_in(arguments, "choices"))])
