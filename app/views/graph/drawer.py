"""The graph's drawer, and the upright button that opens it."""

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _, language
from app.models.arrangement import Arrangement
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, text_width
from app.models.style.theme import BODY, CONTROL, PANEL, ROW_RADIUS, theme
from app.views.graph.drawer_list import DrawerList
from app.views.widgets.buttons import Button, Pressable
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, column, row

WIDTH = 295
LETTER_PITCH = 17


class DrawerButton(Pressable):
    """Chinese is stacked; English is turned on its side."""

    radius = ROW_RADIUS

    def __init__(self) -> None:
        super().__init__(_("Workspaces"))
        self._is_stacked = language() == "zh"
        self.setCheckable(True)

    def sizeHint(self) -> QSize:
        length = len(self.text()) * LETTER_PITCH if self._is_stacked else text_width(self.text(), CONTROL, bold=True)
        return QSize(28, length + 46)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        ink = colors.accent if self.isChecked() else colors.secondary
        draw_box(painter, self.rect(), colors.selected if self.isChecked() else self.wash())
        draw_icon(painter, QRect(0, 10, 28, 16), "layout", ink)
        if self._is_stacked:
            for number, letter in enumerate(self.text()):
                box = QRect(0, 34 + number * LETTER_PITCH, 28, LETTER_PITCH)
                draw_text(painter, box, letter, ink, BODY, True, CENTER)
        else:
            painter.save()
            painter.rotate(90)
            draw_text(painter, QRect(34, -28, self.height(), 28), self.text(), ink, CONTROL, bold=True)
            painter.restore()


class Drawer(QWidget):
    close_wanted = Signal()

    def __init__(self, arrangement: Arrangement) -> None:
        super().__init__()
        self._arrangement = arrangement
        self._counts = Label(size=CONTROL, tone="muted")
        self._counts.setContentsMargins(0, 2, 0, 0)
        close = Button(
            icon="caret-double-left", kind="ghost", tip=_("Close the drawer"), on_click=self.close_wanted.emit
        )
        self.list = DrawerList(self, arrangement)
        header = row(Label(_("Workspaces"), PANEL, bold=True), (self._counts, 1), close, margins=(16, 21, 8, 15))
        hint = _("Checking, ordering and hiding change only the view. Memory and links stay.")
        footer = row(Label(hint, CONTROL, "muted", wrap=True), margins=(16, 12, 16, 14))
        row((column(header, (self.list, 1), Divider(), footer, spacing=0), 1), Divider(True), spacing=0, on=self)
        self.setFixedWidth(WIDTH)
        arrangement.changed.connect(self._show_counts)

    def _show_counts(self) -> None:
        hidden = sum(branch.hidden for branch in self._arrangement.branches.values())
        shown = len(self._arrangement.branches) - hidden
        text = _("{shown} shown, {hidden} hidden") if hidden else _("{shown} shown")
        self._counts.setText(text.format(shown=shown, hidden=hidden))
