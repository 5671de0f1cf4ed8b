"""Turns each tool's arguments into an operation, and its result into JSON of a size that hosts pass on whole."""

from collections.abc import Callable
from typing import Any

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
from app.core.search_options import HITS_BY_INTENSITY, Filters, SearchOptions

# The default intensity and the highest. An agent that passes the highest asks for a larger answer.
NORMAL = 2
THOROUGH = 3
# How much `memory_read` gives by default, at each intensity.
READ_CHARS = {1: 2000, 2: 4000, 3: 12_000}
# How much `memory_expand` gives by default.
EXPAND_EVENTS = 200
EXPAND_CHARS = 12_000
# How many pins `memory_pins` lists by default.
LISTED_PINS = 20
# The size of an answer to an agent that asks for more pins than that.
MANY_PINS_BYTES = 45_000


class Answerer:
    """Answers one tool call. It has a method for each tool."""

    def __init__(self, memory: Memory, call: AgentCall) -> None:
        self._memory = memory
        self._call = call

    def answer(self, given: arguments.Arguments) -> str:
        """Run the tool that takes these arguments. Raises `NotYet` if it must be run again to get an answer."""
        methods: dict[type[arguments.Arguments], Callable[[Any], str]] = {
            arguments.Search: self._search,
            arguments.Timeline: self._timeline,
            arguments.Report: self._report,
            arguments.Read: self._read,
            arguments.Expand: self._expand,
            arguments.Pin: self._pin,
            arguments.Pins: self._pins,
            arguments.Unpin: self._unpin,
            arguments.Checkpoint: self._checkpoint,
            arguments.Sediment: self._sediment,
            arguments.Use: self._use,
        }
        return methods[type(given)](given)

    def _search(self, given: arguments.Search) -> str:
        filters = Filters(host=given.host, role=given.role or None, part=given.part or None, file=given.file)
        if not given.query.strip() and not filters:
            raise UserError("The query is empty. Pass the user's question or its key words as query, or a filter.")
        intensity = THOROUGH if given.deep else given.intensity
        options = SearchOptions(
            also=given.also,
            filters=filters,
            order=given.sort,
            cursor=given.cursor,
            days=parse_days(given.first, given.last),
            intensity=intensity or None,
            limit=given.limit or None,
        )
        result = search(self._memory, self._call, given.query, options)
        asks_for_more = intensity == THOROUGH or given.limit > HITS_BY_INTENSITY[NORMAL]
        chars = UNLIMITED if asks_for_more else SEARCH_CHARS
        # With more hits than a thorough search gives, the answer may grow in proportion.
        json_bytes = max(ANSWER_BYTES, ANSWER_BYTES * given.limit // HITS_BY_INTENSITY[THOROUGH])
        return fitted_search(result, given.cursor, chars=chars, json_bytes=json_bytes)

    def _timeline(self, given: arguments.Timeline) -> str:
        days = parse_days(given.first, given.last)
        result = browsing.timeline(self._memory, self._call, days, given.granularity)
        if not result.periods and not self._memory.settings.recording:
            result.problems.append(Problem(self._call.workspace_path, NOT_STARTED, NOT_STARTED_REMEDY))
        result.periods, result.next = page_of_periods(result.periods, given.cursor)
        answer = as_plain(result)
        # `next` is sent even when it is null, so that the agent knows that there is no more.
        answer["next"] = result.next
        if result.problems:
            answer["problems"] = result.problems
        return as_json(answer)

    def _report(self, given: arguments.Report) -> str:
        # These are seldom needed, and would slow the server's start.
        from app.agent.mcp.report_pages import page_of_report
        from app.core.operations.reports import report

        result = report(self._memory, self._call, parse_days(given.first, given.last))
        if not result.workspaces and not self._memory.settings.recording:
            result.problems.append(Problem(self._call.workspace_path, NOT_STARTED, NOT_STARTED_REMEDY))
        result.workspaces, next_cursor = page_of_report(result.workspaces, given.cursor)
        return as_json(as_plain(result) | {"next": next_cursor})

    def _read(self, given: arguments.Read) -> str:
        asks_for_more = given.chars or given.intensity == THOROUGH
        result = reading.read(
            self._memory,
            self._call,
            given.package_id,
            given.cursor,
            chars=given.chars or READ_CHARS[given.intensity],
            with_work=given.work,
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
        position, offset = parse_cursor(given.cursor)
        count = given.limit or LISTED_PINS
        # One pin beyond the page tells whether there is a next one.
        result = pins.list_pins(self._memory, self._call, given.query, part=slice(position, position + count + 1))
        shown, next_cursor = page(
            result.pins,
            (position, offset),
            count=count,
            json_bytes=MANY_PINS_BYTES if given.limit > LISTED_PINS else ENTRY_BYTES,
        )
        return as_json({"pins": shown, "next": next_cursor})

    def _unpin(self, given: arguments.Unpin) -> str:
        pin = pins.remove_pin(self._memory, self._call, given.id.strip())
        return as_json({"id": pin.id})

    def _checkpoint(self, _given: arguments.Checkpoint) -> str:
        return as_json(checkpoints.make_checkpoint(self._memory, self._call))

    def _sediment(self, given: arguments.Sediment) -> str:
        from app.core.operations.tree.notes import sediment  # It is slow to import, and seldom needed.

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
