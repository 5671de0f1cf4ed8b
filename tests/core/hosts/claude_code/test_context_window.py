"""When Claude Code's sessions get their checkpoints."""

import pytest

from app.core.hosts.claude_code.context_window import ContextWindow
from app.core.hosts.values import iso_time
from tests.support import ClaudeLog


@pytest.fixture
def log(machine):
    return ClaudeLog(machine, machine.workspace(), start=iso_time("2025-01-01T12:00:00Z"))


def use_tokens(log, *counts, model="claude-opus-5-6", **fields):
    for count in counts:
        log.add("user", "Go on")
        message = {"model": model, "usage": {"input_tokens": count}}
        log.add("assistant", "OK.", message=message, version="2.1.358", **fields)


def reasons(machine):
    machine.run("sync")
    return [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]]


@pytest.mark.parametrize(
    ("model", "version", "size"),
    [
        ("claude-opus-5-6", "2.1.358", 400_000),
        ("us.anthropic.claude-sonnet-5-v1:0", "2.1.339", 400_000),
        ("claude-opus-4-7[1m]", "2.1.358", 400_000),
        ("claude-opus-5", "2.1.337", 1_000_000),
        ("claude-opus-4-7", "2.1.116", 180_000),
        ("claude-opus-4-6[1m]", "2.1.358", 1_000_000),
        ("claude-sonnet-4-20250514", "2.1.358", 180_000),
        ("claude-3-7-sonnet-20250219", "1.0.24", 180_000),
        ("another-model", "2.1.358", 180_000),
    ],
)
def test_the_window_follows_from_the_model_and_the_version(model, version, size):
    assert ContextWindow().size(model, version, tokens=1000) == size


def test_a_window_that_was_outgrown_stays_large_until_the_model_changes():
    window = ContextWindow()
    window.size("claude-opus-4-6", "2.1.80", tokens=250_000)

    assert window.size("claude-opus-4-6", "2.1.80", tokens=30_000) == 1_000_000
    assert window.size("claude-haiku-4-5", "2.1.80", tokens=30_000) == 180_000


def test_all_checkpoints_come_before_the_compaction(machine, log):
    use_tokens(log, 150_000, 199_000)
    assert reasons(machine) == []
    use_tokens(log, 200_000, 280_000, 340_000)
    assert reasons(machine) == ["50", "70", "85"]


def test_a_large_window_that_was_asked_for_counts(machine, log):
    use_tokens(log, 190_000, model="claude-opus-4-6", requestedModel="claude-opus-4-6[1m]")
    assert reasons(machine) == []


@pytest.mark.parametrize(("trigger", "after"), [("auto", ["70"]), ("manual", [])])
def test_an_automatic_compaction_shows_the_real_window(machine, log, trigger, after):
    use_tokens(log, 90_000)
    log.add("system", "", subtype="compact_boundary", compactMetadata={"trigger": trigger, "preTokens": 100_000})
    use_tokens(log, 75_000)
    assert reasons(machine) == ["compaction", *after]


def test_the_setting_wins(machine, log):
    machine.run("config", "context-windows", "claude-opus-*=100000")
    use_tokens(log, 60_000)
    assert reasons(machine) == ["50"]
