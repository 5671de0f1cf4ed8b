"""Paints the graph when it is close enough to read: headings, edges, cards and the gesture in progress.

A trunk is a vertical line that the long edges of one node share (see `routes`). A port is the dot where an edge meets a
node.
"""

from datetime import date

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from app.core.i18n import _
from app.graph.workspaces.cards import draw_card, draw_handle, draw_port, ring_box, ring_radius
from app.graph.workspaces.interaction import DraftLink, Interaction
from app.graph.workspaces.layout import COLUMNS, HEADINGS_RECT
from app.graph.workspaces.nodes import EdgeKind, NodeKind
from app.graph.workspaces.pens import DASH_PERIOD, edge_color, edge_pen
from app.graph.workspaces.routes import BEND_HEIGHT, Routes, Trunk, bend, curve, edge_midpoint
from app.graph.workspaces.scene import Scene
from app.models.style.painting import draw_box, draw_focus, draw_text, text_width
from app.models.style.theme import CONTROL_FONT_PX, META_FONT_PX, faded, theme

HOVERED_LINK_GLOW_WIDTH = 9
LINK_LABEL_HEIGHT = 18
LINK_LABEL_PADDING = 6
MAX_LINK_LABEL_WIDTH = 76
# While a link is being drawn, the nodes that it cannot end at have this opacity.
UNLINKABLE_OPACITY = 0.4


