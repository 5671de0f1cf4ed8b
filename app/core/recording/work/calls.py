"""Pairs a session's tool calls with their results, and makes the actions of both.

Recording and forgetting both use this, so a tombstone knows each action by the id and the text that recording gives it.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from app.core.hosts import tool_calls
from app.core.hosts.base import LogEvent
from app.core.recording.work.call_secrets import secrets_of, without_secrets
from app.core.recording.work.edits import planned_changes
from app.core.recording.work.output import commits_in, plain_output, shows_failure
from app.core.recording.work.shell import Command, read_command
from app.core.records import Action, Outcome
from app.core.text.line_changes import LineChanges
from app.core.text.secrets.redact import redact

# Some calls never get a result, so only this many of the latest are remembered.
MAX_OPEN_CALLS = 200
# What hosts answer in place of a call that the person did not let happen. It is looked for at the start of a result.
_REFUSAL = re.compile(
    r"""
      \b user \b [ a-z']{0,20} \b
      (?: rejected | denied | declined | cancell?ed | aborted | interrupted | doesn't[ ]want | not[ ]allow )
    | (?: rejected | denied | declined | cancell?ed | aborted | interrupted ) [ ]by[ ] (?:the[ ])? user
    | (?: operation | call | execution ) [ ] (?:was[ ])? (?: cancell?ed | aborted | interrupted )
    """,
    re.VERBOSE | re.IGNORECASE,
)
REFUSAL_WITHIN_CHARS = 160


class OpenCall(Struct, omit_defaults=True, gc=False):
    """A call that awaits its result. It is saved with a log's read position, so it holds no text."""

    id: str
    time: int
    # The id of the pack that has its actions.
    pack: str = ""
    # Set if it runs a shell command, which is then its first action.
    command: Command | None = None
    # The checksum of the path of each edit, by the id of its action.
    edits: dict[str, int] = {}
    # Whether its arguments hold a secret. None until `CallTracker.note_secrets` has looked.
    has_secrets: bool | None = None


class Ending(NamedTuple):
    """What a result tells about its call."""

    call: OpenCall
    # These two are by the ids of the call's actions.
    outcomes: dict[str, Outcome]
    changed_lines: dict[str, LineChanges]
    # The call's commits and its error. An error's text is redacted, and a commit's may not be yet.
    actions: list[Action]


class CallTracker:
    def __init__(
        self, open_calls: dict[str, OpenCall] | None = None, read_log: Callable[[], Iterable[LogEvent]] = tuple
    ) -> None:
        """`open_calls` are by the id that their results will name. They are updated in place.

        `read_log` gives the log's events from its start, for the arguments of calls that an earlier reading left open.
        """
        self._open_calls = {} if open_calls is None else open_calls
        self._read_log = read_log
        # The events of the latest calls, by their ids.
        self._events: dict[str, LogEvent] = {}

    def actions_of(self, event: LogEvent) -> list[Action]:
        """Take in a log's next event of any kind, and return the actions that it adds."""
        if event.kind == "tool-call":
            return self.on_call(event)
        ending = self.on_result(event) if event.kind == "tool-result" else None
        return ending.actions if ending else []

    def on_call(self, call: LogEvent, pack_id: str = "") -> list[Action]:
        """Return the command or the edits of a call, not yet redacted. Calls of our own tools are passed over."""
        done = tool_calls.actions(call)
        if not done and tool_calls.own_tool(call):
            return []
        open_call = OpenCall(call.id, call.time, pack_id)
        actions = []
        for number, (kind, text) in enumerate(done):
            action = Action(f"{call.id}#{number}", call.time, kind, text)
            if kind == "command":
                open_call.command = read_command(text)
            else:
                open_call.edits[action.id] = _checksum(text)
                action.added, action.removed = planned_changes(call, text) or (None, None)
            actions.append(action)
        self._open_calls[call.call_id] = open_call
        if len(self._open_calls) > MAX_OPEN_CALLS:
            del self._open_calls[next(iter(self._open_calls))]
        self._events[call.id] = call
        if len(self._events) > MAX_OPEN_CALLS * 2:
            open_ids = {waiting.id for waiting in self._open_calls.values()}
            self._events = {id: event for id, event in self._events.items() if id in open_ids}
        return actions

    def note_secrets(self) -> None:
        """Call this before the open calls are saved. It spares a later reading the search for most of them."""
        for call in self._open_calls.values():
            if call.has_secrets is None and call.id in self._events:
                call.has_secrets = bool(secrets_of(self._events[call.id]))

    def event_of(self, call: OpenCall) -> LogEvent | None:
        """Return a call as the log has it, or None if it no longer does."""
        if call.id not in self._events:
            for event in self._read_log():
                if event.kind == "tool-call" and event.id == call.id:
                    self._events[call.id] = event
                    break
        return self._events.get(call.id)

    def on_result(self, result: LogEvent) -> Ending | None:
        """Return what a result tells, or None if its call is unknown or has ended before."""
        if result.started_by:
            self._open_calls.pop(result.call_id, None)
        call_id = result.started_by or result.call_id
        call = self._open_calls.pop(call_id, None)
        if not call:
            return None
        if call.command and not result.outcome and not result.refused:
            self._open_calls[call_id] = call  # It may go on in the background.

        outcome = _outcome(call, result)
        is_refused = not outcome and (result.refused or _reads_as_refusal(call, result))
        outcomes: dict[str, Outcome] = dict.fromkeys(call.edits, "failed" if is_refused else outcome)
        if call.command:
            outcomes[f"{call.id}#0"] = outcome
        actions = _later_actions(call, result, outcome, lambda: self._secrets_of(call))
        return Ending(call, outcomes, _changed_lines(call, result), actions)

    def _secrets_of(self, call: OpenCall) -> set[str] | None:
        """Return None if they cannot be told."""
        if call.has_secrets is False:
            return set()
        event = self.event_of(call)
        return secrets_of(event) if event else None


def call_id_of(action: Action) -> str:
    """Return the id of the tool call that an action came from."""
    return action.id.rpartition("#")[0]


def _checksum(path: str) -> int:
    return crc32(path.encode(errors="replace"))


def _outcome(call: OpenCall, result: LogEvent) -> Outcome:
    """Return the host's outcome, corrected where a command's exit code misleads."""
    command = call.command
    if not command or not result.outcome:
        return result.outcome
    is_in_doubt = command.is_question if result.outcome == "failed" else command.may_hide_failure
    if not is_in_doubt:
        return result.outcome
    if result.started_by and not result.text:
        return ""  # Only the output could tell, and the log does not have it.
    plain = plain_output(result)
    has_timed_out = result.outcome == "failed" and "timed out" in plain
    return "failed" if has_timed_out or shows_failure(plain) else "passed"


def _reads_as_refusal(call: OpenCall, result: LogEvent) -> bool:
    return bool(call.edits) and _REFUSAL.search(result.text, 0, REFUSAL_WITHIN_CHARS) is not None


def _changed_lines(call: OpenCall, result: LogEvent) -> dict[str, LineChanges]:
    logged = result.changed_lines
    if not logged:
        return {}
    if len(logged) == len(call.edits) == 1:  # The host may have written the path differently.
        return dict(zip(call.edits, logged.values(), strict=True))
    by_checksum = {_checksum(path): changes for path, changes in logged.items()}
    return {id: by_checksum[checksum] for id, checksum in call.edits.items() if checksum in by_checksum}


def _later_actions(
    call: OpenCall, result: LogEvent, outcome: Outcome, find_secrets: Callable[[], set[str] | None]
) -> list[Action]:
    """Return the commits and the error. They have their call's time, so that they stay next to it."""
    commits = []
    if call.command and call.command.may_commit:
        commits = commits_in(plain_output(result), call.command, has_passed=outcome == "passed")
    secrets = find_secrets() if commits or outcome == "failed" else None
    if secrets is None:
        return []
    source = f"{call.id}#0" if call.command or call.edits else ""
    actions = []
    for commit in commits:
        commit_id = commit.partition(" ")[0]
        text = without_secrets(redact(commit), secrets) if secrets else commit
        actions.append(Action(f"{call.id}#commit-{_checksum(commit_id):x}", call.time, "commit", text, source=source))
    lines = _error_lines(call, result, secrets) if outcome == "failed" else ""
    if lines:
        actions.append(Action(f"{call.id}#error", call.time, "error", lines, source=source))
    return actions


def _error_lines(call: OpenCall, result: LogEvent, secrets: set[str]) -> str:
    from app.core.recording.work.error_lines import telling_lines  # slow to import, and most calls pass

    return telling_lines(plain_output(result), is_command=call.command is not None, secrets=secrets)
