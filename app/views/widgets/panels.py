"""The parts that pages are framed with."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFocusEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, painting
from app.models.style.theme import BODY, CARD_RADIUS, CONTROL, PADDING, PAGE, PANEL, theme
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, Part, column, row

EMPTY_TEXT_WIDTH = 360


class Pane(QWidget):
    """Hands the focus on to its main widget. With Qt's own focus proxy, Tab would skip all that comes before that."""

    _main: QWidget | None = None

    def setFocusProxy(self, widget: QWidget | None) -> None:
        self._main = widget
        if self.hasFocus():
            self._hand_on(Qt.FocusReason.OtherFocusReason)

    def focusProxy(self) -> QWidget | None:
        return self._main

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._hand_on(event.reason())

    def _hand_on(self, reason: Qt.FocusReason) -> None:
        if self._main and self._main.isVisibleTo(self):
            self._main.setFocus(reason)


class PageHeader(QWidget):
    """A title, a fainter subtitle, and controls at the right. A `PANEL` size suits a pane within a page."""

    def __init__(self, title: str, *controls: Part, subtitle: str = "", size: int = PAGE) -> None:
        super().__init__()
        self.title = Label(title, size, bold=True)
        self.subtitle = Label(subtitle, CONTROL, "muted")
        self.subtitle.setContentsMargins(0, (size - CONTROL) * 2 // 3, 0, 0)  # onto the title's baseline
        row(self.title, 4, (self.subtitle, 1), *controls, margins=(PADDING, 20, PADDING, 12), on=self)
        self.setFixedHeight(62)


class Footer(QWidget):
    """A strip under a pane, with a line above it."""

    def __init__(self, *parts: Part) -> None:
        super().__init__()
        strip = row(*parts, margins=(PADDING, 0, PADDING, 0))
        strip.addStrut(47)
        column(Divider(), strip, spacing=0, on=self)
        self.setFixedHeight(48)


class Card(QWidget):
    """A bordered, rounded box. Give it a layout."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().border, CARD_RADIUS)


class Emblem(QWidget):
    def __init__(self, icon: str, size: int = 56) -> None:
        super().__init__()
        self.icon = icon
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().selected, radius=self.width() * 0.3)
            draw_icon(painter, self.rect(), self.icon, theme().accent, self.width() // 2)


class EmptyState(QWidget):
    """Says why there is nothing here, and what to do."""

    def __init__(self, icon: str, title: str = "", text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self._emblem = Emblem(icon)
        self.title = Label(title, PANEL, bold=True, wrap=True)
        self.text = Label(text, BODY, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        emblem = row(STRETCH, self._emblem, STRETCH)
        actions = row(STRETCH, *buttons, STRETCH)
        self._column = column(STRETCH, emblem, 8, self.title, self.text, 8, actions, STRETCH, 24, on=self)

    def show_message(self, icon: str, title: str, text: str) -> None:
        self._emblem.icon = icon
        self._emblem.update()
        self.title.setText(title)
        self.text.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(PADDING, (self.width() - EMPTY_TEXT_WIDTH) // 2)
        self._column.setContentsMargins(side, 8, side, 8)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 160)
