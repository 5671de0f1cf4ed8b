"""The drawer of the Graph page: checking, ordering and hiding what the graph shows."""

import json

import pytest
from PySide6.QtCore import QPoint

from app.graph.workspaces.nodes import NodeKind
from tests.views.gestures import drag


@pytest.fixture
def page(ui, machine):
    """The Graph page with sessions 0 (the latest) to 9 in `main`, and one session in `other`."""
    for age in range(10):
        machine.talk(f"Session {age}", id=f"s-{age}", days_ago=age + 1)
    machine.talk("Elsewhere", workspace="other", days_ago=30)
    machine.run("sync")
    return ui.open("graph", machine.workspace()).page


def find_row(page, text):
    """Returns the first row of the drawer whose accessible text starts with `text`."""
    rows = page.drawer.list.row_model.rows
    return next(row for row in rows if row.accessible_text().startswith(text))


def row_text(page, text):
    return find_row(page, text).accessible_text()


def row_center(page, text):
    drawer_list = page.drawer.list
    index = drawer_list.row_model.index_of(find_row(page, text).key())
    return drawer_list.visualRect(index).center()


def click_row(ui, page, text):
    ui.click(page.drawer.list.viewport(), row_center(page, text))


def click_control(ui, page, text, name):
    control = page.drawer.list.controls_of(find_row(page, text))[name]
    ui.click(page.drawer.list.viewport(), control.rect.center())


def shown(page, kind=NodeKind.SESSION):
    """Returns the titles in one column of the graph, from the top down, with "Session 3" shortened to "3"."""
    graph = page.canvas.graph
    titles = [graph.nodes[number].title for number in graph.column(kind)]
    return " ".join(title.removeprefix("Session ") for title in titles)


def file_contents(*folders):
    contents = {}
    for folder in folders:
        for path in folder.rglob("*"):
            if path.is_file():
                contents[path] = path.read_bytes()
    return contents


def test_the_five_latest_start_checked_and_checks_decide_the_nodes(ui, page):
    assert shown(page) == "0 1 2 3 4 Elsewhere"
    assert row_text(page, "main") == "main · 5/10 · Current"

    click_row(ui, page, "Session 1")
    click_row(ui, page, "Show 4 more")
    click_row(ui, page, "Session 9")
    assert shown(page) == "0 2 3 4 9 Elsewhere"

    click_control(ui, page, "Sessions", "check_none")
    assert shown(page) == "Elsewhere"
    assert row_text(page, "main") == "main · 0/10 · Current"
    click_control(ui, page, "Sessions", "check_all")
    assert shown(page) == "0 1 2 3 4 5 6 7 8 9 Elsewhere"

    click_row(ui, page, "main")
    click_row(ui, page, "other")
    assert [row.session.title for row in page.drawer.list.row_model.rows if row.session] == ["Elsewhere"]


def test_dragging_reorders_a_session_but_only_within_its_workspace(ui, page):
    viewport = page.drawer.list.viewport()
    drag(ui, viewport, row_center(page, "Session 3"), row_center(page, "Session 0") - QPoint(0, 12))
    assert shown(page) == "3 0 1 2 4 Elsewhere"
    drag(ui, viewport, row_center(page, "Session 0"), row_center(page, "other") + QPoint(0, 40))
    assert shown(page) == "3 1 2 4 0 Elsewhere"
    drag(ui, viewport, row_center(page, "Session 1"), row_center(page, "Session 4"), lambda: ui.press("Escape"))
    assert shown(page) == "3 1 2 4 0 Elsewhere"


def test_a_hidden_workspace_can_be_dragged_back(ui, page):
    def drag_back(name, point):
        viewport = page.drawer.list.viewport()
        drag(ui, viewport, row_center(page, name), viewport.mapFrom(page, point))

    click_control(ui, page, "other", "toggle_hidden")
    assert shown(page, NodeKind.WORKSPACE) == "main"
    assert shown(page, NodeKind.BRAIN) == "main"
    assert "1 shown, 1 hidden" in ui.text()
    click_control(ui, page, "main", "toggle_hidden")
    assert "Every workspace is hidden" in ui.text()
    drag_back("main", QPoint(700, 400))
    drag_back("other", QPoint(700, 90))
    assert shown(page, NodeKind.WORKSPACE) == "other main"


def test_the_keyboard_does_it_all_and_a_restart_keeps_it_without_touching_a_brain(ui, machine, page):
    folders = [machine.home / "work", machine.home / ".dsh"]
    files_before = file_contents(*folders)
    ui.press("Ctrl+B", "Ctrl+B", "Home", "Ctrl+Shift+A")
    assert shown(page) == "Elsewhere"
    ui.press("Down", "Down", "Space")
    ui.press("Down", "Space", "Alt+Up")
    assert shown(page) == "1 0 Elsewhere"
    ui.press("Return")
    assert ui.window.page_area.sheet.reader.item_id == page.drawer.list.current().session.packs[0]

    ui.press("Escape", "Left", "Down", "Space")
    ui.click("Close the drawer")
    page = ui.open("graph").page
    assert shown(page) == "1 0"
    assert not page.drawer.isVisible()
    ui.click(page.drawer_button)
    assert row_text(page, "other") == "other · 1/1 · Hidden"
    assert file_contents(*folders) == files_before


def test_a_session_archived_in_the_host_is_not_listed_but_is_found(ui, machine, page):
    storages = machine.home / ".dsh/storages"
    storages.mkdir(exist_ok=True)
    (storages / "workspace.json").write_text(json.dumps({"global": {"archivedSessionIds": ["s-0"]}}))
    page = ui.open("graph").page
    assert shown(page) == "1 2 3 4 5 Elsewhere"
    assert row_text(page, "main") == "main · 5/9 · Current"
    assert "s-0" in machine.found('"Session 0"')
