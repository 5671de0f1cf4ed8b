"""Guesses where a phrase was, in a text that hides a part of it behind a mark or a mask.

A mask (█) replaces one forgotten character, and a mark (`[REDACTED:…]`) a secret of any length. All texts here have
been through `phrase.folded`, so they are in lower case.
"""

import re
from typing import NamedTuple

from app.core.records import TextRange
from app.core.text.hidden import MASK

HIDDEN_PARTS = re.compile(rf"((?>(?:\[redacted:[a-z-]++\]|{MASK})+))")
_CHARACTER_OR_SPACE = re.compile(r"\s+|\S")
_WHITE_SPACE = re.compile(r"\s+")
# A guess needs this many visible bytes. Beside a mark, which may stand for any length, it also needs this share of
# the phrase.
_MIN_VISIBLE_BYTES = 3
_MIN_VISIBLE_SHARE = 0.25
# A phrase is followed through at most this many hidden parts. The limit keeps the time linear.
_MAX_HIDDEN_PARTS = 8


class _Remains(NamedTuple):
    """A phrase that begins in one visible piece of a text, and ends in a later one."""

    # The number of characters at the end of the first piece, and at the start of the last.
    head: int
    tail: int
    # The index of the last piece.
    last: int


def remains_of(phrase: str, text: str) -> list[TextRange]:
    """The ranges that may be the phrase with parts of it hidden. The phrase has single spaces between its words."""
    single_spaced = _WHITE_SPACE.sub(" ", text)
    # The visible pieces are at the even indexes, and the hidden parts between them.
    parts = HIDDEN_PARTS.split(single_spaced)
    starts = [0]
    for part in parts:
        starts.append(starts[-1] + len(part))
    ranges = []
    for first in range(0, len(parts) - 1, 2):
        if remains := _remains_from(phrase, parts, first):
            ranges.append((starts[first + 1] - remains.head, starts[remains.last] + remains.tail))
    if not ranges or len(single_spaced) == len(text):
        return ranges
    # For each character of `single_spaced`, its position in `text`.
    origins = [match.start() for match in _CHARACTER_OR_SPACE.finditer(text)]
    origins.append(len(text))
    return [(origins[start], origins[end]) for start, end in ranges]


def _remains_from(phrase: str, parts: list[str], first: int) -> _Remains | None:
    """Follows the phrase from the end of the piece at `first`, through the hidden parts after it."""
    # A hidden part covers at least one character of the phrase, hence the `[:-1]` here and each `position + 1` below.
    head = _overlap(parts[first], phrase[:-1])
    position = head
    visible = phrase[:head]
    has_mark = False
    # Steps of two go from one visible piece to the next.
    for last in range(first + 2, min(len(parts), first + 2 + 2 * _MAX_HIDDEN_PARTS), 2):
        hidden = parts[last - 1]
        piece = parts[last]
        has_mark = has_mark or hidden.strip(MASK) != ""
        reach = _reach(phrase, position, hidden)
        tail = _overlap(phrase[position + 1 :], piece)
        if len(phrase) - tail <= reach and _is_enough(visible + piece[:tail], phrase, has_mark=has_mark):
            return _Remains(head, tail, last)
        found = phrase.find(piece, position + 1, reach + len(piece)) if piece else -1
        if found < 0:
            return None
        position = found + len(piece)
        visible += piece
    return None


def _reach(phrase: str, position: int, hidden: str) -> int:
    """How far into the phrase a hidden part can go: a character for each mask, and to the end of a word for a mark."""
    position += hidden.count(MASK)
    if not hidden.strip(MASK):
        return position
    word_end = phrase.find(" ", position + 1)
    return word_end if word_end >= 0 else len(phrase)


def _overlap(left: str, right: str) -> int:
    """The length of the longest text that ends `left` and starts `right`."""
    start = left.find(right[:1], max(len(left) - len(right), 0)) if right else -1
    while start >= 0 and not right.startswith(left[start:]):
        start = left.find(right[0], start + 1)
    return len(left) - start if start >= 0 else 0


def _is_enough(visible: str, phrase: str, *, has_mark: bool) -> bool:
    if has_mark and len(visible) < len(phrase) * _MIN_VISIBLE_SHARE:
        return False
    return len(visible.replace(" ", "").encode()) >= _MIN_VISIBLE_BYTES
