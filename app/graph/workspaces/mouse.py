"""What the mouse does in the graph: hovering, selecting, panning, dragging nodes, and drawing and removing links."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from app.core.i18n import _
from app.graph.workspaces.gestures import Gestures, Press
from app.graph.workspaces.nodes import NodeKind
from app.graph.workspaces.routes import edge_midpoint, link_at
from app.graph.workspaces.viewport import Viewport

# How near the pointer must be to each thing to hit it, in scene coordinates. A port is the point on a node
# where links attach, and the unlink handle is the button in the middle of a hovered link.
PORT_TOLERANCE_X = 11
PORT_TOLERANCE_Y = 22
LINK_TOLERANCE = 9
UNLINK_HANDLE_TOLERANCE = 13.5


class MouseHandler:
    """Turns the mouse events of a view into gestures."""

    def __init__(self, view: Viewport, gestures: Gestures) -> None:
        self._view = view
        self._camera = view.camera
        self._interaction = view.interaction
        self._gestures = gestures

    def press(self, event: QMouseEvent) -> None:
        if event.button() not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            return
        self._gestures.end()
        press = Press(start_pixel=event.position(), last_pixel=event.position())
        self._gestures.press = press
        self._interaction.shows_focus = False
        if event.button() == Qt.MouseButton.LeftButton:
            self._select_pressed_node(press)
        self._view.item.update()

    def move(self, event: QMouseEvent) -> None:
        pixel = event.position()
        press = self._gestures.press
        if press is None:
            self.hover(pixel)
            return
        if (pixel - press.start_pixel).manhattanLength() >= QApplication.startDragDistance() / 2:
            press.is_drag = True
        if press.is_drag:
            self._drag(press, pixel)

    def release(self, event: QMouseEvent) -> None:
        press = self._gestures.press
        if press is None:
            return
        pixel = event.position()
        interaction = self._interaction
        if interaction.draft_link:
            self._gestures.request_link(interaction.draft_link.start_node, self._view.node_at(pixel))
        elif interaction.dragged_node is not None:
            self._gestures.drop_node(interaction.dragged_node)
        elif not press.is_drag and event.button() == Qt.MouseButton.LeftButton:
            self._click(pixel)
        self._gestures.end()
        self.hover(pixel)

    def leave(self) -> None:
        if self._gestures.press is None:
            self._interaction.clear_hover()
            self._view.item.update()

    def hover(self, pixel: QPointF) -> None:
        """Marks the node or the link at a pixel as hovered, and sets the cursor to match."""
        node = self._view.node_at(pixel)
        link = None
        if node is None and not self._camera.is_overview:
            link = link_at(self._view.graph, self._camera.to_scene(pixel), LINK_TOLERANCE)
        self._view.viewport().setCursor(self._cursor_at(pixel, node, link))
        interaction = self._interaction
        if node != interaction.hovered_node or link != interaction.hovered_link:
            interaction.hovered_node = node
            interaction.hovered_link = link
            self._view.item.update()

    def _select_pressed_node(self, press: Press) -> None:
        """Selects the node under the pointer. A press on its port starts a link, and one elsewhere may move it."""
        self.hover(press.start_pixel)
        node = self._interaction.hovered_node
        self._interaction.selected_node = node
        if node is None:
            return
        if self._is_on_port(node, press.start_pixel):
            self._gestures.start_link(node, _("Drop it on the other end to link them."))
        elif not self._camera.is_overview:
            press.node = node
            self._gestures.prepare_drag(node)

    def _drag(self, press: Press, pixel: QPointF) -> None:
        view = self._view
        if self._interaction.draft_link:
            view.stop_automatic_camera()
            self._gestures.move_link_end(self._camera.to_scene(pixel), over=view.node_at(pixel))
        elif press.node is not None:
            view.stop_automatic_camera()
            offset = (pixel - press.start_pixel) / self._camera.zoom
            self._gestures.drag_node(press.node, offset, pixel)
        else:
            view.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            view.pan_by(pixel - press.last_pixel)
        press.last_pixel = pixel
        view.item.update()

    def _click(self, pixel: QPointF) -> None:
        link = self._interaction.hovered_link
        node = self._interaction.selected_node
        if link is not None and self._is_on_unlink_handle(link, pixel):
            self._gestures.request_unlink(link)
        elif node is not None and self._camera.is_overview:
            self._view.reveal(node)

    def _cursor_at(self, pixel: QPointF, node: int | None, link: int | None) -> Qt.CursorShape:
        if node is not None and self._is_on_port(node, pixel):
            return Qt.CursorShape.CrossCursor
        if node is not None:
            return Qt.CursorShape.OpenHandCursor
        if link is not None and self._is_on_unlink_handle(link, pixel):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.ArrowCursor

    def _is_on_port(self, node: int, pixel: QPointF) -> bool:
        graph = self._view.graph
        if graph.kinds[node] == NodeKind.SESSION or self._camera.is_overview:
            return False
        offset = self._camera.to_scene(pixel) - graph.port(node)
        return abs(offset.x()) <= PORT_TOLERANCE_X and abs(offset.y()) <= PORT_TOLERANCE_Y

    def _is_on_unlink_handle(self, link: int, pixel: QPointF) -> bool:
        offset = self._camera.to_scene(pixel) - edge_midpoint(self._view.graph, link)
        return offset.manhattanLength() <= UNLINK_HANDLE_TOLERANCE
