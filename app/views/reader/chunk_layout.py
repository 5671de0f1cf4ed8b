"""Lays out and draws one chunk of a message: its paragraphs, lists, quotes, tables and search matches."""

from collections.abc import Iterator, Set
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from app.core.records import TextRange
from app.core.text.marks import find_marks
from app.models.reader.chunks import TextChunk
from app.models.reader.markup import Line, Markup, parse_lines
from app.models.style.painting import MARK_RADIUS, RIGHT, draw_box, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, faded, theme
from app.views.reader.text_block import (
    CODE_STYLE,
    HEADING_STYLE,
    LINE_HEIGHT,
    PROSE_STYLE,
    TABLE_CELL_STYLE,
    TABLE_HEADER_STYLE,
    CaretOffsets,
    TextBlock,
)

# Sizes, in pixels.
BLANK_LINE_HEIGHT = 8
RULE_MARGIN = 8
HEADING_TOP_MARGIN = 4
QUOTE_INDENT = 14
QUOTE_BAR_WIDTH = 3
LIST_INDENT = 20
BULLET_GAP = 7
CELL_PADDING_X = 8
CELL_PADDING_Y = 4
MIN_CELL_TEXT_WIDTH = 8
MAX_PREFERRED_CELL_WIDTH = 320
MARK_HEIGHT = 19

# List items that are nested more deeply are not indented any further.
MAX_LIST_DEPTH = 4

# The character at an offset may be hidden Markdown syntax, so a visible one is looked for among this many.
VISIBLE_SEARCH_CHARS = 200


class _Bullet(NamedTuple):
    """The bullet or number in front of a list item."""

    rect: QRectF
    text: str


