"""The graph's widget, with its selection, keyboard control and context menu requests."""

import sys
from datetime import date

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)

from app.core.i18n import _
from app.graph.workspaces.cards import detail_text
from app.graph.workspaces.gestures import Gestures
from app.graph.workspaces.layout import WORKSPACE_GAP
from app.graph.workspaces.mouse import MouseHandler
from app.graph.workspaces.nodes import Node, NodeKind
from app.graph.workspaces.scene import Scene
from app.graph.workspaces.viewport import HIT_MARGIN_X_PX, HIT_MARGIN_Y_PX, ZOOM_STEP, Viewport
from app.models.wording import join_with_dots

Key = Qt.Key
# What a context menu is for: a node, the brain and the workspace of a link, or None for the background.
MenuSubject = Node | tuple[Node, Node] | None

ARROW_DIRECTIONS = {
    Key.Key_Left: QPoint(-1, 0),
    Key.Key_Right: QPoint(1, 0),
    Key.Key_Up: QPoint(0, -1),
    Key.Key_Down: QPoint(0, 1),
}
# How many nodes each of these keys moves the selection down its column.
JUMP_STEPS = {Key.Key_PageUp: -10, Key.Key_PageDown: 10, Key.Key_Home: -sys.maxsize, Key.Key_End: sys.maxsize}
ZOOM_FACTORS = {Key.Key_Plus: ZOOM_STEP, Key.Key_Equal: ZOOM_STEP, Key.Key_Minus: 1 / ZOOM_STEP}
ACTIVATION_KEYS = (Key.Key_Space, Key.Key_Return, Key.Key_Enter)
# How far Shift and an arrow key move a node, in scene coordinates.
NUDGE_DISTANCE = 16
PAN_STEP_PX = 64
# A menu that is not for a node stays open while the pointer is this near to where it was opened.
MENU_HOVER_RADIUS_PX = 24


