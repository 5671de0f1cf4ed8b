"""The offer to record the hosts that came with an update."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.support import ClaudeLog
from tests.views.gestures import details

TITLE = "Claude Code can now be recorded"


@pytest.fixture
def updated(machine):
    """Recording was agreed to while DSH was the only host."""
    machine.talk("from DSH")
    machine.run("sync")
    machine.run("config", "hosts", '{"dsh": true}')
    return machine


def talk_to_claude(machine, workspace="main"):
    ClaudeLog(machine, machine.workspace(workspace)).turn("from Claude Code", "Yes.")


def stored_messages(ui):
    return sum(workspace.messages for workspace in ui.window.state.status.workspaces)


def test_a_first_log_brings_the_offer_and_only_a_yes_records_it(ui, updated):
    window = ui.open(recording=True)
    focus_widget = window.focusWidget()
    assert TITLE not in ui.text()

    talk_to_claude(updated)
    ui.wait(lambda: TITLE in ui.text())
    assert not QApplication.activeModalWidget()
    assert window.focusWidget() is focus_widget

    ui.click("Review and record…")
    ui.answer(yes=False)
    assert TITLE in ui.text()
    assert "from Claude Code" not in updated.texts()

    ui.click("Review and record…")
    ui.answer()
    assert TITLE not in ui.text()
    ui.wait(lambda: stored_messages(ui) == 4)


def test_the_review_lists_only_what_would_be_recorded(ui, updated):
    updated.talk("only DSH", workspace="plain")
    updated.talk("muted", workspace="quiet")
    updated.ask("status")
    updated.run("mute", "-w", updated.workspace("quiet"))
    updated.run("config", "skipped", updated.workspace("private"))
    for name in ("main", "quiet", "private"):
        talk_to_claude(updated, name)
    ui.open()
    ui.click("Review and record…")
    assert details(ui) == f"{updated.workspace()} · Claude Code"


def test_a_no_lasts(ui, updated):
    talk_to_claude(updated)
    ui.open()
    ui.click("Don't record")
    assert TITLE not in ui.text()
    ui.open()
    assert TITLE not in ui.text()
    updated.run("sync")
    assert "from Claude Code" not in updated.texts()


def test_an_unticked_host_is_declined(ui, updated):
    updated.run("config", "hosts", '{"codex": true}')
    talk_to_claude(updated, "other")
    ui.open()
    assert "DSH and Claude Code can now be recorded" in ui.text()
    ui.click("Review and record…")
    ui.click("Claude Code")
    assert details(ui) == f"{updated.workspace()} · DSH"
    ui.answer()
    assert updated.ask("config")["hosts"] == {"codex": True, "dsh": True, "claude-code": False}


def test_it_outlasts_a_change_of_language_and_goes_after_a_sync(ui, updated):
    talk_to_claude(updated)
    window = ui.open(recording=True)
    window.state.change_settings(language="zh")
    ui.settle()
    assert "现在可以记录 Claude Code" in ui.text()
    updated.run("sync")
    ui.wait(lambda: "现在可以记录" not in ui.text())


def test_nothing_is_offered_before_recording_has_started(ui, machine):
    machine.run("config", "hosts", '{"dsh": true}')
    talk_to_claude(machine)
    ui.open()
    assert TITLE not in ui.text()
