import json

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLineEdit

from app.core.system.folders import Folders
from app.models.style.theme import theme
from app.views.common import launcher
from app.views.settings.page import SECTIONS
from tests.support import remove_folder
from tests.views.gestures import details, pick_path


def section(ui, name):
    page = ui.open("settings").page
    ui.click_row(page.list, [entry.name for entry in SECTIONS].index(name))
    return page.section


def test_theme_and_language_change_at_once_and_last(ui, store):
    section(ui, "general")
    ui.click("Dark")
    assert theme().dark
    ui.click("中文")
    assert "外观" in ui.text()
    assert store.ask("config").items() >= {"theme": "dark", "language": "zh"}.items()


def test_start_at_login_and_the_launcher(ui, store):
    section(ui, "general")
    ui.press("Return", "Tab", "Tab", "Space", "Tab", "Space")
    assert launcher.starts_at_login(Folders.of_user()) and launcher.has_launcher(Folders.of_user())
    ui.click("Start at login")
    assert not launcher.starts_at_login(Folders.of_user())


def test_toasts_are_chosen(ui, store):
    section(ui, "notifications")
    ui.click("When a checkpoint is saved")
    ui.click("As system notifications too")
    wanted = {"toast-checkpoints": False, "toast-compactions": True, "system-notifications": True}
    assert store.ask("config").items() >= wanted.items()


def test_lists_take_good_entries_refuse_bad_ones_and_lose_them_by_key_or_click(ui, store):
    lists = section(ui, "recording").lists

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
    assert (config["exclude"], config["context-windows"]) == (["secret-*", "~/clients"], {"glm-*": 128_000})
    assert (config["skipped"], config["log-folders"]) == ([str(store.workspace("other"))], [])
    ui.click(lists["exclude"].list.viewport(), QPoint(lists["exclude"].list.width() - 16, 14))
    ui.click(lists["skipped"].field)
    ui.press("Shift+Tab", "Delete")
    assert store.ask("config").items() >= {"exclude": ["~/clients"], "skipped": []}.items()


def test_a_rate_is_saved_or_refused(ui, store):
    field = section(ui, "tree").fields["threshold"]
    for typed in ("0.25", "7"):
        ui.click(field)
        ui.press("Ctrl+A")
        ui.type(typed)
        ui.press("Return")
        assert (store.ask("config")["tree.threshold"], field.text()) == (0.25, "0.25")
    assert "does not fit" in ui.window.notice.label.text()
    ui.click("Reset")
    assert field.text() == "0.3"


def test_connecting_shows_the_change_and_the_workspaces_first(ui, machine):
    machine.talk("Hello")
    host = section(ui, "agents").hosts["claude-code"]
    config = machine.home / ".claude.json"
    ui.click("Connect Claude Code")
    assert str(config) in details(ui) and str(machine.workspace()) in details(ui)
    ui.answer(yes=False)
    assert not config.exists() and not machine.ask("config")["recording"]
    ui.click("Connect Claude Code")
    ui.answer()
    assert "memory-calendar" in json.loads(config.read_text())["mcpServers"] and host.standing.text() == "Connected"
    ui.click("Disconnect Claude Code")
    ui.answer()
    assert not config.exists()


def test_moving_brains_and_giving_up_safety_copies(ui, store):
    section(ui, "storage")
    ui.click("Keep every brain in the data folder")
    assert not list(store.workspace().rglob("*.zst")) and store.found("nginx")
    for agrees in (False, True):
        ui.click("Safety copies")
        assert "will be deleted" in ui.answer(agrees)
        assert store.ask("config")["safety-copy"] == ui.button("Safety copies").isChecked() != agrees


def test_a_backup_restores_into_a_folder_that_has_moved(ui, store, tmp_path):
    section(ui, "storage")
    ui.click("Back up…")
    pick_path(ui, tmp_path / "all.zip")
    ui.close()
    old = store.workspace()
    texts = store.texts()
    remove_folder(store.home)
    new = store.workspace("moved")
    section(ui, "storage")
    ui.click("Restore…")
    pick_path(ui, tmp_path / "all.zip")
    ui.click("A workspace is in another folder now…")
    ui.choose(next(action.text() for action in ui.menu().actions() if action.text().endswith(old.name)))
    pick_path(ui, new)
    assert f"{new}: 3 packs" in details(ui)
    ui.answer()
    assert sorted(store.texts()) == sorted(texts) and store.found("nginx", workspace="moved")


def test_doctor_finds_and_repairs(ui, store):
    remove_folder(store.workspace() / ".memory-calendar")
    section(ui, "storage")
    ui.click("Check now")
    assert "vanished" in ui.answer()
    assert ui.window.notice.label.text() == "All is well." and not QApplication.activeModalWidget()
    assert store.ask("doctor")["problems"] == []


def test_the_demo_cannot_reach_the_persons_files(ui, store):
    window = ui.open()
    window.state.demo = True
    page = window.show_page("settings")
    for name, button in (("general", "Start at login"), ("storage", "Restore…")):
        page.list.select(name)
        assert not ui.button(button).isEnabled()
    page.list.select("agents")
    assert not any(host.button.isEnabled() for host in page.section.hosts.values())
    window.show_page("brains")
    ui.press("Ctrl+N", "Ctrl+A")
    ui.type("../outside")
    ui.press("Return")
    assert "The demo stays inside" in ui.dialog().error.text() and not (store.home.parent / "outside").exists()


@pytest.mark.parametrize("name", ["graph", "pins", "brains", "settings"])
def test_every_control_has_a_name_and_tab_reaches_it(ui, store, name):
    store.run("pin", "Something", "--tag", "tag", "-w", store.workspace())
    page = ui.open(name, store.workspace()).page
    for entry in SECTIONS if name == "settings" else [None]:
        if entry:
            page.list.select(entry.name)
            ui.settle()
        controls = [c for kind in (QAbstractButton, QLineEdit, QAbstractItemView) for c in page.findChildren(kind)]
        controls = {c for c in controls if c.isVisible() and c.isEnabled() and c.focusPolicy().value}
        assert all(control.accessibleName() for control in controls)
        for _step in range(len(controls) + 20):
            ui.press("Tab")
            controls.discard(ui.window.focusWidget())
        assert not controls
