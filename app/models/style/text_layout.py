"""Wraps text with `QTextLayout`, and finds where its characters are. Qt's text positions count UTF-16 units."""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTextCharFormat, QTextLayout, QTextLine, QTextOption

# Both are multiples of the font size.
_BASELINE_BELOW_MIDDLE = 0.36
_TAB_WIDTH = 2.4


def baseline(top: float, height: float, size: int) -> int:
    """Return the y of the baseline that centres text of a font size in a line.

    It ignores the font's own metrics, so that Chinese and Latin text are level with each other.
    """
    return round(top + height / 2 + size * _BASELINE_BELOW_MIDDLE)


def utf16_length(text: str) -> int:
    """Return the length of `text` as Qt counts it, where an emoji counts as two."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def wrap_lines(layout: QTextLayout, width: float, line_height: int, size: int) -> int:
    """Wrap the layout's text into lines of equal height, and return their total height."""
    option = layout.textOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTabStopDistance(size * _TAB_WIDTH)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)

    layout.beginLayout()
    top = 0
    line = layout.createLine()
    while line.isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, baseline(top, line_height, size) - line.ascent()))
        top += line_height
        line = layout.createLine()
    layout.endLayout()
    return top


def format_range(start: int, end: int, char_format: QTextCharFormat) -> QTextLayout.FormatRange:
    result = QTextLayout.FormatRange()
    result.start = start
    result.length = end - start
    result.format = char_format
    return result


def span_boxes(layout: QTextLayout, start: int, end: int, line_height: int, box_height: int) -> Iterator[QRectF]:
    """Yield a box around each line's part of a range of text, relative to the layout."""
    first_line = layout.lineForTextPosition(start)
    if not first_line.isValid():
        return
    for number in range(first_line.lineNumber(), layout.lineCount()):
        line = layout.lineAt(number)
        line_start = line.textStart()
        if line_start >= end:
            return
        line_end = line_start + line.textLength()
        left = _x_of(line, max(start, line_start))
        right = _x_of(line, min(end, line_end))
        top = number * line_height + (line_height - box_height) / 2
        yield QRectF(left, top, right - left, box_height).normalized()


def _x_of(line: QTextLine, position: int) -> float:
    # PySide returns the x and the position as a pair, which its type stubs do not say.
    x: float = line.cursorToX(position)[0]  # type: ignore[index]
    return x
