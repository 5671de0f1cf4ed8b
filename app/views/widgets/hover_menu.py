"""A menu that closes by itself once the pointer has left it and what it is for."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QCursor, QKeyEvent
from PySide6.QtWidgets import QWidget

from app.views.widgets.menus import Menu

LINGER_MS = 500
POLL_MS = 15


class HoverMenu(Menu):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._subject = QRect()
        self.closing = QTimer(self, singleShot=True, interval=LINGER_MS, timerType=Qt.TimerType.PreciseTimer)
        self.closing.timeout.connect(self.close)
        # Under a popup, Qt reports a leave that did not happen and misses the one that does.
        self._polling = QTimer(self, interval=POLL_MS)
        self._polling.timeout.connect(self._look)

    def open_for(self, subject: QRect | None, place: QPoint) -> None:
        """`subject` is on the screen. Without one, the keyboard asked, and the menu stays."""
        self.popup(place)
        if subject is None:
            self.setActiveAction(next((action for action in self.actions() if action.isEnabled()), self.actions()[0]))
        else:
            self._subject = subject
            self._polling.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._polling.stop()
        self.closing.stop()
        super().keyPressEvent(event)

    def _look(self) -> None:
        pointer = QCursor.pos()
        if self._subject.contains(pointer) or self.geometry().contains(pointer):
            self.closing.stop()
        elif not self.closing.isActive():
            self.closing.start()
