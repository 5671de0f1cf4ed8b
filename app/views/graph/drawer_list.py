"""The drawer's list under the mouse and the keyboard."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from app.core.i18n import _
from app.core.results import SessionCard
from app.models.arrangement import Arrangement, session_key
from app.models.drawer_rows import DrawerRow, drawer_rows
from app.models.list_model import ListModel
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_box, draw_text, painting, text_width
from app.models.style.theme import theme
from app.views.graph.drawer_delegate import INDENT, DrawerDelegate, controls
from app.views.widgets.lists import ListView

Key = Qt.Key
Modifier = Qt.KeyboardModifier
SCROLL_EDGE = 24
SCROLL_STEP = 12
SCROLL_MS = 16


class _Ghost(QWidget):
    """What is being dragged, beside the pointer."""

    def __init__(self, parent: QWidget, row: DrawerRow) -> None:
        super().__init__(parent)
        self._text = row.session.title if row.session else row.branch.workspace.name
        self._icon = "chat-circle" if row.session else "folder-simple"
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(min(text_width(self._text), 180) + 44, 30)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            draw_box(painter, self.rect(), theme().popup, theme().accent)
            draw_icon(painter, QRect(10, 0, 16, 30), self._icon, theme().accent)
            draw_text(painter, self.rect().adjusted(32, 0, -12, 0), self._text, theme().text)


class DrawerList(ListView):
    carried = Signal(object)
    """Where on the screen a workspace is being dragged, or None when that has ended."""
    dropped = Signal(str, QPoint)
    picked = Signal(DrawerRow)

    def __init__(self, parent: QWidget, arrangement: Arrangement) -> None:
        self.rows = ListModel[DrawerRow](parent, DrawerRow.key, DrawerRow.spoken)
        super().__init__(_("Workspaces and their sessions"), self.rows)
        self._arrangement = arrangement
        self._delegate = DrawerDelegate(self, self.rows)
        self._held: DrawerRow | None = None
        self._ghost: _Ghost | None = None
        self._pressed_at = self._pointer = QPoint()
        self._scrolling = QTimer(self, interval=SCROLL_MS)
        self._scrolling.timeout.connect(self._scroll_at_edge)
        self.setUniformItemSizes(True)
        self.opened.connect(self._open)
        arrangement.changed.connect(self._reload)

    def control_rect(self, number: int, name: str) -> QRect:
        index = self.rows.index(number)
        return controls(self.rows.rows[number], self._delegate.box(self.visualRect(index), index))[name][0]

    def shift(self, session: SessionCard, step: int) -> None:
        sessions = self._arrangement.branches[session.brain].sessions
        if 0 <= (place := [*map(session_key, sessions)].index(session_key(session)) + step) < len(sessions):
            if place >= len(self._arrangement.listed(session.brain)):
                self._arrangement.list_all(session.brain)
            self._arrangement.move_session(session, [*sessions, None][place + (step > 0)])
            self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position().toPoint()
            self._held = self.rows.at(self.indexAt(self._pressed_at))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row = self.rows.at(self.indexAt(point := event.position().toPoint()))
        if row and row.session and point.x() > self._delegate.inset + INDENT + 20:
            self._arrangement.set_checked(row.path, [row.session], not row.is_on)  # takes back the first click
            self.opened.emit(row)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self._held
        self._pointer = event.position().toPoint()
        if not row or row.kind not in ("workspace", "session"):
            return
        if not self._ghost and (self._pointer - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._ghost = _Ghost(self.window(), row)
            self._ghost.show()
            self._scrolling.start()
        if self._ghost:
            self._ghost.move(self.viewport().mapTo(self.window(), self._pointer + QPoint(12, 8)))
            self.viewport().update()
            if not row.session:
                self.carried.emit(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row = self._held
        was_dragged = bool(self._ghost)
        self._pointer = event.position().toPoint()
        slot = self._slot()
        self._let_go()
        if row and not was_dragged:
            self._click(row)
        elif row and row.session and slot:
            self._arrangement.move_session(row.session, slot[0])
        elif row and not row.session:
            self.dropped.emit(row.path, event.globalPosition().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row: DrawerRow | None = self.current()
        if self._ghost:
            if event.key() == Key.Key_Escape:
                self._let_go()
        elif not row or row.kind == "hidden" or not self._take_key(row, event.key(), event.modifiers()):
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if slot := self._slot():
            with painting(self.viewport()) as painter:
                draw_box(painter, QRect(INDENT, slot[1] - 2, self.width() - INDENT - 16, 2), theme().accent, radius=1)

    def _take_key(self, row: DrawerRow, key: int, modifiers: Qt.KeyboardModifier) -> bool:
        arrangement = self._arrangement
        branch = row.branch
        if row.session and modifiers & Modifier.AltModifier and key in (Key.Key_Up, Key.Key_Down):
            self.shift(row.session, -1 if key == Key.Key_Up else 1)
        elif key == Key.Key_A and modifiers & Modifier.ControlModifier:
            arrangement.set_checked(row.path, branch.sessions, not modifiers & Modifier.ShiftModifier)
        elif key == Key.Key_Space and row.session:
            arrangement.set_checked(row.path, [row.session], not row.is_on)
        elif key == Key.Key_Space and row.kind == "tools":
            arrangement.set_checked(row.path, branch.sessions, len(branch.checked) < len(branch.sessions))
        elif key == Key.Key_Space and row.kind == "more":
            self._open(row)
        elif key == Key.Key_Space:
            arrangement.set_hidden(row.path, not branch.hidden)
        elif key in (Key.Key_Left, Key.Key_Right):
            if key == Key.Key_Left:
                self.select(("workspace", row.path, ""))
            arrangement.set_expanded(row.path, key == Key.Key_Right)
        else:
            return False
        return True

    def _click(self, row: DrawerRow) -> None:
        index = self.rows.index_of(row.key())
        arrangement = self._arrangement
        words = controls(row, self._delegate.box(self.visualRect(index), index))
        control = next((name for name, (rect, _word) in words.items() if rect.contains(self._pointer)), "")
        if control == "hide":
            arrangement.set_hidden(row.path, not row.branch.hidden)
        elif control:
            arrangement.set_checked(row.path, row.branch.sessions, control == "all")
        elif row.session:
            arrangement.set_checked(row.path, [row.session], not row.is_on)
        else:
            self._open(row)

    def _open(self, row: DrawerRow) -> None:
        if row.kind == "workspace":
            self._arrangement.set_expanded(row.path, not row.is_on)
            self.picked.emit(row)
        elif row.kind == "more":
            number = self.rows.index_of(row.key()).row()
            self._arrangement.list_all(row.path)
            self.setCurrentIndex(self.rows.index(number))

    def _slot(self) -> tuple[SessionCard | None, int] | None:
        """The session that the dragged one would go before, and the height of that gap. It stays in its workspace."""
        if not (self._ghost and self._held and self._held.session and 0 <= self._pointer.x() < self.width()):
            return None
        heading = self.visualRect(self.rows.index_of(("tools", self._held.path, "")))
        sessions = self._arrangement.branches[self._held.path].sessions
        top = heading.bottom() + 1
        last = len(self._arrangement.listed(self._held.path))
        place = min(max(round((self._pointer.y() - top) / heading.height()), 0), last)
        return [*sessions, None][place], top + place * heading.height()

    def _scroll_at_edge(self) -> None:
        if self._slot():
            direction = (self._pointer.y() > self.height() - SCROLL_EDGE) - (self._pointer.y() < SCROLL_EDGE)
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + direction * SCROLL_STEP)

    def _let_go(self) -> None:
        if self._ghost:
            self._ghost.hide()
            self._ghost.deleteLater()
            self.carried.emit(None)
        self._held = self._ghost = None
        self._scrolling.stop()
        self.viewport().update()

    def _reload(self) -> None:
        self.rows.update(drawer_rows(self._arrangement))
