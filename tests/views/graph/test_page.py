"""The canvas of the Graph page: linking, moving, panning, zooming and the menus."""

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.graph.workspaces.nodes import EdgeKind, NodeKind
from app.graph.workspaces.routes import edge_midpoint
from app.models.style.theme import theme
from app.views.widgets import hover_menu
from tests.views.gestures import NONE, brains_of, details, drag, mouse

NGINX = "Why is nginx dropping the websocket?"


@pytest.fixture
def page(ui, store):
    return ui.open("graph", store.workspace()).page


def node_number(page, kind, title):
    nodes = page.canvas.graph.nodes
    return next(number for number, node in enumerate(nodes) if node.kind == kind and node.title == title)


def node_rect(page, kind, title):
    """Returns a node's rectangle in pixels."""
    return page.canvas.rect_of(node_number(page, kind, title))


def scene_box(page, kind, title):
    """Returns a node's rectangle in scene coordinates, which do not depend on the camera."""
    return page.canvas.graph.box(node_number(page, kind, title))


def to_pixel(page, point):
    return page.canvas.camera.transform.map(point).toPoint()


def port_pixel(page, kind, title):
    return to_pixel(page, page.canvas.graph.port(node_number(page, kind, title)))


def titles(page, kind):
    graph = page.canvas.graph
    return [graph.nodes[number].title for number in graph.column(kind)]


def links(page):
    """Returns the edge number of each link, by the titles of its brain and its workspace."""
    graph = page.canvas.graph
    edges = {}
    for edge, kind in enumerate(graph.edge_kinds):
        if kind != EdgeKind.SESSION:
            brain, workspace = graph.ends(edge)
            edges[brain.title, workspace.title] = edge
    return edges


def link_kind(page, brain, workspace):
    return page.canvas.graph.edge_kinds[links(page)[brain, workspace]]


def own_link_pixel(page, name):
    """Returns the middle of the link between a workspace and its own brain."""
    edge = links(page)[name, name]
    return to_pixel(page, edge_midpoint(page.canvas.graph, edge))


def open_node_menu(ui, page, kind, title):
    """Right-clicks a node. The pointer is moved there too, since the menu closes when the pointer is elsewhere."""
    center = node_rect(page, kind, title).center()
    QCursor.setPos(page.canvas.mapToGlobal(center))
    ui.open_menu(page.canvas.viewport(), center)


def test_dragging_from_a_brain_to_a_workspace_asks_and_links_read_only(ui, store, page):
    start = port_pixel(page, NodeKind.BRAIN, "other")
    end = node_rect(page, NodeKind.WORKSPACE, "main").center()
    drag(ui, page.canvas.viewport(), start, end)
    assert "main and its agents will be able to read everything in other" in ui.answer(yes=False)
    assert brains_of(store, "main") == ["main"]

    drag(ui, page.canvas.viewport(), start, end)
    ui.answer()
    assert brains_of(store, "main") == ["main", "other"]
    assert brains_of(store, "other") == ["other"]
    assert link_kind(page, brain="other", workspace="main") == EdgeKind.READ_ONLY_LINK
    assert link_kind(page, brain="main", workspace="main") == EdgeKind.OWN_LINK


def test_dropping_a_workspace_on_a_brain_links_them_and_moves_nothing(ui, store, page):
    before = node_rect(page, NodeKind.WORKSPACE, "other")
    drag(ui, page.canvas.viewport(), before.center(), node_rect(page, NodeKind.BRAIN, "main").center())
    ui.answer()
    assert brains_of(store, "other") == ["other", "main"]
    assert node_rect(page, NodeKind.WORKSPACE, "other") == before


def test_workspaces_and_sessions_refuse_links(ui, page):
    refusals = [
        (NodeKind.WORKSPACE, "other", "never two of a kind"),
        (NodeKind.SESSION, NGINX, "take no"),
    ]
    for kind, title, reason in refusals:
        start = port_pixel(page, NodeKind.WORKSPACE, "main")
        drag(ui, page.canvas.viewport(), start, node_rect(page, kind, title).center())
        assert not QApplication.activeModalWidget()
        assert reason in ui.window.notice.label.text()


