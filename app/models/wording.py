"""Dates and counts as the window words them."""

from datetime import date, datetime, timedelta
from pathlib import Path

from PySide6.QtCore import QLocale

from app.core.clock import DayRange
from app.core.hosts import HOST_LABELS
from app.core.i18n import _, language, ngettext

HALF_A_YEAR = 183


def locale() -> QLocale:
    return QLocale("zh_CN" if language() == "zh" else "en_US")


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def month_name(month: int, short: bool = False) -> str:
    return locale().standaloneMonthName(
        month, QLocale.FormatType.ShortFormat if short or language() == "zh" else QLocale.FormatType.LongFormat
    )


def weekday_name(weekday: int, narrow: bool = False) -> str:
    """Monday is 0."""
    return locale().dayName(weekday + 1, QLocale.FormatType.NarrowFormat if narrow else QLocale.FormatType.ShortFormat)


def year_goes_without_saying(day: date, today: date) -> bool:
    return day.year == today.year or 0 < (today - day).days < HALF_A_YEAR


def day_text(day: date, today: date, weekday: bool = False) -> str:
    pattern = _("{month} {day}") if year_goes_without_saying(day, today) else _("{month} {day}, {year}")
    text = pattern.format(month=month_name(day.month, short=True), day=day.day, year=day.year)
    return _("{weekday}, {date}").format(weekday=weekday_name(day.weekday()), date=text) if weekday else text


def near_day(day: date, today: date) -> str:
    """Today or yesterday by name; empty for other days."""
    return {today: _("Today"), today - timedelta(days=1): _("Yesterday")}.get(day, "")


def short_day(day: date, today: date) -> str:
    return near_day(day, today) or day_text(day, today)


def clock_text(time: datetime) -> str:
    return f"{time:%H:%M}"


def moment_text(time: datetime, today: date) -> str:
    return clock_text(time) if time.date() == today else f"{short_day(time.date(), today)} {clock_text(time)}"


def range_text(days: DayRange, today: date) -> str:
    if days.first and days.first == days.last:
        return day_text(days.first, today)
    return " – ".join(day_text(day, today) if day else "…" for day in (days.first, days.last))


def host_name(host: str) -> str:
    return HOST_LABELS.get(host, host)


def size_text(size: int) -> str:
    return locale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def packs_text(count: int) -> str:
    return ngettext("{count:,} pack", "{count:,} packs", count).format(count=count)


def messages_text(count: int) -> str:
    return ngettext("{count:,} message", "{count:,} messages", count).format(count=count)


def sessions_text(count: int) -> str:
    return ngettext("{count:,} session", "{count:,} sessions", count).format(count=count)


def brains_text(count: int) -> str:
    return ngettext("{count:,} brain", "{count:,} brains", count).format(count=count)


def workspaces_text(count: int) -> str:
    return ngettext("{count:,} workspace", "{count:,} workspaces", count).format(count=count)


def short_path(path: str, home: Path) -> str:
    return str("~" / Path(path).relative_to(home)) if Path(path).is_relative_to(home) else path
