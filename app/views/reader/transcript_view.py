"""Selecting, folding and copying in a transcript, by mouse and by keyboard."""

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
from app.models.wording import join_with_dots
from app.views.reader.selection import Caret, caret_at, select_all, select_between, select_word
from app.views.reader.text_block import LINE_HEIGHT
from app.views.reader.transcript_canvas import TranscriptCanvas
from app.views.reader.transcript_layout import ENTRY_HEADER_HEIGHT
from app.views.reader.transcript_painter import speaker
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.lists import KEYBOARD_REASONS

DRAG_SCROLL_INTERVAL_MS = 30
ARROW_KEY_SCROLL_PX = 3 * LINE_HEIGHT
# A screen reader is given this much of an entry when the keyboard moves to it.
MAX_ANNOUNCED_CHARS = 2000


class TranscriptView(TranscriptCanvas):
    """A transcript that responds to input. Its controls are the headers of foldable entries and the copy buttons."""

    # Carries the text to put on the clipboard.
    copy_requested = Signal(str)
    # Carries the position on the screen for the context menu.
    menu_requested = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        # Where the mouse was last pressed in the text. Dragging and Shift+click select from there.
        self._selection_anchor: Caret | None = None
        self._pointer = QPointF()
        self._drag_scroll_timer = QTimer(self, interval=DRAG_SCROLL_INTERVAL_MS)
        self._drag_scroll_timer.timeout.connect(self._scroll_towards_pointer)
        self.setAccessibleName(_("Conversation"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)

    def selected_text(self) -> str:
        """Return the selected text as it is stored, without the entries that are folded."""
        if not self.selection:
            return ""
        return self.selection.text(self.entries, self.unfolded)

    def selected_or_current_text(self) -> str:
        """Return the selected text, or else the text of the current entry."""
        if not self.entries:
            return ""
        return self.selected_text() or self.entries[self.current_entry].text

    def highlight_current_entry(self) -> None:
        """Put the focus ring on the current entry, to show which message an action is about."""
        self.setFocus()
        self._move_current_entry_into_view()
        self.shows_current_entry = True
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.entries:
            return
        point = self.to_content(event.position())
        self.shows_current_entry = False
        self.current_entry = self.transcript_layout.entry_at(point.y())
        if event.button() == Qt.MouseButton.LeftButton:
            control_row = self._control_row_at(point)
            if control_row is not None:
                self._activate_control(control_row)
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._selection_anchor:
                self._select_to(point)
            else:
                self._selection_anchor = caret_at(self.transcript_layout, point)
                self.selection = None
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.entries:
            return
        self._pointer = event.position()
        point = self.to_content(self._pointer)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._select_to(point)
            if not self._drag_scroll_timer.isActive():
                self._drag_scroll_timer.start()
        else:
            self._set_hovered_row(self._control_row_at(point))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_scroll_timer.stop()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._selection_anchor and event.button() == Qt.MouseButton.LeftButton:
            if word := select_word(self.entries, self._selection_anchor):
                self.selection = word

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_row(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in KEYBOARD_REASONS and self.entries:
            self.shows_current_entry = True
            self._move_current_entry_into_view()
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_requested.emit(event.globalPos())
        elif self.entries:
            # From the keyboard, the menu opens under the header of the current entry.
            entry_top = self.transcript_layout.entry_rect(self.current_entry).top() - self.top
            y = min(max(entry_top, 0) + ENTRY_HEADER_HEIGHT, self.height())
            self.menu_requested.emit(self.mapToGlobal(QPoint(self.width() // 3, int(y))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        scroll_bar = self.verticalScrollBar()
        is_fold_key = key in ENTER_KEYS or key == Qt.Key.Key_Space
        if not self.entries:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit(self.selected_or_current_text())
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selection = select_all(self.entries)
        elif key == Qt.Key.Key_Up:
            self._step_up()
        elif key == Qt.Key.Key_Down:
            self._step_down()
        elif key == Qt.Key.Key_Home:
            scroll_bar.setValue(0)
            self.current_entry = 0
        elif key == Qt.Key.Key_End:
            scroll_bar.setValue(scroll_bar.maximum())
            self.current_entry = len(self.entries) - 1
        elif is_fold_key and self.entries[self.current_entry].is_foldable:
            self._toggle_fold(self.current_entry)
        elif key == Qt.Key.Key_PageUp:
            self._scroll_by(-scroll_bar.pageStep())
            self._move_current_entry_into_view()
        elif key in (Qt.Key.Key_PageDown, Qt.Key.Key_Space):
            self._scroll_by(scroll_bar.pageStep())
            self._move_current_entry_into_view()
        elif key == Qt.Key.Key_Escape and self.selection:
            self.selection = None
        else:
            event.ignore()
        self.viewport().update()

    def _scroll_by(self, pixels: int) -> None:
        self.verticalScrollBar().setValue(self.top + pixels)

    def _step_down(self) -> None:
        """Scroll on through the current entry, or move to the next one once its end is visible."""
        self.shows_current_entry = True
        self._move_current_entry_into_view()
        view_bottom = self.top + self.viewport().height()
        if self.transcript_layout.entry_rect(self.current_entry).bottom() > view_bottom:
            self._scroll_by(ARROW_KEY_SCROLL_PX)
        elif self.current_entry + 1 < len(self.entries):
            self.current_entry += 1
            self.reveal(self.current_entry)
            self._announce_current_entry()

    def _step_up(self) -> None:
        """Scroll back through the current entry, or move to the previous one once its start is visible."""
        self.shows_current_entry = True
        self._move_current_entry_into_view()
        if self.transcript_layout.entry_rect(self.current_entry).top() < self.top:
            self._scroll_by(-ARROW_KEY_SCROLL_PX)
        elif self.current_entry > 0:
            self.current_entry -= 1
            if self.transcript_layout.entry_rect(self.current_entry).height() < self.viewport().height():
                self.reveal(self.current_entry)
            else:
                # Revealing the start of an entry that is taller than the view would skip its end.
                self._scroll_by(-ARROW_KEY_SCROLL_PX)
            self._announce_current_entry()

    def _announce_current_entry(self) -> None:
        """Tell a screen reader about the current entry."""
        entry = self.entries[self.current_entry]
        has_visible_text = entry.text and not entry.is_foldable
        content = entry.text[:MAX_ANNOUNCED_CHARS] if has_visible_text else entry.summary
        heading = join_with_dots(speaker(entry), self.entry_label(self.current_entry))
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, f"{heading}: {content}"))

    def _move_current_entry_into_view(self) -> None:
        """If the current entry was scrolled out of view, make the nearest visible entry the current one."""
        first_visible = self.transcript_layout.entry_at(self.top)
        last_visible = self.transcript_layout.entry_at(self.top + self.viewport().height())
        self.current_entry = min(max(self.current_entry, first_visible), last_visible)

    def _toggle_fold(self, entry_index: int) -> None:
        if entry_index in self.unfolded:
            self.unfolded.remove(entry_index)
        else:
            self.unfolded.add(entry_index)
        self.hovered_row = None
        self.rebuild_layout()

    def _control_row_at(self, point: QPointF) -> int | None:
        """Return the index of the row whose copy button or fold header is at `point`, if there is one."""
        layout = self.transcript_layout
        row_index = layout.row_at(point.y())
        entry_index, chunk = layout.rows[row_index]
        if chunk:
            is_hit = layout.is_in_code_box(row_index) and layout.copy_button_rect(row_index).contains(point)
        else:
            is_hit = self.entries[entry_index].is_foldable and layout.entry_rect(entry_index).contains(point)
        return row_index if is_hit else None

    def _activate_control(self, row_index: int) -> None:
        """Copy the row's code block, or fold or unfold the entry whose header the row is."""
        self._selection_anchor = None
        entry_index, chunk = self.transcript_layout.rows[row_index]
        if chunk:
            start, end = chunk.section
            self.copy_requested.emit(self.entries[entry_index].text[start:end])
        else:
            self._toggle_fold(entry_index)

    def _set_hovered_row(self, row_index: int | None) -> None:
        cursor = Qt.CursorShape.IBeamCursor if row_index is None else Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(cursor)
        if row_index != self.hovered_row:
            self.hovered_row = row_index
            self.viewport().update()

    def _select_to(self, point: QPointF) -> None:
        if not self._selection_anchor:
            return
        caret = caret_at(self.transcript_layout, point)
        self.selection = select_between(self.transcript_layout, self._selection_anchor, caret)
        self.viewport().update()

    def _scroll_towards_pointer(self) -> None:
        """While a drag is above or below the view, scroll by its distance from the view and extend the selection."""
        y = self._pointer.y()
        nearest_visible_y = min(max(y, 0), self.viewport().height())
        if distance := int(y - nearest_visible_y):
            self._scroll_by(distance)
            self._select_to(self.to_content(self._pointer))
