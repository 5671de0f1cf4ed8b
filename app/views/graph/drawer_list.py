"""The drawer's list of workspaces and sessions, and what the mouse and the keyboard do in it."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.core.i18n import _
from app.core.results import SessionCard
from app.models.arrangement import Arrangement, session_key
from app.models.drawer_rows import DrawerRow, RowKey, RowKind, drawer_rows
from app.models.list_model import ListModel
from app.models.style.painting import draw_box, painting
from app.models.style.theme import theme
from app.views.graph.drag_preview import DragPreview
from app.views.graph.drawer_delegate import INDENT_PX, Control, ControlName, DrawerDelegate, row_controls
from app.views.widgets.lists import ListView

Key = Qt.Key
Modifier = Qt.KeyboardModifier

# While a session is dragged this near to the top or the bottom of the list, the list scrolls.
AUTO_SCROLL_MARGIN_PX = 24
AUTO_SCROLL_STEP_PX = 12
AUTO_SCROLL_INTERVAL_MS = 16
# A double click this far into a session's row, after the indent, is still on its check box.
CHECK_BOX_HIT_WIDTH_PX = 20
DRAG_PREVIEW_OFFSET = QPoint(12, 8)


class DropPosition(NamedTuple):
    """The gap between two rows where a dragged session would go."""

    # The session below the gap, or None at the end of the workspace.
    before: SessionCard | None
    y: int


class DrawerList(ListView):
    """Lets the user check and reorder sessions, and expand, hide and drag workspaces."""

    # Carries the pointer's position on the screen, or None when the drag has ended.
    workspace_dragged = Signal(object)
    # Carries the workspace's path and the pointer's position on the screen.
    workspace_dropped = Signal(str, QPoint)
    # Carries the path of a workspace that was clicked or opened with the keyboard.
    workspace_activated = Signal(str)

    def __init__(self, parent: QWidget, arrangement: Arrangement) -> None:
        self.row_model = ListModel[DrawerRow](parent, DrawerRow.key, DrawerRow.accessible_text)
        super().__init__(_("Workspaces and their sessions"), self.row_model)
        self._arrangement = arrangement
        self._delegate = DrawerDelegate(self, self.row_model)
        self._pressed_row: DrawerRow | None = None
        self._press_position = QPoint()
        self._pointer_position = QPoint()
        # This exists only during a drag.
        self._drag_preview: DragPreview | None = None
        self._auto_scroll_timer = QTimer(self, interval=AUTO_SCROLL_INTERVAL_MS)
        self._auto_scroll_timer.timeout.connect(self._auto_scroll)
        self.setUniformItemSizes(True)
        # An opened session is handled by the page, which also listens to `opened`.
        self.opened.connect(self._activate)
        arrangement.changed.connect(self._reload)

    def controls_of(self, row: DrawerRow) -> dict[ControlName, Control]:
        """Returns a row's controls, with their rectangles in the viewport."""
        index = self.row_model.index_of(row.key())
        return row_controls(row, self._delegate.box(self.visualRect(index), index))

    def select_workspace(self, path: str) -> None:
        self.select(RowKey(RowKind.WORKSPACE, path))

    def shift_session(self, session: SessionCard, step: int) -> None:
        """Moves a session one row down (1) or up (-1), unless it is at that end of its workspace."""
        path = session.brain
        sessions = self._arrangement.entries[path].sessions
        keys = [session_key(each) for each in sessions]
        position = keys.index(session_key(session)) + step
        if not 0 <= position < len(sessions):
            return
        if position >= len(self._arrangement.listed_sessions(path)):
            self._arrangement.list_all_sessions(path)
        # To move down, the session must go in front of the one that follows its neighbour.
        before_position = position + 1 if step > 0 else position
        self._arrangement.move_session(session, before=_session_at(sessions, before_position))
        self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._press_position = event.position().toPoint()
            self._pressed_row = self.row_model.at(self.indexAt(self._press_position))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Opens a session if its title was clicked. Anywhere else, a double click is just another click."""
        point = event.position().toPoint()
        row = self.row_model.at(self.indexAt(point))
        is_on_title = point.x() > self._delegate.inset + INDENT_PX + CHECK_BOX_HIT_WIDTH_PX
        if row and row.session and is_on_title:
            # The first click of the two toggled the check box, so this toggles it back.
            self._toggle_checked(row)
            self.opened.emit(row)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_position = event.position().toPoint()
        row = self._pressed_row
        if not row or row.kind not in (RowKind.WORKSPACE, RowKind.SESSION):
            return
        if not self._drag_preview:
            distance = (self._pointer_position - self._press_position).manhattanLength()
            if distance < QApplication.startDragDistance():
                return
            self._drag_preview = DragPreview(self.window(), row)
            self._drag_preview.show()
            self._auto_scroll_timer.start()
        self._drag_preview.move(self.viewport().mapTo(self.window(), self._pointer_position + DRAG_PREVIEW_OFFSET))
        self.viewport().update()
        if row.kind == RowKind.WORKSPACE:
            self.workspace_dragged.emit(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer_position = event.position().toPoint()
        row = self._pressed_row
        was_dragged = self._drag_preview is not None
        drop = self._drop_position()
        self._end_press()
        if not row:
            return
        if not was_dragged:
            self._click(row)
        elif not row.session:  # Only sessions and workspaces can be dragged.
            self.workspace_dropped.emit(row.path, event.globalPosition().toPoint())
        elif drop:
            self._arrangement.move_session(row.session, drop.before)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._drag_preview:
            if event.key() == Key.Key_Escape:
                self._end_press()
            return
        if not self._handle_key(event.key(), event.modifiers()):
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if drop := self._drop_position():
            line = QRect(INDENT_PX, drop.y - 2, self.width() - INDENT_PX - 16, 2)
            with painting(self.viewport()) as painter:
                draw_box(painter, line, theme().accent, radius=1)

    def _handle_key(self, key: int, modifiers: Qt.KeyboardModifier) -> bool:
        """Applies a key to the current row. Returns False if the key has no meaning of its own there."""
        row: DrawerRow | None = self.current()
        if not row or row.kind == RowKind.HIDDEN_HEADING:
            return False
        if row.session and modifiers & Modifier.AltModifier and key in (Key.Key_Up, Key.Key_Down):
            self.shift_session(row.session, -1 if key == Key.Key_Up else 1)
        elif key == Key.Key_A and modifiers & Modifier.ControlModifier:
            has_shift = bool(modifiers & Modifier.ShiftModifier)
            self._set_all_checked(row, checked=not has_shift)
        elif key == Key.Key_Space:
            self._handle_space(row)
        elif key == Key.Key_Left:
            self.select_workspace(row.path)
            self._arrangement.set_expanded(row.path, expanded=False)
        elif key == Key.Key_Right:
            self._arrangement.set_expanded(row.path, expanded=True)
        else:
            return False
        return True

    def _handle_space(self, row: DrawerRow) -> None:
        if row.kind == RowKind.SESSION:
            self._toggle_checked(row)
        elif row.kind == RowKind.SESSIONS_HEADING:
            has_unchecked = len(row.entry.checked) < len(row.entry.sessions)
            self._set_all_checked(row, checked=has_unchecked)
        elif row.kind == RowKind.SHOW_MORE:
            self._activate(row)
        else:
            self._toggle_hidden(row)

    def _click(self, row: DrawerRow) -> None:
        control = self._control_under_pointer(row)
        if control == "toggle_hidden":
            self._toggle_hidden(row)
        elif control == "check_all":
            self._set_all_checked(row, checked=True)
        elif control == "check_none":
            self._set_all_checked(row, checked=False)
        elif row.kind == RowKind.SESSION:
            self._toggle_checked(row)
        else:
            self._activate(row)

    def _control_under_pointer(self, row: DrawerRow) -> ControlName | None:
        for name, control in self.controls_of(row).items():
            if control.rect.contains(self._pointer_position):
                return name
        return None

    def _activate(self, row: DrawerRow) -> None:
        """Expands or collapses a workspace, or replaces a "Show more" row with the sessions that it stands for."""
        if row.kind == RowKind.WORKSPACE:
            self._arrangement.set_expanded(row.path, expanded=not row.is_expanded)
            self.workspace_activated.emit(row.path)
        elif row.kind == RowKind.SHOW_MORE:
            row_number = self.row_model.index_of(row.key()).row()
            self._arrangement.list_all_sessions(row.path)
            # The first of the newly listed sessions now has that row number.
            self.setCurrentIndex(self.row_model.index(row_number))

    def _toggle_checked(self, row: DrawerRow) -> None:
        if row.session:
            self._arrangement.set_checked(row.path, [row.session], checked=not row.is_checked)

    def _set_all_checked(self, row: DrawerRow, *, checked: bool) -> None:
        self._arrangement.set_checked(row.path, row.entry.sessions, checked)

    def _toggle_hidden(self, row: DrawerRow) -> None:
        self._arrangement.set_hidden(row.path, hidden=not row.entry.hidden)

    def _drop_position(self) -> DropPosition | None:
        """Returns where the dragged session would go, which is always within its own workspace.

        Returns None if no session is being dragged, or if the pointer is to one side of the list.
        """
        row = self._pressed_row
        if not self._drag_preview or not row or not row.session:
            return None
        if not 0 <= self._pointer_position.x() < self.width():
            return None
        heading = self.visualRect(self.row_model.index_of(RowKey(RowKind.SESSIONS_HEADING, row.path)))
        row_height = heading.height()
        sessions_top = heading.bottom() + 1
        nearest_gap = round((self._pointer_position.y() - sessions_top) / row_height)
        last_gap = len(self._arrangement.listed_sessions(row.path))
        gap = min(max(nearest_gap, 0), last_gap)
        sessions = self._arrangement.entries[row.path].sessions
        return DropPosition(before=_session_at(sessions, gap), y=sessions_top + gap * row_height)

    def _auto_scroll(self) -> None:
        if not self._drop_position():
            return
        step = 0
        if self._pointer_position.y() > self.height() - AUTO_SCROLL_MARGIN_PX:
            step += AUTO_SCROLL_STEP_PX
        if self._pointer_position.y() < AUTO_SCROLL_MARGIN_PX:
            step -= AUTO_SCROLL_STEP_PX
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + step)

    def _end_press(self) -> None:
        """Forgets the pressed row, and ends its drag if one has begun."""
        if self._drag_preview:
            self._drag_preview.hide()
            self._drag_preview.deleteLater()
            self.workspace_dragged.emit(None)
        self._pressed_row = None
        self._drag_preview = None
        self._auto_scroll_timer.stop()
        self.viewport().update()

    def _reload(self) -> None:
        self.row_model.update(drawer_rows(self._arrangement))


def _session_at(sessions: list[SessionCard], position: int) -> SessionCard | None:
    """Returns the session at `position`, or None for the position after the last one."""
    return sessions[position] if position < len(sessions) else None
