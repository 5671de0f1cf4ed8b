"""The pages, and the rail of buttons that leads to them."""

from importlib import import_module
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRect, QRectF, QSize, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import N_, _
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, painting
from app.models.style.theme import META, ROW_RADIUS, faded, theme
from app.views.common.page import Page
from app.views.widgets.buttons import Pressable
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import STRETCH, column

WIDTH = 72


class PageEntry(NamedTuple):
    title: str
    icon: str
    module: str
    class_name: str

    def load(self) -> type[Page]:
        """Only when needed: some pages import pyqtgraph, which is slow."""
        page: type[Page] = getattr(import_module(f"app.views.{self.module}"), self.class_name)
        return page


PAGES = {
    "calendar": PageEntry(N_("Calendar"), "calendar-blank", "calendar.page", "CalendarPage"),
    "graph": PageEntry(N_("Graph"), "share-network", "graph.page", "GraphPage"),
    "pins": PageEntry(N_("Pins"), "push-pin", "pins.page", "PinsPage"),
    "tree": PageEntry(N_("Tree"), "tree", "tree.page", "TreePage"),
    "brains": PageEntry(N_("Brains"), "brain", "brains.page", "BrainsPage"),
    "settings": PageEntry(N_("Settings"), "gear", "settings.page", "SettingsPage"),
}


def native_keys(keys: str) -> str:
    """As this system writes them: Ctrl is ⌘ on a Mac."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


class _RailButton(Pressable):
    radius = ROW_RADIUS

    def __init__(self, entry: PageEntry, number: int) -> None:
        super().__init__(_(entry.title))
        self._icon = entry.icon
        self.setCheckable(True)
        self.setToolTip(tooltip(native_keys(f"Ctrl+{number}")))

    def sizeHint(self) -> QSize:
        return QSize(56, 56)

    def nextCheckState(self) -> None:
        """The window says which page is shown."""

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        chosen = self.isChecked()
        ink = colors.accent if chosen else colors.secondary
        draw_box(painter, self.rect(), faded(colors.accent, 0.14) if chosen else self.wash())
        draw_icon(painter, QRect(0, 8, 56, 20), f"{self._icon}-fill" if chosen else self._icon, ink, 20)
        draw_text(painter, QRect(0, 32, 56, 16), self.text(), ink, META, chosen, CENTER)


class Rail(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {name: _RailButton(entry, number) for number, (name, entry) in enumerate(PAGES.items(), 1)}
        for name, button in self.buttons.items():
            button.clicked.connect(lambda _checked=False, name=name: self.chosen.emit(name))
        *upper, settings = self.buttons.values()
        column(*upper, STRETCH, settings, margins=(8, 64, 8, 32), on=self)
        self.setFixedWidth(WIDTH)

    def mark(self, page: str) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == page)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The application's icon, in the theme's colours."""
        colors = theme()
        with painting(self) as painter:
            painter.translate(20, 12)
            draw_box(painter, QRect(0, 0, 32, 32), colors.accent)
            draw_box(painter, QRectF(17.2, 17.2, 3.6, 3.6), colors.on_accent, radius=1.8)
            draw_box(painter, QRectF(7.7, 8.7, 16.6, 15.6), border=colors.on_accent, radius=3, width=1.6)
            painter.drawLines([QLineF(8.5, 14, 23.5, 14), QLineF(12.5, 7.5, 12.5, 10.5), QLineF(19.5, 7.5, 19.5, 10.5)])
