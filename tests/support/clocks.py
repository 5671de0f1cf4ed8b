"""The time and the zone in which tests run, whatever the system's are."""

from datetime import datetime
from zoneinfo import ZoneInfo

from app.core.clock import DAY_MS, Clock

DAY = DAY_MS
ZONE = ZoneInfo("Asia/Shanghai")
# It starts at noon on a Wednesday in mid-June, far from the end of a day, a week, a month or a year.
# It is not frozen, because what a test does later must have a later time.
FIXED_CLOCK = Clock.starting_at(datetime(2027, 6, 16, 12, tzinfo=ZONE))


def time_of(day, hour=0, minute=0):
    """Return a time of day in the zone of `FIXED_CLOCK`, in Unix milliseconds."""
    moment = datetime(day.year, day.month, day.day, hour, minute, tzinfo=ZONE)
    return int(moment.timestamp() * 1000)


def now():
    """Return the system's time in Unix milliseconds. Only for tests that are marked `system_clock`."""
    return Clock().now()
