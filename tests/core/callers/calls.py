"""Helpers for tests in which a DSH session calls a memory tool."""

from contextlib import contextmanager

from app.core.hosts import caller_rule
from tests.agent.client import DirectClient
from tests.support import now

PINS_TOOL = "mcp__memory__memory_pins"


@contextmanager
def client_for_two_workspaces(machine, monkeypatch):
    """The workspaces "a" and "b" each have one pin, so a list of pins shows which one a call was answered from."""
    monkeypatch.setattr(caller_rule, "MAX_WAIT_SECONDS", 0.1)
    for name in ("a", "b"):
        machine.run("pin", f"of {name}", "-w", machine.workspace(name))
    machine.run("sync")
    with DirectClient() as client:
        yield client


def log_call(log, tool=PINS_TOOL, ms_ago=0, **arguments):
    """Log a call as DSH does before it sends one, and return its id."""
    log.user("Go on.")
    log.time = now() - ms_ago
    return log.call(tool, arguments)


def ask_for_pins(client, **arguments):
    """Return the texts of the caller's pins, or the reason why the call was refused."""
    answer = client.call("memory_pins", **arguments)
    return answer.get("error") or [pin["text"] for pin in answer["pins"]]
