"""A view of the graph that pans and zooms."""

from datetime import date

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QResizeEvent, QWheelEvent

from app.graph.workspaces.camera import OVERVIEW_ZOOM, Camera, zoom_to_fit
from app.graph.workspaces.interaction import Interaction
from app.graph.workspaces.item import BOTTOM_FADE_PX, TOP_FADE_PX, GraphItem
from app.graph.workspaces.layout import HEADINGS_RECT
from app.graph.workspaces.nodes import NodeKind, node_key
from app.graph.workspaces.scene import Scene

SIDE_MARGIN_PX = 28
# A graph that is shorter than the view is centred, but starts at most this far below the top margin.
MAX_TOP_GAP_PX = 32
# Panning always leaves this much of the graph in view.
MIN_VISIBLE_PX = 120
# The automatic camera shows the whole graph only if it fits at this zoom or a larger one.
MIN_READABLE_ZOOM = 0.8
ZOOM_STEP = 1.25
# Qt reports the turn of a mouse wheel in eighths of a degree.
WHEEL_ANGLE_PER_NOTCH = 120
PAN_PX_PER_WHEEL_ANGLE = 0.75
# How far outside a node the pointer still counts as being on it. The horizontal margin takes in its ports.
HIT_MARGIN_X_PX = 11
HIT_MARGIN_Y_PX = 2


