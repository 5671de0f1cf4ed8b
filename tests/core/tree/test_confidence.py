"""How a note's confidence rises with use and falls with time."""

import errno
from datetime import timedelta

import pytest

from app.core.errors import UserError
from app.core.operations import brains
from app.core.tree import usage


@pytest.mark.parametrize(
    ("header", "last_day"),
    [
        ("## [P2] A", 110),
        ("## [P1] A", 160),
        ("## [P2] A\n<!-- TTL: 30d -->", 80),
        ("## [P1] A\n<!-- TTL: 90d -->", 190),
    ],
)
def test_a_note_is_archived_after_its_last_day_at_the_threshold(tree, header, last_day):
    (note,) = tree.write(f"{header}\ntext\n")
    assert note.archive_on == tree.memory.clock.today() + timedelta(days=last_day + 1)

    tree.wait(days=last_day)
    assert tree.note("A").confidence == 0.3
    assert tree.note("A").stage == "withered"
    assert tree.cleanup() == []

    tree.wait(days=1)
    assert tree.note("A").stage == "soil"
    assert tree.cleanup(dry_run=True) == [note.id]
    assert tree.note("A").archived is False
    assert tree.cleanup() == [note.id]
    assert tree.note("A").archived is True
    assert tree.text() == ""

    tree.wait(days=1000)
    assert tree.note("A").confidence == 0.05


def test_what_never_decays(tree):
    core_note = "## [P0] A\n<!-- TTL: 1d -->\n"
    ttl_never = "## [P2] B\n<!-- TTL: never -->\n"
    no_priority = "## C\n"
    unreadable_ttl = "## [P2] D\r\n\r\n<!-- TTL: soon -->"
    tree.write(core_note + ttl_never + no_priority + unreadable_ttl)
    tree.wait(days=5000)
    assert [note.confidence for note in tree.notes()] == [0.7] * 4
    (problem,) = tree.problems()
    assert problem.path == str(tree.file)
    assert problem.reason.startswith("MEMORY.md:8:")
    assert tree.cleanup() == []

    tree.write("## D\n")
    assert tree.problems() == []


def test_boosts_restart_the_grace_period(tree):
    (note,) = tree.write("## [P2] Port\n<!-- TTL: 30d -->\nmarmalade\n")
    tree.wait(days=40)
    assert tree.search("marmalade", submitted=False)[0].confidence == 0.62
    assert tree.note("Port").confidence == 0.62

    tree.search("marmalade")
    tree.wait(days=30)
    assert tree.note("Port").confidence == 0.65
    assert tree.record(usage.use, note.id).confidence == 0.73
    assert tree.record(usage.restore, note.id).confidence == 0.73
    assert tree.record(usage.confirm, note.id).confidence == 0.95
    assert tree.record(usage.use, note.id).confidence == 1


def test_an_edit_restarts_the_grace_period_and_rewrites_no_history(tree):
    tree.write("## [P0] A\na\n## [P2] B\nb\n")
    tree.wait(days=70)
    tree.write("## [P2] A\na\n## [P2] B\nb, corrected\n")
    tree.wait(days=61)
    assert [note.confidence for note in tree.notes()] == [0.692, 0.612]


def test_rates_are_settings(tree):
    with tree.store.settings_file.edit() as settings:
        settings.tree.grace_days = 1
        settings.tree.decay_p2 = 0.1
        settings.tree.threshold = 0.5
    (note,) = tree.write("## [P2] A\n")
    tree.wait(days=4)
    assert tree.note("A").confidence == 0.4
    assert tree.cleanup() == [note.id]


def test_a_muted_workspace_stores_and_gains_nothing(tree):
    (note,) = tree.write("## [P2] A\nmarmalade\n")
    brains.set_muted(tree.memory, tree.scope, True)
    (log,) = tree.event_logs()
    log_before = log.read_bytes()

    assert len(tree.write("## [P2] A\nmarmalade\n## B\nb\n")) == 2
    assert tree.search("marmalade") == []
    with pytest.raises(UserError, match="muted"):
        usage.use(tree.store, [tree.workspace], note.id)
    with pytest.raises(UserError, match="muted"):
        tree.sediment("x")
    with pytest.raises(UserError, match="muted"):
        tree.cleanup()
    assert log.read_bytes() == log_before


def test_a_hit_needs_no_lock_and_survives_a_log_that_was_cut_off(tree):
    tree.write("## [P2] A\nmarmalade\n")
    (log,) = tree.event_logs()
    log.write_bytes(log.read_bytes() + b'{"id":"note-')
    tree.memory.catch_up()
    with tree.store.lock.held():
        assert len(tree.search("marmalade")) == 1
    assert tree.note("A").confidence == 0.73
    assert b"marmalade" not in log.read_bytes()


def test_a_hit_that_cannot_be_recorded_is_still_a_hit(tree, monkeypatch):
    tree.write("## A\nmarmalade\n")

    def full_disk(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("app.core.tree.events._open_private", full_disk)
    assert len(tree.search("marmalade")) == 1
