"""The one item that paints the whole graph, and only what is in view."""

from datetime import date
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen, QPixmap

from app.core.i18n import _
from app.graph.workspaces.camera import Camera
from app.graph.workspaces.cards import draw_card, draw_handle, draw_port, radius_of
from app.graph.workspaces.layout import COLUMNS, HEADINGS, NodeKind, Scene, Tie
from app.graph.workspaces.overview import draw_overview
from app.graph.workspaces.routes import BEND, Routes, bend, curve, middle_of
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import CONTROL, META, faded, mixed, theme

GRID = 24
TILE = 240
TOP_FADE = 60
BOTTOM_FADE = 68
WIDEST_LABEL = 76
DASH = 9
"""A dash and its gap."""


def ground() -> QColor:
    return mixed(theme().chrome, theme().surface, 0.4)


def pen_for(tie: int, lit: bool) -> QPen:
    ink = theme().accent if lit else theme().muted
    share = (0.45 if lit else 0.32) if tie == Tie.SESSION else 1 if lit else 0.65
    pen = QPen(mixed(ground(), ink, share), (2, 1.5, 1)[tie], c=Qt.PenCapStyle.FlatCap)
    if tie == Tie.READ_ONLY:
        pen.setDashPattern([DASH * 0.56 / pen.widthF(), DASH * 0.44 / pen.widthF()])
    return pen