class Viewport(pg.GraphicsView):  # type: ignore[misc]
    """Shows the graph. It positions the camera automatically until the user pans, zooms or drags something."""

    zoomed = Signal(float)

    def __init__(self, today: date) -> None:
        # The base class calls `resizeEvent` while it is initialised, which needs these attributes.
        self.camera = Camera()
        self.interaction = Interaction()
        self.item = GraphItem(self.camera, self.interaction, today)
        self._is_camera_automatic = True
        super().__init__(background=None)
        self.addItem(self.item)
        self.setCacheMode(self.CacheModeFlag.CacheNone)

    @property
    def graph(self) -> Scene:
        return self.item.graph

    def rect_of(self, node: int) -> QRect:
        """Returns a node's rectangle in pixels."""
        return self.camera.transform.mapRect(self.graph.box(node)).toAlignedRect()

    def node_at(self, pixel: QPointF, excluding: int | None = None) -> int | None:
        """Returns the topmost node at a pixel, if there is one."""
        margin = QPointF(HIT_MARGIN_X_PX, HIT_MARGIN_Y_PX)
        area = self.camera.rect_to_scene(QRectF(pixel - margin, pixel + margin))
        for node in reversed(self.graph.nodes_in(area)):
            if node != excluding:
                return int(node)
        return None

    def current_workspace_node(self) -> int | None:
        key = node_key(NodeKind.WORKSPACE, self.graph.current_path or "")
        return self.graph.numbers_by_key.get(key)

    def fit(self) -> None:
        """Brings the whole graph into view."""
        bounds = self.graph.bounds()
        frame = self._frame()
        self.camera.look_at(bounds.center(), frame.center(), zoom_to_fit(bounds, frame))
        self._finish_manual_move()

    def zoom_by(self, factor: float, pixel: QPointF | None = None) -> None:
        """Zooms around a pixel, which by default is the centre of the view."""
        frame = self._frame()
        if pixel is None:
            pixel = frame.center()
        min_zoom = min(zoom_to_fit(self.graph.bounds(), frame), OVERVIEW_ZOOM)
        zoom = max(self.camera.zoom * factor, min_zoom)
        self.camera.look_at(self.camera.to_scene(pixel), pixel, zoom)
        self._finish_manual_move()

    def pan_by(self, pixels: QPointF) -> None:
        self.camera.origin += pixels
        self._finish_manual_move()

    def reveal(self, node: int) -> None:
        """Brings a node into view, zooming in first if the view shows the overview."""
        if self.camera.is_overview:
            self._center_on_row(node, self._zoom_to_fit_columns())
        self.camera.reveal(self.graph.box(node), self._frame())
        self._finish_manual_move()

    def reveal_current_workspace(self) -> None:
        """Brings the current workspace into view, unless the automatic camera has already done so."""
        current = self.current_workspace_node()
        if not self._is_camera_automatic and current is not None:
            self.reveal(current)

    def update_camera(self) -> None:
        """Adapts the camera to a change of the graph or of the view's size."""
        if self._is_camera_automatic:
            self._position_camera_automatically()
        self._finish_move()

    def stop_automatic_camera(self) -> None:
        """Makes later changes to the graph leave the camera where it is."""
        self._is_camera_automatic = False

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.item.set_frame(QRectF(self.rect()))
        self.update_camera()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            notches = event.angleDelta().y() / WHEEL_ANGLE_PER_NOTCH
            self.zoom_by(ZOOM_STEP**notches, event.position())
            return
        step = event.pixelDelta()
        if step.isNull():
            step = event.angleDelta() * PAN_PX_PER_WHEEL_ANGLE
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            step = step.transposed()
        self.pan_by(QPointF(step))

    def viewportEvent(self, event: QEvent) -> bool:
        """Zooms when the user pinches on a touchpad."""
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return bool(super().viewportEvent(event))

    def _frame(self) -> QRectF:
        """Returns the pixels that are clear of the floating controls. It is never empty, however small the view."""
        frame = QRectF(self.rect()).adjusted(SIDE_MARGIN_PX, TOP_FADE_PX, -SIDE_MARGIN_PX, -BOTTOM_FADE_PX)
        # The row of headings spans the columns, so this is room for them at a tenth of their size.
        min_size = HEADINGS_RECT.size() * 0.1
        return QRectF(frame.topLeft(), frame.size().expandedTo(min_size))

    def _position_camera_automatically(self) -> None:
        """Shows the whole graph if it is readable at that size, and otherwise the part with the current workspace."""
        bounds = self.graph.bounds()
        frame = self._frame()
        zoom = zoom_to_fit(bounds, frame)
        if zoom < MIN_READABLE_ZOOM:
            zoom = self._zoom_to_fit_columns()
        spare_height = max(frame.height() - bounds.height() * zoom, 0)
        top_gap = min(spare_height / 2, MAX_TOP_GAP_PX)
        graph_top = QPointF(bounds.center().x(), bounds.top())
        self.camera.look_at(graph_top, QPointF(frame.center().x(), frame.top() + top_gap), zoom)
        current = self.current_workspace_node()
        if current is not None and self.rect_of(current).bottom() > frame.bottom():
            self._center_on_row(current, zoom)

    def _zoom_to_fit_columns(self) -> float:
        """Returns the zoom at which the three columns fit side by side, between the overview and actual size."""
        zoom = self._frame().width() / HEADINGS_RECT.width()
        return max(min(zoom, 1), OVERVIEW_ZOOM)

    def _center_on_row(self, node: int, zoom: float) -> None:
        """Centres the columns horizontally and a node vertically."""
        point = QPointF(HEADINGS_RECT.center().x(), self.graph.box(node).center().y())
        self.camera.look_at(point, self._frame().center(), zoom)

    def _finish_manual_move(self) -> None:
        self.stop_automatic_camera()
        self._finish_move()

    def _finish_move(self) -> None:
        """Pans back if the graph has all but left the view, then repaints and reports the zoom."""
        shown = self.camera.transform.mapRect(self.graph.bounds())
        min_visible = QPointF(min(MIN_VISIBLE_PX, shown.width()), min(MIN_VISIBLE_PX, shown.height()))
        view_corner = QPointF(self.width(), self.height())
        self.camera.pan_within(
            at_least=min_visible - shown.bottomRight(),
            at_most=view_corner - min_visible - shown.topLeft(),
        )
        self.item.update()
        self.zoomed.emit(self.camera.zoom)
