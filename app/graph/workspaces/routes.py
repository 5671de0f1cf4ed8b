"""The path that each edge takes, in scene coordinates.

A short edge is one curve. The long edges of a node share a vertical line, called a trunk, and each bends out of it
next to its target. This keeps hundreds of edges tidy and quick to draw.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPainterPathStroker

from app.graph.workspaces.nodes import EdgeKind
from app.graph.workspaces.scene import Scene

# An edge that rises or falls by more than this is long.
MAX_SHORT_EDGE_HEIGHT = 280
# The least distance from an end of a curve to its control point.
MIN_CURVE_CONTROL_DISTANCE = 32
# The height of the bend between a node and a trunk.
BEND_HEIGHT = 36
# The distance from a node to its trunk.
TRUNK_DISTANCE = 32
# The trunks of brains are spread over several lanes, so that they seldom cover each other.
LANE_COUNT = 5
LANE_WIDTH = 6


class Trunk(NamedTuple):
    """A vertical line that several long edges share."""

    # The longest of those edges.
    edge: int
    # Where the edges leave their source.
    start: QPointF
    x: float
    end_y: float


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    """Returns an S-shaped curve that leaves `start` to the right and reaches `end` from the left."""
    control = QPointF(max(abs(end.x() - start.x()) / 2, MIN_CURVE_CONTROL_DISTANCE), 0)
    path = QPainterPath(start)
    path.cubicTo(start + control, end - control, end)
    return path


def bend(port: QPointF, trunk_x: float, towards_y: float) -> QPainterPath:
    """Returns a quarter turn from a node's side into a trunk, heading up or down towards `towards_y`."""
    drop = BEND_HEIGHT if towards_y > port.y() else -BEND_HEIGHT
    path = QPainterPath(port)
    path.quadTo(trunk_x, port.y(), trunk_x, port.y() + drop)
    return path


class Routes:
    """The routes of a scene's edges, and which of them are visible between the top and the bottom of an area."""

    def __init__(self, scene: Scene, area: QRectF) -> None:
        self._scene = scene

        # These arrays have an element for each edge of the scene.
        middles = scene.top + scene.height / 2
        self.start_x = (scene.left + scene.width)[scene.sources]
        self.start_y = middles[scene.sources]
        self.end_x = scene.left[scene.targets]
        self.end_y = middles[scene.targets] + scene.end_offsets
        lanes = np.where(scene.edge_kinds == EdgeKind.SESSION, 0, scene.sources % LANE_COUNT)
        self.trunk_x = self.start_x + TRUNK_DISTANCE + lanes * LANE_WIDTH
        self.is_long = np.abs(self.end_y - self.start_y) > MAX_SHORT_EDGE_HEIGHT

        top = area.top() - BEND_HEIGHT
        bottom = area.bottom() + BEND_HEIGHT
        crosses_area = (np.minimum(self.start_y, self.end_y) <= bottom) & (np.maximum(self.start_y, self.end_y) >= top)
        ends_in_area = (self.end_y >= top) & (self.end_y <= bottom)
        self._edges_in_trunks = np.flatnonzero(crosses_area & self.is_long)
        # The edges whose `path` is in the area.
        self.visible_edges = np.flatnonzero(np.where(self.is_long, ends_in_area, crosses_area))

    def start(self, edge: int) -> QPointF:
        return QPointF(self.start_x[edge], self.start_y[edge])

    def end(self, edge: int) -> QPointF:
        return QPointF(self.end_x[edge], self.end_y[edge])

    def path(self, edge: int) -> QPainterPath:
        """Returns the part of an edge that no other shares: all of a short edge, or the last bend of a long one."""
        if self.is_long[edge]:
            return bend(self.end(edge), self.trunk_x[edge], self.start_y[edge])
        return curve(self.start(edge), self.end(edge))

    def visible_links(self) -> list[int]:
        """Returns the visible edges that join a brain and a workspace."""
        is_link = self._scene.edge_kinds[self.visible_edges] != EdgeKind.SESSION
        links: list[int] = self.visible_edges[is_link].tolist()
        return links

    def trunks(self) -> Iterator[Trunk]:
        """Yields a trunk for each source node, direction and line style. Highlighted ones come last, to be on top."""
        scene = self._scene
        drops = self.end_y - self.start_y
        longest_first = np.argsort(-np.abs(drops[self._edges_in_trunks]))
        edges = self._edges_in_trunks[longest_first]
        # The properties that decide an edge's trunk are packed into one number, with the highlight as the most
        # significant part. `np.unique` then sorts the trunks and finds the first, and so longest, edge of each.
        highlights = scene.highlighted[scene.targets[edges]].astype(int)
        styles = highlights * len(EdgeKind) + scene.edge_kinds[edges]
        directions = (drops[edges] > 0).astype(int)
        trunk_ids = (styles * len(scene.nodes) + scene.sources[edges]) * 2 + directions
        _ids, first_indices = np.unique(trunk_ids, return_index=True)
        for edge in edges[first_indices]:
            yield Trunk(edge=edge, start=self.start(edge), x=self.trunk_x[edge], end_y=self.end_y[edge])


def link_at(scene: Scene, point: QPointF, tolerance: float) -> int | None:
    """Returns the link whose `Routes.path` passes within `tolerance` of a point, if there is one."""
    routes = Routes(scene, QRectF(point, point))
    stroker = QPainterPathStroker()
    stroker.setWidth(tolerance * 2)
    for edge in routes.visible_links():
        if stroker.createStroke(routes.path(edge)).contains(point):
            return edge
    return None


def edge_midpoint(scene: Scene, edge: int) -> QPointF:
    """Returns the middle of an edge's `Routes.path`."""
    return Routes(scene, QRectF()).path(edge).pointAtPercent(0.5)