class GraphItem(pg.GraphicsObject):  # type: ignore[misc]
    """It covers the canvas pixel for pixel, and applies the camera itself."""

    def __init__(self, camera: Camera, today: date) -> None:
        self._frame = QRectF()
        super().__init__()
        self.camera = camera
        self.today = today
        self.graph = Scene([], None, {})
        self.selected: int | None = None
        self.shows_focus = False
        self.hovered: int | None = None
        self.hovered_link: int | None = None
        self.lifted: int | None = None
        """The node that is being dragged."""
        self.wire: tuple[int, QPointF] | None = None
        """A link in the making: the node it starts from, and its loose end."""
        self.target: int | None = None
        """The node that letting go would link to."""
        self.slot: float | None = None
        """The height at which a workspace from the drawer would land."""

    def cover(self, frame: QRectF) -> None:
        self.prepareGeometryChange()
        self._frame = frame

    def boundingRect(self) -> QRectF:
        return self._frame

    def port(self, node: int) -> QPointF:
        """Where a brain or a workspace takes links."""
        box = self.graph.box(node)
        return QPointF(box.right() if self.graph.kinds[node] == NodeKind.BRAIN else box.left(), box.center().y())

    def paint(self, painter: QPainter, *_options: object) -> None:
        view = self.camera.transform
        area = self.camera.area(self._frame).adjusted(-12, -12, 12, 12)
        tile = _dotted_tile(ground().rgb(), theme().muted.rgb(), painter.device().devicePixelRatioF())
        painter.drawTiledPixmap(self._frame, tile, QPointF(-view.dx() % GRID, -view.dy() % GRID))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.camera.is_overview:
            draw_overview(painter, self.graph, area, view)
            if self.selected is not None:
                draw_focus(painter, view.mapRect(self.graph.box(self.selected)).adjusted(-4, -4, 4, 4), 5)
        else:
            painter.save()
            painter.setTransform(view, combine=True)
            self._draw_in_detail(painter, area)
            painter.restore()
        self._fade(painter, self._frame.top(), TOP_FADE)
        self._fade(painter, self._frame.bottom(), -BOTTOM_FADE)

    def _fade(self, painter: QPainter, edge: float, depth: int) -> None:
        """Under the controls that float at the top and the bottom."""
        veil = QLinearGradient(0, edge, 0, edge + depth)
        for stop, opacity in ((0, 1), (0.7, 0.9), (1, 0)):
            veil.setColorAt(stop, faded(ground(), opacity))
        painter.fillRect(QRectF(0, edge, self._frame.width(), depth).normalized(), veil)

    def _draw_in_detail(self, painter: QPainter, area: QRectF) -> None:
        if area.intersects(HEADINGS):
            self._draw_headings(painter)
        routes = Routes(self.graph, area)
        self._draw_edges(painter, routes, area)
        for node in sorted(self.graph.within(area).tolist(), key=lambda node: node == self.lifted):
            self._draw_node(painter, node)
        self._draw_link_marks(painter, routes)
        self._draw_gestures(painter)

    def _draw_headings(self, painter: QPainter) -> None:
        colors = theme()
        for kind, title in enumerate((_("Brains"), _("Workspaces"), _("Checked sessions"))):
            line = QRectF(COLUMNS[kind][0], HEADINGS.top(), COLUMNS[kind][1], 20)
            taken = draw_text(painter, line, title, colors.secondary, CONTROL, bold=True)
            count = f"{(self.graph.kinds == kind).sum():,}"
            draw_text(painter, line.adjusted(taken + 8, 0, 0, 0), count, colors.muted, CONTROL)
            painter.fillRect(QRectF(line.x(), HEADINGS.bottom() - 1, line.width(), 1), colors.border)

    def _draw_edges(self, painter: QPainter, routes: Routes, area: QRectF) -> None:
        graph = self.graph
        pens = {(tie, lit): pen_for(tie, lit) for tie in Tie for lit in (False, True)}

        def pen(edge: int) -> QPen:
            return pens[graph.ties[edge], bool(graph.lit[graph.targets[edge]])]

        for edge, start, x, end_y in routes.trunks():
            top = min(start.y(), end_y) + BEND
            bottom = max(start.y(), end_y) - BEND
            top += max(area.top() - top, 0) // DASH * DASH  # by whole dashes, or they would crawl while panning
            painter.setPen(pen(edge))
            if top < min(bottom, area.bottom()):
                painter.drawLine(QLineF(x, top, x, min(bottom, area.bottom())))
            painter.strokePath(bend(start, x, end_y), pen(edge))
        for edge in routes.edges.tolist():
            if edge == self.hovered_link:
                painter.strokePath(routes.path(edge), QPen(faded(theme().accent, 0.18), 9))
            painter.strokePath(routes.path(edge), pen(edge))

    def _draw_node(self, painter: QPainter, number: int) -> None:
        node = self.graph.nodes[number]
        box = self.graph.box(number)
        colors = theme()
        if self.wire and number != self.wire[0] and not node.can_link(self.graph.nodes[self.wire[0]]):
            painter.setOpacity(0.4)
        is_current = node.kind == NodeKind.WORKSPACE and node.path == self.graph.current
        draw_card(painter, box, node, self.today, is_current, number in (self.hovered, self.selected))
        ring = box.adjusted(-4, -4, 4, 4)
        radius = radius_of(node.kind) + 4
        if number == self.target:
            draw_box(painter, ring, faded(colors.green, 0.1), colors.green, radius, 2)
        elif number == self.selected and self.shows_focus:
            draw_focus(painter, ring, radius)
        ink = pen_for(Tie.OWN, node.is_lit).color() if node.kind != NodeKind.SESSION else None
        if ink and (node.kind == NodeKind.BRAIN or node.branch.checked):
            draw_port(painter, QPointF(box.right(), box.center().y()), ink, filled=False)
        if ink and node.kind == NodeKind.WORKSPACE and not node.workspace.brains:
            draw_port(painter, self.port(number), ink, filled=False)
        painter.setOpacity(1)

    def _draw_link_marks(self, painter: QPainter, routes: Routes) -> None:
        """The brain of a long link is out of sight, so its label names it."""
        graph = self.graph
        colors = theme()
        for edge in routes.edges[graph.ties[routes.edges] != Tie.SESSION]:
            lit = bool(graph.lit[graph.targets[edge]])
            draw_port(painter, routes.end(edge), pen_for(Tie.OWN, lit).color(), filled=True)
            if graph.ties[edge] == Tie.READ_ONLY and edge != self.hovered_link:
                middle = routes.path(edge).pointAtPercent(1 if routes.is_long[edge] else 0.5).toPoint()
                text = graph.ends(edge)[0].title if routes.is_long[edge] else _("read-only")
                width = min(text_width(text, META) + 12, WIDEST_LABEL)
                plate = QRectF(middle.x() - width // 2, middle.y() - 9, width, 18)
                draw_box(painter, plate, colors.popup, colors.border, 9)
                draw_text(painter, plate.adjusted(6, 0, -6, 0), text, colors.accent if lit else colors.muted, META)

    def _draw_gestures(self, painter: QPainter) -> None:
        graph = self.graph
        colors = theme()
        if self.wire:
            node = self.wire[0]
            end = self.wire[1] if self.target is None else self.port(self.target)
            ends = (self.port(node), end) if graph.kinds[node] == NodeKind.BRAIN else (end, self.port(node))
            painter.strokePath(curve(*ends), QPen(colors.accent if self.target is None else colors.green, 2))
            draw_handle(painter, end, "link-simple-bold", colors.accent if self.target is None else colors.green)
        elif self.hovered_link is not None:
            draw_handle(painter, middle_of(graph, self.hovered_link), "x-bold", colors.danger)
        elif self.hovered is not None and self.lifted is None and graph.kinds[self.hovered] != NodeKind.SESSION:
            draw_handle(painter, self.port(self.hovered), "plus-bold", colors.accent)
        if self.slot is not None:
            draw_box(painter, QRectF(HEADINGS.x(), self.slot - 1, HEADINGS.width(), 3), colors.accent, radius=1.5)


@lru_cache(maxsize=2)
def _dotted_tile(ground: int, dots: int, scale: float) -> QPixmap:
    tile = QPixmap(round(TILE * scale), round(TILE * scale))
    tile.setDevicePixelRatio(scale)
    tile.fill(QColor(ground))
    with painting(tile) as painter:
        for x in range(GRID // 2, TILE, GRID):
            for y in range(GRID // 2, TILE, GRID):
                draw_box(painter, QRectF(x, y, 2, 2), faded(QColor(dots), 0.16), radius=1)
    return tile
