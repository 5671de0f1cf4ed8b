import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.graph.workspaces.layout import NodeKind, Tie
from app.graph.workspaces.routes import middle_of
from app.models.style.theme import theme
from app.views.widgets import hover_menu
from tests.views.gestures import NONE, brains_of, details, drag, mouse

NGINX = "Why is nginx dropping the websocket?"


@pytest.fixture
def page(ui, store):
    return ui.open("graph", store.workspace()).page


def number(page, kind, title):
    return next(n for n, node in enumerate(page.canvas.graph.nodes) if (node.kind, node.title) == (kind, title))


def box(page, kind, title):
    return page.canvas.rect_of(number(page, kind, title))


def port(page, kind, title):
    return page.canvas.camera.transform.map(page.canvas.item.port(number(page, kind, title))).toPoint()


def titles(page, kind):
    return [page.canvas.graph.nodes[n].title for n in page.canvas.graph.column(kind)]


def links(page):
    graph = page.canvas.graph
    named = {tuple(node.title for node in graph.ends(edge)): (edge, tie) for edge, tie in enumerate(graph.ties)}
    return {ends: found for ends, found in named.items() if found[1] != Tie.SESSION}


def test_dragging_from_a_brain_to_a_workspace_asks_and_links_read_only(ui, store, page):
    ends = port(page, NodeKind.BRAIN, "other"), box(page, NodeKind.WORKSPACE, "main").center()
    drag(ui, page.canvas.viewport(), *ends)
    assert "main and its agents will be able to read everything in other" in ui.answer(yes=False)
    assert brains_of(store, "main") == ["main"]
    drag(ui, page.canvas.viewport(), *ends)
    ui.answer()
    assert (brains_of(store, "main"), brains_of(store, "other")) == (["main", "other"], ["other"])
    assert (links(page)["other", "main"][1], links(page)["main", "main"][1]) == (Tie.READ_ONLY, Tie.OWN)


def test_dropping_a_workspace_on_a_brain_links_them_and_moves_nothing(ui, store, page):
    before = box(page, NodeKind.WORKSPACE, "other")
    drag(ui, page.canvas.viewport(), before.center(), box(page, NodeKind.BRAIN, "main").center())
    ui.answer()
    assert brains_of(store, "other") == ["other", "main"]
    assert box(page, NodeKind.WORKSPACE, "other") == before


def test_workspaces_and_sessions_refuse_links(ui, page):
    for kind, title, reason in (
        (NodeKind.WORKSPACE, "other", "never two of a kind"),
        (NodeKind.SESSION, NGINX, "take no"),
    ):
        drag(ui, page.canvas.viewport(), port(page, NodeKind.WORKSPACE, "main"), box(page, kind, title).center())
        assert not QApplication.activeModalWidget()
        assert reason in ui.window.notice.label.text()


def test_unlinking_from_the_edge_and_from_its_menu(ui, store, page):
    def middle(name):
        return page.canvas.camera.transform.map(middle_of(page.canvas.graph, links(page)[name, name][0])).toPoint()

    mouse(page.canvas.viewport(), QEvent.Type.MouseMove, middle("main"), NONE)
    page.repaint()
    ui.click(page.canvas.viewport(), middle("main"))
    assert "main will stop recording" in ui.answer()
    ui.open_menu(page.canvas.viewport(), middle("other"))
    ui.choose("Unlink…")
    ui.answer()
    assert brains_of(store, "main") == brains_of(store, "other") == []
    assert not links(page)


def test_a_dragged_node_stays_through_a_refresh_and_a_restart(ui, store, page):
    def news_arrives():
        store.talk("A new question", workspace="third", days_ago=0)
        store.run("sync")
        page.state.bridge.wrote.emit()
        ui.settle()

    before = page.canvas.graph.box(number(page, NodeKind.BRAIN, "other"))
    start = box(page, NodeKind.BRAIN, "other").center()
    drag(ui, page.canvas.viewport(), start, start + QPoint(30, 90), news_arrives)
    assert "third" in titles(page, NodeKind.WORKSPACE)
    assert page.canvas.graph.box(number(page, NodeKind.BRAIN, "other")) == before.translated(30, 90)
    page = ui.open("graph").page
    assert page.canvas.graph.box(number(page, NodeKind.BRAIN, "other")) == before.translated(30, 90)
    ui.open_menu(page.canvas.viewport(), QPoint(5, 300))
    ui.choose("Put nodes back in columns")
    assert page.canvas.graph.box(number(page, NodeKind.BRAIN, "other")).left() == before.left()


def test_pan_zoom_fit_and_theme(ui, page):
    canvas = page.canvas
    before = box(page, NodeKind.WORKSPACE, "main")
    drag(ui, canvas.viewport(), QPoint(5, 300), QPoint(45, 350))
    assert box(page, NodeKind.WORKSPACE, "main") == before.translated(40, 50)
    at = QPointF(box(page, NodeKind.WORKSPACE, "main").center())
    control = Qt.KeyboardModifier.ControlModifier
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 240), NONE, control, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas.viewport(), wheel)
    assert canvas.camera.zoom == pytest.approx(1.5625)
    assert (box(page, NodeKind.WORKSPACE, "main").center() - at.toPoint()).manhattanLength() <= 4
    ui.click("Zoom in")
    ui.click("Fit the graph")
    assert all(canvas.rect().contains(canvas.rect_of(n)) for n in range(len(canvas.graph.nodes)))
    was_dark = theme().dark
    ui.click("Switch to light" if was_dark else "Switch to dark")
    assert theme().dark != was_dark


