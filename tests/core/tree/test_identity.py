"""A note keeps its id when it is edited or moved."""

from operator import attrgetter

import pytest

from app.core.tree import usage

PORT = "The staging server listens on port 8188 behind the office proxy."
BACKUP = "Keep seven nightly backups, compressed with zstd at level three."


def ids_by_text(notes):
    return {note.text: note.id for note in notes}


@pytest.mark.parametrize(
    "edited_file",
    [
        f"## [P1] Another title\n{PORT}\n",
        "## [P2] Port\nSomething else entirely.\n",
        f"## Staging port\n{PORT.replace('8188', '8189')}\n",
        f"\ufeff## New\nnew\r\n## [P2] Port\r\n{PORT}",
    ],
)
def test_an_edit_keeps_the_id(tree, edited_file):
    (original,) = tree.write(f"## [P2] Port\n{PORT}\n")
    assert original.id in [note.id for note in tree.write(edited_file)]


def test_another_note_in_the_same_place_is_new(tree):
    (original,) = tree.write(f"## Port\n{PORT}\n")
    (replacement,) = tree.write(f"## Backups\n{BACKUP}\n")
    assert replacement.id != original.id


def test_notes_with_equal_titles_keep_their_ids_when_swapped_and_edited(tree):
    before = ids_by_text(tree.write(f"## Same\n{PORT}\n## Same\n{BACKUP}\n"))
    after = ids_by_text(tree.write(f"## Same\n{BACKUP} Yes.\n## Same\n{PORT} No.\n"))
    assert after == {f"{PORT} No.": before[PORT], f"{BACKUP} Yes.": before[BACKUP]}


def test_cut_and_paste_into_another_file_keeps_the_id_and_the_confidence(tree):
    (note,) = tree.write(f"## [P2] Port\n{PORT}\n")
    tree.record(usage.use, note.id)
    assert tree.write("") == []
    (moved,) = tree.write(f"## [P2] Port\n{PORT}\n", "memory/网络.md")
    assert moved.id == note.id
    assert moved.confidence == 0.78
    assert moved.file == "memory/网络.md"


def test_a_file_that_cannot_be_read_for_a_while_keeps_its_ids(tree):
    (note,) = tree.write("## 端口\n八一八八\n")
    tree.file.write_bytes("## 端口\n八一八八\n".encode("gbk"))
    assert "UTF-8" in tree.problems()[0].reason
    tree.wait(days=2)
    (edited,) = tree.write("## 端口\n八一八九\n")
    assert edited.id == note.id


def test_an_emptied_cache_changes_nothing(tree):
    twins = "## [P1] Twin\nx\n## [P1] Twin\nx\n"
    second_twin = tree.write(f"## [P2] A\n{PORT}\n{twins}")[2]
    tree.record(usage.use, second_twin.id)
    tree.write(f"## [P2] B\n{PORT}\n{twins}")
    tree.wait(days=120)
    tree.cleanup()
    before = sorted(tree.notes(), key=attrgetter("id"))
    tree.empty_cache()
    assert sorted(tree.notes(), key=attrgetter("id")) == before


def test_two_machines_share_a_tree_with_a_log_each(make_tree):
    first = make_tree(machine="first", brain_in_project=True)
    second = make_tree(machine="second", brain_in_project=True)
    (note,) = first.write(f"## [P2] Port\n{PORT}\n")
    assert second.notes()[0].id == note.id
    first.record(usage.use, note.id)
    second.record(usage.use, note.id)
    assert first.note("Port").confidence == 0.86
    assert second.note("Port").confidence == 0.86
    assert len(first.event_logs()) == 2
