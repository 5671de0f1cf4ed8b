import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.core.errors import UserError
from app.core.system import files, platform
from app.core.tree import editing, hooks, stamps, usage
from app.core.tree.scanning import Scan

LINES = st.sampled_from(
    [
        *(
            "## [P2] Same",
            "## [P2] Same",
            "## 【p1】标题",
            "## No priority",
            "##",
            "# Part",
            "### Deeper",
            "",
            "",
            "  ",
        ),
        *("<!-- TTL: 30d -->", "```", "~~~", "<!--", "-->", "---", "key: value", "text", "- item", "  ## Indented"),
    ]
) | st.text(st.characters(codec="utf-8"), max_size=6)
FILES = st.builds(
    lambda mark, lines, last: mark + "".join(line + ending for line, ending in lines) + last,
    st.sampled_from(["", "\ufeff", "---\ntitle: x\n---\n"]),
    st.lists(st.tuples(LINES, st.sampled_from(["\n", "\n", "\r\n", "\r"])), min_size=3, max_size=16),
    LINES,
)
TEXT = "# Mine\r\n\r\n## [P2] Old\r\n<!-- TTL: 30d -->\r\n\r\nmarmalade\r\n\r\n## [P0] Kept\r\n\r\nx"


@settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(text=FILES, choices=st.data())
def test_archiving_and_restoring_gives_back_the_same_bytes(grove, monkeypatch, text, choices):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    shutil.rmtree(grove.folder / "memory", ignore_errors=True)
    grove.file.write_bytes(text.encode())
    store = grove.store
    workspace = grove.workspace
    first = Scan(store, workspace)
    known = {event.id: [event] for event in first.unlogged_events()}
    with monkeypatch.context() as patch:  # in place of the log, which would carry over between examples
        patch.setattr("app.core.tree.events.histories", lambda *_arguments: dict(known))
        ids = choices.draw(st.permutations(list(first.notes)))[: choices.draw(st.integers(1, 4))]
        cut = choices.draw(st.integers(0, len(ids)))
        for batch in filter(None, [ids[:cut], *([id] for id in ids[cut:])]):
            editing.move_to_archive(Scan(store, workspace), "MEMORY.md", batch)
        pieces = first.files["MEMORY.md"]
        gone = {first.notes[id].position for id in ids}
        assert grove.text() == "".join(piece.text for n, piece in enumerate(pieces) if n not in gone)
        for id in choices.draw(st.permutations(ids)):
            notes = Scan(store, workspace)
            editing.put_back(notes, notes.notes[id].archived)
    assert grove.text() == text
    assert not list(grove.folder.glob("memory/archive/*"))


@pytest.fixture
def faded(grove):
    grove.write(TEXT)
    grove.wait(100)
    return grove.note("Old").id


@pytest.mark.parametrize(("action", "confidence"), [(usage.restore, 0.7), (usage.use, 0.7), (usage.confirm, 0.95)])
def test_revival(grove, faded, action, confidence):
    grove.file.chmod(0o640)
    hooks.daily(grove.store)
    assert grove.text() == "# Mine\r\n\r\n## [P0] Kept\r\n\r\nx"
    assert 'extract: "marmalade"' in (grove.folder / grove.note("Old").file).read_text("utf-8")
    assert [(hit.id, hit.archived) for hit in grove.search("marmalade")] == [(faded, True)]
    revived = grove.do(action, faded)
    assert (revived.confidence, revived.archived, grove.text(), grove.cleanup()) == (confidence, False, TEXT, [])
    assert platform.WINDOWS or grove.file.stat().st_mode & 0o777 == 0o640


def test_restoring_into_a_changed_or_missing_file(grove, faded):
    grove.cleanup()
    grove.file.unlink()
    grove.do(usage.restore, faded)
    assert grove.text() == "## [P2] Old\r\n<!-- TTL: 30d -->\r\n\r\nmarmalade\r\n\r\n"


def test_a_note_pasted_back_by_hand_is_restored(grove, faded):
    grove.cleanup()
    grove.write(TEXT)
    assert (len(grove.notes()), grove.note(faded).confidence, grove.cleanup()) == (2, 0.7, [])


@pytest.mark.parametrize("moment", ["write_atomically", "replace"])
def test_an_edit_made_meanwhile_is_kept(grove, faded, monkeypatch, moment):
    module = files if moment == "write_atomically" else platform
    real = getattr(module, moment)
    edits = ["\r\n## Typed meanwhile\r\ny"]

    def with_edit(first, second, **options):
        if edits and (second == grove.file or (module is files and first.parent == grove.folder)):
            with grove.file.open("ab") as file:
                file.write(edits.pop().encode())
        return real(first, second, **options)

    monkeypatch.setattr(module, moment, with_edit)
    assert grove.cleanup() == [faded]
    assert grove.text() == "# Mine\r\n\r\n## [P0] Kept\r\n\r\nx\r\n## Typed meanwhile\r\ny"


def test_a_note_stays_if_the_archive_cannot_be_written(grove, faded):
    (grove.folder / "memory").write_text("a file")
    with pytest.raises(OSError, match="memory"):
        grove.cleanup()
    assert grove.text() == TEXT


def test_a_read_only_file_is_left_alone(grove, faded):
    grove.file.chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        grove.cleanup()
    hooks.daily(grove.store)
    assert (grove.text(), len(grove.scan().problems)) == (TEXT, 1)


def test_an_archive_file_cannot_name_a_file_elsewhere(grove, faded):
    grove.cleanup()
    entry = grove.folder / grove.note("Old").file
    entry.write_bytes(entry.read_bytes().replace(b'"MEMORY.md"', b'"../other.md"'))
    stamps.mark_stale(grove.store, grove.workspace)
    assert [problem.path for problem in grove.scan().problems] == [str(entry)]
    with pytest.raises(UserError, match="No note"):
        grove.do(usage.restore, faded)
