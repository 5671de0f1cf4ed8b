"""Telling DSH's callers apart, on logs written as DSH writes them."""

import threading

import pytest

from app.core.hosts.caller_rule import AMBIGUOUS, UNKNOWN
from app.core.hosts.dsh import caller
from tests.core.callers.calls import PINS_TOOL, ask_for_pins, client_for_two_workspaces, log_call
from tests.support import now

pytestmark = pytest.mark.system_clock


@pytest.fixture
def client(machine, monkeypatch):
    with client_for_two_workspaces(machine, monkeypatch) as client:
        yield client


def test_the_caller_is_the_session_with_these_very_arguments_open(machine, client):
    log_call(machine.session("a"), limit="5")
    log_call(machine.session("b"), limit=5)

    assert ask_for_pins(client, limit=5) == ["of b"]
    assert ask_for_pins(client, limit="5") == ["of a"]
    assert ask_for_pins(client) == UNKNOWN


def test_a_call_is_answered_once_though_its_result_is_not_logged_yet(machine, client):
    for name in ("a", "b"):
        log_call(machine.session(name))
        assert ask_for_pins(client) == [f"of {name}"]
    assert ask_for_pins(client) == UNKNOWN


def test_the_same_call_from_two_workspaces_is_refused_until_one_is_closed(machine, client):
    first_in_a = machine.session("a")
    second_in_a = machine.session("a")
    first_call = log_call(first_in_a)
    log_call(second_in_a)
    log_call(machine.session("b"))
    assert ask_for_pins(client) == AMBIGUOUS

    first_in_a.result(first_call, "")
    second_in_a.event("turn/end")
    assert ask_for_pins(client) == ["of b"]


def test_the_same_call_twice_in_one_workspace_is_answered_unless_it_is_a_checkpoint(machine, client):
    for log in (machine.session("a"), machine.session("a")):
        log_call(log)
        log_call(log, "mcp__memory__memory_checkpoint")

    assert ask_for_pins(client) == ["of a"]
    assert ask_for_pins(client) == ["of a"]
    assert client.call("memory_checkpoint") == {"error": AMBIGUOUS}


def test_a_call_that_a_crashed_host_left_open_is_ignored(machine, client, monkeypatch):
    # This call is older than the server.
    log_call(machine.session("a"), ms_ago=10_000)
    assert ask_for_pins(client) == UNKNOWN

    # This one has timed out.
    log_call(machine.session("a"))
    client.idle(0.3)
    monkeypatch.setattr(caller, "CALL_TIMEOUT_MS", 250)
    log_call(machine.session("b"))
    assert ask_for_pins(client) == ["of b"]


def test_a_scripts_call_is_awaited_and_not_taken_for_another_sessions(machine, client, monkeypatch):
    monkeypatch.setattr(caller, "FLUSH_SECONDS", 1.0)
    script_log = machine.session("a")
    log_call(script_log, "run_code", code=f"await tools.{PINS_TOOL}({{}})")
    other_log = machine.session("b")
    other_call = log_call(other_log)
    script_log.time = now()

    def log_scripts_call():
        script_log.event("tool/ptc-dispatch-start", subCallId="1", name=PINS_TOOL, arguments={})

    late_writer = threading.Timer(0.05, log_scripts_call)
    late_writer.start()
    assert ask_for_pins(client) == AMBIGUOUS
    late_writer.join()

    other_log.result(other_call, "")
    assert ask_for_pins(client) == ["of a"]
