"""The window follows a workspace that is renamed or joined to another, whether it is open then or not."""

import json

import pytest

from app.core.system.birth_time import birth_time_ns
from app.core.system.folders import VIEW_FILE, Folders
from app.graph.workspaces.nodes import NodeKind

NGINX = "Why is nginx dropping the websocket?"
SESSION_POSITION = (900, 700)
WORKSPACE_POSITION = (300, 500)


@pytest.fixture
def renamed(store):
    """The path to which a test renames `main`."""
    folder = store.workspace()
    if not birth_time_ns(str(folder), folder.stat()):
        pytest.skip("this file system does not tell a renamed folder from a new one")
    return folder.with_name("renamed")


@pytest.fixture
def arranged(ui, store):
    """A window on the graph, in `main`, whose node and one of whose sessions were moved."""
    window = ui.open("graph", store.workspace())
    page = window.page
    page.arrangement.set_node_position(node(page, NodeKind.WORKSPACE, "main").key, WORKSPACE_POSITION)
    page.arrangement.set_node_position(node(page, NodeKind.SESSION, NGINX).key, SESSION_POSITION)
    return window


def node(page, kind, title):
    return next(each for each in page.canvas.graph.nodes if (each.kind, each.title) == (kind, title))


def position(page, kind, title):
    graph = page.canvas.graph
    return graph.box(graph.numbers_by_key[node(page, kind, title).key]).topLeft().toTuple()


def assert_window_follows(ui, folder):
    window = ui.window
    ui.wait(lambda: window.state.scope.path == str(folder))
    page = window.show_page("graph")
    ui.settle()
    assert position(page, NodeKind.WORKSPACE, folder.name) == WORKSPACE_POSITION
    assert position(page, NodeKind.SESSION, NGINX) == SESSION_POSITION
    assert not window.notice.isVisible()


def test_a_rename_while_the_window_is_open(ui, store, arranged, renamed):
    arranged.state.recording.start()
    ui.wait(lambda: arranged.state.is_caught_up)
    pack = store.search("nginx")["hits"][0]
    arranged.open_item(pack["packageId"], pack["brain"])
    store.workspace().rename(renamed)

    ui.wait(lambda: arranged.page_area.sheet.reader.view.transcript)
    ui.wait(lambda: arranged.page_area.sheet.reader.view.transcript.request.brain == str(renamed))
    assert_window_follows(ui, renamed)
    ui.open()
    assert_window_follows(ui, renamed)


@pytest.mark.parametrize("is_noticed_first", [True, False])
def test_a_rename_while_the_window_is_closed(ui, store, arranged, renamed, is_noticed_first):
    arranged.show_page("calendar")
    ui.close()
    store.workspace().rename(renamed)
    if is_noticed_first:
        store.run("sync")
    ui.open(recording=True)
    assert_window_follows(ui, renamed)


def test_a_new_project_under_the_old_name_takes_nothing_over(ui, store, arranged, renamed):
    ui.close()
    store.workspace().rename(renamed)
    store.talk("Another project", days_ago=0)
    store.run("sync")
    page = ui.open().page
    assert_window_follows(ui, renamed)
    assert position(page, NodeKind.WORKSPACE, "main") != WORKSPACE_POSITION


def test_a_view_that_was_saved_without_ids(ui, store, arranged, renamed):
    ui.close()
    view_file = Folders.of_user().config / VIEW_FILE
    view = json.loads(view_file.read_bytes())
    del view["sections"]["workspaces"]
    view_file.write_text(json.dumps(view))
    store.workspace().rename(renamed)
    store.run("sync")
    ui.open()
    assert_window_follows(ui, renamed)


@pytest.mark.parametrize("is_open", [True, False])
def test_a_join(ui, store, arranged, is_open):
    if is_open:
        arranged.state.recording.start()
    else:
        ui.close()
    store.run("brain", "join", store.workspace(), "-w", store.workspace("other"), "--yes")
    if not is_open:
        ui.open()
    ui.wait(lambda: [workspace.packs for workspace in ui.window.state.status.workspaces] == [4])
    assert_window_follows(ui, store.workspace("other"))


def test_the_brains_page_keeps_its_selection(ui, store, renamed):
    window = ui.open("brains")
    page = window.page
    assert page.pane.path == str(store.workspace())
    store.workspace().rename(renamed)
    window.state.recording.start()
    ui.wait(lambda: page.pane.path == str(renamed))