def test_unlinking_from_the_edge_and_from_its_menu(ui, store, page):
    mouse(page.canvas.viewport(), QEvent.Type.MouseMove, own_link_pixel(page, "main"), NONE)
    page.repaint()
    ui.click(page.canvas.viewport(), own_link_pixel(page, "main"))
    assert "main will stop recording" in ui.answer()
    ui.open_menu(page.canvas.viewport(), own_link_pixel(page, "other"))
    ui.choose("Unlink…")
    ui.answer()
    assert brains_of(store, "main") == []
    assert brains_of(store, "other") == []
    assert not links(page)


def test_a_dragged_node_stays_through_a_refresh_and_a_restart(ui, store, page):
    def record_another_workspace():
        store.talk("A new question", workspace="third", days_ago=0)
        store.run("sync")
        page.state.bridge.wrote.emit()
        ui.settle()

    before = scene_box(page, NodeKind.BRAIN, "other")
    start = node_rect(page, NodeKind.BRAIN, "other").center()
    drag(ui, page.canvas.viewport(), start, start + QPoint(30, 90), record_another_workspace)
    assert "third" in titles(page, NodeKind.WORKSPACE)
    assert scene_box(page, NodeKind.BRAIN, "other") == before.translated(30, 90)

    page = ui.open("graph").page
    assert scene_box(page, NodeKind.BRAIN, "other") == before.translated(30, 90)

    ui.open_menu(page.canvas.viewport(), QPoint(5, 300))
    ui.choose("Put nodes back in columns")
    assert scene_box(page, NodeKind.BRAIN, "other").left() == before.left()


def test_pan_zoom_fit_and_theme(ui, page):
    canvas = page.canvas
    before = node_rect(page, NodeKind.WORKSPACE, "main")
    drag(ui, canvas.viewport(), QPoint(5, 300), QPoint(45, 350))
    assert node_rect(page, NodeKind.WORKSPACE, "main") == before.translated(40, 50)

    at = QPointF(node_rect(page, NodeKind.WORKSPACE, "main").center())
    two_notches = QPoint(0, 240)
    control = Qt.KeyboardModifier.ControlModifier
    wheel = QWheelEvent(at, at, QPoint(), two_notches, NONE, control, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas.viewport(), wheel)
    assert canvas.camera.zoom == pytest.approx(1.5625)
    drift = node_rect(page, NodeKind.WORKSPACE, "main").center() - at.toPoint()
    assert drift.manhattanLength() <= 4

    ui.click("Zoom in")
    ui.click("Fit the graph")
    for node in range(len(canvas.graph.nodes)):
        assert canvas.rect().contains(canvas.rect_of(node))

    was_dark = theme().dark
    ui.click("Switch to light" if was_dark else "Switch to dark")
    assert theme().dark != was_dark


def test_in_the_overview_a_click_zooms_in_on_the_node(ui, store):
    for age in range(40):
        store.talk(f"Old {age}", days_ago=50 + age)
    store.run("sync")
    page = ui.open("graph", store.workspace()).page
    ui.press("Ctrl+B", "Ctrl+B", "Ctrl+A", "Ctrl+B", "0")
    page.repaint()
    assert page.canvas.camera.is_overview
    assert len(titles(page, NodeKind.SESSION)) == 44

    ui.click(page.canvas.viewport(), node_rect(page, NodeKind.SESSION, "Old 30").center())
    assert page.canvas.camera.zoom == 1
    assert page.canvas.selected.title == "Old 30"
    assert page.canvas.rect().contains(node_rect(page, NodeKind.SESSION, "Old 30"))


def test_opening_a_session_shows_it_in_the_reader(ui, store, page):
    center = node_rect(page, NodeKind.SESSION, NGINX).center()
    QTest.mouseDClick(page.canvas.viewport(), Qt.MouseButton.LeftButton, pos=center)
    ui.settle()
    assert ui.window.page_area.sheet.reader.item_id == store.search("nginx")["hits"][0]["packageId"]


