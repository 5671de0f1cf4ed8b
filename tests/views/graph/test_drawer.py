import json

import pytest
from PySide6.QtCore import QPoint

from app.graph.workspaces.layout import NodeKind
from tests.views.gestures import drag


@pytest.fixture
def page(ui, machine):
    """Sessions 0 (the latest) to 9 in `main`, and one in `other`."""
    for age in range(10):
        machine.talk(f"Session {age}", id=f"s-{age}", days_ago=age + 1)
    machine.talk("Elsewhere", workspace="other", days_ago=30)
    machine.run("sync")
    return ui.open("graph", machine.workspace()).page


def place(page, text):
    return next(number for number, row in enumerate(page.drawer.list.rows.rows) if row.spoken().startswith(text))


def middle(page, text):
    return page.drawer.list.visualRect(page.drawer.list.rows.index(place(page, text))).center()


def click(ui, page, text, control=None):
    rows = page.drawer.list
    ui.click(rows.viewport(), rows.control_rect(place(page, text), control).center() if control else middle(page, text))


def shown(page, kind=NodeKind.SESSION):
    graph = page.canvas.graph
    return " ".join(graph.nodes[number].title.removeprefix("Session ") for number in graph.column(kind))


def spoken(page, text):
    return page.drawer.list.rows.rows[place(page, text)].spoken()


def test_the_five_latest_start_checked_and_checks_decide_the_nodes(ui, page):
    assert (shown(page), spoken(page, "main")) == ("0 1 2 3 4 Elsewhere", "main · 5/10 · Current")
    click(ui, page, "Session 1")
    click(ui, page, "Show 4 more")
    click(ui, page, "Session 9")
    assert shown(page) == "0 2 3 4 9 Elsewhere"
    click(ui, page, "Sessions", "none")
    assert (shown(page), spoken(page, "main")) == ("Elsewhere", "main · 0/10 · Current")
    click(ui, page, "Sessions", "all")
    assert shown(page) == "0 1 2 3 4 5 6 7 8 9 Elsewhere"
    click(ui, page, "main")
    click(ui, page, "other")
    assert [row.session.title for row in page.drawer.list.rows.rows if row.session] == ["Elsewhere"]


def test_dragging_reorders_a_session_but_only_within_its_workspace(ui, page):
    viewport = page.drawer.list.viewport()
    drag(ui, viewport, middle(page, "Session 3"), middle(page, "Session 0") - QPoint(0, 12))
    assert shown(page) == "3 0 1 2 4 Elsewhere"
    drag(ui, viewport, middle(page, "Session 0"), middle(page, "other") + QPoint(0, 40))
    assert shown(page) == "3 1 2 4 0 Elsewhere"
    drag(ui, viewport, middle(page, "Session 1"), middle(page, "Session 4"), lambda: ui.press("Escape"))
    assert shown(page) == "3 1 2 4 0 Elsewhere"


def test_a_hidden_workspace_can_be_dragged_back(ui, page):
    def drag_back(name, point):
        viewport = page.drawer.list.viewport()
        drag(ui, viewport, middle(page, name), viewport.mapFrom(page, point))

    click(ui, page, "other", "hide")
    assert shown(page, NodeKind.WORKSPACE) == shown(page, NodeKind.BRAIN) == "main"
    assert "1 shown, 1 hidden" in ui.text()
    click(ui, page, "main", "hide")
    assert "Every workspace is hidden" in ui.text()
    drag_back("main", QPoint(700, 400))
    drag_back("other", QPoint(700, 90))
    assert shown(page, NodeKind.WORKSPACE) == "other main"


def test_the_keyboard_does_it_all_and_a_restart_keeps_it_without_touching_a_brain(ui, machine, page):
    def files():
        folders = machine.home / "work", machine.home / ".dsh"
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    before = files()
    ui.press("Ctrl+B", "Ctrl+B", "Home", "Ctrl+Shift+A")
    assert shown(page) == "Elsewhere"
    ui.press("Down", "Down", "Space", "Down", "Space", "Alt+Up")
    assert shown(page) == "1 0 Elsewhere"
    ui.press("Return")
    assert ui.window.stage.sheet.reader.item_id == page.drawer.list.current().session.packs[0]
    ui.press("Escape", "Left", "Down", "Space")
    ui.click("Close the drawer")
    page = ui.open("graph").page
    assert (shown(page), page.drawer.isVisible()) == ("1 0", False)
    ui.click(page.drawer_button)
    assert spoken(page, "other") == "other · 1/1 · Hidden"
    assert files() == before


def test_a_session_archived_in_the_host_is_not_listed_but_is_found(ui, machine, page):
    (machine.home / ".dsh/storages").mkdir(exist_ok=True)
    (machine.home / ".dsh/storages/workspace.json").write_text(json.dumps({"global": {"archivedSessionIds": ["s-0"]}}))
    page = ui.open("graph").page
    assert (shown(page), spoken(page, "main")) == ("1 2 3 4 5 Elsewhere", "main · 5/9 · Current")
    assert "s-0" in machine.found('"Session 0"')
