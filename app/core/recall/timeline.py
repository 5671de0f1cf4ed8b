"""What happened when."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

import msgspec

from app.core.clock import DayRange
from app.core.memory import Memory
from app.core.records import Pack
from app.core.results import Granularity, Period, Timeline
from app.core.store.workspaces import Workspace

PERIOD_TAGS = 8
IN_SPAN = "kind = 'pack' AND brain IN (SELECT value FROM json_each(?)) AND end >= ? AND start <= ?"
_tags = msgspec.json.Decoder(list[str]).decode


class _Tally:
    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self.messages = 0
        self.tags: list[str] = []
        self.packs: dict[str, None] = {}


def period_start(day: date, granularity: Granularity) -> date:
    if granularity == "week":
        return day - timedelta(days=day.weekday())
    return day.replace(day=1) if granularity == "month" else day


def timeline(
    memory: Memory, workspaces: Sequence[Workspace], days: DayRange | None = None, granularity: Granularity = "day"
) -> Timeline:
    """Periods with activity, oldest first. Each message counts on its own local day."""
    clock = memory.clock
    days = days or DayRange()
    by_id = {workspace.id: workspace for workspace in workspaces}
    query = f"SELECT brain, id, file, session, start, end, messages, tags FROM items WHERE {IN_SPAN} ORDER BY start"
    tallies: dict[date, _Tally] = {}
    for brain, id, file, session, start, end, messages, tags in memory.catalog.rows(
        query, list(by_id), *clock.span(days)
    ):
        counts = {clock.day(start): messages}
        if clock.day(end) not in counts and (pack := memory.brain(by_id[brain]).load(file, Pack)):
            counts = Counter(clock.day(message.time) for message in pack.messages)
        for day, count in counts.items():
            if (days.first or day) <= day <= (days.last or day):
                tally = tallies.get(key := period_start(day, granularity)) or tallies.setdefault(key, _Tally())
                tally.sessions.add(session)
                tally.messages += count
                tally.tags += _tags(tags) if id not in tally.packs else []
                tally.packs[id] = None
    return Timeline(
        [
            Period(start, len(t.sessions), t.messages, [tag for tag, _n in _ranked(t.tags, PERIOD_TAGS)], list(t.packs))
            for start, t in sorted(tallies.items())
        ]
    )


def packs_per_day(memory: Memory, workspaces: Sequence[Workspace], days: DayRange | None = None) -> dict[date, int]:
    """A pack that runs past midnight counts on both days."""
    clock = memory.clock
    counts = Counter[date]()
    rows = memory.catalog.rows(
        f"SELECT start, end FROM items WHERE {IN_SPAN}", [w.id for w in workspaces], *clock.span(days or DayRange())
    )
    counts.update(day for start, end in rows for day in {clock.day(start), clock.day(end)})
    return dict(counts)


def tag_counts(
    memory: Memory, workspaces: Sequence[Workspace], days: DayRange | None = None, limit: int | None = None
) -> list[tuple[str, int]]:
    """Sub-tags with how many packs have each, most first."""
    span = memory.clock.span(days or DayRange())
    rows = memory.catalog.rows(f"SELECT tags FROM items WHERE {IN_SPAN}", [w.id for w in workspaces], *span)
    return _ranked([tag for (tags,) in rows for tag in _tags(tags)], limit)


def _ranked(tags: list[str], limit: int | None) -> list[tuple[str, int]]:
    """Spellings that differ in case count as one, under the commonest."""
    spelling: dict[str, str] = {}
    counts = Counter[str]()
    for tag, count in Counter(sorted(tags)).most_common():
        counts[spelling.setdefault(tag.lower(), tag)] += count
    return counts.most_common(limit)
