"""Places brains, workspaces and checked sessions in three columns. All lengths are in scene coordinates.

A checked session is one that is ticked to be shown in the graph. A brain's readers are the workspaces linked to it.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QRectF

from app.graph.workspaces.nodes import Edge, EdgeKind, Node, NodeKind, node_key
from app.models.arrangement import WorkspaceEntry, session_key


class Column(NamedTuple):
    """The left edge of a column, and the size of the nodes in it."""

    left: int
    node_width: int
    node_height: int


COLUMNS = {
    NodeKind.BRAIN: Column(left=0, node_width=184, node_height=56),
    NodeKind.WORKSPACE: Column(left=280, node_width=184, node_height=64),
    NodeKind.SESSION: Column(left=548, node_width=256, node_height=36),
}
# The strip above the columns that holds their headings.
HEADINGS_RECT = QRectF(0, -40, 804, 28)
# The distances between the middles of neighbouring nodes.
SESSION_SPACING = 44
MIN_BRAIN_SPACING = 76
# The gap between one workspace with its sessions and the next.
WORKSPACE_GAP = 32
# The ends of a workspace's links are this far apart, or closer if they would spread over more than the maximum.
LINK_END_SPACING = 16
MAX_LINK_END_SPREAD = 36


class ColumnLayout:
    """The nodes and edges for some workspaces, with each node's default y. A node's number is its index."""

    def __init__(self, entries: Iterable[WorkspaceEntry], current_path: str | None) -> None:
        self.nodes: list[Node] = []
        # The y of each node's middle.
        self.middles: list[float] = []
        self.edges: list[Edge] = []
        self._entries = {entry.workspace.path: entry for entry in entries}
        self._current_path = current_path
        workspaces = self._add_workspaces()
        brains = self._add_brains(workspaces)
        for workspace in workspaces:
            self._add_links(workspace, brains)

    def _add_node(self, node: Node, middle: float) -> int:
        self.nodes.append(node)
        self.middles.append(middle)
        return len(self.nodes) - 1

    def _add_workspaces(self) -> list[int]:
        """Stacks the shown workspaces, each level with the middle of its sessions. Returns their node numbers."""
        workspaces = []
        top = 0
        for path, entry in self._entries.items():
            if entry.hidden:
                continue
            sessions = [session for session in entry.sessions if session_key(session) in entry.checked]
            height = max(len(sessions) * SESSION_SPACING, COLUMNS[NodeKind.WORKSPACE].node_height)
            middle = top + height / 2
            is_highlighted = self._current_path is None or self._current_path == path
            node = Node(NodeKind.WORKSPACE, node_key(NodeKind.WORKSPACE, path), entry, is_highlighted)
            workspace = self._add_node(node, middle)
            workspaces.append(workspace)
            for rank, session in enumerate(sessions):
                key = node_key(NodeKind.SESSION, path, session)
                node = Node(NodeKind.SESSION, key, entry, is_highlighted, session)
                number = self._add_node(node, middle + _centred_offset(rank, len(sessions), SESSION_SPACING))
                self.edges.append(Edge(workspace, number, EdgeKind.SESSION))
            top += height + WORKSPACE_GAP
        return workspaces

    def _add_brains(self, workspaces: list[int]) -> dict[str, int]:
        """Adds the brains that the shown workspaces own or read. Returns their node numbers by path.

        A brain that would overlap the one above it moves down.
        """
        readers = defaultdict[str, list[int]](list)
        for workspace in workspaces:
            for path in self.nodes[workspace].workspace.brains:
                readers[path].append(workspace)
        preferred = self._preferred_brain_middles(workspaces, readers)
        brains = {}
        min_middle = 0.0
        for path in sorted(preferred, key=lambda path: (preferred[path], self._entries[path].hidden)):
            is_highlighted = any(self.nodes[reader].is_highlighted for reader in readers[path])
            node = Node(NodeKind.BRAIN, node_key(NodeKind.BRAIN, path), self._entries[path], is_highlighted)
            middle = max(preferred[path], min_middle)
            brains[path] = self._add_node(node, middle)
            min_middle = middle + MIN_BRAIN_SPACING
        return brains

    def _preferred_brain_middles(self, workspaces: list[int], readers: dict[str, list[int]]) -> dict[str, float]:
        """Puts each brain level with its workspace or, if that is hidden, between its first two readers."""
        middles = {}
        for path, brain_readers in readers.items():
            first_middles = [self.middles[reader] for reader in brain_readers[:2]]
            middles[path] = sum(first_middles) / len(first_middles)
        for workspace in workspaces:
            middles[self.nodes[workspace].path] = self.middles[workspace]
        return middles

    def _add_links(self, workspace: int, brains: dict[str, int]) -> None:
        """Adds an edge from each brain that a workspace reads. They end in the brains' order, so as not to cross."""
        reader = self.nodes[workspace].workspace
        count = len(reader.brains)
        spacing = min(LINK_END_SPACING, MAX_LINK_END_SPREAD / max(count - 1, 1))
        for rank, path in enumerate(sorted(reader.brains, key=lambda path: brains[path])):
            kind = EdgeKind.OWN_LINK if path == reader.path else EdgeKind.READ_ONLY_LINK
            end_offset = round(_centred_offset(rank, count, spacing))
            self.edges.append(Edge(brains[path], workspace, kind, end_offset))


def _centred_offset(rank: int, count: int, spacing: float) -> float:
    """Returns how far one of `count` evenly spaced items is from the middle of them all."""
    return (rank - (count - 1) / 2) * spacing
