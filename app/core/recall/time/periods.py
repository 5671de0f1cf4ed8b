"""The calendar arithmetic behind time phrases. A date that doesn't exist raises ValueError or OverflowError."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from typing import Literal, NamedTuple

Unit = Literal["day", "week", "month", "quarter", "year"]
Part = Literal["early", "mid", "late"]

# The number that stands for a month's last seven days in `week_of_month`.
LAST_WEEK = -1

_PARTS_IN_ORDER = ("early", "mid", "late")
_MONTHS_PER_UNIT = {"month": 1, "quarter": 3, "year": 12}
_DAYS_PER_UNIT = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.3, "year": 365.25}
_SHORTEST_MONTH_DAYS = 28
# A span longer than this is a quarter or more, and its thirds are whole months.
_MAX_SPLIT_BY_DAY_DAYS = 80
# The latest 29 February can be eight years back.
_MAX_CYCLES_BACK = 8
# A year outside this range, such as 1949, is taken as the topic of the question, and stays among the search words.
_SEARCHABLE_YEARS = range(1970, 2100)
_LUNAR_MONTH_DAYS = 29.530588
# The moment of one new moon, as a date's ordinal and a fraction of a day in China's time zone.
_REFERENCE_NEW_MOON = date(2000, 1, 6).toordinal() + 0.93


class Days(NamedTuple):
    """A span of days, including both ends."""

    first: date
    last: date


class Amount(NamedTuple):
    """The least and the most that a quantity such as "a few" or 两三 can mean."""

    least: float
    most: float


def shift(day: date, unit: Unit, count: int) -> date:
    """Moves a date by a number of units. If the month it lands in is too short, returns that month's last day."""
    if unit not in _MONTHS_PER_UNIT:
        return day + timedelta(days=_DAYS_PER_UNIT[unit] * count)
    months_since_year_zero = day.year * 12 + day.month - 1 + _MONTHS_PER_UNIT[unit] * count
    year, month_index = divmod(months_since_year_zero, 12)
    month = months(year, month_index + 1)
    return min(month.first + timedelta(days=day.day - 1), month.last)


def days(first: date, count: int = 1) -> Days:
    """Returns `count` days, beginning with `first`."""
    return Days(first, first + timedelta(days=count - 1))


def months(year: int, month: int, count: int = 1) -> Days:
    """Returns `count` whole months, beginning with the given one."""
    years_later, next_month_index = divmod(month - 1 + count, 12)
    day_after = date(year + years_later, next_month_index + 1, 1)
    return Days(date(year, month, 1), day_after - timedelta(days=1))


def calendar_period(today: date, unit: Unit, back: int) -> Days:
    """Returns the calendar day, week, month, quarter or year that is `back` periods before today's."""
    day = shift(today, unit, -back)
    if unit == "day":
        return days(day)
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return days(monday, 7)
    month_count = _MONTHS_PER_UNIT[unit]
    first_month = day.month - (day.month - 1) % month_count
    return months(day.year, first_month, month_count)


def ago(today: date, unit: Unit, least: float, most: float) -> Days:
    """Returns the days from `most` to `least` units ago, with a margin on both sides.

    The margin is half a unit, or a tenth for amounts below one, such as half a month or half a year.
    """
    margins_per_unit = 2 if most >= 1 else 10
    margin = timedelta(days=int(_DAYS_PER_UNIT[unit] / margins_per_unit))
    first = _units_before(today, unit, most) - margin
    last = _units_before(today, unit, least) + margin
    return Days(first, min(today, last))


def past(today: date, unit: Unit, count: float) -> Days:
    """Returns the days from `count` units ago until today."""
    return Days(_units_before(today, unit, count), today)


def hours_ago(today: date, hours: float) -> Days:
    """Returns the days on which it may have been `hours` ago, given that the time of day isn't known."""
    first = today - timedelta(days=math.ceil(hours / 24))
    last = today - timedelta(days=hours // 24)
    return Days(first, last)


def _units_before(today: date, unit: Unit, count: float) -> date:
    fraction_in_days = round(count % 1 * _DAYS_PER_UNIT[unit])
    return shift(today, unit, -int(count)) - timedelta(days=fraction_in_days)


def part_of(span: Days, part: Part | None) -> Days:
    """Returns a third of a span: ten days of a month, or whole months of a longer span. No part means all of it."""
    if not part:
        return span
    index = _PARTS_IN_ORDER.index(part)
    span_days = (span.last - span.first).days + 1
    if span_days > _MAX_SPLIT_BY_DAY_DAYS:
        # A third of a span has as many months as the span has quarters.
        month_count = round(span_days / _DAYS_PER_UNIT["quarter"])
        first = shift(span.first, "month", index * month_count)
        return months(first.year, first.month, month_count)
    part_days = 10 if span_days >= _SHORTEST_MONTH_DAYS else span_days // 3
    first = span.first + timedelta(days=index * part_days)
    if part == "late":
        return Days(first, span.last)
    return days(first, max(1, part_days))


def week_of_month(month: Days, number: int) -> Days:
    """Returns up to seven days of a month. Weeks are counted from 1 and from the month's first day, or `LAST_WEEK`."""
    if number == LAST_WEEK:
        return Days(month.last - timedelta(days=6), month.last)
    first = month.first + timedelta(weeks=number - 1)
    if first > month.last:
        raise ValueError(number)
    return Days(first, min(month.last, first + timedelta(days=6)))


def weekday(today: date, index: int, weeks_back: int | None, count: int) -> Days:
    """Returns `count` days from a day of the week, 0 being Monday. Without `weeks_back`, the latest such day."""
    if weeks_back is None:
        days_since = (today.weekday() - index) % 7
        return days(today - timedelta(days=days_since), count)
    monday = calendar_period(today, "week", weeks_back).first
    return days(monday + timedelta(days=index), count)


def yearly(today: date, year: int | None, in_year: Callable[[int], Days]) -> Days:
    """Returns the span that `in_year` gives for a year. Without a year, returns the latest one that has begun."""
    if year is None:
        return _latest_begun(today, lambda back: in_year(today.year - back))
    if year not in _SEARCHABLE_YEARS:
        raise ValueError(year)
    return in_year(year)


def latest_day_of_month(today: date, day: int) -> Days:
    """Returns the latest date, up to today, that has this number in its month."""

    def in_month(back: int) -> Days:
        month = calendar_period(today, "month", back)
        return days(month.first.replace(day=day))

    return _latest_begun(today, in_month)


def latest_part(today: date, unit: Unit, part: Part | None) -> Days:
    """Returns the latest beginning, middle or end of a week, month or year that has begun."""
    return _latest_begun(today, lambda back: part_of(calendar_period(today, unit, back), part))


def _latest_begun(today: date, cycles_back: Callable[[int], Days]) -> Days:
    """Goes back cycle by cycle, and returns the first span that exists and has begun by today."""
    for back in range(_MAX_CYCLES_BACK + 1):
        try:
            span = cycles_back(back)
        except ValueError:
            continue
        if span.first <= today:
            return span
    raise ValueError(today)


def season(year: int, index: int) -> Days:
    """Returns a northern season, 0 being spring. A winter belongs to the year of its December."""
    return months(year, month=3 + 3 * index, count=3)


def new_moon(earliest: date) -> date:
    """Returns the first new moon from a date on, to within a day. Lunar festivals are counted from a new moon."""
    lunar_months = math.ceil((earliest.toordinal() - _REFERENCE_NEW_MOON) / _LUNAR_MONTH_DAYS)
    return date.fromordinal(int(_REFERENCE_NEW_MOON + lunar_months * _LUNAR_MONTH_DAYS))