class ChunkLayout:
    """A chunk, laid out to a width. Coordinates are relative to its top left corner."""

    def __init__(self, text: str, chunk: TextChunk, width: int, terms: Set[str]) -> None:
        self.blocks: list[TextBlock] = []
        self.height = 0
        self._text = text
        self._chunk = chunk
        self._width = width
        self._bullets: list[_Bullet] = []
        # Horizontal rules, the lines between table rows, and the bars beside quotes.
        self._rules: list[QRectF] = []
        # The search matches, as ranges of `text` and as the boxes that highlight them.
        self._marks: list[TextRange] = []
        self._mark_boxes: list[QRectF] = []

        if chunk.dialect == "markdown":
            self._add_markdown()
        else:
            style = CODE_STYLE if chunk.dialect == "code" else PROSE_STYLE
            self._add_block(TextBlock(text, (chunk.start, chunk.end), chunk.dialect, style))
        self._add_marks(terms)

    def offsets_at(self, point: QPointF) -> CaretOffsets:
        """Return the place in the text that is nearest to `point`."""
        if not self.blocks:
            return CaretOffsets(self._chunk.start, self._chunk.start)
        nearest = min(self.blocks, key=lambda block: _vertical_and_horizontal_distance(block.rect, point))
        return nearest.offsets_at(point)

    def top_of(self, offset: int) -> float:
        """Return the top of the line that shows the text at `offset`."""
        boxes = self._boxes((offset, offset + VISIBLE_SEARCH_CHARS), LINE_HEIGHT)
        first_box = next(boxes, None)
        return 0 if first_box is None else first_box.top()

    def markups(self) -> Iterator[Markup]:
        for block in self.blocks:
            yield from block.markups

    def draw(
        self, painter: QPainter, clip: QRectF, color: QColor, selection: TextRange | None, has_current_match: bool
    ) -> None:
        """Draw what lies in `clip`. With `has_current_match`, the matches are highlighted in the accent colour."""
        colors = theme()
        for rule in self._rules:
            painter.fillRect(rule, colors.strong_border)
        for bullet in self._bullets:
            draw_text(painter, bullet.rect, bullet.text, colors.muted, BODY_FONT_PX, align=RIGHT)

        mark_color = colors.accent if has_current_match else colors.mark
        for box in self._mark_boxes:
            if clip.intersects(box):
                draw_box(painter, box, mark_color, radius=MARK_RADIUS)

        for block in self.blocks:
            if not clip.intersects(block.rect):
                continue
            if selection:
                for box in block.boxes(selection, block.style.line_height):
                    painter.fillRect(box, faded(colors.accent, 0.3))
            accented_spans = self._marks_starting_in(block) if has_current_match else []
            block.draw(painter, color, accented_spans, clip)

    def _marks_starting_in(self, block: TextBlock) -> list[TextRange]:
        block_start, block_end = block.span
        return [(start, end) for start, end in self._marks if block_start <= start < block_end]

    def _boxes(self, span: TextRange, box_height: int) -> Iterator[QRectF]:
        start, end = span
        for block in self.blocks:
            block_start, block_end = block.span
            if block_start < end and start < block_end:
                yield from block.boxes(span, box_height)

    def _add_marks(self, terms: Set[str]) -> None:
        chunk = self._chunk
        for start, end in find_marks(self._text[chunk.start : chunk.end], terms):
            mark = (chunk.start + start, chunk.start + end)
            self._marks.append(mark)
            for box in self._boxes(mark, MARK_HEIGHT):
                self._mark_boxes.append(box.adjusted(-1, 0, 1, 0))

    def _add_block(self, block: TextBlock, indent: int = 0) -> None:
        self.height += block.place(indent, self.height, self._width - indent)
        self.blocks.append(block)

    def _add_markdown(self) -> None:
        all_lines = parse_lines(self._text, self._chunk)
        for is_table, lines in groupby(all_lines, key=lambda line: line.kind == "table_row"):
            if is_table:
                self._add_table(list(lines))
            else:
                for line in lines:
                    self._add_line(line)

    def _add_line(self, line: Line) -> None:
        if line.kind == "blank":
            self.height += BLANK_LINE_HEIGHT
        elif line.kind == "rule":
            self.height += RULE_MARGIN
            self._add_horizontal_rule()
            self.height += RULE_MARGIN
        elif line.kind == "heading":
            self._add_heading(line)
        elif line.kind == "quote":
            self._add_quote(line)
        elif line.kind == "item":
            self._add_list_item(line)
        else:
            self._add_block(TextBlock(self._text, line.spans[0], "markdown"))

    def _add_horizontal_rule(self) -> None:
        self._rules.append(QRectF(0, self.height, self._width, 1))
        self.height += 1

    def _add_heading(self, line: Line) -> None:
        if self.height > 0:
            self.height += HEADING_TOP_MARGIN
        self._add_block(TextBlock(self._text, line.spans[0], "markdown", HEADING_STYLE))

    def _add_quote(self, line: Line) -> None:
        top = self.height
        self._add_block(TextBlock(self._text, line.spans[0], "markdown"), QUOTE_INDENT)
        self._rules.append(QRectF(0, top, QUOTE_BAR_WIDTH, self.height - top))

    def _add_list_item(self, line: Line) -> None:
        bullet_width = max(LIST_INDENT, text_width(line.bullet) + BULLET_GAP + 1)
        indent = LIST_INDENT * min(line.depth, MAX_LIST_DEPTH) + bullet_width
        bullet_rect = QRectF(0, self.height, indent - BULLET_GAP, LINE_HEIGHT)
        self._bullets.append(_Bullet(bullet_rect, line.bullet))
        self._add_block(TextBlock(self._text, line.spans[0], "markdown"), indent)

    def _add_table(self, lines: list[Line]) -> None:
        rows = []
        for index, line in enumerate(lines):
            style = TABLE_HEADER_STYLE if index == 0 else TABLE_CELL_STYLE
            rows.append([TextBlock(self._text, span, "markdown", style) for span in line.spans])
        column_widths = _fit_columns(_preferred_column_widths(rows), self._width)
        for cells in rows:
            self._add_table_row(cells, column_widths)
        self.height += CELL_PADDING_Y

    def _add_table_row(self, cells: list[TextBlock], column_widths: list[float]) -> None:
        x = 0.0
        top = self.height + CELL_PADDING_Y
        row_height = TABLE_CELL_STYLE.line_height
        # A row may have fewer cells than the table has columns.
        for cell, column_width in zip(cells, column_widths, strict=False):
            cell_width = max(column_width - 2 * CELL_PADDING_X, MIN_CELL_TEXT_WIDTH)
            cell_height = cell.place(x, top, cell_width)
            row_height = max(row_height, cell_height)
            x += column_width
        self.blocks.extend(cells)
        self.height += row_height + 2 * CELL_PADDING_Y
        self._add_horizontal_rule()


def _vertical_and_horizontal_distance(rect: QRectF, point: QPointF) -> tuple[float, float]:
    vertical = max(rect.top() - point.y(), point.y() - rect.bottom(), 0)
    horizontal = max(rect.left() - point.x(), point.x() - rect.right(), 0)
    return vertical, horizontal


def _preferred_column_widths(rows: list[list[TextBlock]]) -> list[int]:
    """Return, for each column, the width at which its cells need not wrap."""
    column_count = max(len(cells) for cells in rows)
    widths = [0] * column_count
    for cells in rows:
        for column, cell in enumerate(cells):
            # This is an estimate, so a cell with any markup is measured in the wider code font, plus 8 pixels.
            content_width = text_width(cell.visible_text, mono=bool(cell.markups))
            cell_width = min(content_width, MAX_PREFERRED_CELL_WIDTH) + 2 * CELL_PADDING_X + 8
            widths[column] = max(widths[column], cell_width)
    return widths


def _fit_columns(preferred_widths: list[int], table_width: float) -> list[float]:
    """Give narrow columns their preferred width, and let the wide ones share the rest.

    Any width that is left over is divided equally among all columns.
    """
    column_count = len(preferred_widths)
    widths = [0.0] * column_count
    remaining_width = table_width
    narrowest_first = sorted(range(column_count), key=lambda column: preferred_widths[column])
    for fitted_count, column in enumerate(narrowest_first):
        equal_share = remaining_width / (column_count - fitted_count)
        widths[column] = min(preferred_widths[column], equal_share)
        remaining_width -= widths[column]
    return [width + remaining_width / column_count for width in widths]
