"""What is recorded before and after the user agrees."""

import shutil

from app.core.operations.recording import found_workspaces, start_recording
from app.core.system.folders import BRAIN_FOLDER
from tests.support import ClaudeLog


def test_nothing_is_recorded_before_consent(machine):
    machine.talk("端口 8188")
    before = set(machine.home.rglob("*"))
    assert machine.ask("sync", "--dry-run") == {"sessions": 1, "messages": 2, "problems": []}
    assert set(machine.home.rglob("*")) == before
    assert "sync" in machine.search("端口")["problems"][0]["remedy"]
    assert list(machine.home.rglob("packs")) == []
    assert list(machine.workspace().iterdir()) == []
    machine.run("sync")
    assert machine.ask("sync", "--dry-run")["messages"] == 0
    assert machine.found("nginx") == []
    machine.talk("nginx", id="later")
    assert machine.found("nginx") == ["later"]


def test_an_unticked_workspace_waits_until_it_is_ticked(machine, brain_place):
    machine.talk("kept")
    machine.talk("private", workspace="diary")
    with machine.memory() as memory:
        folders = {workspace.name: workspace.folder for workspace in found_workspaces(memory)}
        assert folders.keys() == {"main", "diary"}
        for name, folder in folders.items():
            places = {"data": memory.store.placement.brains, "project": machine.workspace(name) / BRAIN_FOLDER}
            assert folder == str(places[brain_place])
        start_recording(memory, [str(machine.workspace("diary"))])
    assert machine.texts() == ["kept", "OK."]
    machine.run("config", "skipped", machine.workspace("diary"), "--remove")
    assert "private" in machine.texts()


def test_a_dry_run_counts_what_a_sync_then_stores(machine):
    machine.talk("stored already")
    machine.run("sync")
    original = ClaudeLog(machine, machine.workspace(), "original").turn("in both logs")
    fork = ClaudeLog(machine, machine.workspace(), "fork")
    shutil.copy(original.path, fork.path)
    fork.time = original.time
    fork.turn("only in the fork")
    assert machine.ask("sync", "--dry-run")["messages"] == 4
    assert machine.ask("sync")["messages"] == 4
