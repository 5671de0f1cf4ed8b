"""Tools accept what models commonly send, and explain what is wrong with the rest."""

import pytest

from tests.agent.client import DirectClient


@pytest.fixture
def client(machine):
    machine.run("sync")
    with DirectClient(machine.workspace(), machine.clock) as client:
        yield client


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("search", {}, "as query, or a filter"),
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
    assert hint in error
    assert len(error) < 600


def test_what_models_commonly_send_is_accepted(client):
    id = client.call("memory_pin", text="Port 8188", tags="网络")["id"]
    client.call("memory_pin", text="Port 8188", tags='["a", "b"]')
    assert client.call("memory_pins")["pins"][0]["tags"] == ["网络", "a", "b"]

    found = client.call("memory_search", query=8188, limit="3", deep="true", intensity=None, to="")
    assert found["intensity"] == 3
    assert found["hits"][0]["id"] == id
    assert client.call("memory_read", id=id, cursor=0, chars=100.0)["messages"][0]["text"] == "Port 8188"

    assert client.call("memory_unpin", id=id) == {"id": id}
    assert client.call("memory_pins") == {"pins": [], "next": None}
