"""Following the logs, with and without file events."""

import threading
import time

import pytest

from app.core.operations import following
from app.core.operations.following import Follower
from app.core.recording import backlog, watcher
from app.core.system import polling


def next_checkpoint_reasons(reports):
    """Wait for a report that announces checkpoints, and return their reasons."""
    announcement = next(report for report in reports if report.checkpoints)
    return [checkpoint.reason for checkpoint in announcement.checkpoints]


@pytest.mark.parametrize("events", ["delivered", "refused", "silent"])
def test_following_stores_each_turn_and_announces_only_fresh_checkpoints(machine, monkeypatch, events):
    def refuse(*_arguments, **_options):
        raise OSError(28, "inotify watch limit reached")

    if events == "refused":
        monkeypatch.setattr(watcher.Observer, "schedule", refuse)
    elif events == "silent":
        monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda *_arguments: None)
    monkeypatch.setattr(backlog, "CHEAP_SCAN_SECONDS", 0)
    monkeypatch.setattr(following, "TICK_SECONDS", 0.05)
    machine.run("sync")
    with machine.memory() as memory:
        follower = Follower(memory)
        deadline = threading.Timer(30, follower.stop)
        deadline.start()
        reports = follower.reports()
        assert next(reports).messages == 0
        machine.session(days_ago=3).turn("old", "news", pressure=0.6)  # the log folder appears only now
        first_with_messages = next(report for report in reports if report.messages)
        assert first_with_messages.checkpoints == []
        machine.session(days_ago=0).turn("new", "turn", pressure=0.6)
        assert next_checkpoint_reasons(reports) == ["50"]
        machine.run("checkpoint", "-w", machine.workspace())
        assert next_checkpoint_reasons(reports) == ["manual"]
        deadline.cancel()
        reports.close()


@pytest.mark.parametrize("jump_seconds", [3600, -3600])
def test_a_check_is_due_at_once_after_sleep_or_a_clock_change(monkeypatch, jump_seconds):
    interval = polling.PollInterval(30, 60)
    later = time.time() + jump_seconds
    interval.use_shortest_pause()
    assert not interval.is_due
    monkeypatch.setattr(polling.time, "time", lambda: later)
    assert interval.is_due
