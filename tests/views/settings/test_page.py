"""The Settings page and its sections."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLineEdit

from app.core.system.folders import Folders
from app.models.style.theme import theme
from app.views.common import launcher
from app.views.settings.page import SECTIONS
from tests.support import remove_folder
from tests.views.gestures import details, pick_path


def open_section(ui, name):
    """Open the window on a section of the settings, and return that section."""
    page = ui.open("settings").page
    names = [entry.name for entry in SECTIONS]
    ui.click_row(page.list, names.index(name))
    return page.section


def test_theme_and_language_change_at_once_and_last(ui, store):
    open_section(ui, "general")
    ui.click("Dark")
    assert theme().dark
    ui.click("中文")
    assert "外观" in ui.text()
    config = store.ask("config")
    assert config["theme"] == "dark"
    assert config["language"] == "zh"


def test_start_at_login_and_the_launcher(ui, store):
    open_section(ui, "general")
    # Enter the section, pass over the language, and then flip each of the two switches after the theme.
    ui.press("Return", "Tab")
    ui.press("Tab", "Space")
    ui.press("Tab", "Space")
    assert launcher.starts_at_login(Folders.of_user())
    assert launcher.has_launcher(Folders.of_user())
    ui.click("Start at login")
    assert not launcher.starts_at_login(Folders.of_user())


def test_toasts_are_chosen(ui, store):
    open_section(ui, "notifications")
    ui.click("When a checkpoint is saved")
    ui.click("As system notifications too")
    config = store.ask("config")
    assert config["toast-checkpoints"] is False
    assert config["toast-compactions"] is True
    assert config["system-notifications"] is True


def test_lists_take_good_entries_refuse_bad_ones_and_lose_them_by_key_or_click(ui, store):
    lists = open_section(ui, "recording").lists

    def add(name, *texts):
        ui.click(lists[name].field)
        for text in texts:
            ui.type(text)
            ui.press("Return")

    add("exclude", "secret-*", "~/clients")
    add("context_windows", "glm-*", "128,000")
    add("skipped", "~/work/other")
    add("log_folders", "~/nowhere")
    assert "does not exist" in lists["log_folders"].error.text()
    config = store.ask("config")
    assert config["exclude"] == ["secret-*", "~/clients"]
    assert config["context-windows"] == {"glm-*": 128_000}
    assert config["skipped"] == [str(store.workspace("other"))]
    assert config["log-folders"] == []

    exclude_list = lists["exclude"].list
    first_rows_cross = QPoint(exclude_list.width() - 16, 14)
    ui.click(exclude_list.viewport(), first_rows_cross)
    ui.click(lists["skipped"].field)
    ui.press("Shift+Tab", "Delete")
    config = store.ask("config")
    assert config["exclude"] == ["~/clients"]
    assert config["skipped"] == []


def test_a_rate_is_saved_or_refused(ui, store):
    field = open_section(ui, "tree").fields["threshold"]
    # The second value is out of range, so the first one stays.
    for typed in ("0.25", "7"):
        ui.click(field)
        ui.press("Ctrl+A")
        ui.type(typed)
        ui.press("Return")
        assert store.ask("config")["tree.threshold"] == 0.25
        assert field.text() == "0.25"
    assert "does not fit" in ui.window.notice.label.text()
    ui.click("Reset")
    assert field.text() == "0.3"


def test_connecting_shows_the_change_and_the_workspaces_first(ui, machine):
    machine.talk("Hello")
    (machine.home / ".claude").mkdir()
    host = open_section(ui, "agents").hosts["claude-code"]
    config = machine.home / ".claude.json"
    ui.click("Connect Claude Code")
    assert str(config) in details(ui)
    assert str(machine.workspace()) in details(ui)
    assert "outside the project" in ui.answer(yes=False)
    assert not config.exists()
    assert not machine.ask("config")["recording"]

    ui.click("Connect Claude Code")
    ui.answer()
    assert "memory-calendar" in json.loads(config.read_text())["mcpServers"]
    assert host.status.text() == "Connected"

    ui.click("Disconnect Claude Code")
    ui.answer()
    assert not config.exists()


def test_moving_every_brain_asks_first_and_says_what_it_risks(ui, store):
    switch_name = "Keep brains in the data folder"
    open_section(ui, "storage")
    ui.click(switch_name)
    assert "can then carry your conversations" in ui.answer(yes=False)
    assert ui.button(switch_name).isChecked()
    assert not list(store.workspace().rglob("*.zst"))

    ui.click(switch_name)
    ui.answer()
    assert not ui.button(switch_name).isChecked()
    assert list(store.workspace().rglob("*.zst"))

    ui.click(switch_name)
    assert "may delete them on your other machines" in ui.answer()
    assert ui.button(switch_name).isChecked()
    assert not list(store.workspace().rglob("*.zst"))
    assert store.found("nginx")


def test_safety_copies_are_offered_only_with_a_brain_inside_a_project(ui, store):
    open_section(ui, "storage")
    assert not ui.button("Safety copies").isEnabled()
    store.run("brain", "move", "project", "-w", store.workspace(), "--yes")
    open_section(ui, "storage")
    assert ui.button("Safety copies").isEnabled()


def test_giving_up_safety_copies(ui, brains_in_projects, store):
    open_section(ui, "storage")
    ui.click("Safety copies")
    assert "will be deleted" in ui.answer(yes=False)
    assert store.ask("config")["safety-copy"] is True
    assert ui.button("Safety copies").isChecked()

    ui.click("Safety copies")
    assert "will be deleted" in ui.answer(yes=True)
    assert store.ask("config")["safety-copy"] is False
    assert not ui.button("Safety copies").isChecked()


def test_a_backup_restores_into_a_folder_that_has_moved(ui, store, tmp_path):
    open_section(ui, "storage")
    ui.click("Back up…")
    pick_path(ui, tmp_path / "all.zip")
    ui.close()

    old_folder = store.workspace()
    texts = store.texts()
    remove_folder(store.home)
    new_folder = store.workspace("moved")

    open_section(ui, "storage")
    ui.click("Restore…")
    pick_path(ui, tmp_path / "all.zip")
    ui.click("A workspace is in another folder now…")
    menu_items = [action.text() for action in ui.menu().actions()]
    ui.choose(next(item for item in menu_items if item.endswith(old_folder.name)))
    pick_path(ui, new_folder)
    assert f"{new_folder}: 3 packs" in details(ui)
    ui.answer()
    assert sorted(store.texts()) == sorted(texts)
    assert store.found("nginx", workspace="moved")


def test_doctor_finds_and_repairs(ui, brains_in_projects, store):
    remove_folder(store.workspace() / ".memory-calendar")
    open_section(ui, "storage")
    ui.click("Check now")
    assert "vanished" in ui.answer()
    assert ui.window.notice.label.text() == "All is well."
    assert not QApplication.activeModalWidget()
    assert store.ask("doctor")["problems"] == []


def test_the_demo_cannot_reach_the_users_files(ui, store):
    window = ui.open()
    window.state.demo = True
    page = window.show_page("settings")
    page.list.select("general")
    assert not ui.button("Start at login").isEnabled()
    page.list.select("storage")
    assert not ui.button("Restore…").isEnabled()
    page.list.select("agents")
    assert not any(host.button.isEnabled() for host in page.section.hosts.values())

    window.show_page("brains")
    ui.press("Ctrl+N", "Ctrl+A")
    ui.type("../outside")
    ui.press("Return")
    assert "The demo stays inside" in ui.dialog().error.text()
    assert not (store.home.parent / "outside").exists()


def focusable_controls(page):
    """Return the page's buttons, fields and lists that can take the focus."""
    controls = set()
    for kind in (QAbstractButton, QLineEdit, QAbstractItemView):
        for control in page.findChildren(kind):
            if control.isVisible() and control.isEnabled() and control.focusPolicy() != Qt.FocusPolicy.NoFocus:
                controls.add(control)
    return controls


def assert_controls_are_named_and_reachable(ui, page):
    controls = focusable_controls(page)
    assert all(control.accessibleName() for control in controls)
    # The extra presses allow for the window's controls outside the page.
    reached = set()
    for _press in range(len(controls) + 20):
        ui.press("Tab")
        reached.add(ui.window.focusWidget())
    assert controls <= reached


@pytest.mark.parametrize("name", ["graph", "pins", "brains", "settings"])
def test_every_control_has_a_name_and_tab_reaches_it(ui, store, name):
    store.run("pin", "Something", "--tag", "tag", "-w", store.workspace())
    page = ui.open(name, store.workspace()).page
    if name == "settings":
        for entry in SECTIONS:
            page.list.select(entry.name)
            ui.settle()
            assert_controls_are_named_and_reachable(ui, page)
    else:
        assert_controls_are_named_and_reachable(ui, page)
