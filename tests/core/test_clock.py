"""The clock, in a given time zone and in the system's."""

import pickle
import sys
import time
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from app.core.clock import Clock, DayRange

HOUR_MS = 3_600_000
LOS_ANGELES = "America/Los_Angeles"


@pytest.fixture
def system_in_los_angeles(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("needs time.tzset")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", LOS_ANGELES)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(params=["given zone", "system's zone"])
def los_angeles_clock(request):
    if request.param == "given zone":
        return Clock(zone=ZoneInfo(LOS_ANGELES))
    request.getfixturevalue("system_in_los_angeles")
    return Clock()


def test_a_late_evening_belongs_to_the_local_day(los_angeles_clock):
    ms = int(datetime(2027, 1, 1, 7, 30, tzinfo=UTC).timestamp() * 1000)
    assert los_angeles_clock.day(ms) == date(2026, 12, 31)
    assert los_angeles_clock.local(ms).isoformat() == "2026-12-31T23:30:00-08:00"


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 14), 23), (date(2027, 6, 1), 24), (date(2027, 11, 7), 25)])
def test_a_day_runs_from_midnight_to_midnight_when_daylight_saving_changes(los_angeles_clock, day, hours):
    first_ms, last_ms = los_angeles_clock.span(DayRange(day, day))
    assert los_angeles_clock.local(first_ms).isoformat().startswith(f"{day}T00:00:00")
    assert last_ms + 1 - first_ms == hours * HOUR_MS


def test_a_clock_runs_on_from_its_starting_moment_even_in_a_copy(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    clock = Clock.starting_at(datetime(2026, 12, 31, 23, 59, 58, tzinfo=ZoneInfo(LOS_ANGELES)))
    pickled = pickle.dumps(clock)
    assert clock.today() == date(2026, 12, 31)

    monkeypatch.setattr(time, "time", lambda: 1003.0)
    copy = pickle.loads(pickled)
    assert copy.local(copy.now()).isoformat() == "2027-01-01T00:00:01-08:00"
