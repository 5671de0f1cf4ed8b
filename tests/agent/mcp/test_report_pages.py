"""`memory_report`: what it covers, and how it is paged."""

import json

import pytest

from app.core.records import Tokens
from tests.agent.client import MAX_ANSWER_BYTES, DirectClient
from tests.support.work import Work


@pytest.fixture
def client(machine):
    machine.run("sync")
    with DirectClient(machine.workspace(), machine.clock) as client:
        yield client


def sessions_in(pages):
    return [session for page in pages for workspace in page["workspaces"] for session in workspace["sessions"]]


def test_it_answers_as_the_command_does(machine, client):
    Work().user().edit("a.py").call("c", Tokens(1)).wait(2).reply().store(machine)
    assert client.call("memory_report") == machine.ask("report", "-w", machine.workspace()) | {"next": None}
    assert client.call("memory_report", **{"from": "2027-06-15"}) == {"workspaces": [], "next": None}
    assert "YYYY-MM-DD" in client.call("memory_report", to="soon")["error"]
    assert "`next`" in client.call("memory_report", cursor="x")["error"]


def test_it_covers_only_the_callers_brains(machine, client):
    for name in ("main", "linked", "private"):
        Work(name).user().store(machine, name)
    machine.run("brain", "link", machine.workspace("linked"), "-w", machine.workspace(), "--yes")
    assert [session["sessionId"] for session in sessions_in(client.pages("memory_report"))] == ["linked", "main"]
    machine.run("mute", "-w", machine.workspace("linked"))
    assert [session["sessionId"] for session in sessions_in(client.pages("memory_report"))] == ["main"]
    machine.run("mute", "-w", machine.workspace())
    assert "muted" in client.call("memory_report")["error"]


def test_pages_hold_everything_once_even_of_a_huge_session(machine, client):
    huge = Work("huge", hour=11).user()
    for number in range(400):
        huge.edit(f"源代码/模块/文件{number}.py").commit(f"{number:07} 修改第 {number} 个文件")
    huge.store(machine)
    for number in range(40):
        machine.talk(f"第 {number} 个问题是什么" * 9, f"第 {number} 个问题已经解决" * 9, workspace=f"w{number % 2}")
    Work("early").user().store(machine)
    for name in ("w0", "w1"):
        machine.run("brain", "link", machine.workspace(name), "-w", machine.workspace(), "--yes")

    pages = client.pages("memory_report")
    for page in pages:
        assert len(json.dumps(page, ensure_ascii=False, separators=(",", ":")).encode()) <= MAX_ANSWER_BYTES
    joined = {}
    for session in sessions_in(pages):
        if earlier := joined.get(session["sessionId"]):
            assert session["sessionId"] == "huge"
            earlier["files"] += session["files"]
            earlier["commits"] += session["commits"]
        else:
            joined[session["sessionId"]] = session
    whole = sessions_in([machine.ask("report", "--all")])
    assert len(whole) == 42
    assert joined == {session["sessionId"]: session for session in whole}
