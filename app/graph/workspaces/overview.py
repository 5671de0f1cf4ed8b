"""Paints the graph when it is zoomed far out: nodes as bars, edges as straight lines, and names where they fit.

Thousands of shapes may be in view. They are snapped to rows of a few pixels, and those that then coincide are
painted only once.
"""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLine, QRect, QRectF
from PySide6.QtGui import QPainter, QPen, QTransform

from app.graph.workspaces.nodes import NodeKind
from app.graph.workspaces.routes import Routes
from app.graph.workspaces.scene import Scene
from app.models.style.painting import draw_box, draw_text, text_width
from app.models.style.theme import META_FONT_PX, faded, mixed, theme

Floats = NDArray[np.float64]

ROW_HEIGHT_PX = 3
MIN_BAR_HEIGHT_PX = ROW_HEIGHT_PX - 1
# At most one workspace is named in each band of this height.
NAME_BAND_HEIGHT_PX = 28
NAME_PADDING_PX = 8
MIN_NAME_HEIGHT_PX = 18
# A name's label grows beyond its node's bar, but only up to this width.
MAX_NAME_WIDTH_PX = 132
# Multiplying by these packs four pixel coordinates into one 64-bit number.
COORDINATE_WEIGHTS = np.array([1, 1 << 16, 1 << 32, 1 << 48], np.int64)


def draw_overview(painter: QPainter, scene: Scene, area: QRectF, transform: QTransform) -> None:
    """Paints an area of the scene. The painter works in pixels, and `transform` maps the scene to them."""
    routes = Routes(scene, area)
    nodes = scene.nodes_in(area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(mixed(theme().surface, theme().muted, 0.3), 0))
    _draw_edges(painter, routes, transform)
    _draw_trunks(painter, routes, transform)
    _draw_bars(painter, scene, nodes, transform)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    workspaces = nodes[scene.kinds[nodes] == NodeKind.WORKSPACE]
    _draw_names(painter, scene, workspaces, transform)


def _draw_edges(painter: QPainter, routes: Routes, transform: QTransform) -> None:
    """Paints a short edge from its source, and a long edge horizontally from its trunk."""
    edges = routes.visible_edges
    is_long = routes.is_long[edges]
    start_x = np.where(is_long, routes.trunk_x[edges], routes.start_x[edges])
    start_y = np.where(is_long, routes.end_y[edges], routes.start_y[edges])
    x1, y1 = _to_pixels(transform, start_x, start_y)
    x2, y2 = _to_pixels(transform, routes.end_x[edges], routes.end_y[edges])
    lines = np.column_stack([x1, _snap_to_rows(y1), x2, _snap_to_rows(y2)])
    painter.drawLines([QLine(*line) for line in _distinct_shapes(lines)])


def _draw_trunks(painter: QPainter, routes: Routes, transform: QTransform) -> None:
    """Paints the vertical lines that long edges share, each joined to its source node."""
    for trunk in routes.trunks():
        start = transform.map(trunk.start)
        start_x = round(start.x())
        start_y = round(start.y())
        trunk_x = round(trunk.x * transform.m11() + transform.dx())
        end_y = round(trunk.end_y * transform.m22() + transform.dy())
        painter.drawLine(start_x, start_y, trunk_x, start_y)
        painter.drawLine(trunk_x, start_y, trunk_x, end_y)


def _draw_bars(painter: QPainter, scene: Scene, nodes: NDArray[np.intp], transform: QTransform) -> None:
    left, top = _to_pixels(transform, scene.left[nodes], scene.top[nodes])
    width = scene.width[nodes] * transform.m11()
    height = np.maximum(scene.height[nodes] * transform.m22(), MIN_BAR_HEIGHT_PX)
    top = np.where(height < ROW_HEIGHT_PX, _snap_to_rows(top), top)
    bars = np.column_stack([left, top, width, height])

    colors = theme()
    plain_color = mixed(colors.surface, colors.muted, 0.35)
    highlight_color = mixed(colors.surface, colors.accent, 0.55)
    is_highlighted = scene.highlighted[nodes]
    for bar in _distinct_shapes(bars[~is_highlighted]):
        painter.fillRect(QRect(*bar), plain_color)
    for bar in _distinct_shapes(bars[is_highlighted]):
        painter.fillRect(QRect(*bar), highlight_color)


def _draw_names(painter: QPainter, scene: Scene, nodes: NDArray[np.intp], transform: QTransform) -> None:
    """Labels the first node in each band, unless its label would overlap the one above."""
    colors = theme()
    # Bands are counted from the top of the scene, so that the same names stay while the view is panned.
    bands = scene.top[nodes] * transform.m22() // NAME_BAND_HEIGHT_PX
    _bands, first_indices = np.unique(bands, return_index=True)
    previous_bottom = -np.inf
    for node in nodes[first_indices]:
        title = scene.nodes[node].title
        label = _label_box(transform.mapRect(scene.box(node)), title)
        if label.top() <= previous_bottom:
            continue
        previous_bottom = label.bottom()
        border = faded(colors.accent, 0.6) if scene.highlighted[node] else colors.strong_border
        draw_box(painter, label, colors.popup, border, radius=5)
        draw_text(painter, label.adjusted(NAME_PADDING_PX, 0, -NAME_PADDING_PX, 0), title, colors.text, META_FONT_PX)


def _label_box(bar: QRectF, title: str) -> QRectF:
    """Returns a box that is centred on a node's bar, covers it and has room for its title."""
    title_width = min(text_width(title, META_FONT_PX) + 2 * NAME_PADDING_PX, MAX_NAME_WIDTH_PX)
    width = max(title_width, bar.width())
    height = max(bar.height(), MIN_NAME_HEIGHT_PX)
    return QRectF(round(bar.center().x() - width / 2), round(bar.center().y() - height / 2), width, height)


def _to_pixels(transform: QTransform, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return x * transform.m11() + transform.dx(), y * transform.m22() + transform.dy()


def _snap_to_rows(y: Floats) -> Floats:
    return y // ROW_HEIGHT_PX * ROW_HEIGHT_PX


def _distinct_shapes(shapes: Floats) -> list[list[int]]:
    """Truncates rows of four coordinates to whole pixels, and returns them without duplicates."""
    whole = shapes.astype(np.int64)
    # `np.unique` is much faster on single numbers than on rows.
    _packed, first_indices = np.unique(whole @ COORDINATE_WEIGHTS, return_index=True)
    distinct: list[list[int]] = whole[first_indices].tolist()
    return distinct
