"""What each tool does for a caller who is known. An agent sees `memory.searchable` and writes only its own brain."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.agent.mcp import arguments
from app.agent.mcp.answer_limits import ANSWER_BYTES, ENTRY_BYTES, SEARCH_CHARS, fitted_search, page_of_periods
from app.core import pins
from app.core.access import require_recording
from app.core.callers.identify import AMBIGUOUS, Caller
from app.core.checkpoints import make_checkpoint
from app.core.clock import parse_days
from app.core.errors import Problem, UserError
from app.core.memory import Memory
from app.core.recall import reading
from app.core.recall.options import Asker, SearchOptions
from app.core.recall.paging import UNLIMITED, page, parse_cursor
from app.core.recall.search import HITS, search
from app.core.recall.timeline import timeline
from app.core.results import SyncReport, as_json, as_plain
from app.core.store.workspaces import Workspace

READ_CHARS = {1: 2000, 2: 4000, 3: 12_000}
EXPAND_EVENTS = 200
EXPAND_CHARS = 12_000
LISTED_PINS = 20
MANY_PINS_BYTES = 45_000
LOCK_SECONDS = 4.0
"""A long import in another process gives way well within this."""
NOT_STARTED = "Recording has not been started.", "The user can run `memory-calendar sync`, or open the window."
LEFT_OUT = "The user has left this workspace out of recording.", "They can change that in Memory Calendar's settings."


class Answers:
    def __init__(self, memory: Memory, caller: Caller, report: SyncReport, *, is_fixed: bool) -> None:
        """`report` is of catching up for this call. `is_fixed` says that the server was given its workspace."""
        self._memory = memory
        self._caller = caller
        self._report = report
        self._is_fixed = is_fixed
        self._workspace = caller.workspace

    def to(self, call: arguments.Arguments) -> str:
        """Each kind of arguments has the method of its name."""
        answer: str = getattr(self, f"_{type(call).__name__.lower()}")(call)
        return answer

    def _search(self, call: arguments.Search) -> str:
        if not call.query.strip():
            raise UserError("The query is empty. Pass the user's question, or its key words.")
        sessions = self._caller.sessions
        intensity = 3 if call.deep else call.intensity
        options = SearchOptions(
            days=parse_days(call.first, call.last),
            intensity=intensity or None,
            limit=call.limit or None,
            asker=Asker(sessions[0]) if sessions else None,
        )
        result = search(self._memory, self._workspace, call.query, options)
        if result.reason not in ("muted", "inactive"):
            result.indexing = self._report.indexing
            result.problems = [*result.problems, *self._problems()]
        is_larger = intensity == 3 or call.limit > HITS[2]
        json_bytes = max(ANSWER_BYTES, ANSWER_BYTES * call.limit // HITS[3])
        return fitted_search(result, UNLIMITED if is_larger else SEARCH_CHARS, json_bytes)

    def _timeline(self, call: arguments.Timeline) -> str:
        result = timeline(self._memory, self._visible(), parse_days(call.first, call.last), call.granularity)
        result.periods, result.next = page_of_periods(result.periods, call.cursor)
        result.indexing = self._report.indexing
        problems = [] if result.periods else self._problems()
        if not result.periods and not self._memory.settings.recording:
            problems.append(Problem(self._workspace.path, *NOT_STARTED))
        return as_json(as_plain(result) | {"next": result.next} | ({"problems": problems} if problems else {}))

    def _read(self, call: arguments.Read) -> str:
        json_bytes = None if call.chars or call.intensity == 3 else ENTRY_BYTES
        chars = call.chars or READ_CHARS[call.intensity]
        return as_json(reading.read(self._memory, self._visible(), call.package_id, call.cursor, chars, json_bytes))

    def _expand(self, call: arguments.Expand) -> str:
        expansion = reading.expand(
            *(self._memory, self._visible(), call.package_id, call.cursor),
            chars=call.max_chars or EXPAND_CHARS,
            count=call.max_events or EXPAND_EVENTS,
            json_bytes=None if call.max_chars or call.max_events > EXPAND_EVENTS else ENTRY_BYTES,
            only_of=self._workspace,
        )
        return as_json(expansion)

    def _pin(self, call: arguments.Pin) -> str:
        with self._writing():
            return as_json({"id": pins.add_pin(self._memory, self._workspace, call.text, call.tags).id})

    def _pins(self, call: arguments.Pins) -> str:
        result = pins.list_pins(self._memory, self._visible(), call.query)
        start = parse_cursor(call.cursor)
        json_bytes = MANY_PINS_BYTES if call.limit > LISTED_PINS else ENTRY_BYTES
        shown, rest = page(result.pins[start[0] :], start, count=call.limit or LISTED_PINS, json_bytes=json_bytes)
        return as_json({"pins": shown, "next": rest})

    def _unpin(self, call: arguments.Unpin) -> str:
        require_recording(self._workspace)
        with self._memory.writing(LOCK_SECONDS):
            return as_json({"id": pins.remove_pin(self._memory, self._workspace, call.id.strip()).id})

    def _checkpoint(self, _call: arguments.Checkpoint) -> str:
        sessions = self._caller.sessions
        with self._writing():
            if not self._memory.settings.recording:
                raise UserError(" ".join(NOT_STARTED))
            if len(sessions) > 1:
                raise UserError(AMBIGUOUS)
            if not sessions and not self._is_fixed:
                raise UserError("No log shows the session that calls, so it has nothing to make a checkpoint of.")
            if self._report.indexing:
                raise UserError("Earlier conversations are still being stored. Call again in a minute.")
            return as_json(make_checkpoint(self._memory, self._workspace, sessions[0] if sessions else None))

    def _sediment(self, call: arguments.Sediment) -> str:
        from app.core.tree.sediment import sediment

        with self._writing():
            note = sediment(
                *(self._memory, self._workspace, call.content),
                type=call.type,
                title=call.title,
                priority=call.priority or "",
                by_agent=True,
            )
        return as_json(note)

    def _use(self, call: arguments.Use) -> str:
        from app.core.tree.usage import use

        visible = self._visible()
        with self._memory.writing(LOCK_SECONDS):
            return as_json(use(self._memory, visible, call.id.strip()))

    def _visible(self) -> list[Workspace]:
        if self._workspace.muted or not self._memory.registry.read_by(self._workspace):
            require_recording(self._workspace)
        return self._memory.searchable(self._workspace)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if self._caller.is_left_out:
            raise UserError(" ".join(LEFT_OUT))
        require_recording(self._workspace)
        with self._memory.writing(LOCK_SECONDS):
            yield

    def _problems(self) -> list[Problem]:
        """Those of catching up that are the caller's business."""
        problems = [Problem(self._workspace.path, *LEFT_OUT)] if self._caller.is_left_out else []
        for problem in self._report.problems:
            if problem.path == str(self._memory.folders.data):  # its reason may start with another workspace's file
                cause = problem.reason.rpartition(": ")[2]
                problems.append(Problem(problem.path, f"New messages could not be stored: {cause}"))
            elif any(problem.path == workspace.path for workspace in self._memory.searchable(self._workspace)):
                problems.append(problem)
        return problems
