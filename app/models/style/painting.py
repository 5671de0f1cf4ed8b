"""Small painting steps for delegates, custom widgets and the graph. All text is drawn as plain text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintDevice, QPainter, QPen, QTextCharFormat, QTextLayout

from app.core.records import TextRange
from app.models.style.icons import draw_icon
from app.models.style.text_layout import baseline, format_range, span_boxes, utf16_length, wrap_lines
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX, ROW_RADIUS, faded, font, theme

LEFT = Qt.AlignmentFlag.AlignLeft
CENTER = Qt.AlignmentFlag.AlignHCenter
RIGHT = Qt.AlignmentFlag.AlignRight

# No line can show this many characters, so those after them are not even measured.
MAX_LINE_CHARS = 600

# Sizes, in pixels.
MARK_RADIUS = 3
_UNLIMITED_WIDTH = 100_000
_MIN_WRAP_WIDTH = 20
_SHADOW_SPREAD = 10
_SHADOW_DROP = 3
_BADGE_HEIGHT = 18
_BADGE_PADDING = 6
_BADGE_RADIUS = 5
_BADGE_ICON_SIZE = 12
BADGE_MAX_TEXT_WIDTH = 200

_DIM_MARK_OPACITY = 0.55

# Turns line breaks, tabs, and Unicode's line and paragraph separators into spaces.
_BREAKS_TO_SPACES = str.maketrans("\n\r\t\u2028\u2029", "     ")


class _ElidedText(NamedTuple):
    """A line that was shortened to fit, and its width in pixels."""

    text: str
    width: int


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    """Open an antialiasing painter on `device`."""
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
    """Draw a rounded box. Its border is `width` pixels wide and lies inside `rect`."""
    inset = width / 2 if border else 0
    painter.setPen(QPen(border, width) if border else Qt.PenStyle.NoPen)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def draw_focus(painter: QPainter, rect: QRect | QRectF, radius: float = ROW_RADIUS) -> None:
    """Draw the ring that shows the keyboard focus."""
    draw_box(painter, rect, border=theme().accent, radius=radius, width=2)


def draw_shadow(painter: QPainter, rect: QRect | QRectF, radius: float) -> None:
    """Draw a soft shadow, which reaches 10 pixels to each side of `rect` and 13 below it."""
    strength = 4 if theme().dark else 1
    lowered = QRectF(rect).translated(0, _SHADOW_DROP)
    for spread in range(1, _SHADOW_SPREAD + 1):
        # Each layer is larger and fainter than the one before.
        alpha = (_SHADOW_SPREAD + 2 - spread) * strength // 3 + 1
        layer = lowered.adjusted(-spread, -spread, spread, spread)
        draw_box(painter, layer, QColor(0, 0, 0, alpha), radius=radius + spread)


def draw_text(
    painter: QPainter,
    rect: QRect | QRectF,
    text: str,
    color: QColor,
    size: int = BODY_FONT_PX,
    bold: bool = False,
    align: Qt.AlignmentFlag = LEFT,
    mono: bool = False,
) -> int:
    """Draw one line, centred vertically and elided to fit. Return the width that it takes."""
    elided = _elide(text[:MAX_LINE_CHARS], ceil(rect.width()), size, bold, mono)
    spare_width = rect.width() - elided.width
    if align == LEFT:
        x = rect.x()
    elif align == RIGHT:
        x = rect.x() + spare_width
    else:
        x = rect.x() + spare_width / 2
    y = baseline(rect.y(), rect.height(), size)
    painter.setFont(font(size, bold, mono))
    painter.setPen(color)
    painter.drawText(QPointF(round(x), y), elided.text)
    return elided.width


def text_width(text: str, size: int = BODY_FONT_PX, bold: bool = False, mono: bool = False) -> int:
    """Return the width that `draw_text` needs to show `text` without eliding it."""
    return _elide(text[:MAX_LINE_CHARS], _UNLIMITED_WIDTH, size, bold, mono).width


def draw_badge(
    painter: QPainter,
    x: float,
    middle: float,
    text: str,
    color: QColor,
    fill: QColor | None,
    icon: str = "",
    max_text_width: int = BADGE_MAX_TEXT_WIDTH,
) -> int:
    """Draw a small label that starts at `x` and is centred vertically on `middle`. Return its width.

    A badge without a `fill` gets a border.
    """
    icon_width = _BADGE_ICON_SIZE + 3 if icon else 0
    label_width = min(text_width(text, META_FONT_PX), max_text_width)
    width = icon_width + label_width + 2 * _BADGE_PADDING
    top = round(middle - _BADGE_HEIGHT / 2)
    rect = QRectF(x, top, width, _BADGE_HEIGHT)

    border = None if fill else theme().border
    draw_box(painter, rect, fill, border, radius=_BADGE_RADIUS)
    if icon:
        icon_rect = QRectF(x + 5, top, _BADGE_ICON_SIZE, _BADGE_HEIGHT)
        draw_icon(painter, icon_rect, icon, color, _BADGE_ICON_SIZE)
    label_rect = rect.adjusted(_BADGE_PADDING + icon_width, 0, -_BADGE_PADDING, 0)
    draw_text(painter, label_rect, text, color, META_FONT_PX)
    return width


class MarkedText:
    """Wrapped text with its search matches highlighted. Get one from `marked_text`, which caches the layouts."""

    def __init__(self, text: str, marks: Sequence[TextRange], width: int, lines: int, size: int, bold: bool) -> None:
        self._width = width
        self._size = size
        self._bold = bold
        self._line_height = size + 9

        text = text.translate(_BREAKS_TO_SPACES)
        markable_length = len(text)
        self._layout = self._wrap(text)
        if self._layout.lineCount() > lines:
            text = self._elide_after(text, lines)
            markable_length = len(text) - 1  # The ellipsis is never highlighted.
            self._layout = self._wrap(text)
        self.height = min(self._layout.lineCount(), lines) * self._line_height

        self._utf16_marks: list[TextRange] = []
        self._mark_boxes: list[QRectF] = []
        for start, end in marks:
            self._add_mark(text, start, min(end, markable_length))

    def draw(self, painter: QPainter, x: float, y: float, color: QColor, dim: bool = False) -> None:
        """Draw the text in `color`. With `dim`, the matches stand out less."""
        colors = theme()
        fill = faded(colors.mark, _DIM_MARK_OPACITY) if dim else colors.mark
        for box in self._mark_boxes:
            draw_box(painter, box.translated(x, y), fill, radius=MARK_RADIUS)
        mark_format = QTextCharFormat()
        mark_format.setForeground(colors.secondary if dim else colors.text)
        formats = [format_range(start, end, mark_format) for start, end in self._utf16_marks]
        painter.setPen(color)
        self._layout.draw(painter, QPointF(x, y), formats)

    def _wrap(self, text: str) -> QTextLayout:
        layout = QTextLayout(text, font(self._size, self._bold))
        wrap_lines(layout, self._width, self._line_height, self._size)
        return layout

    def _elide_after(self, text: str, lines: int) -> str:
        """Shorten the wrapped `text` so that it ends with an ellipsis on the last of `lines` lines."""
        last_line_start = self._layout.lineAt(lines - 1).textStart()
        # Qt's position counts UTF-16 units, which are two bytes each.
        encoded = text.encode("utf-16-le", "replace")
        full_lines = encoded[: last_line_start * 2].decode("utf-16-le", "ignore")
        rest = text[len(full_lines) :]
        last_line = _elide(rest, self._width - 2, self._size, self._bold, mono=False)
        return full_lines + last_line.text

    def _add_mark(self, text: str, start: int, end: int) -> None:
        utf16_start = utf16_length(text[:start])
        utf16_end = utf16_length(text[:end])
        if utf16_start >= utf16_end:
            return
        self._utf16_marks.append((utf16_start, utf16_end))
        for box in span_boxes(self._layout, utf16_start, utf16_end, self._line_height, box_height=self._size + 5):
            self._mark_boxes.append(box.adjusted(-1, 0, 1, 0))


@lru_cache(maxsize=1024)
def marked_text(
    text: str, marks: tuple[TextRange, ...], width: int, lines: int = 1, size: int = BODY_FONT_PX, bold: bool = False
) -> MarkedText:
    """Wrap `text` into at most `lines` lines, each `size` + 9 pixels high, and highlight the ranges `marks`."""
    return MarkedText(
        text[: MAX_LINE_CHARS * lines],
        marks,
        width=max(width, _MIN_WRAP_WIDTH),
        lines=lines,
        size=size,
        bold=bold,
    )


@lru_cache(maxsize=8192)
def _elide(text: str, width: int, size: int, bold: bool, mono: bool) -> _ElidedText:
    metrics = _font_metrics(size, bold, mono)
    one_line = text.translate(_BREAKS_TO_SPACES)
    elided = metrics.elidedText(one_line, Qt.TextElideMode.ElideRight, width + 1)
    return _ElidedText(elided, ceil(metrics.horizontalAdvance(elided)))


@cache
def _font_metrics(size: int, bold: bool, mono: bool) -> QFontMetricsF:
    return QFontMetricsF(QFont(font(size, bold, mono)))
