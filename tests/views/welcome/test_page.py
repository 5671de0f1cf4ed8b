"""The Welcome page, and agreeing to recording."""

import sys

import pytest

from app.core.system.folders import Folders


def test_nothing_is_stored_before_the_user_agrees_and_an_unticked_workspace_never_is(ui, machine):
    for name in ("kept", "kept", "private", "secret"):
        machine.talk(f"about {name}", workspace=name)
    window = ui.open(recording=True)
    page = window.page
    assert "Found 3 workspaces" in ui.text()
    brains = Folders.of_user().data / "brains"
    assert page.model.rows[0].folder == str(brains)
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
