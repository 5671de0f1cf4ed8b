"""How the graph looks from afar: bars and lines, at most one to every few pixels, and names where they fit."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLine, QRect, QRectF
from PySide6.QtGui import QPainter, QPen, QTransform

from app.graph.workspaces.layout import NodeKind, Scene
from app.graph.workspaces.routes import Routes
from app.models.style.painting import draw_box, draw_text, text_width
from app.models.style.theme import META, faded, mixed, theme

ROW = 3
NAME_PITCH = 28


def draw_overview(painter: QPainter, scene: Scene, area: QRectF, view: QTransform) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    _draw_lines(painter, Routes(scene, area), view)
    nodes = scene.within(area)
    colors = theme()
    left, top = _pixels(view, scene.left[nodes], scene.top[nodes])
    width = scene.width[nodes] * view.m11()
    height = np.maximum(scene.height[nodes] * view.m22(), ROW - 1)
    bars = np.column_stack([left, np.where(height < ROW, top // ROW * ROW, top), width, height])
    ground = colors.surface
    for lit, ink in ((False, mixed(ground, colors.muted, 0.35)), (True, mixed(ground, colors.accent, 0.55))):
        for bar in _distinct(bars[scene.lit[nodes] == lit]):
            painter.fillRect(QRect(*bar), ink)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _draw_names(painter, scene, nodes[scene.kinds[nodes] == NodeKind.WORKSPACE], view)


def _draw_lines(painter: QPainter, routes: Routes, view: QTransform) -> None:
    edges = routes.edges
    is_long = routes.is_long[edges]
    end_y = routes.end_y[edges]
    x = np.where(is_long, routes.trunk_x[edges], routes.start_x[edges])
    start = _pixels(view, x, np.where(is_long, end_y, routes.start_y[edges]))
    lines = np.column_stack([*start, *_pixels(view, routes.end_x[edges], end_y)])
    lines[:, 1::2] = lines[:, 1::2] // ROW * ROW
    painter.setPen(QPen(mixed(theme().surface, theme().muted, 0.3), 0))
    painter.drawLines([QLine(*line) for line in _distinct(lines)])
    for trunk in routes.trunks():
        corner = view.map(trunk.start)
        far_x = round(trunk.x * view.m11() + view.dx())
        far_y = round(trunk.end_y * view.m22() + view.dy())
        painter.drawLine(round(corner.x()), round(corner.y()), far_x, round(corner.y()))
        painter.drawLine(far_x, round(corner.y()), far_x, far_y)


def _draw_names(painter: QPainter, scene: Scene, nodes: NDArray[np.intp], view: QTransform) -> None:
    colors = theme()
    # Rows are counted from the scene's top, so that the same names stay while it is panned.
    first_in_row = np.unique(scene.top[nodes] * view.m22() // NAME_PITCH, return_index=True)[1]
    lowest = -np.inf
    for node in nodes[first_in_row]:
        box = view.mapRect(scene.box(node))
        title = scene.nodes[node].title
        width = max(min(text_width(title, META) + 16, 132), box.width())
        height = max(box.height(), 18)
        plate = QRectF(round(box.center().x() - width / 2), round(box.center().y() - height / 2), width, height)
        if plate.top() > lowest:
            lowest = plate.bottom()
            draw_box(painter, plate, colors.popup, faded(colors.accent, 0.6) if scene.lit[node] else colors.edge, 5)
            draw_text(painter, plate.adjusted(8, 0, -8, 0), title, colors.text, META)


def _pixels(view: QTransform, x: NDArray[np.float64], y: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    return x * view.m11() + view.dx(), y * view.m22() + view.dy()


def _distinct(shapes: NDArray[np.float64]) -> list[list[int]]:
    """Rows of four numbers, as whole pixels."""
    whole = shapes.astype(np.int64)
    digests = whole @ (1 << np.arange(0, 64, 16))
    distinct: list[list[int]] = whole[np.unique(digests, return_index=True)[1]].tolist()
    return distinct
