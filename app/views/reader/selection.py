"""A selection of text in a transcript, and how one is made from points on the screen.

A "sign" is Markdown syntax that is stored but not shown, such as the asterisks around bold text.
"""

import re
from collections.abc import Set
from typing import NamedTuple

from PySide6.QtCore import QPointF

from app.core.records import TextRange
from app.models.reader.transcript import Entry, TextPosition
from app.views.reader.transcript_layout import TranscriptLayout

# What a double click selects.
_WORD = re.compile(
    r"""
      [A-Za-z0-9_]+ (?: [-./:@] [A-Za-z0-9_]+ )*    # a word, path or address, such as src/vae.py
    | [^\W\dA-Za-z_]+                               # a run of other letters, such as Chinese
    """,
    re.VERBOSE,
)
# A word is looked for this far to either side of a double click.
WORD_SEARCH_CHARS = 200


class Caret(NamedTuple):
    """A place between two visible characters. Its two positions differ where hidden Markdown signs lie between."""

    as_selection_end: TextPosition
    as_selection_start: TextPosition


class Selection(NamedTuple):
    """A range of the stored text, which may reach across entries."""

    start: TextPosition
    end: TextPosition

    def span_in(self, entry_index: int, entry: Entry) -> TextRange | None:
        """Return the selected range of an entry's text, or None if the entry is outside the selection."""
        if not self.start.entry <= entry_index <= self.end.entry:
            return None
        start = self.start.offset if entry_index == self.start.entry else 0
        end = self.end.offset if entry_index == self.end.entry else len(entry.text)
        return start, end

    def text(self, entries: list[Entry], unfolded: Set[int]) -> str:
        """Return the selected text as it is stored, without the entries that are folded."""
        pieces = []
        for entry_index, entry in enumerate(entries):
            span = self.span_in(entry_index, entry)
            is_folded = entry.is_foldable and entry_index not in unfolded
            if span and not is_folded:
                start, end = span
                pieces.append(entry.text[start:end])
        return "\n\n".join(piece for piece in pieces if piece)


def caret_at(layout: TranscriptLayout, point: QPointF) -> Caret:
    """Return the caret that is nearest to a point of the transcript."""
    row_index = layout.row_at(point.y())
    entry_index, chunk = layout.rows[row_index]
    if not chunk:
        entry_start = TextPosition(entry_index, 0)
        return Caret(entry_start, entry_start)
    offsets = layout.chunk_layout(row_index).offsets_at(point - layout.text_origin(row_index))
    return Caret(
        as_selection_end=TextPosition(entry_index, offsets.previous_end),
        as_selection_start=TextPosition(entry_index, offsets.next_start),
    )


def select_all(entries: list[Entry]) -> Selection:
    end = TextPosition(len(entries) - 1, len(entries[-1].text))
    return Selection(TextPosition(0, 0), end)


def select_word(entries: list[Entry], caret: Caret) -> Selection | None:
    """Select the word that touches `caret`, if there is one."""
    entry_index, offset = caret.as_selection_start
    search_start = max(offset - WORD_SEARCH_CHARS, 0)
    for word in _WORD.finditer(entries[entry_index].text, search_start, offset + WORD_SEARCH_CHARS):
        if word.start() <= offset <= word.end():
            return Selection(TextPosition(entry_index, word.start()), TextPosition(entry_index, word.end()))
    return None


def select_between(layout: TranscriptLayout, one: Caret, other: Caret) -> Selection | None:
    """Select the text between two carets, in either order. Return None if there is none."""
    start = min(one, other).as_selection_start
    end = max(one, other).as_selection_end
    if start >= end:
        return None
    return _complete_sign_pairs(layout, start, end)


def _complete_sign_pairs(layout: TranscriptLayout, start: TextPosition, end: TextPosition) -> Selection:
    """Widen a selection that holds one sign of a pair, such as a backtick, so that it holds the other too."""
    for edge in (start, end):
        row_index = layout.row_of(edge)
        if not layout.rows[row_index].chunk:
            continue
        for markup in layout.chunk_layout(row_index).markups():
            inner = _selection_of(edge.entry, markup.inner)
            outer = _selection_of(edge.entry, markup.outer)
            if start == inner.start and end > inner.end:
                start = outer.start
            if end == inner.end and start < inner.start:
                end = outer.end
    return Selection(start, end)


def _selection_of(entry_index: int, span: TextRange) -> Selection:
    start, end = span
    return Selection(TextPosition(entry_index, start), TextPosition(entry_index, end))
