"""A window onto the graph, which pans and zooms."""

from datetime import date

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QResizeEvent, QWheelEvent

from app.graph.workspaces.camera import OVERVIEW, Camera, fitting_zoom
from app.graph.workspaces.item import BOTTOM_FADE, TOP_FADE, GraphItem
from app.graph.workspaces.layout import HEADINGS, NodeKind, Scene, node_key

MARGINS = (28, TOP_FADE, -28, -BOTTOM_FADE)
"""Keeps clear of the controls that float over it."""
READABLE = 0.8
ZOOM_STEP = 1.25
WHEEL_NOTCH = 120
KEPT_IN_VIEW = 120


class Viewport(pg.GraphicsView):  # type: ignore[misc]
    zoomed = Signal(float)

    def __init__(self, today: date) -> None:
        self.camera = Camera()
        self._is_steered = False
        self.item = GraphItem(self.camera, today)
        super().__init__(background=None)
        self.addItem(self.item)
        self.setCacheMode(self.CacheModeFlag.CacheNone)

    @property
    def graph(self) -> Scene:
        return self.item.graph

    def rect_of(self, node: int) -> QRect:
        """In pixels."""
        return self.camera.transform.mapRect(self.graph.box(node)).toAlignedRect()

    def fit(self) -> None:
        bounds = self.graph.bounds()
        self.camera.look(fitting_zoom(bounds, self._frame()), bounds.center(), self._frame().center())
        self._moved()

    def zoom_by(self, factor: float, pixel: QPointF | None = None) -> None:
        pixel = self._frame().center() if pixel is None else pixel
        farthest = min(fitting_zoom(self.graph.bounds(), self._frame()), OVERVIEW)
        self.camera.look(max(self.camera.zoom * factor, farthest), self.camera.to_scene(pixel), pixel)
        self._moved()

    def pan_by(self, pixels: QPointF) -> None:
        self.camera.origin += pixels
        self._moved()

    def reveal(self, node: int) -> None:
        if self.camera.is_overview:
            self.camera.look(self._reading_zoom(), self._level_with(node), self._frame().center())
        self.camera.reveal(self.graph.box(node), self._frame())
        self._moved()

    def settle(self) -> None:
        """Until the person steers: all of the graph if that can be read, else its part with the current workspace."""
        if self._is_steered:
            self._moved()
            return
        bounds = self.graph.bounds()
        frame = self._frame()
        whole = fitting_zoom(bounds, frame)
        zoom = whole if whole >= READABLE else self._reading_zoom()
        spare = min(max(frame.height() - bounds.height() * zoom, 0) / 2, 32)
        top = QPointF(frame.center().x(), frame.top() + spare)
        self.camera.look(zoom, QPointF(bounds.center().x(), bounds.top()), top)
        if (current := self.current_node()) is not None and self.rect_of(current).bottom() > frame.bottom():
            self.camera.look(zoom, self._level_with(current), frame.center())
        self._moved()
        self._is_steered = False

    def hold_still(self) -> None:
        """From now on, a change to the graph leaves the camera where it is."""
        self._is_steered = True

    def turn_to_current(self) -> None:
        if self._is_steered and (current := self.current_node()) is not None:
            self.reveal(current)

    def current_node(self) -> int | None:
        return self.graph.numbers.get(node_key(NodeKind.WORKSPACE, self.graph.current or ""))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.item.cover(QRectF(self.rect()))
        self.settle()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / WHEEL_NOTCH), event.position())
        else:
            step = QPointF(event.pixelDelta() if not event.pixelDelta().isNull() else event.angleDelta() * 0.75)
            self.pan_by(step.transposed() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else step)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return bool(super().viewportEvent(event))

    def _frame(self) -> QRectF:
        frame = QRectF(self.rect()).adjusted(*MARGINS)
        return QRectF(frame.topLeft(), frame.size().expandedTo(HEADINGS.size() * 0.1))

    def _reading_zoom(self) -> float:
        return max(min(self._frame().width() / HEADINGS.width(), 1), OVERVIEW)

    def _level_with(self, node: int) -> QPointF:
        return QPointF(HEADINGS.center().x(), self.graph.box(node).center().y())

    def _moved(self) -> None:
        """The graph never leaves the view altogether."""
        shown = self.camera.transform.mapRect(self.graph.bounds())
        x = min(KEPT_IN_VIEW, shown.width())
        y = min(KEPT_IN_VIEW, shown.height())
        self.camera.origin += QPointF(
            max(x - shown.right(), min(self.width() - x - shown.left(), 0)),
            max(y - shown.bottom(), min(self.height() - y - shown.top(), 0)),
        )
        self._is_steered = True
        self.item.update()
        self.zoomed.emit(self.camera.zoom)
