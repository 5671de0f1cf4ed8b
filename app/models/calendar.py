"""What the calendar page shows, as the core gives it. The functions run off the GUI thread."""

from calendar import monthrange
from datetime import date, timedelta

from msgspec import Struct

from app.core.clock import DayRange
from app.core.memory import Memory
from app.core.recall.cards import recent_packs
from app.core.recall.timeline import packs_per_day, period_start, tag_counts
from app.core.results import Granularity, PackCard
from app.models.state import Scope

MOST_TAGS = 120


class CalendarPeriod(Struct, frozen=True):
    """The day, week or month around a day."""

    day: date
    unit: Granularity = "day"

    @property
    def first(self) -> date:
        return period_start(self.day, self.unit)

    @property
    def last(self) -> date:
        length = {"day": 1, "week": 7, "month": monthrange(self.day.year, self.day.month)[1]}[self.unit]
        return self.first + timedelta(days=length - 1)

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last


class Filter(Struct, frozen=True):
    scope: Scope
    span: CalendarPeriod | None = None
    tags: tuple[str, ...] = ()

    @property
    def days(self) -> DayRange:
        return DayRange(self.span.first, self.span.last) if self.span else DayRange()


class PackRow(Struct):
    card: PackCard
    opens_day: bool
    """It is the first of its day in the list, so the day's name stands above it."""


def shift_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def load_days(memory: Memory, scope: Scope) -> dict[date, int]:
    return packs_per_day(memory, scope.brains(memory))


def load_tags(memory: Memory, wanted: Filter) -> list[tuple[str, int]]:
    return tag_counts(memory, wanted.scope.brains(memory), wanted.days, MOST_TAGS)


def load_packs(memory: Memory, wanted: Filter, limit: int) -> list[PackRow]:
    cards = recent_packs(memory, wanted.scope.brains(memory), wanted.days, wanted.tags, limit)
    return [PackRow(card, not n or card.end.date() != cards[n - 1].end.date()) for n, card in enumerate(cards)]
