"""One wrapped run of text in the reader, which maps between what is shown and what is stored."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout

from app.core.records import TextRange
from app.models.reader.chunks import Dialect
from app.models.reader.markup import InlineStyle, inline_markup, visible_spans
from app.models.style.text_layout import format_range, span_boxes, utf16_length, wrap_lines
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, PANEL_FONT_PX, TITLE_FONT_PX, font, theme

# The height of a line of prose in pixels, which is also the reader's scroll step.
LINE_HEIGHT = 24

# QTextLayout breaks a line only at Unicode's line separator.
_QT_LINE_BREAKS = str.maketrans("\n\r", "\u2028 ")


class BlockStyle(NamedTuple):
    """The font of a block, with its sizes in pixels."""

    font_size: int
    line_height: int
    bold: bool = False


PROSE_STYLE = BlockStyle(font_size=TITLE_FONT_PX, line_height=LINE_HEIGHT)
HEADING_STYLE = BlockStyle(font_size=PANEL_FONT_PX - 1, line_height=LINE_HEIGHT, bold=True)
CODE_STYLE = BlockStyle(font_size=CONTROL_FONT_PX, line_height=20)
TABLE_CELL_STYLE = BlockStyle(font_size=BODY_FONT_PX, line_height=22)
TABLE_HEADER_STYLE = BlockStyle(font_size=BODY_FONT_PX, line_height=22, bold=True)


class CaretOffsets(NamedTuple):
    """A place between two visible characters, as offsets in the stored text.

    The two offsets differ where hidden Markdown syntax lies between the characters.
    """

    previous_end: int
    next_start: int


class TextBlock:
    """A paragraph, a list item, a table cell or a run of code. All offsets refer to the message's stored text."""

    def __init__(self, text: str, span: TextRange, dialect: Dialect, style: BlockStyle = PROSE_STYLE) -> None:
        self.span = span
        self.style = style
        self.markups = list(inline_markup(text, span, dialect))
        self.rect = QRectF()

        spans = visible_spans(span, self.markups)
        self.visible_text = "".join(text[start:end] for start, end in spans)

        # The offset in the stored text of each UTF-16 unit that is shown.
        self._offsets: list[int] = []
        for start, end in spans:
            self._offsets.extend(range(start, end))
        if utf16_length(self.visible_text) != len(self.visible_text):
            self._offsets = _repeat_for_utf16_units(text, self._offsets)

        block_font = font(style.font_size, style.bold, mono=dialect == "code")
        self._layout = QTextLayout(self.visible_text.translate(_QT_LINE_BREAKS), block_font)
        formats = []
        for markup in self.markups:
            char_format = _char_format(markup.style, style.font_size)
            formats.append(self._format_range(markup.inner, char_format))
        self._layout.setFormats(formats)

    def place(self, x: float, y: float, width: float) -> int:
        """Wrap the text to `width` with its top left corner at `x` and `y`, and return its height."""
        height = wrap_lines(self._layout, width, self.style.line_height, self.style.font_size)
        self.rect = QRectF(x, y, width, height)
        return height

    def boxes(self, span: TextRange, box_height: int) -> Iterator[QRectF]:
        """Yield a box around each line's part of `span`."""
        start, end = self._to_layout_range(span)
        if start >= end:
            return
        for box in span_boxes(self._layout, start, end, self.style.line_height, box_height):
            yield box.translated(self.rect.topLeft())

    def offsets_at(self, point: QPointF) -> CaretOffsets:
        """Return the place in the text that is nearest to `point`."""
        offsets = self._offsets
        if not offsets:
            start, end = self.span
            return CaretOffsets(start, end)
        position = self._layout_position_at(point)
        previous_end = offsets[position - 1] + 1 if position > 0 else offsets[0]
        next_start = offsets[position] if position < len(offsets) else offsets[-1] + 1
        return CaretOffsets(previous_end, next_start)

    def draw(self, painter: QPainter, color: QColor, accented_spans: list[TextRange], clip: QRectF) -> None:
        """Draw the text. The `accented_spans` lie on the accent colour, so they get a colour that shows on it."""
        on_accent = QTextCharFormat()
        on_accent.setForeground(theme().on_accent)
        formats = [self._format_range(span, on_accent) for span in accented_spans]
        painter.setPen(color)
        self._layout.draw(painter, self.rect.topLeft(), formats, clip)

    def _layout_position_at(self, point: QPointF) -> int:
        line_number = int((point.y() - self.rect.y()) // self.style.line_height)
        if line_number < 0:
            return 0
        if line_number >= self._layout.lineCount():
            return len(self._offsets)
        return self._layout.lineAt(line_number).xToCursor(point.x() - self.rect.x())

    def _to_layout_range(self, span: TextRange) -> TextRange:
        """Convert a range of the stored text to Qt's positions in the visible text."""
        start, end = span
        return bisect_left(self._offsets, start), bisect_left(self._offsets, end)

    def _format_range(self, span: TextRange, char_format: QTextCharFormat) -> QTextLayout.FormatRange:
        start, end = self._to_layout_range(span)
        return format_range(start, end, char_format)


def _repeat_for_utf16_units(text: str, offsets: list[int]) -> list[int]:
    """List an offset twice where its character takes two UTF-16 units, as an emoji does."""
    repeated = []
    for offset in offsets:
        repeated.extend([offset] * utf16_length(text[offset]))
    return repeated


def _char_format(style: InlineStyle, font_size: int) -> QTextCharFormat:
    char_format = QTextCharFormat()
    if style == "code":
        char_format.setFontFamilies(font(mono=True).families())
        char_format.setProperty(QTextCharFormat.Property.FontPixelSize, font_size - 1)
    elif style == "bold":
        char_format.setFontWeight(QFont.Weight.DemiBold)
    elif style == "italic":
        char_format.setFontItalic(True)
    elif style == "struck":
        char_format.setFontStrikeOut(True)
    elif style == "link":
        char_format.setForeground(theme().accent)
    elif style == "address":
        char_format.setForeground(theme().muted)
    return char_format
