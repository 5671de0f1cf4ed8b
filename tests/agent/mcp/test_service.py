"""How the service stores what is new, during calls and between them."""

import pytest

from app.core.operations import agent_access, agent_calls
from tests.agent.client import DirectClient


@pytest.fixture
def client(machine):
    machine.run("sync")
    with DirectClient(machine.workspace(), machine.clock) as client:
        yield client


def stored_packs(machine):
    """Count the packs without catching up, which would do the service's work for it."""
    with machine.memory() as memory:
        totals_by_brain = memory.store.catalog.activity.totals_by_brain()
    return sum(totals.packs for totals in totals_by_brain.values())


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
    assert early["indexing"]
    assert not early["found"]

    monkeypatch.setattr(agent_calls, "SLICE_SECONDS", 0.5)
    for _attempt in range(300):
        if stored_packs(machine) == 41:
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
    with machine.memory().store.lock.held():
        answer = client.call("memory_search", query="beaver")
        assert answer["found"]
        assert answer["indexing"]
        assert "Try again shortly" in client.call("memory_pin", text="x")["error"]
