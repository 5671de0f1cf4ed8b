"""Lists and counts of what is stored, by time."""

from collections.abc import Sequence
from datetime import date

from app.core.clock import DayRange, Granularity
from app.core.operations.access import Access, Requester
from app.core.operations.memory import Memory
from app.core.recall import cards
from app.core.recall import timeline as activity
from app.core.results import PackCard, SessionCard, Timeline


def timeline(memory: Memory, requester: Requester, days: DayRange, granularity: Granularity = "day") -> Timeline:
    """The periods with activity, oldest first."""

    def read(access: Access) -> Timeline:
        result = activity.timeline(memory.store, access.listed(), days, granularity)
        result.indexing = access.is_indexing
        if not result.periods:
            result.problems = access.problems()
        return result

    return memory.read(requester, read)


def packs_per_day(memory: Memory, requester: Requester) -> dict[date, int]:
    """How many packs each day has. Days without any are left out."""
    store = memory.store
    return memory.read(requester, lambda access: activity.packs_per_day(store.catalog, store.clock, access.listed()))


def tag_counts(memory: Memory, requester: Requester, days: DayRange, limit: int) -> list[tuple[str, int]]:
    """Tags with the number of packs that have each, most frequent first."""

    def read(access: Access) -> list[tuple[str, int]]:
        return activity.tag_counts(memory.store.catalog, access.listed(), memory.clock.span(days), limit)

    return memory.read(requester, read)


def recent_packs(
    memory: Memory, requester: Requester, days: DayRange, tags: Sequence[str], limit: int
) -> list[PackCard]:
    """The packs in `days` that have all the `tags`, newest first."""
    return memory.read(requester, lambda access: cards.recent_packs(memory.store, access.listed(), days, tags, limit))


def sessions(memory: Memory, requester: Requester) -> list[SessionCard]:
    """The stored sessions, newest first."""
    return memory.read(requester, lambda access: cards.sessions(memory.store, access.listed()))
