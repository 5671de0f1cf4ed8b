"""What a person does with projects' folders."""

import shutil
import sys
import time
import uuid

import pytest

from tests.support import git

# Longer than a step of the clock that dates files.
FILE_CLOCK_SECONDS = 0.02
KINDS = ["plain", "empty repository", "repository", "with a remote"]
reuses_names = pytest.mark.skipif(
    sys.platform == "win32", reason="NTFS gives a folder the birth time of one that had its name in the last 15 seconds"
)


def let_file_clock_move():
    time.sleep(FILE_CLOCK_SECONDS)


def make_project(folder, kind="repository"):
    """Make a project of one of the `KINDS`, with a subfolder."""
    let_file_clock_move()
    (folder / "src").mkdir(parents=True)
    if kind != "plain":
        git(folder, "init", "--template=")
    if kind in ("repository", "with a remote"):
        git(folder, "commit", "--allow-empty", "-m", uuid.uuid4())
    if kind == "with a remote":
        git(folder, "remote", "add", "origin", f"https://example.invalid/team/{uuid.uuid4()}.git")
    return folder


def clone(source, folder):
    let_file_clock_move()
    git(source, "clone", "--template=", source, folder)
    (folder / "src").mkdir(exist_ok=True)
    return folder


def copy(source, folder):
    let_file_clock_move()
    return shutil.copytree(source, folder, ignore=shutil.ignore_patterns("worktrees"))


def rename(folder, new_folder):
    let_file_clock_move()
    new_folder.parent.mkdir(parents=True, exist_ok=True)
    return folder.rename(new_folder)


def move_to_another_disk(folder, new_folder):
    """That makes a new folder, which has only the content of the old one."""
    copy(folder, new_folder)
    delete(folder)
    return new_folder


def swap(one, other):
    parked = rename(one, one.with_name("parked"))
    rename(other, one)
    rename(parked, other)


def delete(folder):
    """Git's files are read-only, which keeps Windows from deleting them."""
    for path in folder.rglob("*"):
        path.chmod(0o700)
    shutil.rmtree(folder)


def add_worktree(repository, folder):
    git(repository, "worktree", "add", "--detach", folder)
    return folder


def remove_worktree(repository, folder):
    git(repository, "worktree", "remove", folder)
