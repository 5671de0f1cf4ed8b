"""A segmented control: a few buttons side by side, of which exactly one is chosen."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import CONTROL_FONT_PX, ROW_RADIUS, theme
from app.views.widgets.buttons import Pressable
from app.views.widgets.layouts import row

# How far each arrow key moves the choice.
ARROW_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class _Segment(Pressable):
    """One button of a segmented control."""

    def sizeHint(self) -> QSize:
        # The text is measured in bold, so that the width is the same whether or not the segment is chosen.
        return QSize(text_width(self.text(), CONTROL_FONT_PX, bold=True) + 22, 24)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROW_STEPS:
            # The event goes on to the parent, which moves the choice.
            event.ignore()
        else:
            super().keyPressEvent(event)

    def draw(self, painter: QPainter) -> None:
        colors = theme()
        chosen = self.isChecked()
        if chosen:
            border = None if colors.dark else colors.border
            draw_box(painter, self.rect(), colors.raised, border, self.radius)
        text_color = colors.text if chosen or self.underMouse() else colors.muted
        draw_text(painter, self.rect(), self.text(), text_color, CONTROL_FONT_PX, bold=chosen, align=CENTER)


class Segmented(QWidget):
    """A segmented control. Tab stops only at the chosen segment, and the arrow keys move the choice."""

    # Emitted with the new value when the user changes it. `set_value` does not emit it.
    chosen = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str], value: Any = None) -> None:
        """`choices` maps each value to its caption. If `value` is not among them, the first one is chosen."""
        super().__init__()
        self.buttons = {choice: self._make_segment(choice, caption) for choice, caption in choices.items()}
        row(*self.buttons.values(), spacing=0, margins=2, on=self)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if value not in choices:
            value = next(iter(choices))
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        self.value = value
        had_focus = any(button.hasFocus() for button in self.buttons.values())
        for choice, button in self.buttons.items():
            is_chosen = choice == value
            button.setChecked(is_chosen)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_chosen else Qt.FocusPolicy.NoFocus)
        if had_focus:
            self.buttons[value].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROW_STEPS.get(Qt.Key(event.key())):
            values = list(self.buttons)
            position = (values.index(self.value) + step) % len(values)
            self._choose(values[position])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().chrome, radius=ROW_RADIUS)

    def _make_segment(self, value: Any, caption: str) -> _Segment:
        segment = _Segment(caption, on_click=lambda: self._choose(value))
        segment.setCheckable(True)
        return segment

    def _choose(self, value: Any) -> None:
        is_new = value != self.value
        self.set_value(value)
        if is_new:
            self.chosen.emit(value)
