"""The graph's layout, edge routes and camera, without a window."""

from datetime import datetime

import pytest
from PySide6.QtCore import QPointF, QRectF

from app.core.results import SessionCard, WorkspaceStatus
from app.graph.workspaces.camera import OVERVIEW_ZOOM, Camera
from app.graph.workspaces.nodes import NodeKind
from app.graph.workspaces.routes import Routes, edge_midpoint, link_at
from app.graph.workspaces.scene import Scene
from app.models.arrangement import WorkspaceEntry, session_key


def make_session(workspace, number):
    return SessionCard(
        id=str(number),
        brain=workspace,
        host="dsh",
        title=f"{workspace} {number}",
        end=datetime(2026, 1, 1),
        packs=[],
        archived=False,
    )


def make_entry(name, session_count=0, reads=(), hidden=False):
    """Returns a workspace whose sessions are all checked."""
    sessions = [make_session(name, number) for number in range(session_count)]
    workspace = WorkspaceStatus(
        path=name,
        name=name,
        muted=False,
        brains=[name, *reads],
        sessions=session_count,
        packs=0,
        messages=0,
        pins=0,
        bytes=0,
        folder="",
        last_active=None,
    )
    checked = {session_key(session) for session in sessions}
    return WorkspaceEntry(workspace, sessions, checked, hidden)


@pytest.fixture
def scene():
    """Sixty workspaces that read the brains of two hidden ones, and a third hidden one that nobody reads."""
    readers = [make_entry(f"w{number}", session_count=number % 4, reads=["shared", "lessons"]) for number in range(60)]
    hidden = [make_entry(name, hidden=True) for name in ("shared", "lessons", "unread")]
    return Scene(readers + hidden, current_path="w1", positions={})


def test_no_two_nodes_overlap(scene):
    for node in range(len(scene.nodes)):
        assert scene.nodes_in(scene.box(node)).tolist() == [node]


def test_a_hidden_workspaces_brain_shows_only_while_it_is_read(scene):
    assert {node.kind for node in scene.nodes if node.title in ("shared", "lessons")} == {NodeKind.BRAIN}
    assert "unread" not in {node.title for node in scene.nodes}
    assert {node.title for node in scene.nodes if node.is_highlighted} == {"w1", "w1 0", "shared", "lessons"}


def test_long_links_share_a_trunk_and_each_can_still_be_hit(scene):
    last_workspace = scene.column(NodeKind.WORKSPACE)[-1]
    routes = Routes(scene, scene.box(last_workspace))
    trunk_sources = [scene.nodes[scene.sources[trunk.edge]] for trunk in routes.trunks()]
    assert sorted(node.title for node in trunk_sources) == ["lessons", "shared"]
    assert len(routes.visible_edges) < 10

    link = len(scene.edge_kinds) - 2
    assert routes.is_long[link]
    assert link_at(scene, edge_midpoint(scene, link), tolerance=2) == link


def test_in_the_overview_only_heights_shrink():
    camera = Camera()
    point = QPointF(400, 9000)
    pixel = QPointF(300, 300)
    camera.look_at(point, pixel, zoom=0.01)
    shown = camera.transform.mapRect(QRectF(0, 0, 100, 100))
    assert shown.width() == 100 * OVERVIEW_ZOOM
    assert shown.height() == 1
    assert camera.to_scene(pixel) == point
