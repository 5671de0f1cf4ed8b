"""Selecting, folding and copying in a transcript, by mouse and by keyboard."""

import re

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)

from app.core.i18n import _
from app.models.reader.transcript import TextPosition
from app.views.reader.transcript_canvas import TranscriptCanvas
from app.views.reader.transcript_layout import HEADER
from app.views.reader.transcript_painter import speaker
from app.views.reader.typeset import LINE
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.lists import KEYBOARD_REASONS

Caret = tuple[TextPosition, TextPosition]
"""The same place as the end of a selection and as its start: Markdown's signs may lie between."""
_WORD = re.compile(r"[A-Za-z0-9_]+(?:[-./:@][A-Za-z0-9_]+)*|[^\W\dA-Za-z_]+")
WORD_REACH = 200
SPOKEN_CHARS = 2000


class TranscriptView(TranscriptCanvas):
    copy_wanted = Signal(str)
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._pressed: Caret | None = None
        self._pointer = QPointF()
        self._drag_scroll = QTimer(self, interval=30)
        self._drag_scroll.timeout.connect(self._scroll_towards_pointer)
        self.setAccessibleName(_("Conversation"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)

    def selected_text(self) -> str:
        """As it is stored. What is folded away is not in it."""
        if not self.selection:
            return ""
        (first, start), (last, end) = self.selection
        texts = (
            entry.text[start if number == first else 0 : end if number == last else None]
            for number, entry in enumerate(self.entries[first : last + 1], first)
            if not entry.folds or number in self.unfolded
        )
        return "\n\n".join(filter(None, texts))

    def chosen_text(self) -> str:
        """The selection, or else the current entry."""
        return self.selected_text() or (self.entries[self.current].text if self.entries else "")

    def point_out_current(self) -> None:
        """Show which message an action is about."""
        self.setFocus()
        self._keep_current_in_view()
        self.shows_current = True
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.entries:
            return
        point = self.to_content(event.position())
        self.shows_current = False
        self.current = self.places.parts[self.places.part_at(point.y())].entry
        if event.button() == Qt.MouseButton.LeftButton:
            if (control := self._control_at(point)) is not None:
                self._press_control(control)
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._pressed:
                self._select_to(point)
            else:
                self._pressed = self._caret_at(point)
                self.selection = None
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.entries:
            return
        self._pointer = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._select_to(self.to_content(self._pointer))
            if not self._drag_scroll.isActive():
                self._drag_scroll.start()
        else:
            self._hover(self._control_at(self.to_content(self._pointer)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_scroll.stop()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._pressed and event.button() == Qt.MouseButton.LeftButton:
            number, offset = self._pressed[1]
            words = _WORD.finditer(self.entries[number].text, max(offset - WORD_REACH, 0), offset + WORD_REACH)
            if word := next((word for word in words if word.start() <= offset <= word.end()), None):
                self.selection = (number, word.start()), (number, word.end())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in KEYBOARD_REASONS and self.entries:
            self.shows_current = True
            self._keep_current_in_view()
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_wanted.emit(event.globalPos())
        elif self.entries:
            y = min(max(self.places.entry_rect(self.current).top() - self.top, 0) + HEADER, self.height())
            self.menu_wanted.emit(self.mapToGlobal(QPoint(self.width() // 3, int(y))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        bar = self.verticalScrollBar()
        if not self.entries:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit(self.chosen_text())
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selection = (0, 0), (len(self.entries) - 1, len(self.entries[-1].text))
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if key == Qt.Key.Key_Down else -1)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if key == Qt.Key.Key_Home else bar.maximum())
            self.current = 0 if key == Qt.Key.Key_Home else len(self.entries) - 1
        elif key in (*ENTER_KEYS, Qt.Key.Key_Space) and self.entries[self.current].folds:
            self._toggle(self.current)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_Space):
            bar.setValue(self.top + bar.pageStep() * (-1 if key == Qt.Key.Key_PageUp else 1))
            self._keep_current_in_view()
        elif key == Qt.Key.Key_Escape and self.selection:
            self.selection = None
        else:
            event.ignore()
        self.viewport().update()

    def _step(self, direction: int) -> None:
        """To the next entry, after scrolling through this one."""
        self.shows_current = True
        self._keep_current_in_view()
        rect = self.places.entry_rect(self.current)
        hidden = rect.bottom() - self.top - self.viewport().height() if direction > 0 else self.top - rect.top()
        if hidden > 0:
            self.verticalScrollBar().setValue(self.top + direction * 3 * LINE)
        elif 0 <= self.current + direction < len(self.entries):
            self.current += direction
            if direction > 0 or self.places.entry_rect(self.current).height() < self.viewport().height():
                self.reveal(self.current)
            else:
                self.verticalScrollBar().setValue(self.top - 3 * LINE)
            entry = self.entries[self.current]
            spoken = f"{speaker(entry)}: {entry.summary if entry.folds else entry.text[:SPOKEN_CHARS] or entry.summary}"
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken))

    def _keep_current_in_view(self) -> None:
        places = self.places
        bottom = self.top + self.viewport().height()
        first, last = (places.parts[places.part_at(y)].entry for y in (self.top, bottom))
        self.current = min(max(self.current, first), last)

    def _toggle(self, number: int) -> None:
        self.unfolded ^= {number}
        self.hovered = None
        self.lay_out_again()

    def _control_at(self, point: QPointF) -> int | None:
        index = self.places.part_at(point.y())
        number, slab = self.places.parts[index]
        if slab:
            return index if self.places.is_boxed(index) and self.places.copy_rect(index).contains(point) else None
        return index if self.entries[number].folds and self.places.entry_rect(number).contains(point) else None

    def _press_control(self, index: int) -> None:
        self._pressed = None
        number, slab = self.places.parts[index]
        if slab:
            self.copy_wanted.emit(self.entries[number].text[slice(*slab.whole)])
        else:
            self._toggle(number)

    def _hover(self, control: int | None) -> None:
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor if control is None else Qt.CursorShape.PointingHandCursor)
        if control != self.hovered:
            self.hovered = control
            self.viewport().update()

    def _caret_at(self, point: QPointF) -> Caret:
        index = self.places.part_at(point.y())
        number, slab = self.places.parts[index]
        if not slab:
            return (number, 0), (number, 0)
        before, after = self.places.typeset(index).offsets_at(point - self.places.origin(index)) or (slab.start,) * 2
        return (number, before), (number, after)

    def _select_to(self, point: QPointF) -> None:
        if self._pressed:
            first, last = sorted([self._pressed, self._caret_at(point)])
            self.selection = self._with_signs(first[1], last[0]) if first[1] < last[0] else None
            self.viewport().update()

    def _with_signs(self, start: TextPosition, end: TextPosition) -> tuple[TextPosition, TextPosition]:
        """A selection that holds one sign of a pair, such as a backtick, takes the other too."""
        for number, offset in (start, end):
            if self.places.parts[index := self.places.part_of((number, offset))].slab:
                for markup in self.places.typeset(index).markup():
                    inner, outer = ([(number, edge) for edge in span] for span in (markup.inner, markup.outer))
                    start = outer[0] if start == inner[0] and end > inner[1] else start
                    end = outer[1] if end == inner[1] and start < inner[0] else end
        return start, end

    def _scroll_towards_pointer(self) -> None:
        y = self._pointer.y()
        if beyond := int(min(y, 0) + max(y - self.viewport().height(), 0)):
            self.verticalScrollBar().setValue(self.top + beyond)
            self._select_to(self.to_content(self._pointer))
