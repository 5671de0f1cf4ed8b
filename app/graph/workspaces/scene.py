"""The graph's nodes and edges with their geometry, in scene coordinates."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from app.graph.workspaces.layout import COLUMNS, HEADINGS_RECT, ColumnLayout
from app.graph.workspaces.nodes import Edge, Node, NodeKind
from app.models.arrangement import WorkspaceEntry
from app.models.graph_choices import NodePosition


class Scene:
    """A graph that has been laid out.

    Nodes and edges are referred to by number, and their properties are in arrays indexed by those numbers. This
    lets a frame find what is in view without a Python loop over thousands of nodes.
    """

    def __init__(
        self, entries: Iterable[WorkspaceEntry], current_path: str | None, positions: Mapping[str, NodePosition]
    ) -> None:
        """`positions` has the nodes that the user moved out of their columns, by key."""
        layout = ColumnLayout(entries, current_path)
        self.current_path = current_path
        self.nodes = layout.nodes
        self.numbers_by_key = {node.key: number for number, node in enumerate(self.nodes)}

        # These arrays have an element for each node.
        self.kinds = np.fromiter((node.kind for node in self.nodes), int, len(self.nodes))
        self.highlighted = np.fromiter((node.is_highlighted for node in self.nodes), bool, len(self.nodes))
        columns = np.array([COLUMNS[kind] for kind in NodeKind], float)
        self.left, self.width, self.height = columns[self.kinds].T
        self.top = np.round(np.array(layout.middles) - self.height / 2)

        # These arrays have an element for each edge.
        edges = np.array(layout.edges, int).reshape(-1, len(Edge._fields))
        self.sources, self.targets, self.edge_kinds, self.end_offsets = edges.T

        for key, (x, y) in positions.items():
            if key in self.numbers_by_key:
                self.move(self.numbers_by_key[key], QPointF(x, y))

    def box(self, node: int) -> QRectF:
        return QRectF(self.left[node], self.top[node], self.width[node], self.height[node])

    def port(self, node: int) -> QPointF:
        """Returns the point where links attach: on the right side of a brain, or the left side of a workspace."""
        box = self.box(node)
        x = box.right() if self.kinds[node] == NodeKind.BRAIN else box.left()
        return QPointF(x, box.center().y())

    def move(self, node: int, top_left: QPointF) -> None:
        self.left[node] = round(top_left.x())
        self.top[node] = round(top_left.y())

    def bounds(self) -> QRectF:
        """Returns the rectangle around all the nodes and the headings."""
        if not self.nodes:
            return HEADINGS_RECT
        top_left = QPointF(self.left.min(), self.top.min())
        bottom_right = QPointF((self.left + self.width).max(), (self.top + self.height).max())
        return QRectF(top_left, bottom_right).united(HEADINGS_RECT)

    def nodes_in(self, area: QRectF) -> NDArray[np.intp]:
        """Returns the nodes that touch `area`."""
        overlaps_in_x = (self.left <= area.right()) & (self.left + self.width >= area.left())
        overlaps_in_y = (self.top <= area.bottom()) & (self.top + self.height >= area.top())
        return np.flatnonzero(overlaps_in_x & overlaps_in_y)

    def ends(self, edge: int) -> tuple[Node, Node]:
        """Returns an edge's source and target. For a link, these are the brain and the workspace."""
        return self.nodes[self.sources[edge]], self.nodes[self.targets[edge]]

    def is_edge_highlighted(self, edge: int) -> bool:
        return bool(self.highlighted[self.targets[edge]])

    def targets_of(self, node: int) -> NDArray[np.intp]:
        """Returns the nodes that a node's edges lead to: a brain's linked workspaces, or a workspace's sessions."""
        targets: NDArray[np.intp] = self.targets[self.sources == node]
        return targets

    def column(self, kind: int) -> list[int]:
        """Returns the nodes of one kind, from the top down."""
        members = np.flatnonzero(self.kinds == kind)
        order = np.argsort(self.top[members], kind="stable")
        return [int(node) for node in members[order]]

    def vertical_neighbour(self, node: int, steps: int) -> int:
        """Returns the node so many steps down the column, or up if `steps` is negative. It stops at the ends."""
        column = self.column(self.kinds[node])
        position = column.index(node) + steps
        return column[min(max(position, 0), len(column) - 1)]

    def horizontal_neighbour(self, node: int, step: int) -> int:
        """Returns the nearest node in the column to the right (1) or left (-1), or `node` if there is none.

        Nodes that share an edge with `node` are preferred.
        """
        candidates = self.targets_of(node) if step > 0 else self.sources[self.targets == node]
        if len(candidates) == 0:
            candidates = np.flatnonzero(self.kinds == self.kinds[node] + step)
        if len(candidates) == 0:
            return node
        middles = self.top + self.height / 2
        distances = np.abs(middles[candidates] - middles[node])
        return int(candidates[distances.argmin()])
