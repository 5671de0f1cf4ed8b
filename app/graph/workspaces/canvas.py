"""The graph under the mouse and the keyboard. It changes nothing itself: it says what the person wants."""

from datetime import date

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QApplication

from app.core.i18n import _
from app.graph.workspaces.cards import detail_of
from app.graph.workspaces.layout import BRANCH_GAP, Node, NodeKind, Scene
from app.graph.workspaces.routes import link_at, middle_of
from app.graph.workspaces.viewport import ZOOM_STEP, Viewport
from app.models.wording import dotted

Key = Qt.Key
Cursor = Qt.CursorShape
PORT_REACH = 11
LINK_REACH = 9
NUDGE = 16
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
LEAPS = {Key.Key_PageUp: -10, Key.Key_PageDown: 10, Key.Key_Home: -(2**30), Key.Key_End: 2**30}
ZOOMS = {Key.Key_Plus: ZOOM_STEP, Key.Key_Equal: ZOOM_STEP, Key.Key_Minus: 1 / ZOOM_STEP}


class Canvas(Viewport):
    opened = Signal(Node)
    moved = Signal(str, QPointF)
    link_wanted = Signal(str, str, bool)
    """A workspace, a brain, and whether to link or to unlink them."""
    refused = Signal(str)
    menu_wanted = Signal(object, QPoint, object)
    """A node, a link's two nodes or None; where; and if by the mouse, the rectangle on the screen that it is for."""
    hinted = Signal(str)
    """How to finish the link in the making; empty once it is done."""

    def __init__(self, today: date) -> None:
        super().__init__(today)
        self._pressed_at: QPointF | None = None
        self._last = QPointF()
        self._corner = QPointF()
        self._held: int | None = None
        self._is_dragging = False
        self._waiting: Scene | None = None
        self.setAccessibleName(_("Graph of brains, workspaces and sessions"))

    @property
    def selected(self) -> Node | None:
        return None if self.item.selected is None else self.graph.nodes[self.item.selected]

    def show_graph(self, graph: Scene) -> None:
        """Waits for the end of a drag, which holds nodes by their numbers."""
        if self._pressed_at is not None or self.item.wire:
            self._waiting = graph
            return
        item = self.item
        selected = self.selected
        self._waiting = None
        item.graph = graph
        item.hovered = None
        item.hovered_link = None
        item.selected = graph.numbers.get(selected.key) if selected else None
        if item.shows_focus and item.selected is None:
            item.selected = self._first_node()
        self.settle()

    def select(self, key: str) -> None:
        if key in self.graph.numbers:
            self._go_to(self.graph.numbers[key])

    def node_at(self, pixel: QPointF, but: int | None = None) -> int | None:
        reach = QPointF(PORT_REACH, 2)
        hits = self.graph.within(self.camera.area(QRectF(pixel - reach, pixel + reach)))
        return next((int(node) for node in hits[::-1] if node != but), None)

    def offer_slot(self, pixel: QPoint | None) -> str | None:
        """Marks where a workspace dropped at `pixel` would go. Returns the one that would be below it."""
        self.item.slot = None
        below = None
        if pixel is not None:
            graph = self.graph
            y = self.camera.to_scene(QPointF(pixel)).y()
            below = next((n for n in graph.column(NodeKind.WORKSPACE) if graph.box(n).center().y() > y), None)
            self.item.slot = graph.bounds().bottom() + BRANCH_GAP / 2
            if below is not None:
                self.item.slot = graph.top[[below, *graph.targets[graph.sources == below]]].min() - BRANCH_GAP / 2
        self.item.update()
        return None if below is None else self.graph.nodes[below].path

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            return
        self._end_gesture()
        item = self.item
        pixel = event.position()
        self._pressed_at = pixel
        self._last = pixel
        item.shows_focus = False
        if event.button() == Qt.MouseButton.LeftButton:
            self._hover(pixel)
            item.selected = node = item.hovered
            if node is not None and self._is_on_port(node, pixel):
                self._start_wire(node, _("Drop it on the other end to link them."))
            elif node is not None and not self.camera.is_overview:
                self._held = node
                self._corner = self.graph.box(node).topLeft()
        item.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        item = self.item
        pixel = event.position()
        if self._pressed_at is None:
            self._hover(pixel)
            return
        self._is_dragging |= (pixel - self._pressed_at).manhattanLength() >= QApplication.startDragDistance() / 2
        if not self._is_dragging:
            return
        if item.wire:
            self.hold_still()
            self._pull_wire(self.camera.to_scene(pixel), self.node_at(pixel))
        elif self._held is not None:
            self.hold_still()
            self.graph.move(self._held, self._corner + (pixel - self._pressed_at) / self.camera.zoom)
            item.lifted = self._held
            item.target = self._partner(self._held, self.node_at(pixel, but=self._held))
        else:
            self.viewport().setCursor(Cursor.ClosedHandCursor)
            self.pan_by(pixel - self._last)
        self._last = pixel
        item.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        item = self.item
        pixel = event.position()
        node = self.item.selected
        if item.wire:
            self._join(item.wire[0], self.node_at(pixel))
        elif item.lifted is not None and item.target is not None:
            self._join(item.lifted, item.target)
        elif item.lifted is not None:
            self._keep_place(item.lifted)
            item.lifted = None
        elif not self._is_dragging and event.button() == Qt.MouseButton.LeftButton:
            if item.hovered_link is not None and self._is_on_cross(item.hovered_link, pixel):
                brain, workspace = self.graph.ends(item.hovered_link)
                self.link_wanted.emit(workspace.path, brain.path, False)
            elif node is not None and self.camera.is_overview:
                self.reveal(node)
        self._end_gesture()
        self._hover(pixel)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (node := self.node_at(event.position())) is not None:
            self.opened.emit(self.graph.nodes[node])

    def leaveEvent(self, event: QEvent) -> None:
        if self._pressed_at is None:
            self.item.hovered = self.item.hovered_link = None
            self.item.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        item = self.item
        corner = self.viewport().mapToGlobal(QPoint())
        self._end_gesture()
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            if item.selected is not None:
                self.reveal(item.selected)
            box = self.rect() if item.selected is None else self.rect_of(item.selected)
            self.menu_wanted.emit(self.selected, corner + box.center(), None)
            return
        self._hover(QPointF(event.pos()))
        item.selected = item.hovered
        item.shows_focus = False
        box = QRect(event.pos() - QPoint(24, 24), event.pos() + QPoint(24, 24))
        box = box if item.selected is None else self.rect_of(item.selected).adjusted(-PORT_REACH, -2, PORT_REACH, 2)
        subject = self.selected if item.hovered_link is None else self.graph.ends(item.hovered_link)
        self.menu_wanted.emit(subject, event.globalPos(), box.translated(corner))
        item.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._go_to(self._first_node() if self.item.selected is None else self.item.selected)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.item.shows_focus = False
            self._end_gesture()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Key(event.key())
        item = self.item
        node = self.item.selected
        if key in ZOOMS:
            self.zoom_by(ZOOMS[key])
        elif key == Key.Key_0:
            self.fit()
        elif key == Key.Key_Escape and (item.wire or item.lifted is not None):
            self._end_gesture()
        elif key in ARROWS:
            self._take_arrow(*ARROWS[key], event.modifiers())
        elif node is None or key not in (*LEAPS, Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            event.ignore()
        elif key in LEAPS:
            self._go_to(self.graph.above_or_below(node, LEAPS[key]))
        elif item.wire:
            self._join(item.wire[0], node)
            self._end_gesture()
        elif key == Key.Key_Space and self.graph.kinds[node] != NodeKind.SESSION:
            self._start_wire(node, _("Choose the other end. Enter links, Esc cancels."))
            self._go_to(self.graph.beside(node, 1 if self.graph.kinds[node] == NodeKind.BRAIN else -1))
        else:
            self.opened.emit(self.selected)

    def _take_arrow(self, across: int, down: int, modifiers: Qt.KeyboardModifier) -> None:
        node = self.item.selected
        step = QPointF(across, down) * NUDGE
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(step * -4)
        elif node is None:
            self._go_to(self._first_node())
        elif modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.graph.move(node, self.graph.box(node).topLeft() + step)
            self._keep_place(node)
            self._go_to(node)
        else:
            self._go_to(self.graph.beside(node, across) if across else self.graph.above_or_below(node, down))

    def _go_to(self, number: int | None) -> None:
        if number is None:
            return
        node = self.graph.nodes[number]
        self.item.selected, self.item.shows_focus = number, self.hasFocus()
        if self.item.wire:
            self._pull_wire(self.graph.box(number).center(), number)
        self.reveal(number)
        kind = (_("Brain"), _("Workspace"), _("Session"))[node.kind]
        self.setAccessibleDescription(said := dotted(kind, node.title, detail_of(node, self.item.today)))
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, said))

    def _first_node(self) -> int | None:
        return (self.current_node() or 0) if self.graph.nodes else None

    def _hover(self, pixel: QPointF) -> None:
        item = self.item
        node = self.node_at(pixel)
        link = None
        if node is None and not self.camera.is_overview:
            link = link_at(self.graph, self.camera.to_scene(pixel), LINK_REACH)
        cursor = Cursor.ArrowCursor
        if node is not None:
            cursor = Cursor.CrossCursor if self._is_on_port(node, pixel) else Cursor.OpenHandCursor
        elif link is not None and self._is_on_cross(link, pixel):
            cursor = Cursor.PointingHandCursor
        self.viewport().setCursor(cursor)
        if (node, link) != (item.hovered, item.hovered_link):
            item.hovered = node
            item.hovered_link = link
            item.update()

    def _is_on_port(self, node: int, pixel: QPointF) -> bool:
        if self.graph.kinds[node] == NodeKind.SESSION or self.camera.is_overview:
            return False
        away = self.camera.to_scene(pixel) - self.item.port(node)
        return abs(away.x()) <= PORT_REACH and abs(away.y()) <= PORT_REACH * 2

    def _is_on_cross(self, link: int, pixel: QPointF) -> bool:
        return (self.camera.to_scene(pixel) - middle_of(self.graph, link)).manhattanLength() <= LINK_REACH * 1.5

    def _partner(self, node: int, other: int | None) -> int | None:
        return other if other is not None and self.graph.nodes[node].can_link(self.graph.nodes[other]) else None

    def _start_wire(self, node: int, hint: str) -> None:
        self.item.wire = node, self.item.port(node)
        self.hinted.emit(hint)

    def _pull_wire(self, end: QPointF, over: int | None) -> None:
        if wire := self.item.wire:
            self.item.wire, self.item.target = (wire[0], end), self._partner(wire[0], over)

    def _join(self, first: int, second: int | None) -> None:
        if second is None or second == first:
            return
        brain, workspace = sorted((self.graph.nodes[first], self.graph.nodes[second]), key=lambda node: node.kind)
        if workspace.kind == NodeKind.SESSION:
            self.refused.emit(_("Sessions take no links. Link a brain to a workspace."))
        elif not brain.can_link(workspace):
            self.refused.emit(_("A link joins a brain and a workspace, never two of a kind."))
        else:
            self.link_wanted.emit(workspace.path, brain.path, True)

    def _keep_place(self, node: int) -> None:
        key = self.graph.nodes[node].key
        corner = self.graph.box(node).topLeft()
        if self._waiting and key in self._waiting.numbers:
            self._waiting.move(self._waiting.numbers[key], corner)
        self.moved.emit(key, corner)

    def _end_gesture(self) -> None:
        """A node that is still lifted goes back to where it was."""
        item = self.item
        if item.lifted is not None:
            self.graph.move(item.lifted, self._corner)
        item.lifted = item.wire = item.target = self._held = self._pressed_at = None
        self._is_dragging = False
        self.hinted.emit("")
        if self._waiting:
            self.show_graph(self._waiting)
        item.update()
