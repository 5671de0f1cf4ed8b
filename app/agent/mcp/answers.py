"""Turns each tool's arguments into an operation, and its result into JSON of a size that hosts pass on whole."""

from app.agent.mcp import arguments
from app.agent.mcp.answer_limits import ANSWER_BYTES, ENTRY_BYTES, SEARCH_CHARS, fitted_search, page_of_periods
from app.core.clock import parse_days
from app.core.errors import Problem, UserError
from app.core.operations import browsing, checkpoints, pins, reading
from app.core.operations.agent_access import NOT_STARTED, NOT_STARTED_REMEDY
from app.core.operations.agent_calls import AgentCall
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.paging import UNLIMITED, page, parse_cursor
from app.core.results import as_json, as_plain
from app.core.search_options import HITS, SearchOptions

# How much `memory_read` gives by default, at each intensity.
READ_CHARS = {1: 2000, 2: 4000, 3: 12_000}
EXPAND_EVENTS = 200
EXPAND_CHARS = 12_000
LISTED_PINS = 20
# The size of an answer to an agent that asks for more pins than that.
MANY_PINS_BYTES = 45_000


class Answers:
    def __init__(self, memory: Memory, call: AgentCall) -> None:
        self._memory = memory
        self._call = call

    def to(self, given: arguments.Arguments) -> str:
        """Each class of arguments has the method of its name. Raises `NotYet` if the call needs another step."""
        method = getattr(self, f"_{type(given).__name__.lower()}")
        answer: str = method(given)
        return answer

    def _search(self, given: arguments.Search) -> str:
        if not given.query.strip():
            raise UserError("The query is empty. Pass the user's question, or its key words.")
        intensity = 3 if given.deep else given.intensity
        options = SearchOptions(
            days=parse_days(given.first, given.last),
            intensity=intensity or None,
            limit=given.limit or None,
        )
        result = search(self._memory, self._call, given.query, options)
        asks_for_more = intensity == 3 or given.limit > HITS[2]
        json_bytes = max(ANSWER_BYTES, ANSWER_BYTES * given.limit // HITS[3])
        return fitted_search(result, UNLIMITED if asks_for_more else SEARCH_CHARS, json_bytes)

    def _timeline(self, given: arguments.Timeline) -> str:
        result = browsing.timeline(self._memory, self._call, parse_days(given.first, given.last), given.granularity)
        if not result.periods and not self._memory.settings.recording:
            result.problems.append(Problem(self._call.workspace_path, NOT_STARTED, NOT_STARTED_REMEDY))
        result.periods, result.next = page_of_periods(result.periods, given.cursor)
        answer = as_plain(result)
        answer["next"] = result.next  # even when it is null, so that the agent knows that this is all
        if result.problems:
            answer["problems"] = result.problems
        return as_json(answer)

    def _read(self, given: arguments.Read) -> str:
        asks_for_more = given.chars or given.intensity == 3
        result = reading.read(
            self._memory,
            self._call,
            given.package_id,
            given.cursor,
            chars=given.chars or READ_CHARS[given.intensity],
            json_bytes=None if asks_for_more else ENTRY_BYTES,
        )
        return as_json(result)

    def _expand(self, given: arguments.Expand) -> str:
        asks_for_more = given.max_chars or given.max_events > EXPAND_EVENTS
        result = reading.expand(
            self._memory,
            self._call,
            given.package_id,
            given.cursor,
            chars=given.max_chars or EXPAND_CHARS,
            count=given.max_events or EXPAND_EVENTS,
            json_bytes=None if asks_for_more else ENTRY_BYTES,
        )
        return as_json(result)

    def _pin(self, given: arguments.Pin) -> str:
        pin = pins.add_pin(self._memory, self._call, given.text, given.tags)
        return as_json({"id": pin.id})

    def _pins(self, given: arguments.Pins) -> str:
        result = pins.list_pins(self._memory, self._call, given.query)
        position, offset = parse_cursor(given.cursor)
        shown, next_cursor = page(
            result.pins[position:],
            (position, offset),
            count=given.limit or LISTED_PINS,
            json_bytes=MANY_PINS_BYTES if given.limit > LISTED_PINS else ENTRY_BYTES,
        )
        return as_json({"pins": shown, "next": next_cursor})

    def _unpin(self, given: arguments.Unpin) -> str:
        pin = pins.remove_pin(self._memory, self._call, given.id.strip())
        return as_json({"id": pin.id})

    def _checkpoint(self, _given: arguments.Checkpoint) -> str:
        return as_json(checkpoints.make_checkpoint(self._memory, self._call))

    def _sediment(self, given: arguments.Sediment) -> str:
        from app.core.operations.tree.notes import sediment  # slow to import, and most agents never need it

        note = sediment(
            self._memory,
            self._call,
            given.content,
            type=given.type,
            title=given.title,
            priority=given.priority or "",
            by_agent=True,
        )
        return as_json(note)

    def _use(self, given: arguments.Use) -> str:
        from app.core.operations.tree.notes import use_note

        return as_json(use_note(self._memory, self._call, given.id.strip()))
