"""The tools' arguments, sizes and pages, and catching up."""

import json

import pytest

from app.core.operations import agent_access, agent_calls
from app.core.operations.memory import Memory
from tests.agent.client import DirectClient

CHINESE = "这是一段很长的中文说明，用来把回答撑大。"


@pytest.fixture
def client(machine):
    machine.run("sync")
    with DirectClient(machine.workspace()) as client:
        yield client


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("search", {}, "query (string of at most 10000 characters, required)"),
        ("search", {"query": " "}, "key words"),
        ("search", {"query": "x" * 10_001}, "at most 10000"),
        ("search", {"query": "x", "limit": 21}, "limit (integer 1-20)"),
        ("search", {"query": "x", "intensity": "high"}, "intensity (integer 1-3)"),
        ("search", {"query": "x", "workspace" * 999: "/"}, "unknown field"),
        ("search", {"query": "x", "from": "May"}, "YYYY-MM-DD"),
        ("timeline", {"granularity": "year"}, "day|month|week"),
        ("timeline", {"cursor": "x"}, "`next`"),
        ("read", {"packageId": "../x"}, "Take an id from a search"),
        ("expand", {"packageId": "x", "maxChars": 50_001}, "maxChars (integer 1-50000)"),
        ("pin", {"text": "x" * 100_001}, "Split the text"),
        ("unpin", {"id": "x"}, "List the pins"),
        ("checkpoint", {"session": "x"}, "no arguments"),
        ("sediment", {"content": "x", "priority": "high"}, "P0|P1|P2"),
    ],
)
def test_a_wrong_call_is_told_how_to_fix_it(client, tool, arguments, hint):
    error = client.call(f"memory_{tool}", **arguments)["error"]
    assert hint in error and len(error) < 600


def test_what_models_commonly_send_is_accepted(client):
    id = client.call("memory_pin", text="Port 8188", tags="网络")["id"]
    client.call("memory_pin", text="Port 8188", tags='["a", "b"]')
    found = client.call("memory_search", query=8188, limit="3", deep="true", intensity=None, to="")
    assert (found["intensity"], found["hits"][0]["id"]) == (3, id)
    assert client.call("memory_read", id=id, cursor=0, chars=100.0)["messages"][0]["text"] == "Port 8188"
    assert client.call("memory_pins")["pins"][0]["tags"] == ["网络", "a", "b"]
    assert client.call("memory_unpin", id=id) == {"id": id}
    assert client.call("memory_pins") == {"pins": [], "next": None}


def test_a_search_fits_by_shorter_snippets_that_still_show_the_match(machine, client):
    for number in range(20):
        machine.talk(f"{CHINESE * 9}冰锥{CHINESE * 9}", f"{CHINESE * 9}冰锥{number}{CHINESE * 20}", id=f"{number:036}")
    default = client.text("memory_search", query="仔细找找冰锥")
    assert default.startswith('{"found":true') and len(default) <= 4000 and len(default.encode()) <= 9000
    deep, most = (client.text("memory_search", query="冰锥", **more) for more in ({"deep": True}, {"limit": 20}))
    assert len(default) < len(deep) and len(deep.encode()) <= 9000
    for text, count in ((default, 10), (deep, 10), (most, 20)):
        assert [hit["snippet"].count("冰锥") for hit in json.loads(text)["hits"]] == [2] * count


def test_long_texts_come_whole_over_pages_and_larger_limits_are_honoured(machine, client):
    machine.talk("冰锥" + CHINESE * 9, reply := CHINESE * 700)
    pack = client.call("memory_search", query="冰锥")["hits"][0]["packageId"]
    for tool, key in (("memory_read", "messages"), ("memory_expand", "events")):
        entries = [entry for page in client.pages(tool, packageId=pack) for entry in page[key]]
        assert "".join(entry["text"] for entry in entries[1:]) == reply
    assert sum(len(m["text"]) for m in client.call("memory_read", packageId=pack, intensity=3)["messages"]) == 12_000
    assert client.call("memory_read", packageId=pack, chars=20_000)["next"] is None
    assert client.call("memory_expand", packageId=pack, maxChars=50_000)["next"] is None


