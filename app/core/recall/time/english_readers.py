"""Turns the matches of the rules in `english` into days. Each `read_…` function is a `grammar.Reader`."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple, cast

from app.core.recall.time import periods
from app.core.recall.time.periods import Amount, Days, Part, Unit


class Holiday(NamedTuple):
    """The first day of a holiday, and how many days it is taken to last."""

    month: int
    day: int
    day_count: int


MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2, "winter": 3}
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": periods.LAST_WEEK, "final": periods.LAST_WEEK}
HOLIDAYS = {
    "christmas": Holiday(month=12, day=24, day_count=3),
    "halloween": Holiday(month=10, day=31, day_count=1),
    "thanksgiving": Holiday(month=11, day=22, day_count=7),
    "new year": Holiday(month=12, day=31, day_count=3),
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
AMOUNTS = {
    **{word: Amount(number, number) for number, word in enumerate(_NUMBER_WORDS.split(), start=1)},
    "twenty": Amount(20, 20),
    "thirty": Amount(30, 30),
    "half": Amount(0.5, 0.5),
    "couple": Amount(2, 3),
    "few": Amount(2, 5),
    "several": Amount(3, 7),
    "some": Amount(2, 7),
}

# The amount of a plural without a number, as in "weeks ago".
_BARE_PLURAL_AMOUNT = Amount(2, 6)
_PARTS: dict[str, Part] = {
    "early": "early",
    "beginning": "early",
    "start": "early",
    "mid": "mid",
    "middle": "mid",
    "late": "late",
    "end": "late",
}
# The words that ask for the latest occurrence that is over.
_PREVIOUS = ("last", "this past")


def read_ago(match: re.Match[str], today: date) -> Days:
    unit, amount = _duration(match)
    if match["half"]:
        amount = Amount(amount.least + 0.5, amount.most + 0.5)
    if unit == "hour":
        return periods.hours_ago(today, amount.most)
    return periods.ago(today, cast(Unit, unit), amount.least, amount.most)


def read_past(match: re.Match[str], today: date) -> Days:
    unit, amount = _duration(match)
    if unit == "hour":
        return Days(periods.hours_ago(today, amount.most).first, today)
    return periods.past(today, cast(Unit, unit), amount.most)


def read_calendar_period(match: re.Match[str], today: date) -> Days:
    if match["before_last"]:
        unit = match["before_last"]
        back = 2
    else:
        unit = match["unit"]
        back = 0 if match["which"] == "this" else 1
    period = periods.calendar_period(today, cast(Unit, unit), back)
    return periods.part_of(period, _part(match))


def read_part_of_period(match: re.Match[str], today: date) -> Days:
    return periods.latest_part(today, cast(Unit, match["unit"]), _part(match))


def read_weekday(match: re.Match[str], today: date) -> Days:
    _reject_future(match)
    if match["name"] == "weekend":
        index = WEEKDAYS.index("sat")
        count = 2
    else:
        index = WEEKDAYS.index(match["name"][:3])
        count = 1
    if match["anchor"]:
        weeks_back = 1 if match["anchor"] == "last" else 0
        return periods.weekday(today, index, weeks_back, count)
    latest = periods.weekday(today, index, weeks_back=None, count=count)
    if match["which"] in _PREVIOUS and latest.last >= today:
        return periods.days(latest.first - timedelta(weeks=1), count)
    return latest


def read_date(match: re.Match[str], today: date) -> Days:
    """Reads a date, or a range of days within one month."""
    month = _month(match)
    first_day = int(match["day"])
    last_day = int(match.groupdict().get("until") or match["day"])

    def in_year(year: int) -> Days:
        return Days(date(year, month, first_day), date(year, month, last_day))

    return periods.yearly(today, _year(match, today), in_year)


def read_date_with_year_last(match: re.Match[str], today: date) -> Days:
    """Reads 5/4/2026 month first and 4.5.2026 day first, unless only the other order is a date."""
    month = int(match["first"])
    day = int(match["second"])
    if month > 12 or (match["separator"] == "." and day <= 12):
        month, day = day, month
    return periods.yearly(today, _year(match, today), lambda year: periods.days(date(year, month, day)))


def read_day_of_month(match: re.Match[str], today: date) -> Days:
    return periods.latest_day_of_month(today, int(match["day"]))


def read_month(match: re.Match[str], today: date) -> Days:
    """Reads a month's name, with any week or part of that month."""

    def in_year(year: int) -> Days:
        month = periods.months(year, _month(match))
        if week := match["week"]:
            number = ORDINALS[week] if week in ORDINALS else int(week[0])
            return periods.week_of_month(month, number)
        return periods.part_of(month, _part(match))

    return _yearly_occurrence(match, today, in_year)


