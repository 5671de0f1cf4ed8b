import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QApplication, QWidget

from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.models.style.theme import theme
from app.views.shell.rail import PAGES
from tests.support import remove_folder


def test_the_switch_mutes_the_workspace(ui, window, store):
    ui.click("Memory here")
    assert [w["muted"] for w in store.ask("status")["workspaces"]] == [True, False]
    assert "Muted" in window.status_bar.label.text()
    ui.press("Ctrl+Shift+M")
    assert not window.state.current.muted


def test_the_workspace_is_chosen_by_typing_and_remembered(ui, window, store):
    ui.press("Ctrl+P")
    ui.type("oth")
    ui.press("Return")
    assert window.state.current.name == "other"
    assert ui.open().state.current.name == "other"


def test_theme_and_language_change_at_once(ui, window):
    window.state.change_settings(theme="dark", language="zh")
    ui.settle()
    assert theme().dark
    assert window.windowTitle() == "记忆日历"


def test_the_notice_undoes(ui, window):
    undone = []
    window.notify("Deleted", "Undo", lambda: undone.append(True))
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert undone == [True]


def test_question_mark_lists_the_keys(ui, window):
    ui.type("?")
    assert "Switch workspace" in ui.answer(yes=False)


def test_the_switcher_copes_with_500_workspaces(ui, store):
    with Memory() as memory:
        memory.registry.register(Workspace(f"id{number}", str(store.home / f"p{number}")) for number in range(500))
    window = ui.open()
    ui.click(window.top_bar.workspace_button)
    assert len(QApplication.activePopupWidget().model.rows) == 503
    ui.type("p49")
    ui.press("Down", "Return")
    assert window.state.current.name == "p490"


def test_ctrl_and_a_number_show_each_page_and_the_last_is_remembered(ui, window):
    for number, name in enumerate(PAGES, 1):
        ui.press(f"Ctrl+{number}")
        assert window.page_name == name
        assert window.rail.buttons[name].isChecked()
    ui.click("Pins")
    assert ui.open().page_name == "pins"


@pytest.mark.parametrize("page", [*PAGES, "search", "welcome"])
def test_tab_reaches_every_control_and_each_has_a_name(ui, window, page):
    window.search("nginx") if page == "search" else window.show_page(page)
    ui.settle()
    controls = {
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
    }
    reached = set()
    for _stop in range(len(controls) + 1):
        ui.press("Tab")
        reached.add(window.focusWidget())
    assert reached == controls
    assert [widget for widget in controls if not widget.accessibleName()] == []


def test_a_problem_is_shown_with_its_remedy(ui, store):
    remove_folder(store.workspace("other") / ".memory-calendar")
    ui.open()
    ui.click("1 problem")
    said = ui.answer(yes=False)
    assert "The brain has vanished" in said
    assert "memory-calendar restore" in said


def test_an_item_opens_over_any_page_and_escape_closes_it(ui, window, store):
    pack = store.search("nginx")["hits"][0]
    window.open_item(pack["packageId"], pack["brain"])
    ui.settle()
    assert "nginx" in window.stage.sheet.reader.title.text()
    ui.press("Esc")
    assert not window.stage.sheet.isVisible()
    assert window.page.list.hasFocus()


def test_qts_own_texts_follow_the_language(ui, window):
    for language, undo in (("zh", "撤消"), ("en", "&Undo")):
        window.state.change_settings(language=language)
        ui.wait(lambda undo=undo: QCoreApplication.translate("QLineEdit", "&Undo").startswith(undo))


def test_workspaces_with_one_name_are_told_apart(ui, machine):
    folders = "a/x/app", "b/x/app", "a/web", "b/web", "alone"
    for folder in folders:
        machine.talk("hello", workspace=folder)
    machine.run("sync")
    state = ui.open().state
    names = [state.name_of(str(machine.workspace(folder))).replace("\\", "/") for folder in folders]
    assert names == ["app (a/x)", "app (b/x)", "web (a)", "web (b)", "alone"]
