"""A text field for searching and filtering."""

from PySide6.QtCore import QEvent, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from app.core import limits
from app.models.style.icons import draw_icon
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import META_FONT_PX, theme

# Typing counts as paused after this long without a change.
PAUSE_MS = 120
# The key that clears the field, as its hint names it.
CLEAR_KEY = "Esc"
# A shortcut of the conversation reader. On X11 a text field would claim it for "go to the end of the line".
READER_SHORTCUT = "Ctrl+E"


class SearchField(QLineEdit):
    """A line edit with a magnifying glass and a key hint, which reports its text when typing pauses.

    Text that an input method is still composing is not part of `text()`, so it is never reported.
    """

    # Emitted with the text when it has changed and typing has paused.
    typing_paused = Signal(str)
    # Emitted for the Down key, so that the owner can move the focus to the results.
    down_pressed = Signal()

    def __init__(self, placeholder: str, shortcut: str = "") -> None:
        """`shortcut` is shown as a hint while the field is empty. Binding it is up to the caller."""
        super().__init__(placeholderText=placeholder, maxLength=limits.QUERY_CHARS)
        self._shortcut = shortcut
        self.setAccessibleName(placeholder)
        self.setFixedHeight(32)
        self.setTextMargins(24, 0, _hint_width(shortcut or CLEAR_KEY), 0)

        self._pause_timer = QTimer(self, singleShot=True, interval=PAUSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pause_timer.timeout.connect(lambda: self.typing_paused.emit(self.text()))
        self.textChanged.connect(self._restart_pause_timer)
        self.returnPressed.connect(self._pause_timer.stop)

    @property
    def has_pending_text(self) -> bool:
        """Whether the text has changed and `typing_paused` is still to be emitted."""
        return self._pause_timer.isActive()

    def set_text_quietly(self, text: str) -> None:
        """Set the text without emitting `typing_paused`."""
        self.setText(text)
        self._pause_timer.stop()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if QKeySequence(event.keyCombination()) == QKeySequence(READER_SHORTCUT):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        elif event.key() == Qt.Key.Key_Down:
            self.down_pressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors = theme()
        icon_color = colors.accent if self.hasFocus() else colors.muted
        hint = CLEAR_KEY if self.text() else self._shortcut
        with painting(self) as painter:
            draw_icon(painter, QRect(11, 0, 16, self.height()), "magnifying-glass", icon_color)
            if hint:
                width = _hint_width(hint)
                key_cap = QRect(self.width() - width - 7, 6, width, 20)
                draw_box(painter, key_cap, colors.sunken, colors.border, radius=5)
                draw_text(painter, key_cap, hint, colors.muted, META_FONT_PX, align=CENTER)

    def _restart_pause_timer(self, text: str) -> None:
        # An emptied field is reported without delay.
        self._pause_timer.start(PAUSE_MS if text else 0)


def _hint_width(hint: str) -> int:
    return text_width(hint, META_FONT_PX) + 12
