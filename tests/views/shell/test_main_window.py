"""The main window: its bars, shortcuts, notices and page switching."""

import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QApplication, QWidget

from app.core.store.workspaces import Workspace
from app.models.style.theme import theme
from app.views.shell.rail import RAIL_PAGES
from tests.support import remove_folder


def test_the_switch_mutes_the_workspace(ui, window, store):
    ui.click("Memory here")
    workspaces = store.ask("status")["workspaces"]
    assert [workspace["muted"] for workspace in workspaces] == [True, False]
    assert "Muted" in window.status_bar.label.text()

    ui.press("Ctrl+Shift+M")
    assert not window.state.current.muted


def test_the_workspace_is_chosen_by_typing_and_remembered(ui, window, store):
    ui.press("Ctrl+P")
    ui.type("oth")
    ui.press("Return")
    assert window.state.current.name == "other"

    reopened = ui.open()
    assert reopened.state.current.name == "other"


def test_theme_and_language_change_at_once(ui, window):
    window.state.change_settings(theme="dark", language="zh")
    ui.settle()
    assert theme().dark
    assert window.windowTitle() == "记忆日历"


def test_ctrl_z_runs_the_action_of_a_notice_once(ui, window):
    undone = []
    window.notify("Deleted", "Undo", lambda: undone.append(True))
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert undone == [True]


def test_question_mark_lists_the_keys(ui, window):
    ui.type("?")
    assert "Switch workspace" in ui.answer(yes=False)


def test_the_switcher_copes_with_500_workspaces(ui, store):
    workspaces = [Workspace(f"id{number}", str(store.home / f"p{number}")) for number in range(500)]
    with store.memory() as memory:
        memory.store.registry.register(workspaces)

    window = ui.open()
    ui.click(window.top_bar.workspace_button)
    switcher = QApplication.activePopupWidget()
    assert len(switcher.model.rows) == 503

    ui.type("p49")
    ui.press("Down", "Return")
    assert window.state.current.name == "p490"


def test_ctrl_and_a_number_show_each_page_and_the_last_is_remembered(ui, window):
    for number, name in enumerate(RAIL_PAGES, start=1):
        ui.press(f"Ctrl+{number}")
        assert window.page_name == name
        assert window.rail.buttons[name].isChecked()

    ui.click("Pins")
    reopened = ui.open()
    assert reopened.page_name == "pins"


def is_tab_stop(widget):
    accepts_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return widget.isVisible() and accepts_tab and not widget.focusProxy()


@pytest.mark.parametrize("page", [*RAIL_PAGES, "search", "welcome"])
def test_tab_reaches_every_control_and_each_has_a_name(ui, window, page):
    if page == "search":
        window.search("nginx")
    else:
        window.show_page(page)
    ui.settle()
    controls = {widget for widget in window.findChildren(QWidget) if is_tab_stop(widget)}

    reached = set()
    for _stop in range(len(controls) + 1):
        ui.press("Tab")
        reached.add(window.focusWidget())

    assert reached == controls
    assert [widget for widget in controls if not widget.accessibleName()] == []


def test_a_problem_is_shown_with_its_remedy(ui, brains_in_projects, store):
    remove_folder(store.workspace("other") / ".memory-calendar")
    ui.open()
    ui.click("1 problem")
    dialog_text = ui.answer(yes=False)
    assert "The brain has vanished" in dialog_text
    assert "memory-calendar restore" in dialog_text


def test_an_item_opens_over_any_page_and_escape_closes_it(ui, window, store):
    pack = store.search("nginx")["hits"][0]
    window.open_item(pack["packageId"], pack["brain"])
    ui.settle()
    assert "nginx" in window.page_area.sheet.reader.title.text()

    ui.press("Esc")
    assert not window.page_area.sheet.isVisible()
    assert window.page.list.hasFocus()


def test_qts_own_texts_follow_the_language(ui, window):
    def undo_caption():
        return QCoreApplication.translate("QLineEdit", "&Undo")

    window.state.change_settings(language="zh")
    ui.wait(lambda: undo_caption().startswith("撤消"))

    window.state.change_settings(language="en")
    ui.wait(lambda: undo_caption().startswith("&Undo"))


def test_workspaces_with_one_name_are_told_apart(ui, machine):
    folders = ["a/x/app", "b/x/app", "a/web", "b/web", "alone"]
    for folder in folders:
        machine.talk("hello", workspace=folder)
    machine.run("sync")

    state = ui.open().state
    paths = [str(machine.workspace(folder)) for folder in folders]
    names = [state.name_of(path).replace("\\", "/") for path in paths]
    assert names == ["app (a/x)", "app (b/x)", "web (a)", "web (b)", "alone"]
