"""Moving a brain, and joining two workspaces, on the Brains page."""

import shutil

import pytest
from PySide6.QtWidgets import QApplication

from app.core.system.folders import BRAIN_FOLDER
from tests.support import git
from tests.test_released_formats import unpack_home

WAITING_TITLE = "This brain is still inside its project"


def packs_in_project(folder):
    return list(folder.glob(f"{BRAIN_FOLDER}/packs/*/*"))


@pytest.fixture
def waiting(ui, machine):
    """The Brains page after an upgrade, on a brain that git tracks."""
    unpack_home(machine)
    git(machine.workspace(), "init")
    git(machine.workspace(), "add", "--force", BRAIN_FOLDER)
    machine.run("sync")
    page = ui.open("brains", machine.workspace()).page
    assert WAITING_TITLE in ui.text()
    assert page.list.current().needs_attention
    return page


def test_one_brain_moves_into_its_project_and_back(ui, store):
    ui.open("brains", store.workspace())
    ui.click("Move into the project…")
    assert "A zip, a package or a copy" in ui.answer(yes=False)
    assert not packs_in_project(store.workspace())

    ui.click("Move into the project…")
    ui.answer()
    assert len(packs_in_project(store.workspace())) == 3
    assert not packs_in_project(store.workspace("other"))
    assert "Inside the project" in ui.text()

    ui.click("Move to the data folder…")
    assert "will see its files deleted" in ui.answer()
    assert not (store.workspace() / BRAIN_FOLDER).exists()
    assert store.found("nginx")


def test_a_brain_cannot_move_into_a_folder_that_is_gone(ui, store):
    folder = store.workspace()
    folder.rmdir()
    window = ui.open("brains", folder)
    ui.click("Move into the project…")
    ui.answer()
    assert "cannot hold a brain" in window.notice.label.text()
    assert not folder.exists()


def test_a_waiting_brain_is_moved(ui, machine, waiting):
    ui.click("Move it…")
    ui.answer()
    assert not packs_in_project(machine.workspace())
    assert machine.found("ports.txt") == ["first"]
    assert WAITING_TITLE not in ui.text()
    assert not waiting.list.current().needs_attention


def test_a_waiting_brain_is_kept_in_its_project(ui, machine, waiting):
    ui.click("Keep it in the project…")
    ui.answer()
    assert machine.ask("sync")["problems"] == []
    assert packs_in_project(machine.workspace())
    assert WAITING_TITLE not in ui.text()
    assert not waiting.list.current().needs_attention


def test_a_brain_that_came_with_a_copy_waits_to_be_accepted(ui, brains_in_projects, store):
    shutil.copytree(store.workspace("other"), store.home / "work/copy")
    store.run("config", "brains-in-data-folder", "true")
    assert not store.found("冰锥", workspace="copy")

    ui.open("brains", store.workspace("copy"))
    ui.click("Accept…")
    ui.answer()
    assert store.found("冰锥", workspace="copy")
    assert "came with" not in ui.text()


def test_joining_asks_first_and_enter_does_not_agree(ui, store):
    def ask_to_join():
        ui.click("Join another workspace…")
        ui.answer()
        assert f"All memory of {store.workspace('other')} will become part of" in ui.text(ui.dialog())

    page = ui.open("brains", store.workspace()).page
    ask_to_join()
    ui.press("Return")
    assert not QApplication.activeModalWidget()
    assert not store.found("冰锥")

    ask_to_join()
    ui.answer()
    assert store.found("冰锥")
    assert [(row.brain.name, row.brain.packs) for row in page.list.brains.rows] == [("main", 4)]
    assert not ui.button("Join another workspace…").isEnabled()
