"""Which files hold notes, and which symlinks are followed."""

import pytest

from app.core.errors import UserError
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
