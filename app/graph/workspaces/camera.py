"""Which part of the scene is in view."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

CLOSEST = 2.5
OVERVIEW = 0.5
"""Below this zoom only heights shrink, so that the columns of a long graph do not thin to a line."""


class Camera:
    def __init__(self) -> None:
        self.zoom = 1.0
        self.origin = QPointF()

    @property
    def is_overview(self) -> bool:
        return self.zoom < OVERVIEW

    @property
    def transform(self) -> QTransform:
        x = round(self.origin.x())
        y = round(self.origin.y())  # whole pixels keep lines sharp
        return QTransform(max(self.zoom, OVERVIEW), 0, 0, self.zoom, x, y)

    def to_scene(self, pixel: QPointF) -> QPointF:
        offset = pixel - self.origin
        return QPointF(offset.x() / max(self.zoom, OVERVIEW), offset.y() / self.zoom)

    def area(self, pixels: QRectF) -> QRectF:
        return QRectF(self.to_scene(pixels.topLeft()), self.to_scene(pixels.bottomRight()))

    def look(self, zoom: float, point: QPointF, pixel: QPointF) -> None:
        """Puts a point of the scene at a pixel."""
        self.zoom = min(zoom, CLOSEST)
        self.origin = pixel - QPointF(point.x() * max(self.zoom, OVERVIEW), point.y() * self.zoom)

    def reveal(self, box: QRectF, frame: QRectF) -> None:
        """Pans no more than it takes."""
        shown = self.transform.mapRect(box)
        self.origin += QPointF(
            max(frame.left() - shown.left(), min(frame.right() - shown.right(), 0)),
            max(frame.top() - shown.top(), min(frame.bottom() - shown.bottom(), 0)),
        )


def fitting_zoom(bounds: QRectF, frame: QRectF) -> float:
    return min(frame.width() / bounds.width(), frame.height() / bounds.height(), 1)
