"""The drawer in which the user chooses what the graph shows, and the upright button that opens it."""

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _, language
from app.models.arrangement import Arrangement
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, PANEL_FONT_PX, ROW_RADIUS, theme
from app.views.graph.drawer_list import DrawerList
from app.views.widgets.buttons import Button, Pressable
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, column, row

DRAWER_WIDTH_PX = 295
BUTTON_WIDTH_PX = 28
# The button's text starts below its icon.
BUTTON_TEXT_TOP_PX = 34
BUTTON_BOTTOM_PADDING_PX = 12
STACKED_CHARACTER_HEIGHT_PX = 17


class DrawerButton(Pressable):
    """An upright toggle button. Chinese text is stacked character by character, and English is turned on its side."""

    radius = ROW_RADIUS

    def __init__(self) -> None:
        super().__init__(_("Workspaces"))
        self._is_stacked = language() == "zh"
        self.setCheckable(True)

    def sizeHint(self) -> QSize:
        if self._is_stacked:
            text_length = len(self.text()) * STACKED_CHARACTER_HEIGHT_PX
        else:
            text_length = text_width(self.text(), CONTROL_FONT_PX, bold=True)
        return QSize(BUTTON_WIDTH_PX, BUTTON_TEXT_TOP_PX + text_length + BUTTON_BOTTOM_PADDING_PX)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        color = colors.accent if self.isChecked() else colors.secondary
        draw_box(painter, self.rect(), colors.selected if self.isChecked() else self.hover_overlay())
        draw_icon(painter, QRect(0, 10, BUTTON_WIDTH_PX, 16), "layout", color)
        if self._is_stacked:
            self._draw_stacked_text(painter, color)
        else:
            self._draw_rotated_text(painter, color)

    def _draw_stacked_text(self, painter: QPainter, color: QColor) -> None:
        for position, character in enumerate(self.text()):
            top = BUTTON_TEXT_TOP_PX + position * STACKED_CHARACTER_HEIGHT_PX
            box = QRect(0, top, BUTTON_WIDTH_PX, STACKED_CHARACTER_HEIGHT_PX)
            draw_text(painter, box, character, color, BODY_FONT_PX, bold=True, align=CENTER)

    def _draw_rotated_text(self, painter: QPainter, color: QColor) -> None:
        painter.save()
        painter.rotate(90)
        line = QRect(BUTTON_TEXT_TOP_PX, -BUTTON_WIDTH_PX, self.height(), BUTTON_WIDTH_PX)
        draw_text(painter, line, self.text(), color, CONTROL_FONT_PX, bold=True)
        painter.restore()


class Drawer(QWidget):
    """The list of workspaces and sessions, between a header that counts them and a footnote."""

    close_requested = Signal()

    def __init__(self, arrangement: Arrangement) -> None:
        super().__init__()
        self._arrangement = arrangement
        self._counts = Label(size=CONTROL_FONT_PX, tone="muted")
        self._counts.setContentsMargins(0, 2, 0, 0)
        close_button = Button(
            icon="caret-double-left", kind="ghost", tip=_("Close the drawer"), on_click=self.close_requested.emit
        )
        self.list = DrawerList(self, arrangement)

        title = Label(_("Workspaces"), PANEL_FONT_PX, bold=True)
        header = row(title, (self._counts, 1), close_button, margins=(16, 21, 8, 15))
        footnote = _("Checking, ordering and hiding change only the view. Memory and links stay.")
        footer = row(Label(footnote, CONTROL_FONT_PX, "muted", wrap=True), margins=(16, 12, 16, 14))
        content = column(header, (self.list, 1), Divider(), footer, spacing=0)
        row((content, 1), Divider(vertical=True), spacing=0, on=self)
        self.setFixedWidth(DRAWER_WIDTH_PX)
        arrangement.changed.connect(self._show_counts)

    def _show_counts(self) -> None:
        entries = self._arrangement.entries.values()
        hidden = sum(entry.hidden for entry in entries)
        text = _("{shown} shown, {hidden} hidden") if hidden else _("{shown} shown")
        self._counts.setText(text.format(shown=len(entries) - hidden, hidden=hidden))
