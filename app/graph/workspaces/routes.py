"""The way each edge takes. Long ones from one node share a trunk, which keeps hundreds of them tidy and quick."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPainterPathStroker

from app.graph.workspaces.layout import Scene, Tie

LONG = 280
BEND = 36
TRUNK_REACH = 32
LANE = 6
LANES = 5


class Trunk(NamedTuple):
    edge: int
    """One of those that share it."""
    start: QPointF
    x: float
    end_y: float


def curve(start: QPointF, end: QPointF) -> QPainterPath:
    pull = QPointF(max(abs(end.x() - start.x()) / 2, 32), 0)
    path = QPainterPath(start)
    path.cubicTo(start + pull, end - pull, end)
    return path


def bend(port: QPointF, trunk_x: float, towards_y: float) -> QPainterPath:
    """From a port into a trunk."""
    path = QPainterPath(port)
    path.quadTo(trunk_x, port.y(), trunk_x, port.y() + (BEND if towards_y > port.y() else -BEND))
    return path


class Routes:
    """Of the edges that cross the heights of `area`."""

    def __init__(self, scene: Scene, area: QRectF) -> None:
        sources = scene.sources
        targets = scene.targets
        self._scene = scene
        middles = scene.top + scene.height / 2
        self.start_x = (scene.left + scene.width)[sources]
        self.start_y = middles[sources]
        self.end_x = scene.left[targets]
        self.end_y = middles[targets] + scene.port_shifts
        self.trunk_x = self.start_x + TRUNK_REACH + np.where(scene.ties == Tie.SESSION, 0, sources % LANES * LANE)
        self.is_long = np.abs(self.end_y - self.start_y) > LONG
        top = area.top() - BEND
        bottom = area.bottom() + BEND
        crosses = (np.minimum(self.start_y, self.end_y) <= bottom) & (np.maximum(self.start_y, self.end_y) >= top)
        self._bundled = np.flatnonzero(crosses & self.is_long)
        self.edges = np.flatnonzero(np.where(self.is_long, (self.end_y >= top) & (self.end_y <= bottom), crosses))
        """Those with a stretch of their own there."""

    def end(self, edge: int) -> QPointF:
        return QPointF(self.end_x[edge], self.end_y[edge])

    def path(self, edge: int) -> QPainterPath:
        """The stretch that it shares with no other."""
        if self.is_long[edge]:
            return bend(self.end(edge), self.trunk_x[edge], self.start_y[edge])
        return curve(QPointF(self.start_x[edge], self.start_y[edge]), self.end(edge))

    def trunks(self) -> Iterator[Trunk]:
        """From each node the longest upward and downward, in each style. Lit ones come last."""
        scene = self._scene
        drop = self.end_y - self.start_y
        edges = self._bundled[np.argsort(-np.abs(drop[self._bundled]))]
        styles = scene.lit[scene.targets[edges]] * len(Tie) + scene.ties[edges]
        groups = (styles * len(scene.nodes) + scene.sources[edges]) * 2 + (drop[edges] > 0)
        for edge in edges[np.unique(groups, return_index=True)[1]]:
            yield Trunk(edge, QPointF(self.start_x[edge], self.start_y[edge]), self.trunk_x[edge], self.end_y[edge])


def link_at(scene: Scene, point: QPointF, reach: float) -> int | None:
    routes = Routes(scene, QRectF(point, point))
    stroker = QPainterPathStroker()
    stroker.setWidth(reach * 2)
    links = (int(edge) for edge in routes.edges if scene.ties[edge] != Tie.SESSION)
    return next((edge for edge in links if stroker.createStroke(routes.path(edge)).contains(point)), None)


def middle_of(scene: Scene, edge: int) -> QPointF:
    return Routes(scene, QRectF()).path(edge).pointAtPercent(0.5)
