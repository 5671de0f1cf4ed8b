"""Imports, forks, migrations and removed worktrees: each thing is stored once, in its own project."""

import subprocess

import pytest

from tests.core.hosts.codex.rollout import START, Rollout
from tests.core.hosts.parsed import events_of
from tests.support import DAY, git

ORIGIN = "https://example.invalid/team/pond.git"


def texts_of(machine, session):
    machine.run("sync")
    return [row["text"] for row in machine.exported() if row["sessionId"] == session]


def workspace_of(machine, session):
    machine.run("sync")
    return next((row["workspace"] for row in machine.exported() if row["sessionId"] == session), None)


def repository(machine, name):
    folder = machine.workspace(name)
    git(folder, "init", "-q")
    git(folder, "commit", "--allow-empty", "-m", name)
    return folder


def in_removed_worktree(machine, id="w1", **meta):
    folder = machine.home / ".codex/worktrees" / id / "pond"
    return Rollout(machine, id, cwd=folder, start=START - DAY, paginated=True, **meta).turn("In the worktree")


def test_imported_turns_are_left_out_and_later_ones_kept(machine):
    log = Rollout(machine).turn("Copied", id="external-import-turn-1")
    log.event("task_complete")
    log.turn("Own", id="a")

    assert texts_of(machine, "t1") == ["Own", "OK."]


@pytest.mark.parametrize("names_parent", [False, True])
@pytest.mark.parametrize("keeps_parent_log", [False, True])
def test_a_fork_without_turn_ids_stores_only_its_own_turns(machine, names_parent, keeps_parent_log):
    parent = Rollout(machine, "parent").turn("One").turn("Two")
    machine.run("sync")
    if not keeps_parent_log:
        parent.path.unlink()
    fork = Rollout(machine, "fork", start=START + DAY, forked_from_id="parent" if names_parent else None)
    fork.step = 1
    fork.add("session_meta", id="parent")
    fork.turn("One")
    assert texts_of(machine, "fork") == []
    fork.step = 2000
    fork.turn("Two")

    assert texts_of(machine, "fork") == ["Two", "OK."]
    # The reply's id counts the copied reply too, as in earlier releases.
    assert events_of("codex", fork, "assistant")[0].id.endswith("-2")


def test_a_slowly_written_copy_is_told_by_its_parent(machine):
    Rollout(machine, "parent").turn("One").turn("Two")
    Rollout(machine, "fork", start=START + DAY, forked_from_id="parent").turn("One").turn("Three")

    assert texts_of(machine, "fork") == ["Three", "OK."]


def test_a_migrated_fork_that_names_no_parent_stores_only_its_own_turns(machine):
    Rollout(machine, "parent").turn("One")
    fork = Rollout(machine, "fork", start=START + DAY, paginated=True)
    fork.step = 1
    fork.turn("One", id="rollout-4")
    fork.step = 2000
    fork.turn("Two", id="rollout-9")

    assert texts_of(machine, "fork") == ["Two", "OK."]


def test_turn_ids_that_migration_makes_up_change_no_id(machine):
    log = Rollout(machine).turn("Yes").turn("Yes")
    machine.run("sync")
    log.path.unlink()
    Rollout(machine, paginated=True).turn("Yes", id="rollout-3").turn("Yes", id="rollout-9")
    Rollout(machine, "other", paginated=True).turn("Yes", id="rollout-3")

    assert texts_of(machine, "t1") == ["Yes", "OK.", "Yes", "OK."]
    assert texts_of(machine, "other") == ["Yes", "OK."]


@pytest.mark.parametrize("keeps_parent_log", [False, True])
def test_a_fork_in_a_removed_worktree_joins_its_parent(machine, keeps_parent_log):
    project = repository(machine, "pond")
    parent = Rollout(machine, "parent", cwd=project).turn("One")
    if not keeps_parent_log:
        machine.run("sync")
        parent.path.unlink()
    in_removed_worktree(machine, forked_from_id="parent", history_base={"thread_id": "parent"})

    assert workspace_of(machine, "w1") == str(project)


def test_a_removed_worktree_joins_the_repository_that_it_names(machine):
    project = repository(machine, "pond")
    git(project, "remote", "add", "origin", ORIGIN)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project, text=True).strip()
    Rollout(machine, "in-project", cwd=project).turn("One")
    Rollout(machine, "in-namesake", cwd=repository(machine, "elsewhere/pond")).turn("Two")
    in_removed_worktree(machine, "w1", git={"repository_url": ORIGIN})
    in_removed_worktree(machine, "w2", git={"commit_hash": commit})
    in_removed_worktree(machine, "w3", git={"commit_hash": "f" * 40})

    assert workspace_of(machine, "w1") == workspace_of(machine, "w2") == str(project)
    assert workspace_of(machine, "w3") == str(machine.home / ".codex/worktrees/w3/pond")


def test_a_removed_worktree_of_an_excluded_project_is_not_recorded(machine):
    project = repository(machine, "pond")
    git(project, "remote", "add", "origin", ORIGIN)
    machine.run("config", "exclude", project)
    in_removed_worktree(machine, git={"repository_url": ORIGIN})

    assert workspace_of(machine, "w1") is None
