"""Which files hold notes, and which symlinks are followed."""

import pytest

from app.core.errors import UserError
from app.core.operations import brains
from app.core.tree import agents, usage
from tests.support import git

PRIVATE_TEXT = "## Secret\nmarmalade\n"


def assert_not_read(tree):
    assert tree.notes() == []
    assert tree.search("marmalade") == []
    assert len(tree.problems()) == 1


def assert_not_written(tree, target):
    with pytest.raises(UserError, match="symlink"):
        tree.sediment("b")
    assert target.read_text("utf-8") == PRIVATE_TEXT


def test_a_symlink_is_written_through(tree, home):
    target = home / "vault.md"
    target.write_text("## A\na\n")
    tree.file.symlink_to(target)
    (tree.folder / "memory").mkdir()
    (tree.folder / "memory/again.md").symlink_to(tree.file)
    tree.sediment("b")
    assert tree.file.is_symlink()
    assert target.read_text("utf-8").count("## ") == 2
    assert len(tree.notes()) == 2


def test_a_symlink_to_another_workspaces_file_is_refused(tree, make_tree):
    other = make_tree("other")
    other.file.write_text(PRIVATE_TEXT)
    tree.file.symlink_to(other.file)
    assert_not_read(tree)
    assert_not_written(tree, other.file)


def test_a_symlink_to_another_workspaces_folder_is_refused(tree, make_tree):
    other = make_tree("other")
    other.file.write_text(PRIVATE_TEXT)
    (tree.folder / "memory").symlink_to(other.folder)
    assert_not_read(tree)
    assert other.file.read_text("utf-8") == PRIVATE_TEXT


def test_a_symlink_to_another_kind_of_file_is_refused(tree, home):
    target = home / ".profile"
    target.write_text(PRIVATE_TEXT)
    tree.file.symlink_to(target)
    assert_not_read(tree)
    assert_not_written(tree, target)


def test_a_tracked_symlink_out_of_the_workspace_is_refused(tree, home):
    target = home / "private.md"
    target.write_text(PRIVATE_TEXT)
    tree.file.symlink_to(target)
    git(tree.folder, "init", "-q")
    git(tree.folder, "add", "MEMORY.md")
    assert_not_read(tree)
    assert_not_written(tree, target)


@pytest.mark.parametrize("name", ["memory/research/trains.md", "memory/研究 笔记/2027/夜车.MD", "memory/issues/why.md"])
def test_a_note_in_a_subfolder_is_found_archived_and_restored(tree, name):
    text = "## [P2] Night trains\nvicuna\n"
    (note,) = tree.write(text, name)
    assert note.file == name
    assert [hit.id for hit in tree.search("vicuna")] == [note.id]
    tree.wait(days=200)
    assert tree.cleanup() == [note.id]
    assert tree.text(name) == ""
    tree.record(usage.restore, note.id)
    assert tree.text(name) == text


@pytest.mark.parametrize(
    "name",
    [
        "memory/.trash/old.md",
        "memory/tool/node_modules/package/README.md",
        "memory/archive/note-0123456789ab (conflicted copy).md",
        "docs/memory/other.md",
    ],
)
def test_other_markdown_holds_no_notes(tree, name):
    assert tree.write(PRIVATE_TEXT, name) == []
    assert tree.problems() == []


def test_a_symlink_to_a_folder_is_not_followed_inside_memory(tree):
    tree.write("## A\na\n", "memory/topic/a.md")
    (tree.folder / "memory/topic/loop").symlink_to(tree.folder / "memory")
    assert [note.file for note in tree.notes()] == ["memory/topic/a.md"]


def test_a_workspace_inside_memory_is_not_read_while_it_has_a_tree_or_is_muted(make_tree):
    inner = make_tree("project/memory/diary")
    outer = make_tree("project")
    assert outer.write(PRIVATE_TEXT, "memory/diary/2027/may.md") == []
    agents.stop(inner.store, inner.workspace)
    assert len(outer.notes()) == 1
    brains.set_muted(inner.memory, inner.scope, True)
    assert outer.notes() == []


def test_the_users_own_file_in_the_archive_is_found_and_never_changed(tree):
    name = "memory/archive/2025.md"
    text = "## [P2] Old\nvicuna\n"
    (note,) = tree.write(text, name)
    assert [(hit.id, hit.archived) for hit in tree.search("vicuna")] == [(note.id, True)]
    tree.wait(days=200)
    assert tree.cleanup() == []
    with pytest.raises(UserError, match="by hand"):
        tree.record(usage.restore, note.id)
    assert tree.text(name) == text
