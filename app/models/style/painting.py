"""Small painting steps for delegates, custom widgets and the graph. All text is drawn as plain text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from math import ceil

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPaintDevice,
    QPainter,
    QPen,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from app.core.results import TextRange
from app.models.style.icons import draw_icon
from app.models.style.theme import BODY, META, ROW_RADIUS, font, theme

LEFT = Qt.AlignmentFlag.AlignLeft
CENTER = Qt.AlignmentFlag.AlignHCenter
RIGHT = Qt.AlignmentFlag.AlignRight
LONGEST_LINE = 600
"""More characters than a line can show; the rest is not even measured."""
_BREAKS = str.maketrans("\n\r\t\u2028\u2029", "     ")


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def draw_box(
    painter: QPainter,
    rect: QRect | QRectF,
    fill: QColor | None = None,
    border: QColor | None = None,
    radius: float = ROW_RADIUS,
    width: float = 1,
) -> None:
    """A rounded box whose border lies inside `rect`."""
    inset = width / 2 if border else 0
    painter.setPen(QPen(border, width) if border else Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def draw_focus(painter: QPainter, rect: QRect | QRectF, radius: float = ROW_RADIUS) -> None:
    draw_box(painter, rect, border=theme().accent, radius=radius, width=2)


def draw_shadow(painter: QPainter, rect: QRect | QRectF, radius: float) -> None:
    """Reaches 10 pixels to each side, and 13 below."""
    for reach in range(1, 11):
        shade = QColor(0, 0, 0, (12 - reach) * (4 if theme().dark else 1) // 3 + 1)
        draw_box(painter, QRectF(rect).adjusted(-reach, 3 - reach, reach, 3 + reach), shade, radius=radius + reach)


def draw_text(
    painter: QPainter,
    rect: QRect | QRectF,
    text: str,
    color: QColor,
    size: int = BODY,
    bold: bool = False,
    align: Qt.AlignmentFlag = LEFT,
    mono: bool = False,
) -> int:
    """One line, centred vertically and elided to fit. Returns the width it took."""
    shown, width = _elided(text[:LONGEST_LINE], ceil(rect.width()), size, bold, mono)
    spare = rect.width() - width
    x = rect.x() + (0 if align == LEFT else spare if align == RIGHT else spare / 2)
    painter.setFont(font(size, bold, mono))
    painter.setPen(color)
    painter.drawText(QPointF(round(x), baseline(rect.y(), rect.height(), size)), shown)
    return width


def text_width(text: str, size: int = BODY, bold: bool = False, mono: bool = False) -> int:
    return _elided(text[:LONGEST_LINE], 100_000, size, bold, mono)[1]


def baseline(top: float, height: float, size: int) -> int:
    """The same for every script, so that Chinese and Latin lines stand level."""
    return round(top + height / 2 + size * 0.36)


def draw_badge(
    painter: QPainter, x: float, middle: float, text: str, color: QColor, fill: QColor | None, icon: str = ""
) -> int:
    """A small label, 18 pixels high. Returns its width."""
    lead = 15 if icon else 0
    rect = QRectF(x, round(middle - 9), min(text_width(text, META), 200) + 12 + lead, 18)
    draw_box(painter, rect, fill, None if fill else theme().border, 5)
    if icon:
        draw_icon(painter, QRectF(x + 5, rect.y(), 12, 18), icon, color, 12)
    draw_text(painter, rect.adjusted(6 + lead, 0, -6, 0), text, color, META)
    return int(rect.width())


def utf16_length(text: str) -> int:
    """Qt counts an emoji as two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def lay_out(layout: QTextLayout, width: float, line_height: int, size: int) -> int:
    """Wrap text into lines of one height. Returns the height of them all."""
    option = layout.textOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTabStopDistance(size * 2.4)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    top = 0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, baseline(top, line_height, size) - line.ascent()))
        top += line_height
    layout.endLayout()
    return top


def format_range(start: int, end: int, char_format: QTextCharFormat) -> QTextLayout.FormatRange:
    made = QTextLayout.FormatRange()
    made.start = start
    made.length = end - start
    made.format = char_format
    return made


def span_boxes(layout: QTextLayout, start: int, end: int, line_height: int, height: int) -> Iterator[QRectF]:
    """A box for each line that the UTF-16 range touches, relative to the layout."""
    first = layout.lineForTextPosition(start)
    for number in range(first.lineNumber(), layout.lineCount()) if first.isValid() else ():
        line = layout.lineAt(number)
        if line.textStart() >= end:
            return
        left = line.cursorToX(max(start, line.textStart()))[0]  # type: ignore[index]
        right = line.cursorToX(min(end, line.textStart() + line.textLength()))[0]  # type: ignore[index]
        yield QRectF(left, number * line_height + (line_height - height) / 2, right - left, height).normalized()


class MarkedText:
    """Wrapped text with its matches marked. Get one from `marked_text`, which remembers layouts."""

    def __init__(self, text: str, marks: Sequence[TextRange], width: int, lines: int, size: int, bold: bool) -> None:
        self._line_height = size + 9
        self._layout = QTextLayout(text := text.translate(_BREAKS), font(size, bold))
        self.height = lay_out(self._layout, width, self._line_height, size)
        kept = len(text)
        if self._layout.lineCount() > lines:
            cut = self._layout.lineAt(lines - 1).textStart() * 2
            before = text.encode("utf-16-le", "replace")[:cut].decode("utf-16-le", "ignore")
            text = before + _elided(text[len(before) :], width - 2, size, bold, False)[0]
            self._layout = QTextLayout(text, font(size, bold))
            kept = len(text) - 1
            self.height = min(lay_out(self._layout, width, self._line_height, size), lines * self._line_height)
        ranges = ((utf16_length(text[:start]), utf16_length(text[: min(end, kept)])) for start, end in marks)
        self._ranges = [(start, end) for start, end in ranges if start < end]
        self._boxes = [
            box.adjusted(-1, 0, 1, 0)
            for start, end in self._ranges
            for box in span_boxes(self._layout, start, end, self._line_height, size + 5)
        ]

    def draw(self, painter: QPainter, x: float, y: float, color: QColor) -> None:
        for box in self._boxes:
            draw_box(painter, box.translated(x, y), theme().mark, radius=3)
        ink = QTextCharFormat()
        ink.setForeground(theme().text)
        painter.setPen(color)
        self._layout.draw(painter, QPointF(x, y), [format_range(start, end, ink) for start, end in self._ranges])


@lru_cache(maxsize=1024)
def marked_text(
    text: str, marks: tuple[TextRange, ...], width: int, lines: int = 1, size: int = BODY, bold: bool = False
) -> MarkedText:
    """Each line is `size` + 9 pixels high."""
    return MarkedText(text[: LONGEST_LINE * lines], marks, max(width, 20), lines, size, bold)


@lru_cache(maxsize=8192)
def _elided(text: str, width: int, size: int, bold: bool, mono: bool) -> tuple[str, int]:
    metrics = _metrics(size, bold, mono)
    shown = metrics.elidedText(text.translate(_BREAKS), Qt.TextElideMode.ElideRight, width + 1)
    return shown, ceil(metrics.horizontalAdvance(shown))


@cache
def _metrics(size: int, bold: bool, mono: bool) -> QFontMetricsF:
    return QFontMetricsF(QFont(font(size, bold, mono)))
