"""The window's popup menu, and helpers that give other popups the same rounded shape."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QBitmap, QColor, QGuiApplication, QImage, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from app.models.style.icons import icon as themed_icon
from app.models.style.painting import draw_box, painting
from app.models.style.theme import ROW_RADIUS

MAX_ITEM_CHARS = 80


def item_text(text: str) -> str:
    """Shorten and escape arbitrary text for use as a menu item."""
    if len(text) > MAX_ITEM_CHARS:
        # The middle is cut out, because paths often differ only at the end.
        half = MAX_ITEM_CHARS // 2
        text = f"{text[:half]}…{text[-half:]}"
    # A menu would read a tab or a single ampersand as the start of a shortcut.
    single_spaced = " ".join(text.split())
    return single_spaced.replace("&", "&&")


def make_frameless(popup: QWidget) -> None:
    """Remove the system's frame, shadow and background, so that the popup can paint its own shape."""
    popup.setWindowFlags(popup.windowFlags() | Qt.WindowType.FramelessWindowHint | Qt.WindowType.NoDropShadowWindowHint)
    popup.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)


def round_corners(popup: QWidget, radius: float = ROW_RADIUS) -> None:
    """On X11, mask off the popup's corners: without a compositor, translucent pixels would show as black."""
    if QGuiApplication.platformName() != "xcb":
        return
    shape = QImage(popup.size(), QImage.Format.Format_ARGB32)
    shape.fill(Qt.GlobalColor.transparent)
    with painting(shape) as painter:
        # With this low alpha, only edge pixels that the box covers almost fully pass the mask's threshold.
        draw_box(painter, shape.rect(), QColor(0, 0, 0, 150), radius=radius)
    popup.setMask(QBitmap.fromImage(shape.createAlphaMask()))


class Menu(QMenu):
    """A rounded popup menu. It deletes itself on closing, so create a new one each time."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        make_frameless(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def add(self, text: str, run: Callable[[], object], icon: str = "", enabled: bool = True) -> QAction:
        """Add an item that calls `run` without arguments when it is chosen."""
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
