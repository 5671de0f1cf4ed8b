"""The calendar arithmetic behind time phrases. A date that doesn't exist raises ValueError or OverflowError."""

import math
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Literal, NamedTuple

Unit = Literal["day", "week", "month", "quarter", "year"]
Part = Literal["early", "mid", "late"]

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.3, "year": 365.25}
_LUNAR_MONTH = 29.530588
_A_NEW_MOON = date(2000, 1, 6).toordinal() + 0.93  # in China's time zone


class Days(NamedTuple):
    first: date
    last: date


class Rule(NamedTuple):
    """One way of naming a time."""

    cues: str
    """Words, separated by spaces. The pattern is compiled only for a text that holds one of them."""
    pattern: str
    read: Callable[[re.Match[str], date], Days]
    cycle: Unit | None = None
    """How often that time comes round, unless the pattern's group `anchor` ties it down."""
    doubt: str | None = None
    """Where this matches too, the words are a time only after a preposition or in a range."""


class Grammar(NamedTuple):
    """A language's rules, and its words around a time. The groups `since`, `before` and `after` change the range."""

    rules: list[Rule]
    lead: str
    joint: str
    tail: str


def shift(day: date, unit: Unit, count: int) -> date:
    if unit not in _MONTHS:
        return day + timedelta(days=_DAYS[unit] * count)
    year, month = divmod(day.year * 12 + day.month - 1 + _MONTHS[unit] * count, 12)
    return min(date(year, month + 1, 1) + timedelta(days=day.day - 1), months(year, month + 1).last)


def days(first: date, count: int = 1) -> Days:
    return Days(first, first + timedelta(days=count - 1))


def months(year: int, month: int, count: int = 1) -> Days:
    years, next_month = divmod(month - 1 + count, 12)
    return Days(date(year, month, 1), date(year + years, next_month + 1, 1) - timedelta(days=1))


def period(today: date, unit: Unit, back: int = 0) -> Days:
    """The calendar day, week, month, quarter or year that lies `back` before today's."""
    day = shift(today, unit, -back)
    if unit in _MONTHS:
        return months(day.year, day.month - (day.month - 1) % _MONTHS[unit], _MONTHS[unit])
    return days(day - timedelta(days=day.weekday()), 7) if unit == "week" else days(day)


def ago(today: date, unit: Unit, least: float, most: float) -> Days:
    """About that long ago: half a unit to either side, and less for half a month or half a year."""
    margin = timedelta(days=int(_DAYS[unit] / (2 if most >= 1 else 10)))
    return Days(_back(today, unit, most) - margin, min(today, _back(today, unit, least) + margin))


def days_back(least: int, most: int) -> Callable[[re.Match[str], date], Days]:
    """The reading of a fixed phrase."""
    return lambda _match, today: ago(today, "day", least, most)


def past(today: date, unit: Unit, count: float) -> Days:
    return Days(_back(today, unit, count), today)


def hours_ago(today: date, hours: float) -> Days:
    """The time of day isn't known, so that may have been before midnight."""
    return Days(today - timedelta(days=math.ceil(hours / 24)), today - timedelta(days=hours // 24))


def _back(today: date, unit: Unit, count: float) -> date:
    return shift(today, unit, -int(count)) - timedelta(days=round(count % 1 * _DAYS[unit]))


def part_of(span: Days, part: Part | None) -> Days:
    """A third of a span: ten days of a month, or whole months of a longer one."""
    if not part:
        return span
    index = ("early", "mid", "late").index(part)
    length = (span.last - span.first).days + 1
    if length > 80:
        count = round(length / _DAYS["quarter"])
        first = shift(span.first, "month", index * count)
        return months(first.year, first.month, count)
    third = 10 if length >= 28 else length // 3
    first = span.first + timedelta(days=index * third)
    return Days(first, span.last) if part == "late" else days(first, max(1, third))


def week_of(month: Days, number: int) -> Days:
    """Seven days of a month, counted from 1. The last are -1."""
    first = month.last - timedelta(days=6) if number < 0 else month.first + timedelta(weeks=number - 1)
    if first > month.last:
        raise ValueError(number)
    return Days(first, min(month.last, first + timedelta(days=6)))


def weekday(today: date, index: int, weeks_back: int | None, count: int = 1) -> Days:
    """`count` days from a day of the week, 0 being Monday. With no week named, the latest."""
    if weeks_back is None:
        return days(today - timedelta(days=(today.weekday() - index) % 7), count)
    return days(period(today, "week", weeks_back).first + timedelta(days=index), count)


def yearly(today: date, year: int | None, in_year: Callable[[int], Days]) -> Days:
    """A span in the given year, or else the latest that has begun."""
    if year is not None:
        return in_year(checked_year(year))
    return _latest(today, lambda back: in_year(today.year - back))


def day_of_month(today: date, day: int) -> Days:
    return _latest(today, lambda back: days(period(today, "month", back).first.replace(day=day)))


def latest_part(today: date, unit: Unit, part: Part | None) -> Days:
    return _latest(today, lambda back: part_of(period(today, unit, back), part))


def begun_year(today: date, year: int) -> Days:
    """A bare 2048 is a number."""
    if year > today.year:
        raise ValueError(year)
    return months(year, 1, 12)


def _latest(today: date, going_back: Callable[[int], Days]) -> Days:
    for back in range(9):  # a 29 February can be eight years back
        try:
            if (span := going_back(back)).first <= today:
                return span
        except ValueError:
            continue
    raise ValueError(today)


def checked_year(year: int) -> int:
    """Nothing was recorded in 1949: such a year is what the question is about, and stays among its words."""
    if not 1970 <= year < 2100:
        raise ValueError(year)
    return year


def season(year: int, index: int) -> Days:
    """Northern seasons, 0 being spring. A winter belongs to the year of its December."""
    return months(year, 3 + 3 * index, 3)


def new_moon(earliest: date) -> date:
    """The first new moon from a day on, to within a day. Lunar festivals are counted from one."""
    moons = math.ceil((earliest.toordinal() - _A_NEW_MOON) / _LUNAR_MONTH)
    return date.fromordinal(int(_A_NEW_MOON + moons * _LUNAR_MONTH))
