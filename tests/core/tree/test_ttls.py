"""A TTL that is only a default follows the priority. One that the person chose stays."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from app.core.results.tree import Draft
from app.core.tree import usage
from app.core.tree.cleanup import archive_now
from app.core.tree.sediment import edit

CHANGES = [
    ("P2", "30d", "P1", "90d"),
    ("P2", "30天", "P0", "never"),
    ("P1", "3mo", "P2", "30d"),
    ("P0", "never", "P2", "30d"),
    ("P2", "7d", "P1", "7d"),
    ("P1", "30d", "P0", "30d"),
    ("P1", "never", "P2", "never"),
    ("P2", "", "P1", None),
    ("P0", "soon", "P2", None),
]


def note_text(priority, ttl):
    label = f"[{priority}] " if priority else ""
    comment = f"<!-- TTL: {ttl} -->\n" if ttl else ""
    return f"## {label}Ferry\n{comment}\nIt leaves at nine.\n"


def edit_ferry(tree, chose_ttl=False, **changes):
    note = tree.note("Ferry")
    shown = Draft(title=note.title, priority=note.priority or "", ttl=note.ttl or "", text=note.text)
    edit(tree.store, tree.workspace, note.id, shown, replace(shown, **changes), chose_ttl=chose_ttl)
    return tree.note("Ferry")


@pytest.mark.parametrize(("old_priority", "old_ttl", "priority", "ttl"), CHANGES)
def test_a_priority_is_changed_here(tree, old_priority, old_ttl, priority, ttl):
    tree.write(note_text(old_priority, old_ttl))
    assert edit_ferry(tree, priority=priority).ttl == ttl
    assert tree.text() == note_text(priority, ttl or old_ttl)


@pytest.mark.parametrize(("old_priority", "old_ttl", "priority", "ttl"), CHANGES)
def test_a_priority_is_changed_by_hand(tree, old_priority, old_ttl, priority, ttl):
    tree.write(note_text(old_priority, old_ttl))
    [note] = tree.write(note_text(priority, old_ttl))
    assert note.ttl == ttl
    assert tree.text() == note_text(priority, old_ttl)
    tree.empty_cache()
    assert tree.notes() == [note]


def test_a_note_decays_by_the_new_default_and_cleanup_writes_only_that_down(tree):
    text = "\ufeff# Mine\r\n## [{}] Ferry\r\n<!--type: rule｜ttl：{} | by: me-->\r\nAt nine.\r\n## B\r\nb"
    tree.write(text.format("P2", "30天"))
    note = tree.write(text.format("P1", "30天"))[0]
    assert note.archive_on == tree.store.clock.today() + timedelta(days=191)
    tree.wait(10)
    tree.cleanup(dry_run=True)
    assert tree.text() == text.format("P1", "30天")
    tree.cleanup()
    assert tree.text() == text.format("P1", "90d")
    assert tree.note("Ferry").archive_on == note.archive_on
    assert tree.write(text.format("P1", "30d"))[0].ttl == "30d"


def test_cleanup_leaves_the_comment_in_a_read_only_file(tree):
    tree.write(note_text("P2", "30d"))
    tree.write(note_text("P1", "30d"))
    tree.file.chmod(0o444)
    assert tree.cleanup() == []
    assert tree.text() == note_text("P1", "30d")
    assert tree.note("Ferry").ttl == "90d"


def test_a_chosen_ttl_stays_after_it_has_equalled_a_default(tree):
    tree.write(note_text("P1", "30d"))
    assert tree.write(note_text("P2", "30d"))[0].ttl == "30d"
    assert edit_ferry(tree, text="At ten.").ttl == "30d"
    assert edit_ferry(tree, priority="P0").ttl == "30d"


def test_a_default_stays_one_through_several_changes(tree):
    tree.write(note_text("P2", "30d"))
    for priority, ttl in (("P1", "90d"), ("", "30d"), ("P0", "never"), ("P2", "30d"), ("P1", "90d")):
        assert tree.write(note_text(priority, "30d"))[0].ttl == ttl
    edit_ferry(tree, priority="")
    assert tree.text() == note_text("", "90d")
    assert edit_ferry(tree, priority="P2").ttl == "30d"


def test_a_ttl_that_is_changed_along_with_the_priority_is_chosen(tree):
    tree.write(note_text("P2", "30d"))
    assert tree.write(note_text("P1", "14d"))[0].ttl == "14d"
    tree.write(note_text("P2", "30d"))
    assert edit_ferry(tree, priority="P1", chose_ttl=True).ttl == "30d"
    assert edit_ferry(tree, priority="P0").ttl == "30d"


def test_the_ttl_in_effect_survives_the_archive(tree):
    tree.write(note_text("P2", "30d"))
    [note] = tree.write(note_text("P1", "30d"))
    assert archive_now(tree.store, tree.workspace, [tree.workspace], note.id).ttl == "90d"
    assert tree.record(usage.restore, note.id).ttl == "90d"
