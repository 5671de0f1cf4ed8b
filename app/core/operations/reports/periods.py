"""Tells which days a report is asked for."""

import re
from contextlib import suppress
from datetime import date, timedelta

from app.core.clock import DayRange, parse_day
from app.core.errors import UserError
from app.core.i18n import _

DEFAULT_DAY_COUNT = 7
# A unit alone means the current one.
_CURRENT_PERIODS = {
    "day": "today",
    "week": "this week",
    "month": "this month",
    "日": "today",
    "周": "this week",
    "月": "this month",
    "日报": "today",
    "周报": "this week",
    "月报": "this month",
}
_YEAR_AND_MONTH = r"(?P<year>[12]\d{3})[-/.](?P<month>0?[1-9]|1[0-2])"
# An error message quotes at most this much of what was typed.
_MAX_QUOTED_CHARS = 40


def default_days(today: date) -> DayRange:
    return DayRange(today - timedelta(days=DEFAULT_DAY_COUNT - 1), today)


def parse_period(text: str, today: date) -> DayRange:
    """The days that a person means by a date, a month such as 2026-05, or words such as "last week" and 本月."""
    # These are slow to import, and most reports name no period.
    from app.core.recall.time.periods import months
    from app.core.recall.time.phrases import find_time_phrase

    typed = " ".join(text.split())
    if month := re.fullmatch(_YEAR_AND_MONTH, typed):
        whole_month = months(int(month["year"]), int(month["month"]))
        return DayRange(whole_month.first, whole_month.last)
    with suppress(UserError):
        day = parse_day(typed)
        return DayRange(day, day)

    words = _CURRENT_PERIODS.get(typed.lower(), typed)
    words = re.sub(r"(?<=[A-Za-z])-(?=[A-Za-z])", " ", words)  # as in last-week
    # Without a preposition, "May" and "March" could be ordinary words.
    for wording in (words, f"in {words}"):
        phrase = find_time_phrase(wording, today)
        if phrase and phrase.end == len(wording) and phrase.start <= len(wording) - len(words):
            return phrase.days
    message = _("{text!r} is not a period. Try today, yesterday, week, last week, month, last month or 2026-05.")
    raise UserError(message.format(text=typed[:_MAX_QUOTED_CHARS]))