class DetailPainter:
    """Paints one frame of an area of the scene, with a painter that works in scene coordinates."""

    def __init__(self, painter: QPainter, scene: Scene, area: QRectF, interaction: Interaction, today: date) -> None:
        self._painter = painter
        self._scene = scene
        self._area = area
        self._interaction = interaction
        self._today = today
        self._colors = theme()
        self._routes = Routes(scene, area)
        # The pens are made once for the frame, rather than once for each edge.
        self._plain_pens = {kind: edge_pen(kind, highlighted=False) for kind in EdgeKind}
        self._highlight_pens = {kind: edge_pen(kind, highlighted=True) for kind in EdgeKind}

    def paint(self) -> None:
        if self._area.intersects(HEADINGS_RECT):
            self._draw_heading(NodeKind.BRAIN, _("Brains"))
            self._draw_heading(NodeKind.WORKSPACE, _("Workspaces"))
            self._draw_heading(NodeKind.SESSION, _("Checked sessions"))
        for trunk in self._routes.trunks():
            self._draw_trunk(trunk)
        for edge in self._routes.visible_edges.tolist():
            self._draw_edge(edge)
        for node in self._nodes_back_to_front():
            self._draw_node(node)
        for link in self._routes.visible_links():
            self._draw_link_marks(link)
        if self._interaction.draft_link:
            self._draw_draft_link(self._interaction.draft_link)
        else:
            self._draw_hover_handle()
        if self._interaction.drop_line_y is not None:
            self._draw_drop_line(self._interaction.drop_line_y)

    def _draw_heading(self, kind: NodeKind, title: str) -> None:
        painter = self._painter
        colors = self._colors
        column = COLUMNS[kind]
        line = QRectF(column.left, HEADINGS_RECT.top(), column.node_width, 20)
        title_width = draw_text(painter, line, title, colors.secondary, CONTROL_FONT_PX, bold=True)
        count = (self._scene.kinds == kind).sum()
        draw_text(painter, line.adjusted(title_width + 8, 0, 0, 0), f"{count:,}", colors.muted, CONTROL_FONT_PX)
        underline = QRectF(line.x(), HEADINGS_RECT.bottom() - 1, line.width(), 1)
        painter.fillRect(underline, colors.border)

    def _pen_of(self, edge: int) -> QPen:
        pens = self._highlight_pens if self._scene.is_edge_highlighted(edge) else self._plain_pens
        return pens[self._scene.edge_kinds[edge]]

    def _draw_trunk(self, trunk: Trunk) -> None:
        """Paints the part of a trunk that is in view, and the bend that leads into it."""
        top = min(trunk.start.y(), trunk.end_y) + BEND_HEIGHT
        bottom = max(trunk.start.y(), trunk.end_y) - BEND_HEIGHT
        # The top is cut off by whole dashes. Otherwise they would crawl along the line while the view is panned.
        length_above_view = max(self._area.top() - top, 0)
        top += length_above_view // DASH_PERIOD * DASH_PERIOD
        bottom = min(bottom, self._area.bottom())
        pen = self._pen_of(trunk.edge)
        self._painter.setPen(pen)
        if top < bottom:
            self._painter.drawLine(QLineF(trunk.x, top, trunk.x, bottom))
        self._painter.strokePath(bend(trunk.start, trunk.x, trunk.end_y), pen)

    def _draw_edge(self, edge: int) -> None:
        path = self._routes.path(edge)
        if edge == self._interaction.hovered_link:
            self._painter.strokePath(path, QPen(faded(self._colors.accent, 0.18), HOVERED_LINK_GLOW_WIDTH))
        self._painter.strokePath(path, self._pen_of(edge))

    def _nodes_back_to_front(self) -> list[int]:
        """Returns the nodes in view. The dragged one comes last, so that it is painted over the others."""
        nodes: list[int] = self._scene.nodes_in(self._area).tolist()
        return sorted(nodes, key=lambda node: node == self._interaction.dragged_node)

    def _draw_node(self, number: int) -> None:
        painter = self._painter
        interaction = self._interaction
        node = self._scene.nodes[number]
        box = self._scene.box(number)
        if self._is_unlinkable(number):
            painter.setOpacity(UNLINKABLE_OPACITY)
        is_current = node.kind == NodeKind.WORKSPACE and node.path == self._scene.current_path
        is_hovered = number in (interaction.hovered_node, interaction.selected_node)
        draw_card(painter, box, node, self._today, is_current=is_current, is_hovered=is_hovered)
        if number == interaction.link_target:
            green = self._colors.green
            draw_box(painter, ring_box(box), faded(green, 0.1), green, radius=ring_radius(node.kind), width=2)
        elif number == interaction.selected_node and interaction.shows_focus:
            draw_focus(painter, ring_box(box), ring_radius(node.kind))
        if node.kind != NodeKind.SESSION:
            self._draw_hollow_ports(number, box)
        painter.setOpacity(1)

    def _is_unlinkable(self, number: int) -> bool:
        """Returns whether a link is being drawn from another node and cannot end at this one."""
        draft = self._interaction.draft_link
        if draft is None or number == draft.start_node:
            return False
        nodes = self._scene.nodes
        return not nodes[number].can_link(nodes[draft.start_node])

    def _draw_hollow_ports(self, number: int, box: QRectF) -> None:
        """Marks where edges leave a brain or a workspace, and where a workspace without links would take one."""
        node = self._scene.nodes[number]
        color = edge_color(EdgeKind.OWN_LINK, node.is_highlighted)
        if node.kind == NodeKind.BRAIN or node.entry.checked:
            draw_port(self._painter, QPointF(box.right(), box.center().y()), color, filled=False)
        if node.kind == NodeKind.WORKSPACE and not node.workspace.brains:
            draw_port(self._painter, self._scene.port(number), color, filled=False)

    def _draw_link_marks(self, link: int) -> None:
        """Paints the dot at the end of a link, and the label of a read-only one."""
        color = edge_color(EdgeKind.OWN_LINK, self._scene.is_edge_highlighted(link))
        draw_port(self._painter, self._routes.end(link), color, filled=True)
        if self._scene.edge_kinds[link] == EdgeKind.READ_ONLY_LINK and link != self._interaction.hovered_link:
            self._draw_link_label(link)

    def _draw_link_label(self, link: int) -> None:
        path = self._routes.path(link)
        if self._routes.is_long[link]:
            # The brain of a long link is out of sight, so the label names it.
            brain, _workspace = self._scene.ends(link)
            text = brain.title
            center = path.pointAtPercent(1).toPoint()
        else:
            text = _("read-only")
            center = path.pointAtPercent(0.5).toPoint()
        colors = self._colors
        width = min(text_width(text, META_FONT_PX) + 2 * LINK_LABEL_PADDING, MAX_LINK_LABEL_WIDTH)
        label = QRectF(center.x() - width // 2, center.y() - LINK_LABEL_HEIGHT / 2, width, LINK_LABEL_HEIGHT)
        draw_box(self._painter, label, colors.popup, colors.border, radius=LINK_LABEL_HEIGHT / 2)
        color = colors.accent if self._scene.is_edge_highlighted(link) else colors.muted
        draw_text(
            self._painter, label.adjusted(LINK_LABEL_PADDING, 0, -LINK_LABEL_PADDING, 0), text, color, META_FONT_PX
        )

    def _draw_draft_link(self, draft: DraftLink) -> None:
        """Paints the link that is being drawn. Over a node that it can end at, it snaps to it and turns green."""
        target = self._interaction.link_target
        if target is None:
            end = draft.loose_end
            color = self._colors.accent
        else:
            end = self._scene.port(target)
            color = self._colors.green
        start = self._scene.port(draft.start_node)
        starts_at_brain = self._scene.kinds[draft.start_node] == NodeKind.BRAIN
        path = curve(start, end) if starts_at_brain else curve(end, start)
        self._painter.strokePath(path, QPen(color, 2))
        draw_handle(self._painter, end, "link-simple-bold", color)

    def _draw_hover_handle(self) -> None:
        """Paints the button that removes the hovered link, or the one that starts a link from the hovered node."""
        link = self._interaction.hovered_link
        node = self._interaction.hovered_node
        is_dragging = self._interaction.dragged_node is not None
        if link is not None:
            draw_handle(self._painter, edge_midpoint(self._scene, link), "x-bold", self._colors.danger)
        elif node is not None and not is_dragging and self._scene.kinds[node] != NodeKind.SESSION:
            draw_handle(self._painter, self._scene.port(node), "plus-bold", self._colors.accent)

    def _draw_drop_line(self, y: float) -> None:
        line = QRectF(HEADINGS_RECT.x(), y - 1, HEADINGS_RECT.width(), 3)
        draw_box(self._painter, line, self._colors.accent, radius=1.5)
