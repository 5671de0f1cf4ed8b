"""The Welcome page, and agreeing to recording."""

import sys

import pytest

from app.core.system.folders import Folders
from app.models.wording import short_path


def test_nothing_is_stored_before_the_user_agrees_and_an_unticked_workspace_never_is(ui, machine):
    for name in ("kept", "kept", "private", "secret"):
        machine.talk(f"about {name}", workspace=name)
    window = ui.open(recording=True)
    page = window.page
    assert "Found 3 workspaces" in ui.text()
    brains = Folders.of_user().data / "brains"
    assert page.model.rows[0].folder == str(brains)
    assert f"{short_path(str(brains.parent), machine.home)}, outside the project" in ui.text()
    ui.click_row(page.list, 1)
    ui.press("Down", "Space")
    assert page.session_count.text() == "2 sessions will be stored"
    assert not brains.exists()

    ui.click("Start recording")
    assert window.page_name == "calendar"
    ui.wait(lambda: len(window.page.model.rows) == 2)
    assert len(list(brains.iterdir())) == 1
    assert machine.texts() == ["about kept", "OK.", "about kept", "OK."]
    assert not list(machine.home.glob("work/*/*"))
    assert ui.open().page_name == "calendar"


def test_brains_go_inside_the_projects_only_if_the_user_asks(ui, machine):
    for name in ("kept", "kept", "private"):
        machine.talk(f"about {name}", workspace=name)
    machine.run("pin", "Pinned before the first run", "-w", machine.workspace("pinned"))
    window = ui.open(recording=True)
    assert not ui.button("Keep brains inside the projects").isChecked()
    assert "can then carry your conversations" in ui.text()
    ui.click_row(window.page.list, 1)
    ui.click("Keep brains inside the projects")
    assert "is kept inside the project" in ui.text()
    assert machine.ask("config")["brains-in-data-folder"] is True

    ui.click("Start recording")
    assert window.page_name == "calendar"
    ui.wait(lambda: len(window.page.model.rows) == 2)
    assert sorted(path.parent.name for path in machine.home.glob("work/*/.memory-calendar")) == ["kept", "pinned"]
    assert not list(Folders.of_user().data.glob("brains/*"))
    assert not machine.files_holding("about private")


@pytest.mark.parametrize("is_ticked", [False, True])
def test_the_model_is_downloaded_only_if_the_user_ticks_it(ui, machine, hub, is_ticked):
    machine.talk("hello")
    window = ui.open()
    assert "a model of 476 MB, which is the only use of the network" in ui.text()
    if is_ticked:
        ui.click("Also search by meaning")
    assert not window.state.meaning.installer.is_running
    ui.click("Start recording")
    assert window.page_name == "calendar"
    assert window.state.meaning.installer.is_running == is_ticked


def test_a_place_that_was_chosen_beforehand_is_shown_and_can_be_taken_back(ui, machine):
    machine.run("config", "brains-in-data-folder", "false")
    ui.open()
    assert ui.button("Keep brains inside the projects").isChecked()
    ui.click("Keep brains inside the projects")
    ui.click("Start recording")
    assert machine.ask("config")["brains-in-data-folder"] is True


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script stands in for the command")
def test_with_no_logs_it_offers_the_demo(ui, home, monkeypatch):
    command = home / "command"
    arguments_file = home / "arguments"
    command.write_text('#!/bin/sh\necho "$@" > "$HOME/arguments"\n')
    command.chmod(0o700)
    monkeypatch.setattr("app.views.welcome.page.own_command", lambda: command)
    ui.open()
    assert "No conversations found" in ui.text()
    ui.click("Open the demo")
    ui.wait(lambda: arguments_file.exists() and arguments_file.read_text())
    assert arguments_file.read_text() == "demo\n"


def test_the_page_can_be_left_and_found_again(ui):
    window = ui.open()
    ui.click("Calendar")
    assert "Not recording" in ui.text(window.page)
    ui.click("Start recording…")
    assert window.page_name == "welcome"


def test_starting_leads_on_to_connecting_an_agent(ui, machine):
    machine.talk("hello")
    window = ui.open()
    ui.click("Start recording")
    ui.click("Connect an agent…")
    assert window.page_name == "settings"
    assert ui.button("Connect DSH")
