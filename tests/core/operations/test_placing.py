"""`brain move`, `brain accept` and `brain join`."""

import shutil

import pytest

from app.core.store.store import Store
from app.core.system.folders import Folders
from tests.core.operations.transfer.machines import switch_to_new_machine
from tests.core.store.places import (
    brain_folder,
    contents_of,
    project_brain_folder,
    remove_cache,
    remove_config,
    remove_dsh_logs,
    safety_copies,
)
from tests.faults import failing_disk
from tests.support import remove_folder, use_home

TEXTS = ["the beaver ██████", "OK.", "pinned"]


def fill(machine):
    """Store `TEXTS` in the main workspace, and leave no log to store them from again."""
    machine.talk("the beaver quokka", id="stored")
    machine.run("sync")
    machine.run("pin", "pinned", "-w", machine.workspace())
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    remove_dsh_logs(machine)


def move(machine, place, name="main", **options):
    return machine.run("brain", "move", place, "-w", machine.workspace(name), "--yes", **options)


def assert_only_in(machine, place):
    """The main brain's packs are in this place and, for a project, in its safety copy."""
    is_in_project = place == "project"
    assert project_brain_folder(machine).exists() == is_in_project
    assert any(safety_copies().rglob("pk-*")) == is_in_project
    assert any(Store().placement.brains.glob("*")) != is_in_project
    remove_cache()
    assert machine.texts() == TEXTS
    assert machine.ask("doctor")["problems"] == []


@pytest.mark.usefixtures("brain_place")
def test_a_brain_moves_back_and_forth_whatever_the_setting(machine):
    fill(machine)
    for place in ("project", "data", "data", "project"):
        done = move(machine, place)
        assert str(brain_folder(machine)) in done.out
        assert done.err == ""
        assert_only_in(machine, place)


def test_a_move_needs_a_yes_and_leaves_other_brains_alone(machine):
    fill(machine)
    refused = machine.run("brain", "move", "project", "-w", machine.workspace(), code=1)
    assert "zip" in refused.out + refused.err
    assert_only_in(machine, "data")

    move(machine, "project")
    machine.talk("elsewhere", workspace="other")
    machine.run("sync")
    assert not project_brain_folder(machine, "other").exists()


def test_a_project_that_is_gone_cannot_take_its_brain(machine):
    fill(machine)
    folder = machine.workspace()
    remove_folder(folder)
    assert "missing or read-only" in machine.run("brain", "move", "project", "-w", folder, "--yes", code=1).err
    assert not folder.exists()


def test_a_move_to_a_full_disk_loses_nothing_and_goes_on_later(machine, brain_place):
    fill(machine)
    place = "project" if brain_place == "data" else "data"
    full_folder = machine.workspace() if place == "project" else Store().placement.brains
    before = contents_of(brain_folder(machine))
    with failing_disk.full(full_folder) as cause:
        refusal = move(machine, place, code=1).err
        assert "Nothing is lost" in refusal
        assert cause in refusal
        assert machine.found("beaver") == ["stored"]
    assert contents_of(brain_folder(machine)) == before
    machine.run("status")
    assert_only_in(machine, place)


def test_a_move_that_is_called_off_half_way_leaves_nothing_in_the_project(machine):
    fill(machine)
    with failing_disk.full(project_brain_folder(machine) / "pins"):
        move(machine, "project", code=1)
        assert (project_brain_folder(machine) / ".gitignore").exists()
        move(machine, "data")
    assert_only_in(machine, "data")


def test_what_is_forgotten_half_way_through_a_move_stays_forgotten(machine):
    machine.keep_brains_in_projects()
    fill(machine)
    new_folder = Store().placement.brains / Store().registry.all()[0].id
    with failing_disk.full(new_folder / "pins"):
        move(machine, "data", code=1)
        assert "Not everything is erased" in machine.run("forget", "--text", "beaver", "--all", "--yes", code=1).err
    assert machine.texts() == ["the ██████ ██████", "OK.", "pinned"]
    assert machine.files_holding("beaver") == []


def test_a_failing_brain_does_not_fail_the_move_of_another(machine):
    fill(machine)
    log = machine.talk("first", workspace="other")
    machine.run("sync")
    log.turn("second", "OK.")
    with failing_disk.full(brain_folder(machine, "other")):
        move(machine, "project")


@pytest.mark.parametrize("loses_decisions", [False, True])
@pytest.mark.parametrize("place", ["data", "project"])
def test_a_lost_config_loses_no_brain(machine, place, loses_decisions):
    fill(machine)
    move(machine, place)
    remove_config()
    remove_cache()
    if loses_decisions:
        remove_folder(Folders.of_user().decisions)
    machine.run("sync")
    assert_only_in(machine, "data" if loses_decisions else place)


@pytest.fixture
def receiver(machine, monkeypatch):
    """Another machine, whose main workspace has come with the first machine's brain in it."""
    machine.keep_brains_in_projects()
    fill(machine)
    machine.run("backup", machine.home / "backup.zip")
    other = switch_to_new_machine(machine, monkeypatch)
    shutil.copytree(machine.workspace(), other.home / "work/main")
    return other


