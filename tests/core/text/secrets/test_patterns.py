"""The patterns take linear time, and avoid what early releases of Python 3.11 match wrongly."""

import re
import time
from pathlib import Path

import pytest

from app.core.text import secrets
from app.core.text.secrets.redact import redact
from tests.core.text.secrets.hostile import HOSTILE, hostile_text

SHORT_CHARS = 10_000
LONG_CHARS = 8 * SHORT_CHARS
# Linear time grows eightfold, and quadratic time 64-fold.
MAX_GROWTH = 24
CLOCK_TICK_SECONDS = 0.02


def cpu_seconds(start, repeated, length):
    text = hostile_text(start, repeated, length)
    before = time.process_time()
    redact(text)
    return time.process_time() - before


@pytest.mark.parametrize(("start", "repeated"), HOSTILE, ids=ascii)
def test_time_is_linear_on_hostile_text(start, repeated):
    short_seconds = cpu_seconds(start, repeated, SHORT_CHARS)
    long_seconds = cpu_seconds(start, repeated, LONG_CHARS)
    assert long_seconds < MAX_GROWTH * max(short_seconds, CLOCK_TICK_SECONDS)


def test_no_pattern_is_possessive_or_atomic():
    possessive_or_atomic = re.compile(r"\(\?>|[\])a-z][*+?]\+|\d\}\}?\+")
    for path in Path(secrets.__file__).parent.glob("*.py"):
        assert not possessive_or_atomic.search(path.read_text(encoding="utf-8")), path.name
