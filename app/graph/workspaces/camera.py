"""Which part of the scene is in view, and the conversion between scene coordinates and pixels."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

MAX_ZOOM = 2.5
# Below this zoom only heights shrink, so that the columns of a long graph do not thin to a line.
OVERVIEW_ZOOM = 0.5


class Camera:
    """The zoom and the panning of the view."""

    def __init__(self) -> None:
        self.zoom = 1.0
        # The pixel at which the scene's point (0, 0) is shown.
        self.origin = QPointF()

    @property
    def is_overview(self) -> bool:
        """Whether the view is zoomed out so far that the graph is drawn in a simplified form."""
        return self.zoom < OVERVIEW_ZOOM

    @property
    def transform(self) -> QTransform:
        """The mapping from scene coordinates to pixels."""
        # Panning by whole pixels keeps lines sharp.
        x = round(self.origin.x())
        y = round(self.origin.y())
        return QTransform(self._horizontal_zoom, 0, 0, self.zoom, x, y)

    @property
    def _horizontal_zoom(self) -> float:
        return max(self.zoom, OVERVIEW_ZOOM)

    def to_scene(self, pixel: QPointF) -> QPointF:
        offset = pixel - self.origin
        return QPointF(offset.x() / self._horizontal_zoom, offset.y() / self.zoom)

    def rect_to_scene(self, pixels: QRectF) -> QRectF:
        return QRectF(self.to_scene(pixels.topLeft()), self.to_scene(pixels.bottomRight()))

    def look_at(self, point: QPointF, pixel: QPointF, zoom: float) -> None:
        """Sets the zoom, and pans so that a point of the scene is shown at `pixel`."""
        self.zoom = min(zoom, MAX_ZOOM)
        self.origin = pixel - QPointF(point.x() * self._horizontal_zoom, point.y() * self.zoom)

    def reveal(self, box: QRectF, frame: QRectF) -> None:
        """Pans as little as is needed to bring a box of the scene inside `frame`, which is in pixels."""
        shown = self.transform.mapRect(box)
        self.pan_within(at_least=frame.topLeft() - shown.topLeft(), at_most=frame.bottomRight() - shown.bottomRight())

    def pan_within(self, at_least: QPointF, at_most: QPointF) -> None:
        """Pans by the shortest distance between two limits, in pixels. If they conflict, `at_least` wins."""
        x = max(at_least.x(), min(at_most.x(), 0))
        y = max(at_least.y(), min(at_most.y(), 0))
        self.origin += QPointF(x, y)


def zoom_to_fit(bounds: QRectF, frame: QRectF) -> float:
    """Returns the largest zoom, up to actual size, at which `bounds` fits inside `frame`."""
    return min(frame.width() / bounds.width(), frame.height() / bounds.height(), 1)
