"""Where each part of a transcript stands. Only what is looked at is laid out; the height of the rest is a guess."""

from bisect import bisect_left, bisect_right
from collections.abc import Set
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from app.models.reader.markup import TextChunk
from app.models.reader.transcript import Entry, TextPosition
from app.views.reader.typeset import LINE, Typeset

MARGIN = 24
TOP = 10
GAP = 12
"""Beside the entries, above the first, and between them."""
PADDING = 12
CODE_PADDING = 8
HEADER = 32
COPY_BUTTON = 28
KEPT_TYPESETS = 200


class Part(NamedTuple):
    entry: int
    slab: TextChunk | None
    """None for the entry's header."""

    @property
    def position(self) -> TextPosition:
        return self.entry, self.slab.start if self.slab else -1


class TranscriptLayout:
    def __init__(self, entries: list[Entry], terms: Set[str], unfolded: Set[int], width: int) -> None:
        self.entries = entries
        self._terms = terms
        self.width = width
        self.parts: list[Part] = []
        self._firsts: list[int] = []
        for number, entry in enumerate(entries):
            self._firsts.append(len(self.parts))
            self.parts.append(Part(number, None))
            if not entry.folds or number in unfolded:
                self.parts += [Part(number, slab) for slab in entry.chunks]
        self._firsts.append(len(self.parts))
        self.typeset = lru_cache(KEPT_TYPESETS)(self._typeset)
        self._measured: set[int] = set()
        self._heights = [self._guess(index) for index in range(len(self.parts))]
        self._tops: list[int] | None = None

    @property
    def tops(self) -> list[int]:
        """Of each part, and last the whole height."""
        self._tops = self._tops or list(accumulate(self._heights, initial=TOP))
        return self._tops

    def part_at(self, y: float) -> int:
        return min(max(bisect_right(self.tops, y) - 1, 0), len(self.parts) - 1)

    def part_of(self, position: TextPosition) -> int:
        return max(bisect_right(self.parts, position, key=lambda part: part.position) - 1, 0)

    def measure(self, index: int) -> int:
        if index not in self._measured and self.parts[index].slab:
            self._measured.add(index)
            self._heights[index] = self.typeset(index).height + sum(self._padding(index))
            self._tops = None
        return self._heights[index]

    def entry_rect(self, number: int) -> QRectF:
        top = self.tops[self._firsts[number]]
        bottom = self.tops[self._firsts[number + 1]]
        return QRectF(MARGIN, top, self.width - 2 * MARGIN, bottom - top - GAP)

    def origin(self, index: int) -> QPointF:
        """Of a slab's text."""
        return QPointF(
            MARGIN + PADDING * (2 if self.is_boxed(index) else 1), self.tops[index] + self._padding(index)[0]
        )

    def is_boxed(self, index: int) -> bool:
        entry, slab = self.parts[index]
        return bool(slab and slab.dialect == "code" and not self.entries[entry].folds)

    def code_rect(self, index: int) -> QRectF:
        """The box of the whole code block that a slab belongs to."""
        entry, slab = self.parts[index]
        assert slab
        first = bisect_left(self.parts, (entry, slab.whole[0]), key=lambda part: part.position)
        last = self.part_of((entry, slab.whole[1] - 1))
        top = self.origin(first).y()
        bottom = self.tops[last + 1] - self._padding(last)[1]
        return QRectF(MARGIN + PADDING, top, self.width - 2 * (MARGIN + PADDING), bottom - top).adjusted(
            0, -CODE_PADDING, 0, CODE_PADDING
        )

    def copy_rect(self, index: int) -> QRectF:
        box = self.code_rect(index)
        return QRectF(box.right() - COPY_BUTTON - 3, box.top() + 4, COPY_BUTTON, COPY_BUTTON)

    def _padding(self, index: int) -> tuple[int, int]:
        entry, slab = self.parts[index]
        assert slab
        is_first = index == self._firsts[entry] + 1
        is_last = index + 1 == self._firsts[entry + 1]
        above = 0
        below = GAP + 8 if is_last else 0
        if self.is_boxed(index):
            above += CODE_PADDING + 6 if slab.start == slab.whole[0] else 0
            below += CODE_PADDING + 6 if slab.end == slab.whole[1] else 0
        return above + (8 if is_first and self.entries[entry].folds else 0), below

    def _typeset(self, index: int) -> Typeset:
        entry, slab = self.parts[index]
        assert slab
        width = self.width - 2 * (MARGIN + PADDING) - (PADDING + COPY_BUTTON + 4 if self.is_boxed(index) else 0)
        return Typeset(self.entries[entry].text, slab, max(width, 40), self._terms)

    def _guess(self, index: int) -> int:
        entry, slab = self.parts[index]
        if not slab:
            return HEADER + (GAP if index + 1 == self._firsts[entry + 1] else 0)
        return LINE * (2 + (slab.end - slab.start) * 12 // max(self.width, 200))