def test_from_afar_a_click_zooms_in_on_the_node(ui, store):
    for age in range(40):
        store.talk(f"Old {age}", days_ago=50 + age)
    store.run("sync")
    page = ui.open("graph", store.workspace()).page
    ui.press("Ctrl+B", "Ctrl+B", "Ctrl+A", "Ctrl+B", "0")
    page.repaint()
    assert page.canvas.camera.is_overview and len(titles(page, NodeKind.SESSION)) == 44
    ui.click(page.canvas.viewport(), box(page, NodeKind.SESSION, "Old 30").center())
    assert (page.canvas.camera.zoom, page.canvas.selected.title) == (1, "Old 30")
    assert page.canvas.rect().contains(box(page, NodeKind.SESSION, "Old 30"))


def test_opening_a_session_shows_it_in_the_reader(ui, store, page):
    QTest.mouseDClick(
        page.canvas.viewport(), Qt.MouseButton.LeftButton, pos=box(page, NodeKind.SESSION, NGINX).center()
    )
    ui.settle()
    assert ui.window.stage.sheet.reader.item_id == store.search("nginx")["hits"][0]["packageId"]


def test_the_keyboard_links_unlinks_moves_hides_and_opens(ui, store, page):
    ui.press("Down")
    assert (page.canvas.selected.kind, page.canvas.selected.title) == (NodeKind.WORKSPACE, "main")
    assert page.canvas.item.shows_focus and "main" in page.canvas.accessibleDescription()
    ui.press("Space", "Down", "Escape")
    assert not page.canvas.item.wire and not QApplication.activeModalWidget()
    ui.press("Space", "Up", "Return", "Return")
    ui.activate()
    assert brains_of(store, "main") == ["main", "other"]
    ui.press("Delete")
    assert "main will no longer read other" in ui.answer()
    assert brains_of(store, "main") == ["main"]
    before = box(page, NodeKind.WORKSPACE, "main")
    ui.press("Shift+Down")
    assert box(page, NodeKind.WORKSPACE, "main") == before.translated(0, 16)
    ui.press("H")
    assert titles(page, NodeKind.WORKSPACE) == ["other"]
    ui.press("Ctrl+Z", "Right", "Return")
    assert titles(page, NodeKind.WORKSPACE) == ["main", "other"]
    assert ui.window.stage.sheet.reader.item_id == store.search("冰锥", workspace="other")["hits"][0]["packageId"]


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
    monkeypatch.setattr(
        "app.views.common.choosers.QDesktopServices.openUrl", lambda url: not opened.append(url.toLocalFile())
    )
    for action in ("Copy path", "Open folder", "Mute", "Hide in the graph"):
        QCursor.setPos(page.canvas.mapToGlobal(at := box(page, NodeKind.WORKSPACE, "other").center()))
        ui.open_menu(page.canvas.viewport(), at)
        ui.choose(action)
    assert [QGuiApplication.clipboard().text()] == opened == [str(store.workspace("other"))]
    assert [w["muted"] for w in store.ask("status")["workspaces"]] == [False, True]
    assert titles(page, NodeKind.WORKSPACE) == ["main"]


def test_the_menu_closes_half_a_second_after_the_pointer_has_left_it_and_the_node(ui, qtbot, page):
    at = box(page, NodeKind.WORKSPACE, "main").center()
    away = page.canvas.mapToGlobal(QPoint(3, 3))
    QCursor.setPos(page.canvas.mapToGlobal(at - QPoint(40, 0)))
    menu = ui.open_menu(page.canvas.viewport(), at)
    qtbot.wait(hover_menu.POLL_MS * 3)
    assert (menu.closing.isActive(), menu.closing.interval()) == (False, 500)
    QCursor.setPos(away)
    ui.wait(menu.closing.isActive)
    QCursor.setPos(menu.geometry().center())
    ui.wait(lambda: not menu.closing.isActive())
    assert menu.isVisible()
    QCursor.setPos(away)
    ui.wait(lambda: not QApplication.activePopupWidget())

    ui.activate()
    menu = ui.open_menu(page.canvas)
    qtbot.wait(hover_menu.POLL_MS * 3)
    assert menu.isVisible() and not menu.closing.isActive()
    assert menu.activeAction().text() == "Copy path"


def test_forgetting_a_session_from_its_node(ui, store, page):
    QCursor.setPos(page.canvas.mapToGlobal(at := box(page, NodeKind.SESSION, NGINX).center()))
    ui.open_menu(page.canvas.viewport(), at)
    ui.choose("Forget this session…")
    assert NGINX in details(ui)
    ui.answer()
    assert NGINX not in titles(page, NodeKind.SESSION) + store.texts()


def test_an_empty_graph_says_why(ui):
    ui.open("graph")
    assert "No workspaces yet" in ui.text()
