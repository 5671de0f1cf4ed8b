"""The records in which each language describes its time phrases."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from app.core.recall.time import periods
from app.core.recall.time.periods import Days, Unit

# Takes a match of a rule's pattern and today's date, and returns the days that are meant. It raises ValueError or
# OverflowError if the words name no date that can be searched.
Reader = Callable[[re.Match[str], date], Days]


class Rule(NamedTuple):
    """One way of naming a time."""

    # Strings, separated by spaces. The pattern is compiled only for a text that contains one of them.
    cues: str
    pattern: str
    read: Reader
    # How often the time recurs, as Monday does weekly. It doesn't recur if the pattern's group `anchor` matched.
    cycle: Unit | None = None
    # If this pattern also matches at the same position, the words may mean something else, and count as a time only
    # after a preposition or in a range.
    ambiguous_if: str | None = None


# As `Rule.ambiguous_if`, the empty pattern makes every match ambiguous.
ALWAYS = ""


class Grammar(NamedTuple):
    """A language's rules, and the patterns for the words around a time.

    Named groups in `prefix` and `suffix` change the meaning of the time: `since`, `before`, `after`, `day_before` and
    `week_before`. The group `range_start` marks a word, such as "from", that only introduces a range.
    """

    rules: list[Rule]
    # The words before a time, such as "in" or 自从. It ends with `$`, and also matches the empty string.
    prefix: str
    # The words between the two ends of a range, such as "to" or 到.
    range_separator: str
    # The words after a time, such as "onwards" or 以来.
    suffix: str


def days_back(least: int, most: int) -> Reader:
    """Returns the reader of a fixed phrase that means from `most` to `least` days ago."""
    return lambda _match, today: periods.ago(today, "day", least, most)
