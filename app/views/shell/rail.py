"""The navigation rail: the column of buttons at the window's left edge, and the pages that they lead to."""

from functools import partial
from importlib import import_module
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRect, QRectF, QSize, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import N_, _
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, painting
from app.models.style.theme import META_FONT_PX, ROW_RADIUS, faded, theme
from app.views.common.page import Page
from app.views.shell.shortcuts import native_keys
from app.views.widgets.buttons import ClickHandler, Pressable
from app.views.widgets.labels import tooltip
from app.views.widgets.layouts import STRETCH, column

RAIL_WIDTH = 72
BUTTON_SIZE = 56


class PageEntry(NamedTuple):
    """Where to find a page's class. A page on the rail also has a title and an icon."""

    # Relative to `app.views`.
    module: str
    class_name: str
    title: str = ""
    icon: str = ""

    def load(self) -> type[Page]:
        """Import and return the page's class. This waits until needed, because some pages import the slow pyqtgraph."""
        module = import_module(f"app.views.{self.module}")
        page_class: type[Page] = getattr(module, self.class_name)
        return page_class


# The pages on the rail by name, from top to bottom.
RAIL_PAGES = {
    "calendar": PageEntry("calendar.page", "CalendarPage", title=N_("Calendar"), icon="calendar-blank"),
    "graph": PageEntry("graph.page", "GraphPage", title=N_("Graph"), icon="share-network"),
    "pins": PageEntry("pins.page", "PinsPage", title=N_("Pins"), icon="push-pin"),
    "tree": PageEntry("tree.page", "TreePage", title=N_("Tree"), icon="tree"),
    "brains": PageEntry("brains.page", "BrainsPage", title=N_("Brains"), icon="brain"),
    "settings": PageEntry("settings.page", "SettingsPage", title=N_("Settings"), icon="gear"),
}


def page_shortcut(page_name: str) -> str:
    """Return the keys that show a page on the rail, such as "Ctrl+1" for the first."""
    number = list(RAIL_PAGES).index(page_name) + 1
    return f"Ctrl+{number}"


class _RailButton(Pressable):
    """A page's icon above its title. The button of the current page is checked."""

    radius = ROW_RADIUS

    def __init__(self, page_name: str, on_click: ClickHandler) -> None:
        entry = RAIL_PAGES[page_name]
        super().__init__(_(entry.title), on_click)
        self._icon = entry.icon
        self.setCheckable(True)
        self.setToolTip(tooltip(native_keys(page_shortcut(page_name))))

    def sizeHint(self) -> QSize:
        return QSize(BUTTON_SIZE, BUTTON_SIZE)

    def nextCheckState(self) -> None:
        """Keep a click from toggling the button. The window sets the state through `Rail.set_current`."""

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        is_current = self.isChecked()
        if is_current:
            background = faded(colors.accent, 0.14)
            color = colors.accent
            icon = f"{self._icon}-fill"
        else:
            background = self.hover_overlay()
            color = colors.secondary
            icon = self._icon
        draw_box(painter, self.rect(), background)
        draw_icon(painter, QRect(0, 8, BUTTON_SIZE, 20), icon, color, size=20)
        draw_text(
            painter, QRect(0, 32, BUTTON_SIZE, 16), self.text(), color, META_FONT_PX, bold=is_current, align=CENTER
        )


class Rail(QWidget):
    """The application's logo above one button for each page. The last button sits at the bottom."""

    # Emitted with the page's name when its button is clicked.
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {name: _RailButton(name, on_click=partial(self.chosen.emit, name)) for name in RAIL_PAGES}
        *top_buttons, bottom_button = self.buttons.values()
        column(*top_buttons, STRETCH, bottom_button, margins=(8, 64, 8, 32), on=self)
        self.setFixedWidth(RAIL_WIDTH)

    def set_current(self, page_name: str) -> None:
        """Check the button of this page, if it has one, and uncheck the others."""
        for name, button in self.buttons.items():
            button.setChecked(name == page_name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.translate(20, 12)
            _draw_logo(painter)


def _draw_logo(painter: QPainter) -> None:
    """Paint the application's icon, a calendar with one day marked, in the theme's colours."""
    colors = theme()
    background = QRect(0, 0, 32, 32)
    marked_day = QRectF(17.2, 17.2, 3.6, 3.6)
    outline = QRectF(7.7, 8.7, 16.6, 15.6)
    header_line = QLineF(8.5, 14, 23.5, 14)
    left_ring = QLineF(12.5, 7.5, 12.5, 10.5)
    right_ring = QLineF(19.5, 7.5, 19.5, 10.5)

    draw_box(painter, background, colors.accent)
    draw_box(painter, marked_day, colors.on_accent, radius=1.8)
    draw_box(painter, outline, border=colors.on_accent, radius=3, width=1.6)
    # The lines use the pen that the outline has set.
    painter.drawLines([header_line, left_ring, right_ring])
