"""Menus and other popups."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QBitmap, QColor, QGuiApplication, QImage, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from app.models.style.icons import icon as themed_icon
from app.models.style.painting import draw_box, painting
from app.models.style.theme import ROW_RADIUS

LONGEST_ITEM = 80


def item_text(text: str) -> str:
    """A menu would take an ampersand or a tab for the start of a shortcut."""
    if len(text) > LONGEST_ITEM:  # a path is told by its end
        text = f"{text[: LONGEST_ITEM // 2]}…{text[-LONGEST_ITEM // 2 :]}"
    return " ".join(text.split()).replace("&", "&&")


def make_frameless(popup: QWidget) -> None:
    popup.setWindowFlags(popup.windowFlags() | Qt.WindowType.FramelessWindowHint | Qt.WindowType.NoDropShadowWindowHint)
    popup.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)


def round_corners(popup: QWidget, radius: float = ROW_RADIUS) -> None:
    """X11 without a compositor shows what is translucent as black, so there the corners are cut off."""
    if QGuiApplication.platformName() == "xcb":
        shape = QImage(popup.size(), QImage.Format.Format_ARGB32)
        shape.fill(Qt.GlobalColor.transparent)
        with painting(shape) as painter:
            # So faint that only pixels which the box nearly fills pass the mask's threshold.
            draw_box(painter, shape.rect(), QColor(0, 0, 0, 150), radius=radius)
        popup.setMask(QBitmap.fromImage(shape.createAlphaMask()))


class Menu(QMenu):
    """Make one each time it is wanted: it deletes itself on closing."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        make_frameless(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def add(self, text: str, run: Callable[[], object], icon: str = "", enabled: bool = True) -> QAction:
        action = self.addAction(item_text(text))
        if icon:
            action.setIcon(themed_icon(icon))
        action.setEnabled(enabled)
        action.triggered.connect(lambda: run())
        return action

    def open_under(self, widget: QWidget) -> None:
        self.popup(widget.mapToGlobal(QPoint(0, widget.height() + 4)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        round_corners(self)
