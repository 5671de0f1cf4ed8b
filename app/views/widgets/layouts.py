"""Helpers that build a layout in one expression, and a container that wraps its widgets into lines.

For example, `row(icon, 4, (label, 1), STRETCH, button, on=self)` gives `self` a layout with an icon, a gap of
4 pixels, a label with stretch factor 1, flexible space and a button.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from app.models.style.theme import theme

# Flexible space in a row or column.
STRETCH = None
# A widget or a layout, alone or paired with its stretch factor; a gap in pixels; or STRETCH.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
# One margin for all sides, or (left, top, right, bottom).
Margins = int | tuple[int, int, int, int]


def row(*parts: Part, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QBoxLayout:
    """Lay out `parts` from left to right. With `on`, the result becomes that widget's layout."""
    layout = QHBoxLayout(on) if on else QHBoxLayout()
    _populate(layout, parts, spacing, margins)
    return layout


def column(*parts: Part, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QBoxLayout:
    """Lay out `parts` from top to bottom. With `on`, the result becomes that widget's layout."""
    layout = QVBoxLayout(on) if on else QVBoxLayout()
    _populate(layout, parts, spacing, margins)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """Wrap a layout in a plain widget."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Wrap a widget in a transparent area that scrolls vertically."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    area.viewport().setAutoFillBackground(False)
    content.setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Delete all widgets in a layout, including those in nested layouts."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            _discard(widget)
        elif nested := item.layout():
            clear(nested)


def _discard(widget: QWidget) -> None:
    # Deletion waits for the event loop, and the widget must not stay visible until then.
    widget.hide()
    widget.deleteLater()


def _populate(layout: QBoxLayout, parts: Sequence[Part], spacing: int, margins: Margins) -> None:
    layout.setSpacing(spacing)
    if isinstance(margins, tuple):
        layout.setContentsMargins(*margins)
    else:
        layout.setContentsMargins(margins, margins, margins, margins)

    for part in parts:
        if part is None:  # STRETCH
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, tuple):
            item, stretch = part
            _add_item(layout, item, stretch)
        else:
            _add_item(layout, part, stretch=0)


def _add_item(layout: QBoxLayout, item: QWidget | QLayout, stretch: int) -> None:
    if isinstance(item, QLayout):
        layout.addLayout(item, stretch)
    else:
        layout.addWidget(item, stretch)


class Divider(QWidget):
    """A line one pixel thick."""

    def __init__(self, vertical: bool = False) -> None:
        super().__init__()
        if vertical:
            self.setFixedWidth(1)
        else:
            self.setFixedHeight(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().border)


class Flow(QWidget):
    """Places widgets side by side and wraps them like words. With `lines`, widgets beyond that many are hidden."""

    def __init__(self, spacing: int = 8, lines: int | None = None) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        self._spacing = spacing
        self._max_lines = lines
        policy = self.sizePolicy()
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_widgets(self, widgets: Sequence[QWidget]) -> None:
        """Replace the contents. Earlier widgets that are not in `widgets` are deleted."""
        for old in self.widgets:
            if old not in widgets:
                _discard(old)
        self.widgets = list(widgets)
        for widget in self.widgets:
            if widget.parent() is not self:
                widget.setParent(self)
        # Qt puts a new child at the very end of the window's tab order, far from its neighbours.
        for before, after in pairwise([self, *self.widgets]):
            _set_tab_order(before, after)
        self._arrange()
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        return max((rect.y() + rect.height() for rect in self._widget_rects(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        for widget, rect in zip_longest(self.widgets, self._widget_rects(self.width())):
            if rect:
                widget.setGeometry(rect)
                widget.show()
            else:
                widget.hide()

    def _widget_rects(self, width: int) -> Iterator[QRect]:
        """Yield the geometry of each widget in turn, and stop when the allowed lines are full."""
        max_size = QSize(max(width, 1), 1000)
        x = 0
        y = 0
        line_number = 1
        line_height = 0
        for widget in self.widgets:
            size = widget.sizeHint().expandedTo(widget.minimumSize()).boundedTo(max_size)
            needs_new_line = x > 0 and x + size.width() > width
            if needs_new_line:
                if line_number == self._max_lines:
                    return
                x = 0
                y += line_height + self._spacing
                line_number += 1
                line_height = 0
            yield QRect(QPoint(x, y), size)
            x += size.width() + self._spacing
            line_height = max(line_height, size.height())


def _set_tab_order(before: QWidget, after: QWidget) -> None:
    # Qt ignores the order if `before` takes no focus, so it is made focusable for the duration of the call.
    policy = before.focusPolicy()
    before.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    QWidget.setTabOrder(before, after)
    before.setFocusPolicy(policy)
