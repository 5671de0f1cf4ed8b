"""Calls from a session that has moved from the workspace "a" to "b" with /cd. Its roots still name "a"."""

import os

import pytest

from app.core.hosts.caller_rule import UNKNOWN
from app.core.operations.memory import Memory
from tests.agent.client import DirectClient
from tests.core.callers.calls import ask_for_pins, client_for_two_workspaces
from tests.support import ClaudeLog, append_records, now


@pytest.fixture
def client(machine, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(machine.workspace("a")))
    with client_for_two_workspaces(machine, monkeypatch) as client:
        client.name = "claude-code"
        client.roots = [machine.workspace("a")]
        yield client


@pytest.fixture
def log(machine, client):
    log = ClaudeLog(machine, machine.workspace("a"), start=now() - 5000).turn("The icicle of a")
    machine.run("sync")
    log.cwd = str(machine.workspace("b"))
    append_records(log.path, {"type": "relocated", "relocatedCwd": log.cwd})
    return log


def log_call(log, client):
    log.add("user", "Go on")
    log.add("assistant", [{"type": "tool_use", "id": "toolu_1", "name": "mcp__memory-calendar__memory_pins"}])
    client.meta = {"claudecode/toolUseId": "toolu_1"}


def pins_in(machine, workspace):
    return [pin["text"] for pin in machine.ask("pins", "-w", machine.workspace(workspace))["pins"]]


def test_it_reads_and_pins_in_the_new_folder(machine, client, log):
    log_call(log, client)
    assert ask_for_pins(client) == ["of b"]
    assert not client.call("memory_search", query="icicle")["found"]
    client.call("memory_pin", text="new")
    assert pins_in(machine, "a") == ["of a"]
    assert "new" in pins_in(machine, "b")


@pytest.mark.parametrize("how", ["skipped", "muted"])
def test_a_new_folder_that_is_not_recorded_does_not_lead_back_to_the_former(machine, client, log, how):
    if how == "muted":
        machine.run("mute", "-w", machine.workspace("b"))
    else:
        with Memory().store.settings_file.edit() as settings:
            settings.skipped = [str(machine.workspace("b"))]
    log_call(log, client)
    assert "error" in client.call("memory_pin", text="private")
    assert not client.call("memory_search", query="icicle")["found"]
    assert not machine.files_holding("private")


def test_stale_roots_do_not_answer_for_a_call_that_no_log_shows(client, log):
    assert ask_for_pins(client) == UNKNOWN


def test_the_sessions_variable_leads_to_the_new_folder_despite_stale_roots(machine, log, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", log.id)
    with DirectClient(name="claude-code", roots=[machine.workspace("a")]) as client:
        assert ask_for_pins(client) == ["of b"]


def test_a_move_from_before_the_server_started_casts_no_doubt(client, log):
    os.utime(log.path, (1, 1))
    assert ask_for_pins(client) == ["of a"]
