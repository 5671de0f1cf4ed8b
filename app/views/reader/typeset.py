"""Lays out one slab of a message, and knows where each of its characters is."""

from bisect import bisect_left
from collections.abc import Iterator, Set
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout

from app.core.text.marks import find_marks
from app.models.reader.markup import Dialect, Line, Markup, Style, TextChunk, inline_markup, lines, shown_spans
from app.models.style.painting import (
    RIGHT,
    draw_box,
    draw_text,
    format_range,
    lay_out,
    span_boxes,
    text_width,
    utf16_length,
)
from app.models.style.theme import BODY, CONTROL, PANEL, TITLE, faded, font, theme

LINE = 24
CODE_LINE = 20
TABLE_LINE = 22
INDENT = 20
CELL_PADDING = 8
_SHOWN_AS = str.maketrans("\n\r", "\u2028 ")


class Block:
    """A paragraph, a list item, a table cell or a stretch of code."""

    def __init__(
        self, text: str, span: tuple[int, int], dialect: Dialect, size: int = TITLE, bold: bool = False
    ) -> None:
        self.span = span
        self.markup = list(inline_markup(text, *span, dialect))
        self._size = size
        self.line_height = {CONTROL: CODE_LINE, BODY: TABLE_LINE}.get(size, LINE)
        kept = shown_spans(span, self.markup)
        self.shown = "".join(text[start:end] for start, end in kept)
        self._origins = [offset for start, end in kept for offset in range(start, end)]
        """For each UTF-16 unit shown, its offset in the stored text."""
        if utf16_length(self.shown) != len(self.shown):
            self._origins = [offset for offset in self._origins for _unit in range(utf16_length(text[offset]))]
        self._layout = QTextLayout(self.shown.translate(_SHOWN_AS), font(size, bold, mono=dialect == "code"))
        self._layout.setFormats([self._range(*m.inner, _format(m.style, size)) for m in self.markup])
        self.rect = QRectF()

    def place(self, x: float, y: float, width: float) -> int:
        height = lay_out(self._layout, width, self.line_height, self._size)
        self.rect = QRectF(x, y, width, height)
        return height

    def boxes(self, start: int, end: int, height: int) -> Iterator[QRectF]:
        first = bisect_left(self._origins, start)
        last = bisect_left(self._origins, end)
        for box in span_boxes(self._layout, first, last, self.line_height, height) if first < last else ():
            yield box.translated(self.rect.topLeft())

    def offsets_at(self, point: QPointF) -> tuple[int, int]:
        """Where the character before the point ends, and where the one after it starts. Signs may lie between."""
        if not self._origins:
            return self.span
        number = int((point.y() - self.rect.y()) // self.line_height)
        if 0 <= number < self._layout.lineCount():
            unit = self._layout.lineAt(number).xToCursor(point.x() - self.rect.x())
        else:
            unit = 0 if number < 0 else len(self._origins)
        around = [self._origins[0] - 1, *self._origins, self._origins[-1] + 1]
        return around[unit] + 1, around[unit + 1]

    def draw(self, painter: QPainter, color: QColor, inverted: list[tuple[int, int]], clip: QRectF) -> None:
        ink = QTextCharFormat()
        ink.setForeground(theme().on_accent)
        painter.setPen(color)
        self._layout.draw(painter, self.rect.topLeft(), [self._range(*span, ink) for span in inverted], clip)

    def _range(self, start: int, end: int, char_format: QTextCharFormat) -> QTextLayout.FormatRange:
        return format_range(bisect_left(self._origins, start), bisect_left(self._origins, end), char_format)


class Typeset:
    def __init__(self, text: str, slab: TextChunk, width: int, terms: Set[str]) -> None:
        self.blocks: list[Block] = []
        self.height = 0
        self._text = text
        self._width = width
        self._bullets: list[tuple[QRectF, str]] = []
        self._rules: list[QRectF] = []
        if slab.dialect == "markdown":
            for is_table, group in groupby(lines(text, slab), lambda line: line.kind == "cells"):
                (self._add_table if is_table else self._add_lines)(list(group))
        else:
            size = CONTROL if slab.dialect == "code" else TITLE
            self._add(Block(text, (slab.start, slab.end), slab.dialect, size), 0)
        found = find_marks(text[slab.start : slab.end], terms)
        self.marks = [(slab.start + start, slab.start + end) for start, end in found]
        self._mark_boxes = [box.adjusted(-1, 0, 1, 0) for mark in self.marks for box in self._boxes(*mark, 19)]

    def offsets_at(self, point: QPointF) -> tuple[int, int] | None:
        def distance(block: Block) -> tuple[float, float]:
            rect = block.rect
            x = point.x()
            y = point.y()
            return max(rect.top() - y, y - rect.bottom(), 0), max(rect.left() - x, x - rect.right(), 0)

        return min(self.blocks, key=distance).offsets_at(point) if self.blocks else None

    def top_of(self, offset: int) -> float:
        return next((box.top() for box in self._boxes(offset, offset + 200, LINE)), 0)

    def markup(self) -> Iterator[Markup]:
        return (markup for block in self.blocks for markup in block.markup)

    def draw(
        self, painter: QPainter, clip: QRectF, color: QColor, selection: tuple[int, int] | None, is_current: bool
    ) -> None:
        """The marks of the current match stand out from the others."""
        colors = theme()
        for rule in self._rules:
            painter.fillRect(rule, colors.edge)
        for rect, bullet in self._bullets:
            draw_text(painter, rect, bullet, colors.muted, BODY, align=RIGHT)
        for box in filter(clip.intersects, self._mark_boxes):
            draw_box(painter, box, colors.accent if is_current else colors.mark, radius=3)
        for block in self.blocks:
            if clip.intersects(block.rect):
                for box in block.boxes(*selection, block.line_height) if selection else ():
                    painter.fillRect(box, faded(colors.accent, 0.3))
                start, end = block.span
                block.draw(painter, color, [m for m in self.marks if is_current and start <= m[0] < end], clip)

    def _boxes(self, start: int, end: int, height: int) -> Iterator[QRectF]:
        for block in self.blocks:
            if block.span[0] < end and start < block.span[1]:
                yield from block.boxes(start, end, height)

    def _add(self, block: Block, indent: int) -> None:
        self.height += block.place(indent, self.height, self._width - indent)
        self.blocks.append(block)

    def _add_lines(self, group: list[Line]) -> None:
        for line in group:
            top = self.height
            if line.kind == "blank":
                self.height += 8
            elif line.kind == "rule":
                self._rules.append(QRectF(0, top + 8, self._width, 1))
                self.height += 17
            elif line.kind == "heading":
                self.height += 4 if top else 0
                self._add(Block(self._text, line.spans[0], "markdown", PANEL - 1, bold=True), 0)
            elif line.kind == "quote":
                self._add(Block(self._text, line.spans[0], "markdown"), 14)
                self._rules.append(QRectF(0, top, 3, self.height - top))
            else:
                indent = INDENT * min(line.depth, 4) + max(INDENT, text_width(line.bullet) + 8) if line.bullet else 0
                self._add(Block(self._text, line.spans[0], "markdown"), indent)
                self._bullets += [(QRectF(0, top, indent - 7, LINE), line.bullet)] if line.bullet else []

    def _add_table(self, group: list[Line]) -> None:
        rows = [[Block(self._text, s, "markdown", BODY, bold=not n) for s in row.spans] for n, row in enumerate(group)]
        wishes = [0] * max(map(len, rows))
        for cells in rows:
            for number, cell in enumerate(cells):
                wish = min(text_width(cell.shown, mono=bool(cell.markup)), 320) + 2 * CELL_PADDING + 8
                wishes[number] = max(wishes[number], wish)
        widths = _shared(self._width, wishes)
        for cells in rows:
            x = 0.0
            tallest = TABLE_LINE
            for cell, width in zip(cells, widths, strict=False):
                tallest = max(tallest, cell.place(x, self.height + 4, max(width - 2 * CELL_PADDING, 8)))
                x += width
            self.blocks += cells
            self.height += tallest + 9
            self._rules.append(QRectF(0, self.height - 1, self._width, 1))
        self.height += 4


def _shared(room: float, wishes: list[int]) -> list[float]:
    """Narrow columns get what they wish for, and the wide ones share the rest."""
    widths = [0.0] * len(wishes)
    for served, number in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        widths[number] = min(wishes[number], room / (len(wishes) - served))
        room -= widths[number]
    return [width + room / len(widths) for width in widths]


def _format(style: Style, size: int) -> QTextCharFormat:
    made = QTextCharFormat()
    if style == "code":
        made.setFontFamilies(font(mono=True).families())
        made.setProperty(QTextCharFormat.Property.FontPixelSize, size - 1)
    elif style == "bold":
        made.setFontWeight(QFont.Weight.DemiBold)
    elif style == "italic":
        made.setFontItalic(True)
    elif style == "struck":
        made.setFontStrikeOut(True)
    else:
        made.setForeground(theme().accent if style == "link" else theme().muted)
    return made
