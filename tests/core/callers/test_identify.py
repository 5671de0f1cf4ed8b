"""Finding callers, and what they get, whichever host they use."""

import os

import pytest

from tests.agent.client import DirectClient
from tests.core.callers.calls import ask_for_pins, log_call


@pytest.mark.system_clock
def test_an_old_session_is_found_when_it_is_resumed(machine, client, monkeypatch):
    # With these, a usual scan checks only the recent logs, and no file event points to another.
    monkeypatch.setattr("app.core.recording.backlog.CHEAP_SCAN_SECONDS", 0)
    monkeypatch.setattr("app.core.recording.watcher.Watcher.take_hints", lambda _self: set())
    old_log = machine.talk("Long ago", workspace="a", days_ago=300)
    os.utime(old_log.path, (1, 1))
    recent_logs = [machine.session("b") for _ in range(60)]
    log_call(recent_logs[-1])
    assert ask_for_pins(client) == ["of b"]

    log_call(old_log)
    assert ask_for_pins(client) == ["of a"]


@pytest.mark.system_clock
@pytest.mark.parametrize("setting", ["skipped", "exclude"])
def test_a_workspace_that_is_left_out_gets_no_memory(machine, client, setting):
    folder = machine.workspace("private")
    log = machine.session("private")
    with machine.memory().store.settings_file.edit() as settings:
        setattr(settings, setting, [str(folder)])
    log_call(log, "mcp__memory__memory_pin", text="x")
    log_call(log, "mcp__memory__memory_search", query="of")

    assert "left this workspace out" in client.call("memory_pin", text="x")["error"]
    search = client.call("memory_search", query="of")
    assert not search["found"]
    assert "left this workspace out" in search["problems"][0]["reason"]
    assert not list(folder.iterdir())
    assert len(machine.memory().store.registry.all()) == 2


@pytest.mark.system_clock
def test_before_recording_starts_nothing_is_imported_and_the_answer_says_how_to_start(machine):
    log = machine.talk("The lynx", "Noted.")
    arguments_by_tool = {
        "memory_search": {"query": "lynx"},
        "memory_timeline": {},
        "memory_report": {},
        "memory_checkpoint": {},
    }
    with DirectClient() as client:
        for tool, arguments in arguments_by_tool.items():
            log_call(log, f"mcp__memory__{tool}", **arguments)
            assert "memory-calendar sync" in str(client.call(tool, **arguments))
        client.idle(0.1)

    assert not machine.files_holding("lynx")
    assert not list(machine.workspace().iterdir())


def test_with_a_given_folder_the_asking_turn_is_still_no_hit(machine):
    machine.run("sync")
    with DirectClient(machine.workspace(), machine.clock) as client:
        asking_log = machine.session(days_ago=0)
        asking_log.user("What did we do today?")
        asking_log.call("mcp__memory__memory_search", {"query": "today"})
        hits = client.call("memory_search", query="today")["hits"]

    assert asking_log.session not in [hit["sessionId"] for hit in hits]
    assert asking_log.session in machine.found("today")
