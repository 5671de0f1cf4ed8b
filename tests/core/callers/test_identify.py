"""Telling DSH's callers apart, on logs written as DSH writes them."""

import os
import threading

import pytest

from app.core.callers import identify
from app.core.hosts.dsh import caller as dsh_caller
from app.core.hosts.lines import LineReader
from app.core.operations.memory import Memory
from tests.agent.client import DirectClient
from tests.support import now

TOOL = "mcp__memory__memory_pins"


@pytest.fixture
def client(machine, monkeypatch):
    monkeypatch.setattr(dsh_caller, "MAX_WAIT_SECONDS", 0.1)
    for name in "ab":
        machine.run("pin", f"of {name}", "-w", machine.workspace(name))
    machine.run("sync")
    with DirectClient() as client:
        yield client


def calling(log, tool=TOOL, ago=0, **arguments):
    log.user("Go on.")
    log.time = now() - ago
    return log.call(tool, arguments)


def pins(client, **arguments):
    answer = client.call("memory_pins", **arguments)
    return answer.get("error") or [pin["text"] for pin in answer["pins"]]


def test_the_caller_is_the_session_with_these_very_arguments_open(machine, client):
    calling(machine.session("a"), limit="5")
    calling(machine.session("b"), limit=5)
    assert [pins(client, limit=5), pins(client, limit="5"), pins(client)] == [["of b"], ["of a"], identify.UNKNOWN]


def test_a_call_is_answered_once_though_its_result_is_not_logged_yet(machine, client):
    for name in "ab":
        calling(machine.session(name))
        assert pins(client) == [f"of {name}"]
    assert pins(client) == identify.UNKNOWN


def test_the_same_call_from_two_workspaces_is_refused_until_one_is_closed(machine, client):
    first, second, third = (machine.session(name) for name in "aab")
    call = calling(first)
    calling(second)
    calling(third)
    assert pins(client) == identify.AMBIGUOUS
    first.result(call, "")
    second.event("turn/end")
    assert pins(client) == ["of b"]


def test_the_same_call_twice_in_one_workspace_is_answered_unless_it_is_a_checkpoint(machine, client):
    for log in (machine.session("a"), machine.session("a")):
        calling(log)
        calling(log, "mcp__memory__memory_checkpoint")
    assert pins(client) == pins(client) == ["of a"]
    assert client.call("memory_checkpoint") == {"error": identify.AMBIGUOUS}


def test_a_call_that_a_crashed_host_left_open_is_nobodys(machine, client, monkeypatch):
    calling(machine.session("a"), ago=10_000)
    assert pins(client) == identify.UNKNOWN
    calling(machine.session("a"))
    client.idle(0.3)
    monkeypatch.setattr(dsh_caller, "CALL_TIMEOUT_MS", 250)
    calling(machine.session("b"))
    assert pins(client) == ["of b"]


def test_a_scripts_call_is_awaited_and_not_taken_for_another_sessions(machine, client, monkeypatch):
    monkeypatch.setattr(dsh_caller, "FLUSH_SECONDS", 1.0)
    script = machine.session("a")
    calling(script, "run_code", code=f"await tools.{TOOL}({{}})")
    other = machine.session("b")
    call = calling(other)
    script.time = now()
    fields = {"subCallId": "1", "name": TOOL, "arguments": {}}
    flush = threading.Timer(0.05, script.event, ["tool/ptc-dispatch-start"], fields)
    flush.start()
    assert pins(client) == identify.AMBIGUOUS
    flush.join()
    other.result(call, "")
    assert pins(client) == ["of a"]


def test_an_old_session_is_found_when_it_is_resumed(machine, client, monkeypatch):
    monkeypatch.setattr("app.core.recording.backlog.CHEAP_SCAN_SECONDS", 0)
    monkeypatch.setattr("app.core.recording.watcher.Watcher.take_hints", lambda _self: set())
    old = machine.talk("Long ago", workspace="a", days_ago=300)
    os.utime(old.path, (1, 1))
    calling([machine.session("b") for _ in range(60)][-1])
    assert pins(client) == ["of b"]
    calling(old)
    assert pins(client) == ["of a"]


def test_only_the_end_of_a_long_log_is_read(machine, client, monkeypatch):
    log = machine.session("a")
    read = []
    batches = LineReader.batches
    for _ in range(40):
        log.result("earlier", os.urandom(50_000).hex())
    machine.run("sync")

    def counted(reader, start):
        for lines, position in batches(reader, start):
            read.append(sum(map(len, lines)))
            yield lines, position

    monkeypatch.setattr(LineReader, "batches", counted)
    for _ in range(3):
        calling(log)
        assert pins(client) == ["of a"]
    assert sum(read) < 1_000_000


def test_a_call_larger_than_the_usual_tail_is_found(machine, client):
    text = os.urandom(49_000).hex()
    calling(machine.session("a"), "mcp__memory__memory_pin", text=text)
    assert "id" in client.call("memory_pin", text=text)


@pytest.mark.parametrize("setting", ["skipped", "exclude"])
def test_a_workspace_that_is_left_out_gets_no_memory(machine, client, setting):
    folder = machine.workspace("private")
    log = machine.session("private")
    with Memory().store.settings_file.edit() as settings:
        setattr(settings, setting, [str(folder)])
    calling(log, "mcp__memory__memory_pin", text="x")
    calling(log, "mcp__memory__memory_search", query="of")
    assert "left this workspace out" in client.call("memory_pin", text="x")["error"]
    miss = client.call("memory_search", query="of")
    assert not miss["found"] and "left this workspace out" in miss["problems"][0]["reason"]
    assert not list(folder.iterdir()) and len(Memory().store.registry.all()) == 2


def test_before_recording_starts_nothing_is_imported_and_the_answer_says_how_to_start(machine):
    log = machine.talk("The lynx", "Noted.")
    with DirectClient() as client:
        for tool, arguments in {"search": {"query": "lynx"}, "timeline": {}, "checkpoint": {}}.items():
            calling(log, f"mcp__memory__memory_{tool}", **arguments)
            assert "memory-calendar sync" in str(client.call(f"memory_{tool}", **arguments))
        client.idle(0.1)
    assert not machine.files_holding("lynx") and not list(machine.workspace().iterdir())


def test_with_a_given_folder_the_asking_turn_is_still_no_hit(machine):
    machine.run("sync")
    with DirectClient(machine.workspace()) as client:
        asking = machine.session(days_ago=0)
        asking.user("What did we do today?")
        asking.call("mcp__memory__memory_search", {"query": "today"})
        hits = client.call("memory_search", query="today")["hits"]
    assert asking.session not in [hit["sessionId"] for hit in hits]
    assert asking.session in machine.found("today")
