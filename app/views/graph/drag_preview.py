"""The label that follows the pointer while a row of the drawer is dragged."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from app.models.drawer_rows import DrawerRow
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_text, painting, text_width
from app.models.style.theme import theme

HEIGHT_PX = 30
MAX_TEXT_WIDTH_PX = 180
# The left margin holds the icon.
LEFT_MARGIN_PX = 32
RIGHT_MARGIN_PX = 12


class DragPreview(QWidget):
    """Shows the icon and the name of a session or a workspace."""

    def __init__(self, parent: QWidget, row: DrawerRow) -> None:
        super().__init__(parent)
        self._text = row.session.title if row.session else row.entry.workspace.name
        self._icon = "chat-circle" if row.session else "folder-simple"
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        shown_text_width = min(text_width(self._text), MAX_TEXT_WIDTH_PX)
        self.resize(LEFT_MARGIN_PX + shown_text_width + RIGHT_MARGIN_PX, HEIGHT_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        with painting(self) as painter:
            draw_box(painter, self.rect(), colors.popup, colors.accent)
            draw_icon(painter, QRect(10, 0, 16, HEIGHT_PX), self._icon, colors.accent)
            draw_text(painter, self.rect().adjusted(LEFT_MARGIN_PX, 0, -RIGHT_MARGIN_PX, 0), self._text, colors.text)
