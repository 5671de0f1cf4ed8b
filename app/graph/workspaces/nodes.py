"""The nodes and edges that the graph is made of."""

from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from app.core.results import SessionCard, WorkspaceStatus
from app.models.arrangement import WorkspaceEntry, session_key


class NodeKind(IntEnum):
    """What a node stands for. The value is the number of its column, and is part of saved node keys."""

    BRAIN = 0
    WORKSPACE = 1
    SESSION = 2


class EdgeKind(IntEnum):
    """What an edge stands for."""

    # The link between a workspace and its own brain.
    OWN_LINK = 0
    # A link that lets a workspace read the brain of another.
    READ_ONLY_LINK = 1
    # Joins a workspace to one of its sessions.
    SESSION = 2


class Node(Struct):
    """A brain, a workspace or a session in the graph."""

    kind: NodeKind
    # See `node_key`.
    key: str
    # The workspace that the node stands for, or that owns the brain or the session.
    entry: WorkspaceEntry
    # True for the current workspace, its sessions and the brains that it reads.
    is_highlighted: bool
    session: SessionCard | None = None

    @property
    def workspace(self) -> WorkspaceStatus:
        return self.entry.workspace

    @property
    def path(self) -> str:
        return self.entry.workspace.path

    @property
    def title(self) -> str:
        return self.session.title if self.session else self.workspace.name

    def can_link(self, other: "Node") -> bool:
        """Returns whether one of the two nodes is a brain and the other a workspace."""
        return {self.kind, other.kind} == {NodeKind.BRAIN, NodeKind.WORKSPACE}


class Edge(NamedTuple):
    """A line from a brain to a workspace, or from a workspace to a session. The ends are node numbers."""

    source: int
    target: int
    kind: EdgeKind
    # How far below the target's middle the edge ends. This keeps the links of one workspace apart.
    end_offset: int = 0


def node_key(kind: NodeKind, path: str, session: SessionCard | None = None) -> str:
    """Returns a key that identifies a node across rebuilds of the scene and restarts of the program."""
    if session:
        return f"{kind}:{path}:{session_key(session)}"
    return f"{kind}:{path}"
