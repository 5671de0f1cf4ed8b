"""What the tools' answers hold, how large they are, and how they are paged."""

import json
from collections import defaultdict

import pytest

from tests.agent.client import MAX_ANSWER_BYTES, DirectClient
from tests.support import DAY

FILLER = "这是一段很长的中文说明，用来把回答撑大。"
# 1 January 2026 at noon UTC, in milliseconds.
START = 1_767_268_800_000


@pytest.fixture
def client(machine):
    machine.run("sync")
    with DirectClient(machine.workspace(), machine.clock) as client:
        yield client


def all_entries(pages, key):
    """Return the list that each page has under `key`, joined into one."""
    entries = []
    for page in pages:
        entries += page[key]
    return entries


def matches_per_snippet(answer_text, word):
    return [hit["snippet"].count(word) for hit in json.loads(answer_text)["hits"]]


def test_a_search_fits_by_shorter_snippets_that_still_show_the_match(machine, client):
    for number in range(20):
        prompt = f"{FILLER * 9}冰锥{FILLER * 9}"
        reply = f"{FILLER * 9}冰锥{number}{FILLER * 20}"
        machine.talk(prompt, reply, id=f"{number:036}")  # The id is as long as a real session's.

    default = client.text("memory_search", query="仔细找找冰锥")
    assert default.startswith('{"found":true')
    assert len(default) <= 4000
    assert len(default.encode()) <= MAX_ANSWER_BYTES
    assert matches_per_snippet(default, "冰锥") == [2] * 10

    deep = client.text("memory_search", query="冰锥", deep=True)
    assert len(deep) > len(default)
    assert len(deep.encode()) <= MAX_ANSWER_BYTES
    assert matches_per_snippet(deep, "冰锥") == [2] * 10

    largest = client.text("memory_search", query="冰锥", limit=20)
    assert matches_per_snippet(largest, "冰锥") == [2] * 20


def test_long_texts_come_whole_over_pages_and_larger_limits_are_honoured(machine, client):
    reply = FILLER * 700
    machine.talk("冰锥" + FILLER * 9, reply)
    pack_id = client.call("memory_search", query="冰锥")["hits"][0]["packageId"]
    for tool, key in (("memory_read", "messages"), ("memory_expand", "events")):
        _prompt, *reply_parts = all_entries(client.pages(tool, packageId=pack_id), key)
        assert "".join(part["text"] for part in reply_parts) == reply

    thorough = client.call("memory_read", packageId=pack_id, intensity=3)
    assert sum(len(message["text"]) for message in thorough["messages"]) == 12_000
    assert client.call("memory_read", packageId=pack_id, chars=20_000)["next"] is None
    assert client.call("memory_expand", packageId=pack_id, maxChars=50_000)["next"] is None


def test_pins_come_over_pages(client):
    texts = [f"{number}{FILLER * 10}" for number in range(25)]
    texts.append(FILLER * 500)  # This one alone takes several pages.
    pinned = {}
    for text in texts:
        id = client.call("memory_pin", text=text)["id"]
        pinned[id] = text

    listed = defaultdict(str)
    for part in all_entries(client.pages("memory_pins"), "pins"):
        listed[part["id"]] += part["text"]
    assert listed == pinned
    assert len(client.call("memory_pins", query="1", limit=50)["pins"]) == 12


def test_a_timeline_comes_over_pages_even_within_one_period(machine, client, monkeypatch):
    monkeypatch.setattr("app.agent.mcp.answer_limits.ENTRY_BYTES", 250)
    for _session in range(12):
        machine.talk("Hello", start=START)
    for days in (37, 38, 39):
        machine.talk("Hello", start=START + days * DAY)

    pages = client.pages("memory_timeline")
    assert len(pages) > 2
    paged_periods = all_entries(pages, "periods")
    whole_periods = machine.ask("timeline", "-w", machine.workspace())["periods"]
    assert all_entries(paged_periods, "packs") == all_entries(whole_periods, "packs")


def test_a_linked_brain_gives_only_its_packs_text_and_nothing_once_muted(machine, client):
    other = machine.session("other")
    other.user("The marmot")
    other.assistant("Yes.", reasoning="private thoughts")
    machine.run("brain", "link", machine.workspace("other"), "-w", machine.workspace(), "--yes")
    pack_id = client.call("memory_search", query="marmot")["hits"][0]["packageId"]
    events = client.call("memory_expand", packageId=pack_id)["events"]
    assert [event["text"] for event in events] == ["The marmot", "Yes."]

    # A muted brain's pack is refused in the same words as one that does not exist.
    machine.run("mute", "-w", machine.workspace("other"))
    unknown_id_error = client.call("memory_read", packageId="nothing")["error"]
    assert client.call("memory_read", packageId=pack_id)["error"] == unknown_id_error.replace("nothing", pack_id)
    assert client.call("memory_timeline")["periods"] == []


def test_an_inactive_workspace_says_so(machine, client):
    machine.run("brain", "unlink", machine.workspace(), "-w", machine.workspace(), "--yes")
    assert client.call("memory_search", query="x")["reason"] == "inactive"
    assert "not linked" in client.call("memory_pins")["error"]
