"""Formats dates, counts and paths for the window, in the user's language."""

from datetime import date, datetime, timedelta
from pathlib import Path

from PySide6.QtCore import QLocale

from app.core.clock import DayRange
from app.core.hosts import HOST_LABELS
from app.core.i18n import _, language, ngettext

HALF_YEAR_DAYS = 183
MAX_HOSTS_IN_LINE = 2


def locale() -> QLocale:
    return QLocale("zh_CN" if language() == "zh" else "en_US")


def join_with_dots(*parts: str) -> str:
    """Join the parts that are not empty with middle dots."""
    return " · ".join(part for part in parts if part)


def month_name(month: int, short: bool = False) -> str:
    """Return the name of a month, where January is 1. Chinese always uses the short form."""
    if short or language() == "zh":
        return locale().standaloneMonthName(month, QLocale.FormatType.ShortFormat)
    return locale().standaloneMonthName(month, QLocale.FormatType.LongFormat)


def weekday_name(weekday: int, narrow: bool = False) -> str:
    """Return the short name of a weekday, where Monday is 0. A `narrow` name is a single character."""
    name_format = QLocale.FormatType.NarrowFormat if narrow else QLocale.FormatType.ShortFormat
    return locale().dayName(weekday + 1, name_format)


def is_year_implied(day: date, today: date) -> bool:
    """Return whether `day` is clear without its year: it is in this year, or less than half a year ago."""
    return day.year == today.year or 0 < (today - day).days < HALF_YEAR_DAYS


def day_text(day: date, today: date, weekday: bool = False) -> str:
    """Return a date such as "Mar 10" or, with `weekday`, "Mon, Mar 10". The year is added unless it is implied."""
    template = _("{month} {day}") if is_year_implied(day, today) else _("{month} {day}, {year}")
    text = template.format(month=month_name(day.month, short=True), day=day.day, year=day.year)
    if weekday:
        return _("{weekday}, {date}").format(weekday=weekday_name(day.weekday()), date=text)
    return text


def today_or_yesterday(day: date, today: date) -> str:
    """Return "Today" or "Yesterday", or "" for any other day."""
    if day == today:
        return _("Today")
    if day == today - timedelta(days=1):
        return _("Yesterday")
    return ""


def short_day(day: date, today: date) -> str:
    """Return "Today", "Yesterday" or the date."""
    return today_or_yesterday(day, today) or day_text(day, today)


def clock_text(time: datetime) -> str:
    return f"{time:%H:%M}"


def moment_text(time: datetime, today: date) -> str:
    """Return the time of day, preceded by the day unless that is today."""
    if time.date() == today:
        return clock_text(time)
    return f"{short_day(time.date(), today)} {clock_text(time)}"


def range_text(days: DayRange, today: date) -> str:
    """Return a range such as "Mar 10 – Mar 16". An open end is shown as an ellipsis."""
    if days.first and days.first == days.last:
        return day_text(days.first, today)
    first = day_text(days.first, today) if days.first else "…"
    last = day_text(days.last, today) if days.last else "…"
    return f"{first} – {last}"


def host_name(host: str) -> str:
    return HOST_LABELS.get(host, host)


def hosts_text(hosts: list[str]) -> str:
    """Return the hosts' names for a line of details, such as "A · B" or "A · B +3"."""
    text = join_with_dots(*map(host_name, hosts[:MAX_HOSTS_IN_LINE]))
    other_count = len(hosts) - MAX_HOSTS_IN_LINE
    return f"{text} +{other_count}" if other_count > 0 else text


def size_text(size: int) -> str:
    """Return a number of bytes in decimal units, such as "1.2 MB"."""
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
    """Return the path with "~" in place of the home folder."""
    if not Path(path).is_relative_to(home):
        return path
    return str("~" / Path(path).relative_to(home))