@pytest.mark.parametrize("in_data_folder", ["true", "false"])
def test_a_brain_that_came_with_a_project_is_ignored_until_it_is_accepted(receiver, in_data_folder):
    receiver.run("config", "brains-in-data-folder", in_data_folder)
    brain = project_brain_folder(receiver)
    before = contents_of(brain)
    receiver.talk("said here", id="here")
    receiver.run("sync")
    assert receiver.texts() == ["said here", "OK."]
    assert "brain accept" in receiver.ask("status")["problems"][0]["remedy"]
    assert "brain accept" in move(receiver, "project", code=1).err
    receiver.run("brain", "accept", "-w", receiver.workspace(), code=1)
    assert contents_of(brain) == before

    receiver.run("brain", "accept", "-w", receiver.workspace(), "--yes")
    receiver.run("pin", "pinned here", "-w", receiver.workspace())
    remove_dsh_logs(receiver)
    for _round in range(2):  # The second round runs on a rebuilt cache.
        assert sorted(receiver.texts()) == sorted([*TEXTS, "said here", "OK.", "pinned here"])
        assert receiver.ask("doctor")["problems"] == []
        remove_cache()
    if in_data_folder == "true":
        assert contents_of(brain) == before
    else:
        assert brain_folder(receiver) == brain
        assert before.items() < contents_of(brain).items()


def test_an_accepted_brain_brings_later_pins_and_tombstones(machine, receiver, monkeypatch):
    receiver.run("brain", "accept", "-w", receiver.workspace(), "--yes")
    assert receiver.texts() == TEXTS
    with monkeypatch.context() as patched:
        use_home(patched, machine.home)
        machine.run("pin", "later", "-w", machine.workspace())
        machine.run("forget", "--text", "beaver", "--all", "--yes")
    shutil.copytree(machine.workspace(), receiver.workspace(), dirs_exist_ok=True)
    assert sorted(receiver.texts()) == ["OK.", "later", "pinned", "the ██████ ██████"]
    assert receiver.files_holding("beaver") == []


def test_what_is_forgotten_here_does_not_come_back_from_an_accepted_brain(receiver):
    receiver.run("brain", "accept", "-w", receiver.workspace(), "--yes")
    answer = receiver.ask("forget", "--everything", "-w", receiver.workspace(), "--yes")
    assert str(project_brain_folder(receiver)) in answer["untouched"]
    remove_cache()
    assert receiver.texts() == []


def test_accepting_after_a_restore_removes_nothing_from_the_project(machine, receiver):
    receiver.run("restore", machine.home / "backup.zip", "--yes")
    receiver.run("config", "brains-in-data-folder", "true")
    # The restored workspace has the first machine's id, so the brain that a sync brings seems to be its own.
    shutil.copytree(machine.workspace(), receiver.workspace(), dirs_exist_ok=True)
    before = contents_of(receiver.workspace())
    receiver.run("brain", "accept", "-w", receiver.workspace(), "--yes")
    assert receiver.texts() == TEXTS
    assert contents_of(receiver.workspace()) == before


def test_a_second_machine_can_share_an_accepted_brain(receiver):
    receiver.run("brain", "accept", "-w", receiver.workspace(), "--yes")
    move(receiver, "project")
    assert_only_in(receiver, "project")


def join(machine, other="old", **options):
    return machine.run("brain", "join", machine.home / "work" / other, "-w", machine.workspace(), "--yes", **options)


@pytest.mark.parametrize("is_old_folder_gone", [False, True])
@pytest.mark.usefixtures("brain_place")
def test_joined_workspaces_have_one_memory_and_all_links(machine, is_old_folder_gone):
    machine.talk("the beaver", id="new")
    old_log = machine.talk("the marmot quokka", workspace="old", id="old")
    machine.talk("the heron", workspace="lessons", id="lesson")
    machine.run("sync")
    old_folder = machine.workspace("old")
    machine.run("pin", "pinned", "-w", old_folder)
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    machine.run("brain", "link", machine.workspace("lessons"), "-w", old_folder, "--yes")
    machine.run("brain", "link", old_folder, "-w", machine.workspace("lessons"), "--yes")
    texts = machine.texts()
    if is_old_folder_gone:
        remove_folder(old_folder)

    assert join(machine).err == ""
    old_log.turn("resumed", "Yes.")
    for _round in range(2):  # The second round runs on a rebuilt cache, without logs.
        assert sorted(machine.texts()) == sorted([*texts, "resumed", "Yes."])
        assert [machine.found(word) for word in ("beaver", "marmot", "heron")] == [["new"], ["old"], ["lesson"]]
        assert machine.found("resumed", workspace="lessons") == ["old"]
        assert len(machine.ask("status")["workspaces"]) == 2
        assert machine.ask("doctor")["problems"] == []
        remove_cache()
        shutil.rmtree(machine.home / ".dsh", ignore_errors=True)
    assert machine.files_holding("quokka") == []
    assert not project_brain_folder(machine, "old").exists()


def test_joining_a_muted_workspace_mutes_both_and_says_so(machine):
    machine.talk("the beaver")
    machine.talk("the marmot", workspace="old")
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace("old"))
    refused = machine.run("brain", "join", machine.workspace("old"), "-w", machine.workspace(), code=1)
    assert "muted too" in refused.out + refused.err
    assert machine.found("beaver") == ["s1"]
    join(machine)
    assert machine.search("beaver")["reason"] == "muted"


def test_a_join_that_makes_no_sense_changes_nothing(machine):
    fill(machine)
    machine.workspace("empty")
    assert "nothing to join" in join(machine, "empty", code=1).err
    assert "already" in join(machine, "main", code=1).err
    assert "Check the path" in join(machine, "missing", code=1).err
    assert_only_in(machine, "data")
