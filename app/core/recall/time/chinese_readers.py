"""Turns the matches of the rules in `chinese` into days. Each `read_…` function is a `grammar.Reader`."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from app.core.recall.time import periods
from app.core.recall.time.chinese_numbers import parse_amount, parse_number
from app.core.recall.time.periods import Amount, Days, Part, Unit


class Holiday(NamedTuple):
    """When a holiday begins, and how many days it is taken to last."""

    month: int
    day: int
    day_count: int
    # A lunar festival begins this many days after the first new moon from `month` and `day` on.
    days_after_new_moon: int | None = None

    def in_year(self, year: int) -> Days:
        """Returns the days of the holiday in a year."""
        first = date(year, self.month, self.day)
        if self.days_after_new_moon is not None:
            first = periods.new_moon(first) + timedelta(days=self.days_after_new_moon)
        return periods.days(first, self.day_count)


HOLIDAYS = {
    "元旦": Holiday(month=1, day=1, day_count=3),
    "春节": Holiday(month=1, day=21, day_count=10, days_after_new_moon=-2),
    "清明": Holiday(month=4, day=4, day_count=3),
    "五一": Holiday(month=5, day=1, day_count=5),
    "端午": Holiday(month=5, day=23, day_count=5, days_after_new_moon=2),
    "暑假": Holiday(month=7, day=1, day_count=62),
    "中秋": Holiday(month=8, day=25, day_count=5, days_after_new_moon=12),
    "国庆": Holiday(month=10, day=1, day_count=7),
    "双十一": Holiday(month=11, day=11, day_count=1),
    "圣诞": Holiday(month=12, day=24, day_count=3),
    "寒假": Holiday(month=1, day=15, day_count=42),
}
HOLIDAYS |= {"过年": HOLIDAYS["春节"], "劳动节": HOLIDAYS["五一"], "双11": HOLIDAYS["双十一"]}

_UNITS: dict[str, Unit] = {
    "天": "day",
    "日": "day",
    "周": "week",
    "星期": "week",
    "礼拜": "week",
    "月": "month",
    "季度": "quarter",
    "年": "year",
}
_HOURS_OR_MINUTES = ("小时", "钟头", "分钟")
_PARTS: dict[str, Part] = {
    "初": "early",
    "头": "early",
    "上": "early",
    "中": "mid",
    "底": "late",
    "末": "late",
    "下": "late",
    "尾": "late",
}
# The first month and the number of months of each part of a year. 年初 and 年底 are shorter than a third of it.
_MONTHS_OF_PART = {"early": (1, 3), "mid": (5, 4), "late": (11, 2)}
# How many days, weeks, months or years back a word points, by its first character.
_PERIODS_BACK = {"今": 0, "本": 0, "这": 0, "昨": 1, "去": 1, "前": 2, "明": -1, "后": -2, "下": -1}
_SEASONS = "春夏秋冬"
_SATURDAY = 5
_SUNDAY = 6


def read_named_day(match: re.Match[str], today: date) -> Days:
    first = today - timedelta(days=_periods_back(match[0]))
    # Last night may have gone on past midnight.
    is_last_night = re.match("昨.?[晚夜]", match[0])
    return periods.days(first, count=2 if is_last_night else 1)


def read_ago(match: re.Match[str], today: date) -> Days:
    least, most = _amount(match)
    if match["unit"] in _HOURS_OR_MINUTES:
        hours = most / 60 if match["unit"] == "分钟" else most
        return periods.hours_ago(today, hours)
    return periods.ago(today, _UNITS[match["unit"]], least, most)


def read_past(match: re.Match[str], today: date) -> Days:
    if match["unit"] in _HOURS_OR_MINUTES:
        return Days(read_ago(match, today).first, today)
    return periods.past(today, _UNITS[match["unit"]], _amount(match).most)


def read_preceding(match: re.Match[str], today: date) -> Days:
    """Reads 前两天 or 前几个月, which mean some time in that many days or months before today."""
    unit = _UNITS[match["unit"]]
    # In 前两天, 两 is no more exact than 几. Both mean up to a week.
    is_few_days = unit == "day" and match["amount"] in ("两", "几", "两几")
    count = 7 if is_few_days else _amount(match).most
    yesterday = today - timedelta(days=1)
    return Days(periods.past(today, unit, count).first, yesterday)


def read_week(match: re.Match[str], today: date) -> Days:
    """Reads a week, a day of the week or a weekend."""
    weeks_back = _past_periods_back(match["anchor"]) if match["anchor"] else None
    weekday = match["weekday"]
    if not weekday:
        return periods.calendar_period(today, "week", weeks_back or 0)
    if weekday == "末":
        weekend = periods.weekday(today, _SATURDAY, weeks_back, count=2)
        if weekend.first <= today:
            return weekend
        # Before Saturday, 这周末 is taken to be the latest weekend.
        return periods.weekday(today, _SATURDAY, weeks_back=None, count=2)
    index = _SUNDAY if weekday in "日天" else parse_number(weekday) - 1
    return periods.weekday(today, index, weeks_back, count=1)


def read_named_month(match: re.Match[str], today: date) -> Days:
    month = 1 if match["month"] == "元" else parse_number(match["month"])

    def in_year(year: int) -> Days:
        return _within_month(periods.months(year, month), match)

    return periods.yearly(today, _year(match, today), in_year)


def read_relative_month(match: re.Match[str], today: date) -> Days:
    month = periods.calendar_period(today, "month", _past_periods_back(match["anchor"]))
    return _within_month(month, match)


def read_part_of_month(match: re.Match[str], today: date) -> Days:
    return periods.latest_part(today, "month", _part(match))


def read_day_of_month(match: re.Match[str], today: date) -> Days:
    return periods.latest_day_of_month(today, parse_number(match["day"]))


def read_year(match: re.Match[str], today: date) -> Days:
    """Reads a year, or a half or another part of a year."""

    def in_year(year: int) -> Days:
        if match["half"]:
            first_month = 1 if match["half"] == "上" else 7
            return periods.months(year, first_month, count=6)
        if part := _part(match):
            first_month, count = _MONTHS_OF_PART[part]
            return periods.months(year, first_month, count)
        return periods.months(year, month=1, count=12)

    return periods.yearly(today, _year(match, today), in_year)


def read_numbered_quarter(match: re.Match[str], today: date) -> Days:
    number = parse_number(match["number"] or match["q_number"])
    first_month = 3 * (number - 1) + 1
    return periods.yearly(today, _year(match, today), lambda year: periods.months(year, first_month, count=3))


def read_relative_quarter(match: re.Match[str], today: date) -> Days:
    return periods.calendar_period(today, "quarter", _past_periods_back(match["anchor"]))


def read_season(match: re.Match[str], today: date) -> Days:
    index = _SEASONS.index(match["season"])
    named_year = _year(match, today)
    if named_year and match["season"] == "冬" and today.month <= 2 and match["anchor"][0] in "大前今去":
        # In January and February, 今年冬天 is the winter that began last year, and 去年冬天 the one before it.
        named_year -= 1
    return periods.yearly(today, named_year, lambda year: periods.season(year, index))


def read_holiday(match: re.Match[str], today: date) -> Days:
    return periods.yearly(today, _year(match, today), HOLIDAYS[match["name"]].in_year)


def _amount(match: re.Match[str]) -> Amount:
    qualifiers = match["before_unit"] + (match["after_unit"] or "")
    return parse_amount(match["amount"], qualifiers)


def _periods_back(word: str) -> int:
    """Returns how many periods back a word points: 2 for 上上, 3 for 大前天, and less than 0 for the future."""
    if "上" in word:
        return word.count("上")
    return word.count("大") + _PERIODS_BACK[word.lstrip("大")[0]]


def _past_periods_back(word: str) -> int:
    """Returns `_periods_back`, but raises ValueError for a word that points to the future."""
    back = _periods_back(word)
    if back < 0:
        raise ValueError(back)
    return back


def _year(match: re.Match[str], today: date) -> int | None:
    """Returns the year that the group `anchor` names, as in 去年, 2025年 or 25年."""
    words = match["anchor"]
    if not words:
        return None
    # A year that is named relative to this one, such as 前年 or 去年.
    if words[0] in "大前今去明后本上":
        return today.year - _past_periods_back(words)
    year = parse_number(words.rstrip(" 年"))
    return year + 2000 if year < 100 else year


def _part(match: re.Match[str]) -> Part | None:
    if not match["part"]:
        return None
    return _PARTS[match["part"].lstrip("年月")[0]]


def _within_month(month: Days, match: re.Match[str]) -> Days:
    """Returns the day, the week or the part of a month that is named, or else the whole month."""
    if match["day"]:
        return periods.days(month.first.replace(day=parse_number(match["day"])))
    if match["week"]:
        return periods.week_of_month(month, parse_number(match["week"]))
    if match["last_week"]:
        return periods.week_of_month(month, periods.LAST_WEEK)
    return periods.part_of(month, _part(match))
