"""How much of a log is read to find its open calls."""

import os

import pytest

from app.core.hosts.reading.lines import LineReader
from tests.core.callers.calls import ask_for_pins, log_call

pytestmark = pytest.mark.system_clock


def test_only_the_end_of_a_long_log_is_read(machine, client, monkeypatch):
    log = machine.session("a")
    for _ in range(40):
        log.result("earlier", os.urandom(50_000).hex())
    machine.run("sync")

    line_sizes = []
    real_batches = LineReader.batches

    def counting_batches(reader, start):
        for lines, position in real_batches(reader, start):
            line_sizes.extend(len(line) for line in lines)
            yield lines, position

    monkeypatch.setattr(LineReader, "batches", counting_batches)
    for _ in range(3):
        log_call(log)
        assert ask_for_pins(client) == ["of a"]
    assert sum(line_sizes) < 1_000_000


def test_a_call_larger_than_the_usual_tail_is_found(machine, client):
    text = os.urandom(49_000).hex()
    log_call(machine.session("a"), "mcp__memory__memory_pin", text=text)
    assert "id" in client.call("memory_pin", text=text)
