from datetime import timedelta

import pytest

from app.core.errors import UserError
from app.core.operations import brains
from app.core.operations.search import search
from app.core.tree import usage
from app.core.tree.sediment import sediment


@pytest.mark.parametrize(
    ("head", "last_day"),
    [("[P2] A", 110), ("[P1] A", 160), ("[P2] A\n<!-- TTL: 30d -->", 80), ("[P1] A\n<!-- TTL: 90d -->", 190)],
)
def test_the_last_day_at_the_threshold(grove, head, last_day):
    (note,) = grove.write(f"## {head}\ntext\n")
    assert note.archive_on == grove.memory.clock.today() + timedelta(days=last_day + 1)
    grove.wait(last_day)
    assert (grove.note("A").confidence, grove.note("A").stage, grove.cleanup()) == (0.3, "withered", [])
    grove.wait(1)
    assert (grove.note("A").stage, grove.cleanup(dry_run=True), grove.note("A").archived) == ("soil", [note.id], False)
    assert (grove.cleanup(), grove.note("A").archived, grove.text()) == ([note.id], True, "")
    grove.wait(1000)
    assert grove.note("A").confidence == 0.05


def test_what_never_decays(grove):
    grove.write(
        "## [P0] A\n<!-- TTL: 1d -->\n## [P2] B\n<!-- TTL: never -->\n## C\n## [P2] D\r\n\r\n<!-- TTL: soon -->"
    )
    grove.wait(5000)
    result = grove.scan()
    assert ([note.confidence for note in result.notes], grove.cleanup()) == ([0.7] * 4, [])
    assert [(p.path, p.reason[:12]) for p in result.problems] == [(str(grove.file), "MEMORY.md:8:")]
    grove.write("## D\n")
    assert grove.scan().problems == []


def test_boosts_restart_the_grace_period(grove):
    (note,) = grove.write("## [P2] Port\n<!-- TTL: 30d -->\nmarmalade\n")
    grove.wait(40)
    assert grove.search("marmalade", submitted=False)[0].confidence == grove.note("Port").confidence == 0.62
    grove.search("marmalade")
    grove.wait(30)
    assert grove.note("Port").confidence == 0.65
    assert grove.do(usage.use, note.id).confidence == 0.73
    assert grove.do(usage.restore, note.id).confidence == 0.73
    assert (grove.do(usage.confirm, note.id).confidence, grove.do(usage.use, note.id).confidence) == (0.95, 1)


def test_an_edit_restarts_the_grace_period_and_rewrites_no_history(grove):
    grove.write("## [P0] A\na\n## [P2] B\nb\n")
    grove.wait(70)
    grove.write("## [P2] A\na\n## [P2] B\nb, corrected\n")
    grove.wait(61)
    assert [note.confidence for note in grove.notes()] == [0.692, 0.612]


def test_rates_are_settings(grove):
    with grove.store.settings_file.edit() as settings:
        settings.tree.grace_days = 1
        settings.tree.decay_p2 = 0.1
        settings.tree.threshold = 0.5
    (note,) = grove.write("## [P2] A\n")
    grove.wait(4)
    assert (grove.note("A").confidence, grove.cleanup()) == (0.4, [note.id])


def test_a_muted_workspace_stores_and_gains_nothing(grove):
    (note,) = grove.write("## [P2] A\nmarmalade\n")
    brains.set_muted(grove.memory, grove.scope, True)
    (log,) = grove.folder.glob(".memory-calendar/tree/*")
    before = log.read_bytes()
    assert len(grove.write("## [P2] A\nmarmalade\n## B\nb\n")) == 2
    assert grove.search("marmalade") == []
    for refused in (
        lambda: usage.use(grove.store, [grove.workspace], note.id),
        lambda: sediment(grove.store, grove.workspace, "x"),
        grove.cleanup,
    ):
        with pytest.raises(UserError, match="muted"):
            refused()
    assert log.read_bytes() == before


def test_a_hit_needs_no_lock_and_survives_a_torn_log(grove):
    grove.write("## [P2] A\nmarmalade\n")
    (log,) = grove.folder.glob(".memory-calendar/tree/*")
    log.write_bytes(log.read_bytes() + b'{"id":"note-')
    grove.scan()
    with grove.store.lock.held():
        assert search(grove.memory, grove.scope, "marmalade").found
    assert grove.note("A").confidence == 0.73
    assert b"marmalade" not in log.read_bytes()


def test_a_hit_that_cannot_be_recorded_is_still_a_hit(grove, monkeypatch):
    grove.write("## A\nmarmalade\n")

    def full_disk(*_arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("app.core.tree.events._open_private", full_disk)
    assert len(grove.search("marmalade")) == 1
