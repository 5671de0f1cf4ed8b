import pytest

from app.core.tree import usage

PORT = "The staging server listens on port 8188 behind the office proxy."
BACKUP = "Keep seven nightly backups, compressed with zstd at level three."


def ids(notes):
    return {note.text: note.id for note in notes}


@pytest.mark.parametrize(
    "changed",
    [
        f"## [P1] Another title\n{PORT}\n",
        "## [P2] Port\nSomething else entirely.\n",
        f"## Staging port\n{PORT.replace('8188', '8189')}\n",
        f"\ufeff## New\nnew\r\n## [P2] Port\r\n{PORT}",
    ],
)
def test_an_edit_keeps_the_id(grove, changed):
    (note,) = grove.write(f"## [P2] Port\n{PORT}\n")
    assert note.id in ids(grove.write(changed)).values()


def test_another_note_in_the_same_place_is_new(grove):
    (note,) = grove.write(f"## Port\n{PORT}\n")
    assert grove.write(f"## Backups\n{BACKUP}\n")[0].id != note.id


def test_equal_titles_swapped_and_edited(grove):
    before = ids(grove.write(f"## Same\n{PORT}\n## Same\n{BACKUP}\n"))
    after = ids(grove.write(f"## Same\n{BACKUP} Yes.\n## Same\n{PORT} No.\n"))
    assert after == {f"{PORT} No.": before[PORT], f"{BACKUP} Yes.": before[BACKUP]}


def test_cut_and_paste_into_another_file(grove):
    (note,) = grove.write(f"## [P2] Port\n{PORT}\n")
    grove.do(usage.use, note.id)
    assert grove.write("") == []
    (moved,) = grove.write(f"## [P2] Port\n{PORT}\n", "memory/网络.md")
    assert (moved.id, moved.confidence, moved.file) == (note.id, 0.78, "memory/网络.md")


def test_a_file_that_cannot_be_read_for_a_while(grove):
    (note,) = grove.write("## 端口\n八一八八\n")
    grove.file.write_bytes("## 端口\n八一八八\n".encode("gbk"))
    assert "UTF-8" in grove.scan().problems[0].reason
    grove.wait(2)
    assert grove.write("## 端口\n八一八九\n")[0].id == note.id


def test_an_emptied_cache_changes_nothing(grove):
    notes = grove.write(f"## [P2] A\n{PORT}\n## [P1] Twin\nx\n## [P1] Twin\nx\n")
    grove.do(usage.use, notes[2].id)
    grove.write(f"## [P2] B\n{PORT}\n## [P1] Twin\nx\n## [P1] Twin\nx\n")
    grove.wait(120)
    grove.cleanup()
    before = sorted(grove.notes(), key=lambda note: note.id)
    grove.empty_cache()
    assert sorted(grove.notes(), key=lambda note: note.id) == before


def test_two_machines_share_a_tree_with_a_log_each(plant):
    first = plant(machine="first")
    second = plant(machine="second")
    (note,) = first.write(f"## [P2] Port\n{PORT}\n")
    assert second.notes()[0].id == note.id
    first.do(usage.use, note.id)
    second.do(usage.use, note.id)
    assert first.note("Port").confidence == second.note("Port").confidence == 0.86
    assert len(list(first.folder.glob(".memory-calendar/tree/*"))) == 2
