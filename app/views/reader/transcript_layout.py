"""Computes where each row of a transcript is.

A row is an entry's header or one chunk of its text. Only rows that come into view are laid out. Until then, a row's
height is an estimate, so that a transcript of any length opens at once.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Set
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from app.models.reader.chunks import TextChunk
from app.models.reader.transcript import HEADER_OFFSET, Entry, TextPosition
from app.views.reader.chunk_layout import ChunkLayout
from app.views.reader.text_block import LINE_HEIGHT

# The space around entries, in pixels.
SIDE_MARGIN = 24
TOP_MARGIN = 10
ENTRY_GAP = 12

# Sizes inside an entry, in pixels.
ENTRY_HEADER_HEIGHT = 32
ENTRY_PADDING_X = 12
ENTRY_PADDING_Y = 8
CODE_PADDING_X = 12
CODE_PADDING_Y = 8
CODE_MARGIN_Y = 6
COPY_BUTTON_SIZE = 28
MIN_TEXT_WIDTH = 40
ESTIMATED_CHAR_WIDTH = 12

MAX_CACHED_CHUNK_LAYOUTS = 200


class Row(NamedTuple):
    """The header of an entry, or one chunk of its text."""

    entry_index: int
    # None for the header.
    chunk: TextChunk | None

    @property
    def position(self) -> TextPosition:
        offset = self.chunk.start if self.chunk else HEADER_OFFSET
        return TextPosition(self.entry_index, offset)


class TranscriptLayout:
    """The rows of a transcript at one width. Coordinates are relative to the top of the whole transcript."""

    def __init__(self, entries: list[Entry], terms: Set[str], unfolded: Set[int], width: int) -> None:
        self.entries = entries
        self.width = width
        self._terms = terms

        self.rows: list[Row] = []
        # The index of each entry's header row, followed by the number of rows.
        self._header_rows: list[int] = []
        for entry_index, entry in enumerate(entries):
            self._header_rows.append(len(self.rows))
            self.rows.append(Row(entry_index, None))
            if not entry.is_foldable or entry_index in unfolded:
                self.rows.extend([Row(entry_index, chunk) for chunk in entry.chunks])
        self._header_rows.append(len(self.rows))

        # Returns the `ChunkLayout` for a row's index. Each instance has a cache of its own.
        self.chunk_layout = lru_cache(MAX_CACHED_CHUNK_LAYOUTS)(self._lay_out_chunk)
        self._measured_rows: set[int] = set()
        self._heights = [self._estimate_height(index) for index in range(len(self.rows))]
        self._tops: list[int] | None = None

    @classmethod
    def empty(cls) -> "TranscriptLayout":
        return cls(entries=[], terms=set(), unfolded=set(), width=0)

    @property
    def tops(self) -> list[int]:
        """The top of each row, followed by the height of the whole transcript."""
        if self._tops is None:
            self._tops = list(accumulate(self._heights, initial=TOP_MARGIN))
        return self._tops

    def row_at(self, y: float) -> int:
        """Return the index of the row that is nearest to `y`."""
        index = bisect_right(self.tops, y) - 1
        return min(max(index, 0), len(self.rows) - 1)

    def entry_at(self, y: float) -> int:
        """Return the index of the entry that is nearest to `y`."""
        return self.rows[self.row_at(y)].entry_index

    def row_of(self, position: TextPosition) -> int:
        """Return the index of the row that holds `position`."""
        index = bisect_right(self.rows, position, key=lambda row: row.position) - 1
        return max(index, 0)

    def measure(self, index: int) -> int:
        """Replace a row's estimated height with its real height, and return that. The rows below it move."""
        if index not in self._measured_rows and self.rows[index].chunk:
            self._measured_rows.add(index)
            text_height = self.chunk_layout(index).height
            self._heights[index] = self._space_above(index) + text_height + self._space_below(index)
            self._tops = None
        return self._heights[index]

    def entry_rect(self, entry_index: int) -> QRectF:
        top = self.tops[self._header_rows[entry_index]]
        bottom = self.tops[self._header_rows[entry_index + 1]] - ENTRY_GAP
        return QRectF(SIDE_MARGIN, top, self.width - 2 * SIDE_MARGIN, bottom - top)

    def text_origin(self, index: int) -> QPointF:
        """Return the top left corner of a row's text."""
        x = SIDE_MARGIN + ENTRY_PADDING_X
        if self.is_in_code_box(index):
            x += CODE_PADDING_X
        return QPointF(x, self.tops[index] + self._space_above(index))

    def is_in_code_box(self, index: int) -> bool:
        """Return whether a row is code with a box of its own. A foldable entry is a box already."""
        entry_index, chunk = self.rows[index]
        if not chunk:
            return False
        return chunk.dialect == "code" and not self.entries[entry_index].is_foldable

    def code_box_rect(self, index: int) -> QRectF:
        """Return the box around the whole code block that a row belongs to."""
        entry_index = self.rows[index].entry_index
        start, end = self._chunk_of(index).section
        first_row = bisect_left(self.rows, TextPosition(entry_index, start), key=lambda row: row.position)
        last_row = self.row_of(TextPosition(entry_index, end - 1))
        top = self.text_origin(first_row).y() - CODE_PADDING_Y
        bottom = self.tops[last_row + 1] - self._space_below(last_row) + CODE_PADDING_Y
        return QRectF(SIDE_MARGIN + ENTRY_PADDING_X, top, self._content_width(), bottom - top)

    def copy_button_rect(self, index: int) -> QRectF:
        """Return the button in the top right corner of a row's code box."""
        box = self.code_box_rect(index)
        return QRectF(box.right() - COPY_BUTTON_SIZE - 3, box.top() + 4, COPY_BUTTON_SIZE, COPY_BUTTON_SIZE)

    def _chunk_of(self, index: int) -> TextChunk:
        chunk = self.rows[index].chunk
        assert chunk, "a header row has no text"
        return chunk

    def _content_width(self) -> int:
        return self.width - 2 * (SIDE_MARGIN + ENTRY_PADDING_X)

    def _ends_entry(self, index: int) -> bool:
        entry_index = self.rows[index].entry_index
        return index + 1 == self._header_rows[entry_index + 1]

    def _space_above(self, index: int) -> int:
        """Return the distance from a row's top to its text."""
        if self.is_in_code_box(index) and self._chunk_of(index).starts_section:
            return CODE_MARGIN_Y + CODE_PADDING_Y
        entry_index = self.rows[index].entry_index
        follows_header = index == self._header_rows[entry_index] + 1
        if follows_header and self.entries[entry_index].is_foldable:
            return ENTRY_PADDING_Y
        return 0

    def _space_below(self, index: int) -> int:
        """Return the distance from a row's text to its bottom."""
        space = 0
        if self.is_in_code_box(index) and self._chunk_of(index).ends_section:
            space += CODE_PADDING_Y + CODE_MARGIN_Y
        if self._ends_entry(index):
            space += ENTRY_PADDING_Y + ENTRY_GAP
        return space

    def _lay_out_chunk(self, index: int) -> ChunkLayout:
        entry = self.entries[self.rows[index].entry_index]
        width = self._content_width()
        if self.is_in_code_box(index):
            width -= CODE_PADDING_X + COPY_BUTTON_SIZE + 4
        return ChunkLayout(entry.text, self._chunk_of(index), max(width, MIN_TEXT_WIDTH), self._terms)

    def _estimate_height(self, index: int) -> int:
        """Return the exact height of a header, or a rough height for a chunk."""
        chunk = self.rows[index].chunk
        if chunk:
            unwrapped_width = (chunk.end - chunk.start) * ESTIMATED_CHAR_WIDTH
            # The width has a lower limit, because it can be 0.
            line_count = 2 + unwrapped_width // max(self.width, 200)
            return line_count * LINE_HEIGHT
        if self._ends_entry(index):
            return ENTRY_HEADER_HEIGHT + ENTRY_GAP
        return ENTRY_HEADER_HEIGHT
