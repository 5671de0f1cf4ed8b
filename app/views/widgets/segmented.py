"""A choice of a few values, side by side."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import CONTROL, ROW_RADIUS, theme
from app.views.widgets.buttons import Pressable
from app.views.widgets.layouts import row


class _Segment(Pressable):
    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text(), CONTROL, bold=True) + 22, 24)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        chosen = self.isChecked()
        if chosen:
            draw_box(painter, self.rect(), colors.raised, None if colors.dark else colors.border, self.radius)
        ink = colors.text if chosen or self.underMouse() else colors.muted
        draw_text(painter, self.rect(), self.text(), ink, CONTROL, chosen, CENTER)


class Segmented(QWidget):
    """One stop for Tab; the arrow keys choose."""

    chosen = Signal(object)
    """The person chose another value. `set_value` does not send it."""

    def __init__(self, name: str, choices: Mapping[Any, str], value: Any = None) -> None:
        super().__init__()
        self.buttons = {key: _Segment(text) for key, text in choices.items()}
        for key, button in self.buttons.items():
            button.setCheckable(True)
            button.clicked.connect(lambda _checked=False, key=key: self._choose(key))
        row(*self.buttons.values(), spacing=0, margins=2, on=self)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set_value(value if value in choices else next(iter(choices)))

    def set_value(self, value: Any) -> None:
        self.value = value
        has_focus = any(button.hasFocus() for button in self.buttons.values())
        for key, button in self.buttons.items():
            button.setChecked(key == value)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus if key == value else Qt.FocusPolicy.NoFocus)
        if has_focus:
            self.buttons[value].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            values = list(self.buttons)
            self._choose(values[(values.index(self.value) + step) % len(values)])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().chrome, radius=ROW_RADIUS)

    def _choose(self, value: Any) -> None:
        is_new = value != self.value
        self.set_value(value)
        if is_new:
            self.chosen.emit(value)
