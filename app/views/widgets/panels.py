"""The building blocks of a page: panes, headers, footers, cards and empty states."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFocusEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, painting
from app.models.style.theme import (
    BODY_FONT_PX,
    CARD_RADIUS,
    CONTROL_FONT_PX,
    PADDING,
    PAGE_FONT_PX,
    PANEL_FONT_PX,
    theme,
)
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, Part, column, row

FOOTER_HEIGHT = 48
# The text of an empty state wraps at this width.
EMPTY_TEXT_WIDTH = 360


class Pane(QWidget):
    """A container that forwards the focus to the widget given to `setFocusProxy`.

    It replaces Qt's own focus proxy, with which Tab would skip every widget that comes before the proxy.
    """

    _focus_proxy: QWidget | None = None

    def setFocusProxy(self, widget: QWidget | None) -> None:
        self._focus_proxy = widget
        if self.hasFocus():
            self._focus_the_proxy(Qt.FocusReason.OtherFocusReason)

    def focusProxy(self) -> QWidget | None:
        return self._focus_proxy

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._focus_the_proxy(event.reason())

    def _focus_the_proxy(self, reason: Qt.FocusReason) -> None:
        if self._focus_proxy and self._focus_proxy.isVisibleTo(self):
            self._focus_proxy.setFocus(reason)


class PageHeader(QWidget):
    """A title and a subtitle, with controls on the right. Pass `size=PANEL_FONT_PX` for a pane within a page."""

    def __init__(self, title: str, *controls: Part, subtitle: str = "", size: int = PAGE_FONT_PX) -> None:
        super().__init__()
        self.title = Label(title, size, bold=True)
        self.subtitle = Label(subtitle, CONTROL_FONT_PX, "muted")
        # The subtitle is smaller, so it is pushed down to share the title's baseline.
        baseline_offset = (size - CONTROL_FONT_PX) * 2 // 3
        self.subtitle.setContentsMargins(0, baseline_offset, 0, 0)
        row(self.title, 4, (self.subtitle, 1), *controls, margins=(PADDING, 20, PADDING, 12), on=self)
        self.setFixedHeight(62)


class Footer(QWidget):
    """A row of widgets at the bottom of a pane, under a divider."""

    def __init__(self, *parts: Part) -> None:
        super().__init__()
        strip = row(*parts, margins=(PADDING, 0, PADDING, 0))
        strip.addStrut(FOOTER_HEIGHT - 1)  # The divider takes the remaining pixel.
        column(Divider(), strip, spacing=0, on=self)
        self.setFixedHeight(FOOTER_HEIGHT)


class Card(QWidget):
    """A rounded box with a border. The caller gives it a layout."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().surface, theme().border, CARD_RADIUS)


class Emblem(QWidget):
    """A large icon on a tinted, rounded square."""

    def __init__(self, icon: str, size: int = 56) -> None:
        super().__init__()
        self.icon = icon
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().selected, radius=self.width() * 0.3)
            draw_icon(painter, self.rect(), self.icon, theme().accent, self.width() // 2)


class EmptyState(QWidget):
    """A centred message in place of missing content, which says why it is missing and what the user can do."""

    def __init__(self, icon: str, title: str = "", text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self._emblem = Emblem(icon)
        self.title = Label(title, PANEL_FONT_PX, bold=True, wrap=True)
        self.text = Label(text, BODY_FONT_PX, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)

        emblem_row = row(STRETCH, self._emblem, STRETCH)
        button_row = row(STRETCH, *buttons, STRETCH)
        message: list[Part] = [emblem_row, 8, self.title, self.text, 8, button_row]
        # The gap at the bottom lifts the message slightly above the centre.
        self._column = column(STRETCH, *message, STRETCH, 24, on=self)

    def show_message(self, icon: str, title: str, text: str) -> None:
        self._emblem.icon = icon
        self._emblem.update()
        self.title.setText(title)
        self.text.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side_margin = max(PADDING, (self.width() - EMPTY_TEXT_WIDTH) // 2)
        self._column.setContentsMargins(side_margin, 8, side_margin, 8)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 160)