class Canvas(Viewport):
    """The interactive graph. It changes no data itself: its signals and those of `gestures` say what the user wants.

    Nodes are referred to by their numbers in the `Scene`. A draft link is one that the user is still drawing.
    """

    opened = Signal(Node)
    # Carries a `MenuSubject`, the menu's position on the screen, and the subject's rectangle on the screen.
    # The rectangle is None if the keyboard asked for the menu.
    menu_requested = Signal(object, QPoint, object)

    def __init__(self, today: date) -> None:
        super().__init__(today)
        self.gestures = Gestures(self)
        self.gestures.ended.connect(self._show_pending_graph)
        self._mouse = MouseHandler(self, self.gestures)
        self.setAccessibleName(_("Graph of brains, workspaces and sessions"))

    @property
    def selected(self) -> Node | None:
        number = self.interaction.selected_node
        return None if number is None else self.graph.nodes[number]

    def show_graph(self, graph: Scene) -> None:
        """Replaces the graph and keeps the selection. During a gesture, this is put off until the gesture ends."""
        if self.gestures.is_active:
            self.gestures.pending_graph = graph
            return
        self.gestures.pending_graph = None
        selected = self.selected
        self.item.graph = graph
        interaction = self.interaction
        interaction.clear_hover()
        interaction.selected_node = graph.numbers_by_key.get(selected.key) if selected else None
        if interaction.shows_focus and interaction.selected_node is None:
            interaction.selected_node = self._default_node()
        self.update_camera()

    def select(self, key: str) -> None:
        """Selects and reveals the node with this key, if the graph has one."""
        self._select_node(self.graph.numbers_by_key.get(key))

    def workspace_below(self, pixel: QPoint) -> Node | None:
        """Returns the first workspace whose middle is below a pixel, if there is one."""
        number = self._workspace_number_below(pixel)
        return None if number is None else self.graph.nodes[number]

    def show_drop_line(self, pixel: QPoint) -> None:
        """Marks where a workspace that is dropped at a pixel would be inserted."""
        graph = self.graph
        below = self._workspace_number_below(pixel)
        if below is None:
            self.interaction.drop_line_y = graph.bounds().bottom() + WORKSPACE_GAP / 2
        else:
            workspace_and_sessions = [below, *graph.targets_of(below)]
            self.interaction.drop_line_y = graph.top[workspace_and_sessions].min() - WORKSPACE_GAP / 2
        self.item.update()

    def hide_drop_line(self) -> None:
        self.interaction.drop_line_y = None
        self.item.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse.release(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse.leave()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        node = self.node_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and node is not None:
            self.opened.emit(self.graph.nodes[node])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.gestures.end()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._request_menu_at_pointer(event)
        else:
            self._request_menu_for_selection()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            node = self.interaction.selected_node
            self._select_node(self._default_node() if node is None else node)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.interaction.shows_focus = False
            self.gestures.end()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Key(event.key())
        interaction = self.interaction
        node = interaction.selected_node
        if key in ZOOM_FACTORS:
            self.zoom_by(ZOOM_FACTORS[key])
        elif key == Key.Key_0:
            self.fit()
        elif key == Key.Key_Escape and (interaction.draft_link or interaction.dragged_node is not None):
            self.gestures.end()
        elif key in ARROW_DIRECTIONS:
            self._handle_arrow_key(ARROW_DIRECTIONS[key], event.modifiers())
        elif key in JUMP_STEPS and node is not None:
            self._select_node(self.graph.vertical_neighbour(node, JUMP_STEPS[key]))
        elif key in ACTIVATION_KEYS and node is not None:
            self._handle_activation_key(key, node)
        else:
            event.ignore()

    def _handle_arrow_key(self, direction: QPoint, modifiers: Qt.KeyboardModifier) -> None:
        """Pans with Ctrl, moves the selected node with Shift, and otherwise moves the selection."""
        node = self.interaction.selected_node
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(QPointF(direction) * -PAN_STEP_PX)
        elif node is None:
            self._select_node(self._default_node())
        elif modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.gestures.nudge_node(node, QPointF(direction) * NUDGE_DISTANCE)
            self._select_node(node)
        elif direction.x():
            self._select_node(self.graph.horizontal_neighbour(node, direction.x()))
        else:
            self._select_node(self.graph.vertical_neighbour(node, direction.y()))

    def _handle_activation_key(self, key: Key, node: int) -> None:
        """Finishes the draft link at the selected node, starts a link from it, or opens it."""
        kind = self.graph.nodes[node].kind
        if draft := self.interaction.draft_link:
            self.gestures.request_link(draft.start_node, node)
            self.gestures.end()
        elif key == Key.Key_Space and kind != NodeKind.SESSION:
            self.gestures.start_link(node, _("Choose the other end. Enter links, Esc cancels."))
            towards_other_end = 1 if kind == NodeKind.BRAIN else -1
            self._select_node(self.graph.horizontal_neighbour(node, towards_other_end))
        else:
            self.opened.emit(self.selected)

    def _select_node(self, number: int | None) -> None:
        """Selects a node, reveals it and announces it. The end of a draft link follows. None changes nothing."""
        if number is None:
            return
        self.interaction.selected_node = number
        self.interaction.shows_focus = self.hasFocus()
        self.gestures.move_link_end(self.graph.box(number).center(), over=number)
        self.reveal(number)
        self._announce(self.graph.nodes[number])

    def _announce(self, node: Node) -> None:
        """Has a screen reader describe a node."""
        kind_names = {NodeKind.BRAIN: _("Brain"), NodeKind.WORKSPACE: _("Workspace"), NodeKind.SESSION: _("Session")}
        description = join_with_dots(kind_names[node.kind], node.title, detail_text(node, self.item.today))
        self.setAccessibleDescription(description)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, description))

    def _default_node(self) -> int | None:
        """Returns the node where keyboard navigation starts: the current workspace, or else the first node."""
        if not self.graph.nodes:
            return None
        current = self.current_workspace_node()
        return 0 if current is None else current

    def _workspace_number_below(self, pixel: QPoint) -> int | None:
        y = self.camera.to_scene(QPointF(pixel)).y()
        for node in self.graph.column(NodeKind.WORKSPACE):
            if self.graph.box(node).center().y() > y:
                return node
        return None

    def _show_pending_graph(self) -> None:
        if self.gestures.pending_graph:
            self.show_graph(self.gestures.pending_graph)

    def _request_menu_for_selection(self) -> None:
        node = self.interaction.selected_node
        if node is None:
            box = self.rect()
        else:
            self.reveal(node)
            box = self.rect_of(node)
        self.menu_requested.emit(self.selected, self.viewport().mapToGlobal(box.center()), None)

    def _request_menu_at_pointer(self, event: QContextMenuEvent) -> None:
        interaction = self.interaction
        self._mouse.hover(QPointF(event.pos()))
        node = interaction.hovered_node
        link = interaction.hovered_link
        interaction.selected_node = node
        interaction.shows_focus = False
        if node is None:
            radius = QPoint(MENU_HOVER_RADIUS_PX, MENU_HOVER_RADIUS_PX)
            box = QRect(event.pos() - radius, event.pos() + radius)
        else:
            box = self.rect_of(node).adjusted(-HIT_MARGIN_X_PX, -HIT_MARGIN_Y_PX, HIT_MARGIN_X_PX, HIT_MARGIN_Y_PX)
        subject = self.selected if link is None else self.graph.ends(link)
        box_on_screen = box.translated(self.viewport().mapToGlobal(QPoint()))
        self.menu_requested.emit(subject, event.globalPos(), box_on_screen)
        self.item.update()
