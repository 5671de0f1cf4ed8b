"""A menu that closes by itself once the pointer has left both the menu and the item it was opened for."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QCursor, QKeyEvent
from PySide6.QtWidgets import QWidget

from app.views.widgets.menus import Menu

# The menu closes after the pointer has been away for this long.
CLOSE_DELAY_MS = 500
POLL_MS = 15


class HoverMenu(Menu):
    """A menu that watches the pointer. Show it with `open_for`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._subject = QRect()
        # Runs while the pointer is away.
        self.close_timer = QTimer(self, singleShot=True, interval=CLOSE_DELAY_MS, timerType=Qt.TimerType.PreciseTimer)
        self.close_timer.timeout.connect(self.close)
        # The pointer is polled because leave events are unreliable under a popup:
        # Qt sends one when the popup opens, and none when the pointer really leaves.
        self._poll_timer = QTimer(self, interval=POLL_MS)
        self._poll_timer.timeout.connect(self._check_pointer)

    def open_for(self, subject: QRect | None, place: QPoint) -> None:
        """Open the menu at `place` for the item that covers `subject`, both in screen coordinates.

        Pass None as `subject` when the menu is opened by keyboard. It then stays open wherever the pointer is.
        """
        self.popup(place)
        if subject is None:
            self._highlight_first_action()
        else:
            self._subject = subject
            self._poll_timer.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The user has switched to the keyboard, so the pointer's position stops mattering.
        self._poll_timer.stop()
        self.close_timer.stop()
        super().keyPressEvent(event)

    def _highlight_first_action(self) -> None:
        actions = self.actions()
        enabled = [action for action in actions if action.isEnabled()]
        self.setActiveAction(enabled[0] if enabled else actions[0])

    def _check_pointer(self) -> None:
        pointer = QCursor.pos()
        if self._subject.contains(pointer) or self.geometry().contains(pointer):
            self.close_timer.stop()
        elif not self.close_timer.isActive():
            self.close_timer.start()
