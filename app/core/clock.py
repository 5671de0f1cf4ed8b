"""The time and the time zone. Stored times are Unix milliseconds; people see local ones."""

import re
import time
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial
from typing import Literal, Self

from msgspec import Struct

from app.core.errors import UserError
from app.core.i18n import _

DAY_MS = 86_400_000
# The start of the year 3000, which is the latest time that every platform can convert.
LATEST_MS = 32_503_680_000_000
# The range of days that can be converted in every time zone.
FIRST_DAY = date(1970, 1, 3)
LAST_DAY = date(2999, 12, 30)

# Matches 2026-05-04, 2026/5/4, 2026.5.4 and 2026年5月4日.
_TYPED_DATE = r"""
    (?P<year>\d{4})  [-/.年]
    (?P<month>\d\d?) [-/.月]
    (?P<day>\d\d?)   [日号]?
"""
# An error message quotes at most this much of what was typed.
_MAX_QUOTED_CHARS = 40

Granularity = Literal["day", "week", "month"]


class DayRange(Struct, frozen=True, rename={"first": "from", "last": "to"}):
    """Local days, both ends included. An end that is None is open."""

    first: date | None = None
    last: date | None = None


class Clock:
    """Tells the time, and converts between stored times and local ones. Without a `zone`, the system's applies."""

    def __init__(self, seconds: Callable[[], float] = time.time, zone: tzinfo | None = None) -> None:
        self._seconds = seconds
        self._zone = zone

    @classmethod
    def starting_at(cls, moment: datetime) -> Self:
        """A clock in the zone of `moment` that runs on from there. It can be pickled for a worker process."""
        shift_seconds = moment.timestamp() - time.time()
        return cls(partial(_shifted_time, shift_seconds), moment.tzinfo)

    def now(self) -> int:
        """The current time in Unix milliseconds."""
        return int(self._seconds() * 1000)

    def today(self) -> date:
        return self.day(self.now())

    def local(self, ms: int) -> datetime:
        return datetime.fromtimestamp(ms / 1000, UTC).astimezone(self._zone)

    def day(self, ms: int) -> date:
        return datetime.fromtimestamp(ms / 1000, self._zone).date()

    def day_start(self, day: date) -> int:
        """The first millisecond of a local day."""
        day = min(max(day, FIRST_DAY), LAST_DAY)
        return int(datetime(day.year, day.month, day.day, tzinfo=self._zone).timestamp() * 1000)

    def span(self, days: DayRange) -> tuple[int, int]:
        """The first and last millisecond of `days`."""
        start = self.day_start(days.first) if days.first else 0
        if not days.last:
            return start, LATEST_MS
        day_after = min(days.last, LAST_DAY) + timedelta(days=1)
        return start, self.day_start(day_after) - 1


def _shifted_time(shift_seconds: float) -> float:
    return time.time() + shift_seconds


def parse_day(text: str) -> date:
    """A date with the year first, as people type it: 2026-05-04, 2026/5/4, 20260504, 2026年5月4日."""
    typed = unicodedata.normalize("NFKC", text).strip()
    try:
        if match := re.fullmatch(_TYPED_DATE, typed, re.VERBOSE):
            return date(int(match["year"]), int(match["month"]), int(match["day"]))
        return datetime.fromisoformat(typed).date()
    except ValueError:
        message = _("{text!r} is not a date. Write it as YYYY-MM-DD.").format(text=text[:_MAX_QUOTED_CHARS])
        raise UserError(message) from None


def parse_days(first: str | None, last: str | None) -> DayRange:
    """The range between two typed dates. An end that is not given stays open."""
    first_day = parse_day(first) if first else None
    last_day = parse_day(last) if last else None
    if first_day and last_day and first_day > last_day:
        raise UserError(_("The range starts on {0}, after its end on {1}. Swap the dates.").format(first, last))
    return DayRange(first_day, last_day)


def period_start(day: date, granularity: Granularity) -> date:
    """The first day of the day, week or month that holds `day`. Weeks start on Monday."""
    if granularity == "week":
        return day - timedelta(days=day.weekday())
    if granularity == "month":
        return day.replace(day=1)
    return day
