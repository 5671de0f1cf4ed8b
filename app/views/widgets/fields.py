"""A text field for searching and filtering."""

from PySide6.QtCore import QEvent, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from app.core import limits
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import META, theme

PAUSE_MS = 120


class SearchField(QLineEdit):
    """Text that an input method is still composing is not in `text()`, so it is never searched."""

    paused = Signal(str)
    """The text changed, and typing has paused."""
    went_down = Signal()
    """The down arrow, to go on to the results."""

    def __init__(self, placeholder: str, shortcut: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxLength=limits.QUERY_CHARS)
        self._shortcut = shortcut
        self.setAccessibleName(placeholder)
        self.setFixedHeight(32)
        self.setTextMargins(24, 0, text_width(shortcut or "Esc", META) + 12, 0)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pause.timeout.connect(lambda: self.paused.emit(self.text()))
        self.textChanged.connect(lambda text: self._pause.start(PAUSE_MS if text else 0))
        self.returnPressed.connect(self._pause.stop)

    @property
    def is_pausing(self) -> bool:
        return self._pause.isActive()

    def set_text_quietly(self, text: str) -> None:
        self.setText(text)
        self._pause.stop()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E"):
                return False  # the reader's key, which a field on X11 would keep for "end of line"
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        elif event.key() == Qt.Key.Key_Down:
            self.went_down.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors = theme()
        with painting(self) as painter:
            ink = colors.accent if self.hasFocus() else colors.muted
            draw_icon(painter, QRect(11, 0, 16, self.height()), "magnifying-glass", ink)
            if hint := "Esc" if self.text() else self._shortcut:
                width = text_width(hint, META) + 12
                key = QRect(self.width() - width - 7, 6, width, 20)
                draw_box(painter, key, colors.sunken, colors.border, 5)
                draw_text(painter, key, hint, colors.muted, META, align=CENTER)
