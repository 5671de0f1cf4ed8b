"""A `forget` that is killed or meets a failing disk, and one whose folder is gone or whose clock is wrong."""

import shutil

import pytest

from app.core.clock import Clock
from app.core.operations.access import EVERYWHERE
from app.core.operations.forgetting import erasing, plans
from app.core.operations.memory import Memory
from tests.core.operations.forgetting.scenes import (
    START,
    assert_gone,
    export_file,
    remove_logs,
    run_command,
)
from tests.core.store.places import brain_folder, remove_cache
from tests.faults import failing_disk
from tests.faults.test_kills import run_doomed
from tests.support import DAY, git, remove_folder

NAMES = ["first", "second", "third"]
COMMAND = ["forget", "--text", "quokka", "--all", "--yes"]
BEFORE = sorted(f"the quokka in {name}" for name in NAMES)
AFTER = sorted(f"the ██████ in {name}" for name in NAMES)
# Of a forget's changes to files, this many are chosen evenly to be killed at.
KILLS = 14


@pytest.fixture
def filled(machine):
    """Three workspaces that hold the word, and one that does not. No log is left to make a command visit them."""
    for name in NAMES:
        machine.session(name, start=START).user(f"the quokka in {name}")
    machine.session("main", start=START).user("a bystander")
    machine.run("sync")
    remove_logs(machine)
    return machine


def stored(machine):
    return sorted(set(machine.texts()) - {"a bystander"})


def test_the_next_command_in_any_workspace_finishes_a_forget_that_was_killed(filled, tmp_path):
    saved_home = shutil.copytree(filled.home, tmp_path / "saved")

    def reset_home():
        # The workspaces stay, since a copy of a folder is another workspace.
        for folder in saved_home.iterdir():
            if folder.name != "work":
                remove_folder(filled.home / folder.name)
                shutil.copytree(folder, filled.home / folder.name)

    reset_home()
    change_count = int(run_doomed(filled, COMMAND).stderr)
    outcomes = []
    for fatal_change in range(change_count, 0, -max(change_count // KILLS, 1)):
        reset_home()
        run_doomed(filled, COMMAND, fatal_change)
        assert filled.found("bystander") == ["s4"]
        is_erased = filled.files_holding("quokka") == []
        assert stored(filled) == (AFTER if is_erased else BEFORE), f"killed at change {fatal_change}"
        outcomes.append(is_erased)
    assert any(outcomes)


@pytest.mark.parametrize("fault", [failing_disk.full, failing_disk.unlistable])
@pytest.mark.parametrize("name", NAMES)
def test_a_brain_that_cannot_be_written_is_erased_once_it_can(filled, name, fault):
    brain = brain_folder(filled, name)
    export = export_file(filled, "before.jsonl")
    with Memory() as memory:
        plan = plans.plan_text(memory, EVERYWHERE, "quokka")
        with fault(brain), pytest.raises(Exception, match="Not everything is erased yet"):
            erasing.forget(memory, plan)
    assert all(path.is_relative_to(brain) for path in filled.files_holding("quokka"))

    with fault(brain):
        assert filled.found("quokka", workspace=name) == []
        assert filled.found("bystander") == ["s4"]
        filled.run("import", export, "-w", filled.workspace("other"))
    assert filled.found("bystander") == ["s4"]
    assert filled.files_holding("quokka") == []
    assert stored(filled) == AFTER
    assert filled.ask("doctor")["problems"] == []


def test_a_brain_that_cannot_be_read_is_named_and_stops_no_other(filled):
    brain = brain_folder(filled, "second")
    with failing_disk.unreadable(brain / "packs"):
        answer = filled.ask("forget", "--text", "quokka", "-w", filled.workspace("first"), "--yes")
    assert str(brain) in answer["untouched"]
    assert "the ██████ in first" in stored(filled)


@pytest.mark.parametrize("removed", ["worktree", "project"])
def test_a_session_whose_folder_is_gone(machine, removed):
    project = machine.workspace()
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "first")
    worktree = project.with_name("fix")
    git(project, "worktree", "add", worktree)
    machine.talk("the quokka", workspace=worktree, id="told")
    machine.talk("a bystander", workspace="other")
    machine.run("sync")
    git(project, "worktree", "remove", worktree)
    if removed == "project":
        project.rename(machine.home / "trash")

    machine.run("forget", "--session", "told", "--yes")
    assert_gone(machine, "quokka")
    remove_cache()
    assert_gone(machine, "quokka")
    assert machine.texts() == ["a bystander", "OK."]


def forget_session_at(time):
    with Memory(clock=Clock(lambda: time / 1000)) as memory:
        erasing.forget(memory, plans.plan_session(memory, EVERYWHERE, "told"))


@pytest.mark.parametrize("clock_error", [-400 * DAY, 400 * DAY])
def test_a_session_is_forgotten_up_to_its_end_whatever_the_clock_says(machine, clock_error):
    log = machine.talk("the quokka", id="told", start=START)
    log.time += DAY
    run_command(log, "echo quokka")
    log.turn("the quokka again", "OK.")
    machine.run("sync")
    forget_session_at(log.time + clock_error)
    log.turn("new words", "Fine.")
    assert_gone(machine, "quokka")
    assert machine.texts() == ["new words", "Fine."]


@pytest.mark.parametrize("first_error", [0, 30 * DAY])
def test_talk_goes_on_being_recorded_after_a_clock_that_was_ahead_is_set_right(machine, first_error):
    log = machine.talk("the quokka", id="told", start=START + first_error)
    log.time = START + 31 * DAY
    log.turn("the quokka again", "OK.")
    machine.run("sync")
    forget_session_at(START + DAY)
    log.time = START + DAY
    log.turn("new words", "Fine.")
    assert_gone(machine, "quokka")
    assert machine.texts() == ["new words", "Fine."]