def read_month_in_figures(match: re.Match[str], _today: date) -> Days:
    return periods.months(int(match["year"]), int(match["month"]))


def read_season(match: re.Match[str], today: date) -> Days:
    index = SEASONS[match["name"]]
    season = _yearly_occurrence(match, today, lambda year: periods.season(year, index))
    return periods.part_of(season, _part(match))


def read_holiday(match: re.Match[str], today: date) -> Days:
    month, day, day_count = HOLIDAYS[match["name"]]
    return _yearly_occurrence(match, today, lambda year: periods.days(date(year, month, day), day_count))


def read_quarter_or_half(match: re.Match[str], today: date) -> Days:
    is_quarter = match["letter"] == "q" or match["unit"] == "quarter"
    month_count = 3 if is_quarter else 6
    number = int(match["number"]) if match["number"] else ORDINALS[match["ordinal"]]
    first_month = (number - 1) * month_count + 1
    named_year = int(match["year"]) if match["year"] else _year(match, today)
    return periods.yearly(today, named_year, lambda year: periods.months(year, first_month, month_count))


def read_year(match: re.Match[str], today: date) -> Days:
    year = int(match["anchor"])
    if year > today.year:
        # On its own, a future year such as 2048 is just a number.
        raise ValueError(year)
    return periods.part_of(periods.months(year, month=1, count=12), _part(match))


def _yearly_occurrence(match: re.Match[str], today: date, in_year: Callable[[int], Days]) -> Days:
    """Returns the occurrence of a yearly span that is meant. "Last summer" is the latest one that is over."""
    _reject_future(match)
    span = periods.yearly(today, _year(match, today), in_year)
    if match["which"] in _PREVIOUS and not match["anchor"] and span.last >= today:
        return in_year(span.first.year - 1)
    return span


def _reject_future(match: re.Match[str]) -> None:
    if match["which"] == "next":
        raise ValueError(match[0])


def _year(match: re.Match[str], today: date) -> int | None:
    """Returns the year that the group `anchor` names, as figures or as "last year" or "this year"."""
    words = match["anchor"]
    if not words:
        return None
    if words.isdigit():
        return int(words)
    return today.year - 1 if words.startswith("last") else today.year


def _month(match: re.Match[str]) -> int:
    month = match["month"]
    return int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1


def _part(match: re.Match[str]) -> Part | None:
    if not match["part"]:
        return None
    return _PARTS[match["part"].removesuffix(" of")]


def _duration(match: re.Match[str]) -> tuple[str, Amount]:
    """Returns the unit of a duration, which is "hour" or a `Unit`, and the amount of it."""
    unit = match["unit"]
    least, most = _amount(match)
    if unit == "fortnight":
        return "week", Amount(least * 2, most * 2)
    if unit == "minute":
        return "hour", Amount(least / 60, most / 60)
    return unit, Amount(least, most)


def _amount(match: re.Match[str]) -> Amount:
    """Returns the amount that the groups `least` and `most` name. Without a number, a singular unit means one."""
    bounds: list[float] = []
    for word in (match["least"], match["most"]):
        if word in AMOUNTS:
            bounds.extend(AMOUNTS[word])
        elif word:
            bounds.append(float(word))
    if bounds:
        return Amount(min(bounds), max(bounds))
    is_plural = f"{match['unit']}s" in match[0]
    return _BARE_PLURAL_AMOUNT if is_plural else Amount(1, 1)
