"""The data of the Calendar page. The `load_` functions run off the GUI thread."""

from calendar import monthrange
from datetime import date, timedelta

from msgspec import Struct

from app.core.clock import DayRange, Granularity, period_start
from app.core.operations.access import Scope
from app.core.operations.browsing import packs_per_day, recent_packs, tag_counts
from app.core.operations.memory import Memory
from app.core.results import PackCard

MAX_TAGS = 120


class CalendarPeriod(Struct, frozen=True):
    """The day, week or month that contains `day`."""

    day: date
    unit: Granularity = "day"

    @property
    def first(self) -> date:
        return period_start(self.day, self.unit)

    @property
    def last(self) -> date:
        if self.unit == "month":
            return self.day.replace(day=_days_in_month(self.day.year, self.day.month))
        if self.unit == "week":
            return self.first + timedelta(days=6)
        return self.first

    def contains(self, day: date) -> bool:
        return self.first <= day <= self.last


class PackFilter(Struct, frozen=True):
    """Which packs the page lists."""

    scope: Scope
    # With no period, the most recent packs are listed.
    period: CalendarPeriod | None = None
    # A pack must have all of these tags.
    tags: tuple[str, ...] = ()

    @property
    def days(self) -> DayRange:
        if self.period is None:
            return DayRange()
        return DayRange(self.period.first, self.period.last)

    @property
    def is_active(self) -> bool:
        """Whether a period or a tag narrows the list."""
        return bool(self.period or self.tags)


class PackRow(Struct):
    """A row of the list of packs."""

    card: PackCard
    # Whether it is the first row of its day, above which the day's name is drawn.
    is_first_of_day: bool


def shift_months(day: date, months: int) -> date:
    """Return the same day so many months later, or the last day of that month if it is shorter."""
    year, month_index = divmod(day.year * 12 + day.month - 1 + months, 12)
    month = month_index + 1
    return date(year, month, min(day.day, _days_in_month(year, month)))


def load_day_counts(memory: Memory, scope: Scope) -> dict[date, int]:
    """Return the number of packs on each day that has any."""
    return packs_per_day(memory, scope)


def load_tag_counts(memory: Memory, pack_filter: PackFilter) -> dict[str, int]:
    """Return the number of packs with each tag in the filter's period, the most used tag first."""
    return dict(tag_counts(memory, pack_filter.scope, pack_filter.days, MAX_TAGS))


def load_packs(memory: Memory, pack_filter: PackFilter, limit: int) -> list[PackRow]:
    """Return the packs that pass the filter, newest first."""
    rows = []
    previous_day = None
    for card in recent_packs(memory, pack_filter.scope, pack_filter.days, pack_filter.tags, limit):
        day = card.end.date()
        rows.append(PackRow(card, is_first_of_day=day != previous_day))
        previous_day = day
    return rows


def _days_in_month(year: int, month: int) -> int:
    _first_weekday, days = monthrange(year, month)
    return days
