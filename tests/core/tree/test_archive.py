"""Moving notes to the archive and back."""

import shutil

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from app.core.errors import UserError
from app.core.system import files, platform
from app.core.tree import editing, hooks, stamps, usage
from app.core.tree.markdown import headings, sections
from app.core.tree.scanning import Scan

HEADER = "# Mine\r\n\r\n"
OLD_NOTE = "## [P2] Old\r\n<!-- TTL: 30d -->\r\n\r\nmarmalade\r\n\r\n"
KEPT_NOTE = "## [P0] Kept\r\n\r\nx"
WHOLE_FILE = HEADER + OLD_NOTE + KEPT_NOTE

# A value that is listed twice is drawn more often.
HEADING_LINES = ["## [P2] Same", "## [P2] Same", "## 【p1】标题", "## No priority", "##", "  ## Indented", "# Part"]
MARKUP_LINES = ["### Deeper", "<!-- TTL: 30d -->", "```", "~~~", "<!--", "-->", "---"]
TEXT_LINES = ["key: value", "text", "- item", "", "", "  "]
LINE_ENDINGS = ["\n", "\n", "\r\n", "\r"]
FILE_STARTS = ["", "\ufeff", "---\ntitle: x\n---\n"]


@st.composite
def any_markdown(draw):
    random_line = st.text(st.characters(codec="utf-8"), max_size=6)
    line = st.sampled_from(HEADING_LINES + MARKUP_LINES + TEXT_LINES) | random_line
    text = draw(st.sampled_from(FILE_STARTS))
    for content in draw(st.lists(line, min_size=3, max_size=16)):
        text += content + draw(st.sampled_from(LINE_ENDINGS))
    return text + draw(line)


@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(text=any_markdown(), choices=st.data())
def test_archiving_and_restoring_gives_back_the_same_bytes(tree, monkeypatch, text, choices):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    shutil.rmtree(tree.folder / "memory", ignore_errors=True)
    tree.file.write_bytes(text.encode())
    store = tree.store
    workspace = tree.workspace
    first_scan = Scan(store, workspace)
    # An underlined heading gains a blank line if the note above it leaves. That has a test of its own.
    found_headings = headings.find_headings(sections.with_lf_endings(text.removeprefix(sections.BOM)))
    assume(not any(heading.is_underlined for heading in found_headings))
    histories = {event.id: [event] for event in first_scan.unlogged_events()}

    shuffled_ids = choices.draw(st.permutations(list(first_scan.notes)))
    ids = shuffled_ids[: choices.draw(st.integers(1, 4))]
    # Some of the notes are archived together, and the rest one by one.
    count_together = choices.draw(st.integers(0, len(ids)))
    batches = [[id] for id in ids[count_together:]]
    if count_together:
        batches.insert(0, ids[:count_together])

    with monkeypatch.context() as patch:
        # A real event log would carry over from one example to the next.
        patch.setattr("app.core.tree.events.histories", lambda *_arguments: dict(histories))
        for batch in batches:
            editing.move_to_archive(Scan(store, workspace), "MEMORY.md", batch)
        archived_positions = {first_scan.notes[id].position for id in ids}
        pieces = first_scan.files["MEMORY.md"]
        kept_texts = [piece.text for position, piece in enumerate(pieces) if position not in archived_positions]
        assert tree.text() == "".join(kept_texts)

        for id in choices.draw(st.permutations(ids)):
            scan = Scan(store, workspace)
            editing.put_back(scan, scan.notes[id].archived)
    assert tree.text() == text
    assert not list(tree.folder.glob("memory/archive/*"))


@pytest.fixture
def faded_id(tree):
    """Write WHOLE_FILE, wait until OLD_NOTE has faded, and return its id."""
    tree.write(WHOLE_FILE)
    tree.wait(days=100)
    return tree.note("Old").id


@pytest.mark.parametrize(("action", "confidence"), [(usage.restore, 0.7), (usage.use, 0.7), (usage.confirm, 0.95)])
def test_an_archived_note_is_found_and_can_be_brought_back(tree, faded_id, action, confidence):
    tree.file.chmod(0o640)
    hooks.daily(tree.store)
    assert tree.text() == HEADER + KEPT_NOTE
    assert 'extract: "marmalade"' in tree.text(tree.note("Old").file)
    assert [(hit.id, hit.archived) for hit in tree.search("marmalade")] == [(faded_id, True)]

    restored = tree.record(action, faded_id)
    assert restored.confidence == confidence
    assert restored.archived is False
    assert tree.text() == WHOLE_FILE
    assert tree.cleanup() == []
    assert platform.WINDOWS or tree.file.stat().st_mode & 0o777 == 0o640


def test_restoring_creates_a_missing_file(tree, faded_id):
    tree.cleanup()
    tree.file.unlink()
    tree.record(usage.restore, faded_id)
    assert tree.text() == OLD_NOTE


def test_a_note_pasted_back_by_hand_is_restored(tree, faded_id):
    tree.cleanup()
    notes = tree.write(WHOLE_FILE)
    assert len(notes) == 2
    assert tree.note(faded_id).confidence == 0.7
    assert tree.cleanup() == []


@pytest.mark.parametrize(("module", "step"), [(files, "write_atomically"), (platform, "replace")])
def test_an_edit_made_meanwhile_is_kept(tree, faded_id, monkeypatch, module, step):
    typed_text = "\r\n## Typed meanwhile\r\ny"
    pending_edits = [typed_text]
    real_step = getattr(module, step)

    def edit_before_step(path, data_or_target, **options):
        is_for_main_file = path.parent == tree.folder if module is files else data_or_target == tree.file
        if pending_edits and is_for_main_file:
            with tree.file.open("ab") as file:
                file.write(pending_edits.pop().encode())
        return real_step(path, data_or_target, **options)

    monkeypatch.setattr(module, step, edit_before_step)
    assert tree.cleanup() == [faded_id]
    assert tree.text() == HEADER + KEPT_NOTE + typed_text


def test_a_note_stays_if_the_archive_cannot_be_written(tree, faded_id):
    (tree.folder / "memory").write_text("a file")
    with pytest.raises(OSError, match="memory"):
        tree.cleanup()
    assert tree.text() == WHOLE_FILE


def test_a_read_only_file_is_left_alone(tree, faded_id):
    tree.file.chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        tree.cleanup()
    hooks.daily(tree.store)
    assert tree.text() == WHOLE_FILE
    assert len(tree.problems()) == 1


def test_an_archive_file_cannot_name_a_file_elsewhere(tree, faded_id):
    tree.cleanup()
    archive_file = tree.folder / tree.note("Old").file
    archive_file.write_bytes(archive_file.read_bytes().replace(b'"MEMORY.md"', b'"../other.md"'))
    stamps.mark_stale(tree.store, tree.workspace)
    assert [problem.path for problem in tree.problems()] == [str(archive_file)]
    with pytest.raises(UserError, match="No note"):
        tree.record(usage.restore, faded_id)
