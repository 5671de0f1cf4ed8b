"""What happened when."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from app.core.clock import Clock, DayRange, Granularity, period_start
from app.core.records import Pack
from app.core.results import Period, Timeline
from app.core.store.catalog import Catalog
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

PERIOD_TAGS = 8


class _Tally:
    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self.messages = 0
        self.tags: list[str] = []
        self.packs: dict[str, None] = {}


def timeline(
    store: Store, workspaces: Sequence[Workspace], days: DayRange | None = None, granularity: Granularity = "day"
) -> Timeline:
    """Periods with activity, oldest first. Each message counts on its own local day."""
    clock = store.clock
    days = days or DayRange()
    by_id = {workspace.id: workspace for workspace in workspaces}
    tallies: dict[date, _Tally] = {}
    for row in store.catalog.activity.packs(list(by_id), clock.span(days)):
        counts = {clock.day(row.start): row.messages}
        if clock.day(row.end) not in counts and (pack := store.placement.brain(by_id[row.brain]).load(row.file, Pack)):
            counts = Counter(clock.day(message.time) for message in pack.messages)
        for day, count in counts.items():
            if (days.first or day) <= day <= (days.last or day):
                tally = tallies.get(key := period_start(day, granularity)) or tallies.setdefault(key, _Tally())
                tally.sessions.add(row.session)
                tally.messages += count
                tally.tags += row.tags if row.id not in tally.packs else []
                tally.packs[row.id] = None
    return Timeline(
        [
            Period(start, len(t.sessions), t.messages, [tag for tag, _n in _ranked(t.tags, PERIOD_TAGS)], list(t.packs))
            for start, t in sorted(tallies.items())
        ]
    )


def packs_per_day(catalog: Catalog, clock: Clock, workspaces: Sequence[Workspace]) -> dict[date, int]:
    """A pack that runs past midnight counts on both days."""
    counts = Counter[date]()
    rows = catalog.activity.pack_times([w.id for w in workspaces], clock.span(DayRange()))
    counts.update(day for start, end in rows for day in {clock.day(start), clock.day(end)})
    return dict(counts)


def tag_counts(
    catalog: Catalog, workspaces: Sequence[Workspace], span: tuple[int, int], limit: int
) -> list[tuple[str, int]]:
    """Sub-tags with how many packs have each, most first."""
    return _ranked(catalog.activity.pack_tags([w.id for w in workspaces], span), limit)


def _ranked(tags: list[str], limit: int | None) -> list[tuple[str, int]]:
    """Spellings that differ in case count as one, under the commonest."""
    spelling: dict[str, str] = {}
    counts = Counter[str]()
    for tag, count in Counter(sorted(tags)).most_common():
        counts[spelling.setdefault(tag.lower(), tag)] += count
    return counts.most_common(limit)
