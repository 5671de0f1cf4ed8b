"""The single graphics item that paints the graph. It paints only the part that is in view."""

from datetime import date
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPixmap, QTransform

from app.graph.workspaces.camera import Camera
from app.graph.workspaces.cards import ring_box
from app.graph.workspaces.detail import DetailPainter
from app.graph.workspaces.interaction import Interaction
from app.graph.workspaces.overview import draw_overview
from app.graph.workspaces.pens import background_color
from app.graph.workspaces.scene import Scene
from app.models.style.painting import draw_box, draw_focus, painting
from app.models.style.theme import faded, theme

DOT_SPACING_PX = 24
BACKGROUND_TILE_PX = 10 * DOT_SPACING_PX
# The graph fades out under the controls that float over its top and bottom.
TOP_FADE_PX = 60
BOTTOM_FADE_PX = 68
# Nodes this far outside the view are painted too, because their rings and handles may reach into it.
OVERSCAN = 12


class GraphItem(pg.GraphicsObject):  # type: ignore[misc]
    """Paints the graph over the whole view. Its coordinates are pixels, and it zooms and pans as the camera says."""

    def __init__(self, camera: Camera, interaction: Interaction, today: date) -> None:
        # Qt may ask for `boundingRect` while the base class is initialised.
        self._frame = QRectF()
        super().__init__()
        self._camera = camera
        self._interaction = interaction
        self.today = today
        self.graph = Scene(entries=[], current_path=None, positions={})

    def set_frame(self, frame: QRectF) -> None:
        """Sets the rectangle that the item covers, in pixels."""
        self.prepareGeometryChange()
        self._frame = frame

    def boundingRect(self) -> QRectF:
        return self._frame

    def paint(self, painter: QPainter, *_options: object) -> None:
        transform = self._camera.transform
        area = self._camera.rect_to_scene(self._frame).adjusted(-OVERSCAN, -OVERSCAN, OVERSCAN, OVERSCAN)
        self._draw_background(painter, transform)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._camera.is_overview:
            self._draw_overview(painter, area, transform)
        else:
            self._draw_detail(painter, area, transform)
        self._draw_fade(painter, self._frame.top(), TOP_FADE_PX)
        self._draw_fade(painter, self._frame.bottom(), -BOTTOM_FADE_PX)

    def _draw_background(self, painter: QPainter, transform: QTransform) -> None:
        """Paints a grid of dots, which moves with the graph but does not zoom."""
        pixel_ratio = painter.device().devicePixelRatioF()
        tile = _background_tile(background_color().rgb(), theme().muted.rgb(), pixel_ratio)
        offset = QPointF(-transform.dx() % DOT_SPACING_PX, -transform.dy() % DOT_SPACING_PX)
        painter.drawTiledPixmap(self._frame, tile, offset)

    def _draw_overview(self, painter: QPainter, area: QRectF, transform: QTransform) -> None:
        draw_overview(painter, self.graph, area, transform)
        selected = self._interaction.selected_node
        if selected is not None:
            box = transform.mapRect(self.graph.box(selected))
            draw_focus(painter, ring_box(box), radius=5)

    def _draw_detail(self, painter: QPainter, area: QRectF, transform: QTransform) -> None:
        painter.save()
        painter.setTransform(transform, combine=True)
        DetailPainter(painter, self.graph, area, self._interaction, self.today).paint()
        painter.restore()

    def _draw_fade(self, painter: QPainter, edge_y: float, height: int) -> None:
        """Fades the graph out towards `edge_y`, over a strip below it or, if `height` is negative, above it."""
        color = background_color()
        gradient = QLinearGradient(0, edge_y, 0, edge_y + height)
        gradient.setColorAt(0, faded(color, 1))
        gradient.setColorAt(0.7, faded(color, 0.9))
        gradient.setColorAt(1, faded(color, 0))
        painter.fillRect(QRectF(0, edge_y, self._frame.width(), height).normalized(), gradient)


@lru_cache(maxsize=2)
def _background_tile(background_rgb: int, dot_rgb: int, pixel_ratio: float) -> QPixmap:
    """Returns a square of the dotted background. The colours are numbers so that they can be cache keys."""
    side = round(BACKGROUND_TILE_PX * pixel_ratio)
    tile = QPixmap(side, side)
    tile.setDevicePixelRatio(pixel_ratio)
    tile.fill(QColor(background_rgb))
    dot_color = faded(QColor(dot_rgb), 0.16)
    positions = range(DOT_SPACING_PX // 2, BACKGROUND_TILE_PX, DOT_SPACING_PX)
    with painting(tile) as painter:
        for x in positions:
            for y in positions:
                draw_box(painter, QRectF(x, y, 2, 2), dot_color, radius=1)
    return tile