def test_pins_come_over_pages(client):
    texts = [*(f"{number}{CHINESE * 10}" for number in range(25)), CHINESE * 500]
    ids = [client.call("memory_pin", text=text)["id"] for text in texts]
    joined = {}
    for pin in (pin for page in client.pages("memory_pins") for pin in page["pins"]):
        joined[pin["id"]] = joined.get(pin["id"], "") + pin["text"]
    assert joined == dict(zip(ids, texts, strict=True))
    assert len(client.call("memory_pins", query="1", limit=50)["pins"]) == 12


def test_a_timeline_comes_over_pages_even_within_one_period(machine, client, monkeypatch):
    monkeypatch.setattr("app.agent.mcp.answer_limits.ENTRY_BYTES", 250)
    for days_ago in (*[40] * 12, 1, 2, 3):
        machine.talk("Hello", days_ago=days_ago)
    pages = client.pages("memory_timeline")
    whole = machine.ask("timeline", "-w", machine.workspace())["periods"]
    assert len(pages) > 2
    assert [id for page in pages for p in page["periods"] for id in p["packs"]] == [
        i for p in whole for i in p["packs"]
    ]


def test_a_linked_brain_gives_only_its_packs_text_and_nothing_once_muted(machine, client):
    other = machine.session("other")
    other.user("The marmot")
    other.assistant("Yes.", reasoning="private thoughts")
    machine.run("brain", "link", machine.workspace("other"), "-w", machine.workspace(), "--yes")
    pack = client.call("memory_search", query="marmot")["hits"][0]["packageId"]
    assert [event["text"] for event in client.call("memory_expand", packageId=pack)["events"]] == ["The marmot", "Yes."]
    machine.run("mute", "-w", machine.workspace("other"))
    unknown = client.call("memory_read", packageId="nothing")["error"]
    assert client.call("memory_read", packageId=pack)["error"] == unknown.replace("nothing", pack)
    assert client.call("memory_timeline")["periods"] == []


def test_an_inactive_workspace_says_so(machine, client):
    machine.run("brain", "unlink", machine.workspace(), "-w", machine.workspace(), "--yes")
    assert client.call("memory_search", query="x")["reason"] == "inactive"
    assert "not linked" in client.call("memory_pins")["error"]


def test_only_the_callers_brains_are_caught_up(machine, client):
    machine.talk("The marmot", workspace="other")
    machine.talk("The beaver")
    assert client.call("memory_search", query="beaver")["found"]
    client.idle(0.1)
    assert not machine.files_holding("marmot")


def test_a_large_import_answers_early_and_goes_on_by_itself(machine, client, monkeypatch):
    for number in range(40):
        machine.talk(f"Session {number} about the beaver", days_ago=50 - number)
    machine.talk("The marmot")
    monkeypatch.setattr(agent_calls, "WAIT_SECONDS", 0)
    monkeypatch.setattr(agent_calls, "SLICE_SECONDS", 0)
    early = client.call("memory_search", query="marmot")
    assert early["indexing"] and not early["found"]
    monkeypatch.setattr(agent_calls, "SLICE_SECONDS", 0.5)
    for _ in range(300):
        with Memory() as memory:
            if (
                sum(totals.packs + totals.pins for totals in memory.store.catalog.activity.totals_by_brain().values())
                == 41
            ):
                break
        client.idle(0.05)
    assert machine.files_holding("marmot")
    assert "indexing" not in client.call("memory_search", query="marmot")


def test_while_another_process_writes_it_still_reads_and_says_why_it_cannot_write(machine, client, monkeypatch):
    machine.talk("The beaver")
    machine.run("sync")
    machine.talk("The marmot")
    monkeypatch.setattr(agent_calls, "WAIT_SECONDS", 0)
    monkeypatch.setattr(agent_calls, "SLICE_SECONDS", 0.05)
    monkeypatch.setattr(agent_access, "LOCK_SECONDS", 0.05)
    with Memory().store.lock.held():
        answer = client.call("memory_search", query="beaver")
        assert answer["found"] and answer["indexing"]
        assert "Try again shortly" in client.call("memory_pin", text="x")["error"]
