"""The two ways in which a stored text hides a part of its original, and how to match the rest with the original.

A mask (█) replaces one forgotten character. A mark, such as `[REDACTED:password]`, replaces a secret of any length.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from app.core.records import TextRange

# Forgotten characters are masked rather than cut out, so that a text keeps its length and several tombstones can apply.
MASK = "█"
# How every mark starts that stands for a secret.
MARK_START = "[REDACTED:"
MARK = re.compile(r"\[REDACTED:[a-z-]+\]")
MARKS = re.compile(f"(?:{MARK.pattern})+")
MARKS_AND_MASKS = re.compile(f"(?:{MARK.pattern}|{MASK})+")


def masked(text: str, ranges: Iterable[TextRange], mask: str = MASK) -> str:
    """`text` with `mask` for each character in the ranges, which may overlap or reach past its end."""
    pieces = []
    position = 0
    for start, end in sorted(ranges):
        start = max(start, position)
        end = min(end, len(text))
        if start < end:
            pieces.append(text[position:start])
            pieces.append(mask * (end - start))
            position = end
    return "".join(pieces) + text[position:]


class Alignment(NamedTuple):
    """Where the visible pieces of a text are in its original. A short piece may fit in several places."""

    text: str
    original: str
    # The pieces of `text`, with a hidden part between each two. The first and the last may be empty.
    pieces: list[TextRange]
    # The lowest and the highest position in `original` at which each piece can start.
    earliest: list[int]
    latest: list[int]

    def range_in_text(self, start: int, end: int) -> TextRange:
        """Where a range of the original is in the text. In doubt it is wider. It is empty if all of it is hidden."""
        # The start is measured from the pieces' latest positions and the end from their earliest, to widen the range.
        first = max(bisect_right(self.latest, start) - 1, 0)
        piece_start, piece_end = self.pieces[first]
        text_start = piece_start + start - self.latest[first]
        if text_start >= piece_end and first + 1 < len(self.pieces):
            text_start = self.pieces[first + 1][0]
        last = max(bisect_left(self.earliest, end) - 1, 0)
        piece_start, piece_end = self.pieces[last]
        text_end = min(piece_start + end - self.earliest[last], piece_end)
        return text_start, max(text_start, text_end)

    def masked_originals(self) -> Iterator[str | None]:
        """What the original has for each run of masks, or None where that is not certain."""
        for number in range(1, len(self.pieces)):
            previous_start, previous_end = self.pieces[number - 1]
            hidden = self.text[previous_end : self.pieces[number][0]]
            if MASK not in hidden:
                continue
            neighbours = slice(number - 1, number + 1)
            if hidden.strip(MASK) or self.earliest[neighbours] != self.latest[neighbours]:
                yield None
            else:
                start = self.earliest[number - 1] + previous_end - previous_start
                yield self.original[start : self.earliest[number]]


def align(text: str, original: str, hidden: re.Pattern[str] = MARKS) -> Alignment | None:
    """Locate the visible pieces of `text` in `original`.

    Returns None unless `text` is the original with some of its parts replaced by matches of `hidden`.
    """
    bounds = [0]
    for match in hidden.finditer(text):
        bounds += match.span()
    bounds.append(len(text))
    # The bounds alternate between the start and the end of a visible piece.
    pieces = list(zip(bounds[::2], bounds[1::2], strict=True))
    visible = [text[start:end] for start, end in pieces]
    earliest = _earliest_starts(visible, original)
    if earliest is None:
        return None
    # The latest places are the earliest when everything is read backwards.
    backwards = _earliest_starts([piece[::-1] for piece in reversed(visible)], original[::-1]) or []
    latest = [len(original) - start - len(piece) for piece, start in zip(visible, reversed(backwards), strict=True)]
    return Alignment(text, original, pieces, earliest, latest)


def _earliest_starts(pieces: list[str], original: str) -> list[int] | None:
    """The lowest position in `original` at which each piece can start, or None if the pieces do not fit.

    They must begin and end the original, and have at least one character between each two.
    """
    if len(pieces) == 1:
        return [0] if pieces[0] == original else None
    if not original.startswith(pieces[0]) or not original.endswith(pieces[-1]):
        return None
    starts = [0]
    end = len(pieces[0])
    for piece in pieces[1:-1]:
        start = original.find(piece, end + 1)
        if start < 0:
            return None
        starts.append(start)
        end = start + len(piece)
    last_start = len(original) - len(pieces[-1])
    return [*starts, last_start] if last_start > end else None
