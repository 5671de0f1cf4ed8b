"""Rows, columns and flows, written as expressions."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from app.models.style.theme import theme

STRETCH = None
Part = QWidget | QLayout | int | tuple[QWidget | QLayout, int] | None
"""A widget or layout, alone or with its stretch; a gap in pixels; or `STRETCH`."""
Margins = int | tuple[int, int, int, int]


def row(*parts: Part, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QBoxLayout:
    return _filled(QHBoxLayout(on) if on else QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = 0, on: QWidget | None = None) -> QBoxLayout:
    return _filled(QVBoxLayout(on) if on else QVBoxLayout(), parts, spacing, margins)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    for widget in (area.viewport(), content):
        widget.setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Delete all that a layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*(margins if isinstance(margins, tuple) else (margins,) * 4))
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


class Divider(QWidget):
    def __init__(self, vertical: bool = False) -> None:
        super().__init__()
        (self.setFixedWidth if vertical else self.setFixedHeight)(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().border)


class Flow(QWidget):
    """Widgets side by side, wrapping like words. With `lines`, those that do not fit in so many are hidden."""

    def __init__(self, spacing: int = 8, lines: int | None = None) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        self._spacing = spacing
        self._lines = lines
        policy = self.sizePolicy()
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_widgets(self, widgets: Sequence[QWidget]) -> None:
        for old in self.widgets:
            if old not in widgets:
                old.hide()
                old.deleteLater()
        self.widgets = list(widgets)
        for widget in self.widgets:
            if widget.parent() is not self:
                widget.setParent(self)
        for before, after in pairwise([self, *self.widgets]):
            insert_in_tab_order(before, after)
        self._arrange()
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        for widget, place in zip_longest(self.widgets, self._places(self.width())):
            if place:
                widget.setGeometry(place)
            widget.setVisible(bool(place))

    def _places(self, width: int) -> Iterator[QRect]:
        x = y = tallest = 0
        line = 1
        for widget in self.widgets:
            size = widget.sizeHint().expandedTo(widget.minimumSize()).boundedTo(QSize(max(width, 1), 1000))
            if x and x + size.width() > width:
                if line == self._lines:
                    return
                x = 0
                y = y + tallest + self._spacing
                tallest = 0
                line = line + 1
            yield QRect(QPoint(x, y), size)
            x = x + size.width() + self._spacing
            tallest = max(tallest, size.height())


def insert_in_tab_order(before: QWidget, after: QWidget) -> None:
    """Qt puts a widget that comes late at the end, and ignores an order given for one that takes no focus."""
    policy = before.focusPolicy()
    before.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    QWidget.setTabOrder(before, after)
    before.setFocusPolicy(policy)
