"""Rules of the core hold alike through the command line, MCP and the window."""

from contextlib import closing

import pytest

from app.core import limits
from app.core.operations import agent_calls
from app.core.recording import recorder
from app.models import state
from tests.agent.client import DirectClient
from tests.views.driver import Driver

STILL_IMPORTING = "Earlier conversations are still being stored. Try again in a minute."
# How long each front waits for the import, in place of its usual seconds.
SHORT_WAIT_SECONDS = 0.05
LONGEST_NOTE = "n" * limits.NOTE_CHARS
TOO_LONG_NOTE = LONGEST_NOTE + "n"


@pytest.fixture
def unfinished_import(machine):
    """One session is stored and a later one is not, and another writer holds the lock, as an import does."""
    machine.talk("stored", days_ago=2)
    machine.run("sync")
    machine.talk("not stored yet", days_ago=1)
    with machine.memory() as importer, importer.store.lock.held():
        yield
    assert machine.ask("checkpoints", "--all")["checkpoints"] == []


@pytest.fixture
def tree_workspace(machine):
    """A workspace with a memory tree and no notes."""
    machine.run("tree", "init", "-w", machine.workspace(), "--yes")
    return machine.workspace()


def note_ids(machine):
    return [note["id"] for note in machine.ask("tree", "scan", "--all")["notes"]]


def test_the_command_line_refuses_a_checkpoint_during_an_import(machine, unfinished_import, monkeypatch):
    monkeypatch.setattr(recorder, "READER_PATIENCE_SECONDS", SHORT_WAIT_SECONDS)
    assert machine.run("checkpoint", "-w", machine.workspace(), code=1).err.strip() == STILL_IMPORTING


def test_mcp_refuses_a_checkpoint_during_an_import(machine, unfinished_import, monkeypatch):
    monkeypatch.setattr(agent_calls, "WAIT_SECONDS", SHORT_WAIT_SECONDS)
    monkeypatch.setattr(agent_calls, "SLICE_SECONDS", SHORT_WAIT_SECONDS)
    with DirectClient(machine.workspace(), machine.clock) as client:
        assert client.call("memory_checkpoint") == {"error": STILL_IMPORTING}


@pytest.mark.qt_log_ignore("This plugin does not support", extend=True)  # The offscreen platform says this.
def test_the_window_refuses_a_checkpoint_during_an_import(machine, unfinished_import, monkeypatch, qtbot):
    monkeypatch.setattr(state, "CHECKPOINT_WAIT_SECONDS", SHORT_WAIT_SECONDS)
    with closing(Driver(qtbot, machine.clock)) as ui:
        window = ui.open(workspace=machine.workspace())
        ui.press("Ctrl+S")
        assert window.notice.label.text() == STILL_IMPORTING


def test_the_command_line_limits_the_length_of_a_note(machine, tree_workspace):
    refusal = f"at most {limits.NOTE_CHARS:,} characters"
    sediment = ["tree", "sediment", "-w", tree_workspace, "--content"]
    assert refusal in machine.run(*sediment, TOO_LONG_NOTE, code=1).err
    assert refusal in machine.run(*sediment, "-", stdin=TOO_LONG_NOTE.encode(), code=1).err
    assert note_ids(machine) == []

    added = machine.ask(*sediment, LONGEST_NOTE)
    assert note_ids(machine) == [added["id"]]


def test_learnings_that_are_too_long_for_a_note_leave_the_issue_open(machine, tree_workspace):
    machine.run("issue", "create", "Why?", "-w", tree_workspace)
    error = machine.run("issue", "close", 1, "-w", tree_workspace, "--learnings", TOO_LONG_NOTE, code=1).err
    assert f"at most {limits.NOTE_CHARS:,} characters" in error
    assert note_ids(machine) == []
    assert machine.ask("issue", "list", "-w", tree_workspace)["issues"][0]["status"] == "open"


def test_mcp_limits_the_length_of_a_note(machine, tree_workspace):
    with DirectClient(tree_workspace, machine.clock) as client:
        error = client.call("memory_sediment", content=TOO_LONG_NOTE)["error"]
        assert f"at most {limits.NOTE_CHARS} characters" in error
        assert note_ids(machine) == []

        added = client.call("memory_sediment", content=LONGEST_NOTE)
        assert note_ids(machine) == [added["id"]]
