from datetime import datetime

import pytest
from PySide6.QtCore import QPointF, QRectF

from app.core.results import SessionCard, WorkspaceStatus
from app.graph.workspaces.camera import OVERVIEW, Camera
from app.graph.workspaces.layout import NodeKind, Scene
from app.graph.workspaces.routes import Routes, link_at, middle_of
from app.models.arrangement import Branch, session_key


def branch(name, sessions=0, reads=(), hidden=False):
    cards = [SessionCard(str(n), name, "dsh", f"{name} {n}", datetime(2026, 1, 1), [], False) for n in range(sessions)]
    workspace = WorkspaceStatus(name, name, False, [name, *reads], sessions, 0, 0, 0, 0, "", None)
    return Branch(workspace, cards, set(map(session_key, cards)), hidden)


@pytest.fixture
def crowd():
    readers = (branch(f"w{n}", n % 4, ["shared", "lessons"]) for n in range(60))
    return Scene([*readers, *(branch(name, hidden=True) for name in ("shared", "lessons", "unread"))], "w1", {})


def test_no_two_nodes_overlap(crowd):
    assert all(crowd.within(crowd.box(node)).tolist() == [node] for node in range(len(crowd.nodes)))


def test_a_hidden_workspaces_brain_shows_only_while_it_is_read(crowd):
    assert {node.kind for node in crowd.nodes if node.title in ("shared", "lessons")} == {NodeKind.BRAIN}
    assert "unread" not in {node.title for node in crowd.nodes}
    assert {node.title for node in crowd.nodes if node.is_lit} == {"w1", "w1 0", "shared", "lessons"}


def test_long_links_share_a_trunk_and_each_can_still_be_hit(crowd):
    last = crowd.box(crowd.column(NodeKind.WORKSPACE)[-1])
    routes = Routes(crowd, last)
    assert sorted(crowd.ends(trunk.edge)[0].title for trunk in routes.trunks()) == ["lessons", "shared"]
    assert len(routes.edges) < 10
    edge = len(crowd.ties) - 2
    assert routes.is_long[edge] and link_at(crowd, middle_of(crowd, edge), 2) == edge


def test_from_afar_only_heights_shrink():
    camera = Camera()
    point = QPointF(400, 9000)
    camera.look(0.01, point, QPointF(300, 300))
    assert camera.transform.mapRect(QRectF(0, 0, 100, 100)).size().toTuple() == (100 * OVERVIEW, 1)
    assert camera.to_scene(QPointF(300, 300)) == point
