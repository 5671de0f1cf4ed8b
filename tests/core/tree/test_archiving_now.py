"""Archiving one note on request."""

from itertools import permutations

import pytest

from app.core.errors import UserError
from app.core.operations.tree.notes import archive_note, restore_note

PIECES = [
    "Loose words at the top.\r\n\r\n",
    "## [P0] Moon\r\n<!-- TTL: never -->\r\nIt is cheese.\r\n\r\n",
    "## P2 instance pricing\r\nCheap.\r\n\r\n",
    "## Tides\r\nTwice a day.",
]


def archive(tree, id):
    return archive_note(tree.memory, tree.scope, id)


@pytest.mark.parametrize("position", range(len(PIECES)))
def test_any_note_moves_alone_and_comes_back_exactly(tree, position):
    note = tree.write("".join(PIECES))[position]
    archived = archive(tree, note.id)
    assert (archived.id, archived.archived, archived.stage) == (note.id, True, "soil")
    assert tree.text() == "".join(PIECES[:position] + PIECES[position + 1 :])
    assert tree.text(archived.file).endswith(PIECES[position])
    tree.empty_cache()
    assert [hit.archived for hit in tree.search(note.text) if hit.id == note.id] == [True]
    assert not restore_note(tree.memory, tree.scope, note.id).archived
    assert tree.text() == "".join(PIECES)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_archiving_does_not_change_the_restored_file(tree, order):
    notes = tree.write("".join(PIECES))
    for change in (archive_note, restore_note):
        for position in order:
            change(tree.memory, tree.scope, notes[position].id)
    assert tree.text() == "".join(PIECES)


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("\n---\nNever push to main.\n", "MEMORY.md:4: .* a rule"),
        ("```sh\nmake\n", "MEMORY.md:3: .* code fence"),
        ("### [P0] Never push\n", "MEMORY.md:3: .* priority or a TTL of its own"),
    ],
)
def test_a_note_with_an_unclear_end_stays(tree, rest, reason):
    text = f"## P2 moon facts\nIt is cheese.\n{rest}"
    [note] = tree.write(text)
    with pytest.raises(UserError, match=reason):
        archive(tree, note.id)
    assert tree.text() == text
    assert not (tree.folder / "memory").exists()


def test_lines_typed_below_a_sedimented_note_keep_it_in_its_file(tree):
    id = tree.sediment("The moon is cheese.").id
    tree.write(tree.text() + "Never push to main.\n")
    with pytest.raises(UserError, match="added below the note later"):
        archive(tree, id)


def test_a_note_without_a_heading_does_not_return_below_other_text(tree):
    [note] = tree.write("The moon is cheese.\n")
    archive(tree, note.id)
    tree.write("Ferries leave at nine.\n")
    with pytest.raises(UserError, match="no heading"):
        restore_note(tree.memory, tree.scope, note.id)
    tree.write("## Ferries\nThey leave at nine.\n")
    restore_note(tree.memory, tree.scope, note.id)
    assert tree.text() == "The moon is cheese.\n## Ferries\nThey leave at nine.\n"


def test_the_command_says_why_it_archives_nothing(machine):
    main = ("-w", machine.workspace())
    other = ("-w", machine.workspace("other"))
    for where in (main, other):
        machine.run("tree", "init", "--yes", *where)
    id = machine.ask("tree", "sediment", "--content", "The moon is cheese.", *main)["id"]

    def refusal(id, where):
        return machine.run("tree", "archive", id, *where, code=1).err

    assert "No note has the id" in refusal("note-0", main)
    assert "No note has the id" in refusal(id, other)
    machine.run("brain", "link", machine.workspace(), "--yes", *other)
    assert "linked workspace" in refusal(id, other)
    machine.run("mute", *main)
    assert "muted" in refusal(id, main)
    machine.run("unmute", *main)
    assert machine.run("tree", "archive", id, *main).out == f"Archived {id}: The moon is cheese\n"
    assert "in the archive already" in refusal(id, main)
