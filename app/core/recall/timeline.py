"""Counts the stored activity by period, by day and by tag."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from app.core.clock import Clock, DayRange, Granularity, period_start
from app.core.records import Pack
from app.core.results import Period, Timeline
from app.core.store.catalog import Catalog
from app.core.store.catalog.activity import PackActivity
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

MAX_TAGS_PER_PERIOD = 8


class _PeriodTotals:
    """Adds up the activity of one day, week or month."""

    def __init__(self) -> None:
        self._sessions: set[str] = set()
        self._messages = 0
        self._tags: list[str] = []
        # The keys serve as an ordered set.
        self._pack_ids: dict[str, None] = {}

    def add(self, pack: PackActivity, messages: int) -> None:
        """Count the messages that a pack has on one day. The pack and its tags count only once."""
        self._sessions.add(pack.session)
        self._messages += messages
        if pack.id not in self._pack_ids:
            self._pack_ids[pack.id] = None
            self._tags += pack.tags

    def as_period(self, start: date) -> Period:
        return Period(
            start=start,
            sessions=len(self._sessions),
            messages=self._messages,
            tags=[tag for tag, _count in _most_common_tags(self._tags, MAX_TAGS_PER_PERIOD)],
            packs=list(self._pack_ids),
        )


def timeline(
    store: Store, workspaces: Sequence[Workspace], days: DayRange | None = None, granularity: Granularity = "day"
) -> Timeline:
    """The periods with activity, oldest first. Each message counts on its own local day."""
    days = days or DayRange()
    first_day = days.first or date.min
    last_day = days.last or date.max
    workspaces_by_id = {workspace.id: workspace for workspace in workspaces}
    totals: dict[date, _PeriodTotals] = defaultdict(_PeriodTotals)
    for pack in store.catalog.activity.packs(list(workspaces_by_id), store.clock.span(days)):
        for day, messages in _messages_per_day(store, workspaces_by_id[pack.brain], pack).items():
            if first_day <= day <= last_day:
                totals[period_start(day, granularity)].add(pack, messages)
    return Timeline([totals[start].as_period(start) for start in sorted(totals)])


def packs_per_day(catalog: Catalog, clock: Clock, workspaces: Sequence[Workspace]) -> dict[date, int]:
    """How many packs each day has. A pack that runs past midnight counts on both its first and its last day."""
    brain_ids = [workspace.id for workspace in workspaces]
    days: list[date] = []
    for start, end in catalog.activity.pack_times(brain_ids, clock.span(DayRange())):
        days.extend({clock.day(start), clock.day(end)})
    return dict(Counter(days))


def tag_counts(
    catalog: Catalog, workspaces: Sequence[Workspace], span: tuple[int, int], limit: int
) -> list[tuple[str, int]]:
    """Tags with the number of packs that have each, most frequent first."""
    brain_ids = [workspace.id for workspace in workspaces]
    return _most_common_tags(catalog.activity.pack_tags(brain_ids, span), limit)


def _messages_per_day(store: Store, workspace: Workspace, activity: PackActivity) -> Mapping[date, int]:
    """How many of a pack's messages fall on each day.

    The pack's file is read only if it runs past midnight. If it cannot be read, all messages count on its first day.
    """
    first_day = store.clock.day(activity.start)
    if store.clock.day(activity.end) != first_day:
        pack = store.placement.brain(workspace).load_readable(activity.file, Pack, errors=[])
        if pack:
            return Counter(store.clock.day(message.time) for message in pack.messages)
    return {first_day: activity.messages}


def _most_common_tags(tags: list[str], limit: int) -> list[tuple[str, int]]:
    """Count tags. Spellings that differ in case count as one, under the commonest spelling."""
    spellings: dict[str, str] = {}
    counts = Counter[str]()
    # Sorting puts equally frequent tags in a stable order.
    for tag, count in Counter(sorted(tags)).most_common():
        spelling = spellings.setdefault(tag.lower(), tag)
        counts[spelling] += count
    return counts.most_common(limit)
