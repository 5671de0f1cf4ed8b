"""The steps that are alike in the parsers of several hosts whose logs are lines of JSON."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Self, TypeVar

from app.core.hosts.asking import digest, plan_event
from app.core.hosts.base import LogEvent, LogHeader, Parser
from app.core.hosts.reading.lines import all_lines
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.records import EventKind, Role

_T = TypeVar("_T")
# A log's header is looked for in this many lines at its start.
HEADER_LINES = 200
GOAL_COMMAND = "/goal "


class DialogueParser(Parser):
    """Makes the events of a record. A subclass sets `time` before it calls these methods."""

    # The time of the latest record that had one.
    time: int = 0
    # The folder that the session is in.
    cwd: str = ""
    # The digest of the latest prompt or goal, and whether it was a goal.
    last_request: str = ""
    is_goal: bool = False
    # The id of the latest plan.
    last_plan: str = ""
    # The digest of the latest git branch, with the folder that has it.
    last_branch: str = ""

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, time=header.started, cwd="" if header.moved else header.cwd)

    def _record_id(self, logged_id: str | None) -> str:
        return logged_id or f"{self.session}:{self.line}"

    def _said(self, role: Role, message_id: str, text: str) -> list[LogEvent]:
        return [LogEvent(role, message_id, self.time, text)] if text.strip() else []

    def _prompt(self, message_id: str, text: str, *, is_goal: bool = False) -> list[LogEvent]:
        """Return the event of a prompt, or of a goal: an objective that the person sets with `GOAL_COMMAND`.

        Hosts may log a goal both as a goal and as a prompt, in either order. Only the first of the two is kept.
        """
        if not text.strip():
            return []
        request = digest(text.removeprefix(GOAL_COMMAND).strip())
        is_repeated = request == self.last_request and (is_goal or self.is_goal)
        self.last_request = request
        self.is_goal = is_goal and not is_repeated
        return [] if is_repeated else self._said("user", message_id, text)

    def _plan(self, text: str) -> list[LogEvent]:
        event = plan_event(text, self.time)
        if not event.text or event.id == self.last_plan:
            return []
        self.last_plan = event.id
        return [event]

    def _detail(self, kind: EventKind, record_id: str, text: str) -> list[LogEvent]:
        """Return an event for reasoning or for text that the host injected, but only if `detail` is set."""
        return [LogEvent(kind, f"{record_id}#{kind}", self.time, text)] if self.detail and text.strip() else []

    def _call(self, record_id: str, call_id: str, name: str, arguments: Any) -> LogEvent:
        """Return the event of a tool call.

        Its id includes the record's id, because some models number their calls from zero in every session or reply.
        """
        return LogEvent(
            "tool-call", f"{record_id}/{call_id}", self.time, name=name, call_id=call_id, arguments=arguments
        )

    def _result(self, record_id: str, call_id: str, output: str) -> LogEvent:
        return LogEvent("tool-result", f"{record_id}/{call_id}#result", self.time, output, call_id=call_id)

    def _pressure(self, model: str | None, tokens: int, *, window: int = 0, likely_window: int = 0) -> list[LogEvent]:
        """Return a reading of how full the model's context window is, or no event if there is no token count."""
        if tokens <= 0:
            return []
        return [
            LogEvent(
                "pressure", "", self.time, name=model or "", tokens=tokens, window=window, likely_window=likely_window
            )
        ]

    def _title(self, text: Any) -> list[LogEvent]:
        return [LogEvent("title", "", self.time, text)] if isinstance(text, str) and text.strip() else []

    def _move(self, cwd: str | None) -> list[LogEvent]:
        if not cwd or cwd == self.cwd:
            return []
        self.cwd = cwd
        return [LogEvent("move", "", self.time, cwd)]

    def _branch(self, name: str | None) -> list[LogEvent]:
        if not name or digest(self.cwd, name) == self.last_branch:
            return []
        self.last_branch = digest(self.cwd, name)
        return [LogEvent("branch", "", self.time, name)]

    def _compaction(self) -> LogEvent:
        return LogEvent("compaction", "", self.time)

    def _turn_end(self) -> LogEvent:
        return LogEvent("turn-end", "", self.time)


def first_records(path: str, decode: Callable[[bytes], _T]) -> Iterator[_T | None]:
    """Yield the records in which to look for a log's header, with None for a bad one."""
    for line in islice(all_lines(path, require_line=True), HEADER_LINES):
        try:
            yield decode(replace_lone_surrogates(line) if b"\\ud" in line else line)
        except (ValueError, RecursionError):
            yield None


def window_size(logged: Any) -> int:
    """Return the logged size of a context window, or 0 if it is not a positive integer."""
    return logged if isinstance(logged, int) and logged > 0 else 0


def slash_command(name: str, arguments: str) -> str:
    """Return what was typed to run a skill or a command."""
    return f"/{name.removeprefix('/')} {arguments}".strip() if name else ""


def names(listing: str) -> frozenset[str]:
    """Return the names in a text that has spaces between them, which keeps a long list of record types short."""
    return frozenset(listing.split())