def test_the_keyboard_links_unlinks_moves_hides_and_opens(ui, store, page):
    ui.press("Down")
    assert page.canvas.selected.kind == NodeKind.WORKSPACE
    assert page.canvas.selected.title == "main"
    assert page.canvas.interaction.shows_focus
    assert "main" in page.canvas.accessibleDescription()

    ui.press("Space", "Down", "Escape")
    assert not page.canvas.interaction.draft_link
    assert not QApplication.activeModalWidget()

    ui.press("Space", "Up", "Return", "Return")
    ui.activate()
    assert brains_of(store, "main") == ["main", "other"]

    ui.press("Delete")
    assert "main will no longer read other" in ui.answer()
    assert brains_of(store, "main") == ["main"]

    before = node_rect(page, NodeKind.WORKSPACE, "main")
    ui.press("Shift+Down")
    assert node_rect(page, NodeKind.WORKSPACE, "main") == before.translated(0, 16)

    ui.press("H")
    assert titles(page, NodeKind.WORKSPACE) == ["other"]
    ui.press("Ctrl+Z", "Right", "Return")
    assert titles(page, NodeKind.WORKSPACE) == ["main", "other"]
    assert ui.window.page_area.sheet.reader.item_id == store.search("冰锥", workspace="other")["hits"][0]["packageId"]


def test_the_link_button_offers_only_what_is_not_linked(ui, store, page):
    ui.click("Link a brain")
    assert "main and its agents will be able to read everything in other" in ui.text(ui.dialog())
    ui.click("Workspace")
    ui.type("other")
    ui.press("Return")
    assert "other and its agents will be able to read everything in main" in ui.answer()
    assert brains_of(store, "other") == ["other", "main"]


def test_the_menu_copies_opens_mutes_and_hides(ui, store, page, monkeypatch):
    opened = []

    def open_url(url):
        opened.append(url.toLocalFile())
        return True

    monkeypatch.setattr("app.views.common.choosers.QDesktopServices.openUrl", open_url)
    for action in ("Copy path", "Open folder", "Mute", "Hide in the graph"):
        open_node_menu(ui, page, NodeKind.WORKSPACE, "other")
        ui.choose(action)
    folder = str(store.workspace("other"))
    assert QGuiApplication.clipboard().text() == folder
    assert opened == [folder]
    assert [workspace["muted"] for workspace in store.ask("status")["workspaces"]] == [False, True]
    assert titles(page, NodeKind.WORKSPACE) == ["main"]


def test_the_menu_closes_half_a_second_after_the_pointer_has_left_it_and_the_node(ui, qtbot, page):
    at = node_rect(page, NodeKind.WORKSPACE, "main").center()
    away = page.canvas.mapToGlobal(QPoint(3, 3))
    QCursor.setPos(page.canvas.mapToGlobal(at - QPoint(40, 0)))
    menu = ui.open_menu(page.canvas.viewport(), at)
    qtbot.wait(hover_menu.POLL_MS * 3)
    assert not menu.close_timer.isActive()
    assert menu.close_timer.interval() == 500

    QCursor.setPos(away)
    ui.wait(menu.close_timer.isActive)
    QCursor.setPos(menu.geometry().center())
    ui.wait(lambda: not menu.close_timer.isActive())
    assert menu.isVisible()
    QCursor.setPos(away)
    ui.wait(lambda: not QApplication.activePopupWidget())

    # A menu that the keyboard opened stays open wherever the pointer is.
    ui.activate()
    menu = ui.open_menu(page.canvas)
    qtbot.wait(hover_menu.POLL_MS * 3)
    assert menu.isVisible()
    assert not menu.close_timer.isActive()
    assert menu.activeAction().text() == "Copy path"


def test_forgetting_a_session_from_its_node(ui, store, page):
    open_node_menu(ui, page, NodeKind.SESSION, NGINX)
    ui.choose("Forget this session…")
    assert NGINX in details(ui)
    ui.answer()
    assert NGINX not in titles(page, NodeKind.SESSION)
    assert NGINX not in store.texts()


def test_an_empty_graph_says_why(ui):
    ui.open("graph")
    assert "No workspaces yet" in ui.text()
