"""Where the nodes stand: brains, workspaces and checked sessions, in three columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF

from app.core.results import SessionCard, WorkspaceStatus
from app.models.arrangement import Branch, NodePosition, session_key


class NodeKind(IntEnum):
    BRAIN, WORKSPACE, SESSION = range(3)


class Tie(IntEnum):
    OWN, READ_ONLY, SESSION = range(3)


COLUMNS = ((0, 184, 56), (280, 184, 64), (548, 256, 36))
"""The left edge, width and height of each kind of node."""
SESSION_PITCH = 44
BRAIN_PITCH = 76
BRANCH_GAP = 32
HEADINGS = QRectF(0, -40, 804, 28)
PORT_PITCH = 16
PORTS_HEIGHT = 36


class Node(Struct):
    kind: NodeKind
    key: str
    branch: Branch
    is_lit: bool
    """The current workspace, or what it reads or holds."""
    session: SessionCard | None = None

    @property
    def workspace(self) -> WorkspaceStatus:
        return self.branch.workspace

    @property
    def path(self) -> str:
        return self.branch.workspace.path

    @property
    def title(self) -> str:
        return self.session.title if self.session else self.workspace.name

    def can_link(self, other: "Node") -> bool:
        return {self.kind, other.kind} == {NodeKind.BRAIN, NodeKind.WORKSPACE}


def node_key(kind: NodeKind, path: str, session: SessionCard | None = None) -> str:
    return f"{kind}:{path}:{session_key(session)}" if session else f"{kind}:{path}"


class Scene:
    """Nodes and edges go by their numbers. Their geometry is in arrays, so a frame never loops over all of them."""

    def __init__(self, branches: Iterable[Branch], current: str | None, places: Mapping[str, NodePosition]) -> None:
        self.current = current
        self.nodes: list[Node] = []
        self._middles: list[float] = []
        self._edges: list[tuple[int, int, int, int]] = []
        by_path = {branch.workspace.path: branch for branch in branches}
        self._add_brains(by_path, self._add_branches(by_path.values()))
        self.numbers = {node.key: number for number, node in enumerate(self.nodes)}
        self.kinds = np.fromiter((node.kind for node in self.nodes), int, len(self.nodes))
        self.lit = np.fromiter((node.is_lit for node in self.nodes), bool, len(self.nodes))
        self.left, self.width, self.height = np.array(COLUMNS, float)[self.kinds].T
        self.top = np.round(np.array(self._middles) - self.height / 2)
        self.sources, self.targets, self.ties, self.port_shifts = np.array(self._edges, int).reshape(-1, 4).T
        for key, place in places.items():
            if key in self.numbers:
                self.move(self.numbers[key], QPointF(*place))

    def box(self, node: int) -> QRectF:
        return QRectF(self.left[node], self.top[node], self.width[node], self.height[node])

    def move(self, node: int, corner: QPointF) -> None:
        self.left[node] = round(corner.x())
        self.top[node] = round(corner.y())

    def bounds(self) -> QRectF:
        if not self.nodes:
            return HEADINGS
        far = QPointF((self.left + self.width).max(), (self.top + self.height).max())
        return QRectF(QPointF(self.left.min(), self.top.min()), far).united(HEADINGS)

    def within(self, area: QRectF) -> NDArray[np.intp]:
        across = (self.left <= area.right()) & (self.left + self.width >= area.left())
        return np.flatnonzero(across & (self.top <= area.bottom()) & (self.top + self.height >= area.top()))

    def ends(self, edge: int) -> tuple[Node, Node]:
        return self.nodes[self.sources[edge]], self.nodes[self.targets[edge]]

    def column(self, kind: int) -> list[int]:
        """From the top down."""
        members = np.flatnonzero(self.kinds == kind)
        return [int(node) for node in members[np.argsort(self.top[members], kind="stable")]]

    def above_or_below(self, node: int, steps: int) -> int:
        column = self.column(self.kinds[node])
        return column[min(max(column.index(node) + steps, 0), len(column) - 1)]

    def beside(self, node: int, step: int) -> int:
        """The nearest in the next column, among those it is joined to if there are any."""
        joined = self.targets[self.sources == node] if step > 0 else self.sources[self.targets == node]
        others = joined if len(joined) else np.flatnonzero(self.kinds == self.kinds[node] + step)
        middles = self.top + self.height / 2
        return int(others[np.abs(middles[others] - middles[node]).argmin()]) if len(others) else node

    def _add(self, node: Node, middle: float) -> int:
        self.nodes.append(node)
        self._middles.append(middle)
        return len(self.nodes) - 1

    def _add_branches(self, branches: Iterable[Branch]) -> list[int]:
        """Returns the workspaces' nodes."""
        top = 0
        added = []
        for branch in (branch for branch in branches if not branch.hidden):
            path = branch.workspace.path
            lit = self.current in (path, None)
            shown = [s for s in branch.sessions if session_key(s) in branch.checked]
            height = max(len(shown) * SESSION_PITCH, COLUMNS[NodeKind.WORKSPACE][2])
            middle = top + height / 2
            added.append(
                parent := self._add(Node(NodeKind.WORKSPACE, node_key(NodeKind.WORKSPACE, path), branch, lit), middle)
            )
            for rank, session in enumerate(shown):
                node = Node(NodeKind.SESSION, node_key(NodeKind.SESSION, path, session), branch, lit, session)
                leaf = self._add(node, middle + (rank - (len(shown) - 1) / 2) * SESSION_PITCH)
                self._edges.append((parent, leaf, Tie.SESSION, 0))
            top += height + BRANCH_GAP
        return added

    def _add_brains(self, branches: Mapping[str, Branch], workspaces: list[int]) -> None:
        """Each stands level with its workspace, or if that is hidden between its first readers."""
        readers = defaultdict[str, list[int]](list)
        for workspace in workspaces:
            for path in self.nodes[workspace].workspace.brains:
                readers[path].append(workspace)
        wanted = {path: sum(self._middles[n] for n in nodes[:2]) / len(nodes[:2]) for path, nodes in readers.items()}
        wanted |= {self.nodes[workspace].path: self._middles[workspace] for workspace in workspaces}
        brains = {}
        lowest = 0.0
        for path in sorted(wanted, key=lambda path: (wanted[path], branches[path].hidden)):
            lit = any(self.nodes[reader].is_lit for reader in readers[path])
            middle = max(wanted[path], lowest)
            brains[path] = self._add(Node(NodeKind.BRAIN, node_key(NodeKind.BRAIN, path), branches[path], lit), middle)
            lowest = middle + BRAIN_PITCH
        for workspace in workspaces:
            reader = self.nodes[workspace].workspace
            pitch = min(PORT_PITCH, PORTS_HEIGHT / max(len(reader.brains) - 1, 1))
            for rank, path in enumerate(sorted(reader.brains, key=brains.__getitem__)):
                shift = round((rank - (len(reader.brains) - 1) / 2) * pitch)
                self._edges.append((brains[path], workspace, Tie.OWN if path == reader.path else Tie.READ_ONLY, shift))
