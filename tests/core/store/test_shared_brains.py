"""A brain of format 1 that git or another machine has too stays in its project until the person decides."""

import pytest

from app.core.records import Pack
from app.core.store.brain_files import decode, encode
from tests.core.store import format_1
from tests.core.store.format_1 import assert_upgraded, assert_whole, records_in
from tests.core.store.places import brain_folder, contents_of, project_brain_folder, remove_cache, safety_copies
from tests.released_stores import unpack_home
from tests.support import git

WAYS_TO_SHARE = [format_1.track_with_git, format_1.add_another_owner, format_1.add_another_machines_tree_log]


@pytest.fixture(autouse=True)
def old_store(machine):
    unpack_home(machine)


@pytest.fixture(params=WAYS_TO_SHARE)
def brain(request, machine):
    """The folder of the shared brain."""
    request.param(machine)
    return project_brain_folder(machine)


def assert_waits(machine):
    (problem,) = machine.ask("status")["problems"]
    assert problem["path"] == str(project_brain_folder(machine))
    assert "brain move data" in problem["remedy"]


def test_it_waits_untouched_and_is_searched(machine, brain):
    before = contents_of(brain)
    notice = machine.run("sync").err
    assert "of 2 workspaces" in notice
    assert str(machine.workspace()) not in notice
    for _round in range(2):  # The second round runs on a rebuilt cache.
        assert_whole(machine)
        assert machine.found("ports.txt") == ["first"]
        machine.run("doctor", "--fix", code=1)
        assert_waits(machine)
        remove_cache()
    assert contents_of(brain) == before


def test_a_masked_text_gets_its_tombstones_id_once_the_brain_has_moved(machine, brain):
    assert "erased" not in machine.exported()[0]
    machine.run("brain", "move", "data", "-w", machine.workspace(), "--yes")
    assert machine.exported()[0]["erased"]


def test_it_goes_on_recording_where_it_is(machine, brain):
    machine.talk("said since")
    assert_whole(machine, added=["said since", "OK."])
    assert any(path.is_relative_to(brain) for path in machine.files_holding("said since"))
    assert_waits(machine)


@pytest.mark.parametrize("command", ["brain move data --yes -w work/main", "config brains-in-data-folder true"])
def test_it_moves_when_the_person_agrees(machine, brain, command):
    machine.run("sync")
    machine.run(*command.split())
    assert_upgraded(machine)


def test_it_stays_for_good_when_the_person_says_so(machine, brain):
    before = records_in(brain)
    machine.run("sync")
    machine.run("brain", "move", "project", "-w", machine.workspace(), "--yes")
    assert_whole(machine)
    assert machine.ask("doctor")["problems"] == []
    assert records_in(brain) == before


@pytest.mark.parametrize("has_safety_copies", [True, False])
def test_it_waits_when_its_drive_comes_back_after_the_upgrade(machine, brain, has_safety_copies):
    if not has_safety_copies:
        format_1.turn_off_safety_copies()
    before = contents_of(brain)
    away = brain.parent.rename(machine.home / "away")
    machine.run("sync")
    away.rename(brain.parent)

    assert machine.run("sync").err == ""
    assert_waits(machine)
    assert contents_of(brain) == before
    if has_safety_copies or not (brain.parent / ".git").exists():  # Otherwise its files may have come with a pull.
        assert_whole(machine)


def test_a_tracked_brain_without_a_safety_copy_is_trusted_as_far_as_it_was(machine):
    brain = project_brain_folder(machine)
    format_1.turn_off_safety_copies()
    format_1.write_cache(machine)
    format_1.write_pin(brain, "came with a pull")
    format_1.track_with_git(machine)
    machine.talk("forgotten session", id="gone", start=1_790_100_000_000)
    before = contents_of(brain)
    assert_whole(machine)
    assert contents_of(brain) == before

    machine.run("brain", "move", "data", "-w", machine.workspace(), "--yes")
    assert_whole(machine)
    assert list(safety_copies().glob("*")) == []
    assert "brain accept" in machine.ask("status")["problems"][0]["remedy"]


def test_it_is_redacted_anew_only_after_the_person_has_decided(machine):
    brain = project_brain_folder(machine)
    format_1.add_another_owner(machine)
    machine.talk("harmless words", id="old")
    machine.run("sync")
    # Make its pack the one that older rules would have written, with a harmless word hidden.
    for path in machine.files_holding("harmless words"):
        if "packs" in path.parts:
            pack = decode(path.name, path.read_bytes(), Pack)
            pack.messages[0].text = "[REDACTED:password] words"
            pack.messages[0].redaction = 1
            path.write_bytes(encode(path.name, pack))
    before = contents_of(brain)
    remove_cache()
    assert "[REDACTED:password] words" in machine.texts()
    assert contents_of(brain) == before

    machine.run("brain", "move", "project", "-w", machine.workspace(), "--yes")
    assert "harmless words" in machine.texts()


def test_what_git_brings_back_after_the_move_is_ignored_and_then_only_read(machine):
    format_1.track_with_git(machine)
    machine.run("brain", "move", "data", "-w", machine.workspace(), "--yes")
    git(machine.workspace(), "checkout", ".")
    brain = project_brain_folder(machine)
    format_1.write_pin(brain, "from a colleague")
    before = contents_of(brain)
    assert_whole(machine)
    assert "brain accept" in machine.ask("status")["problems"][0]["remedy"]

    machine.run("brain", "accept", "-w", machine.workspace(), "--yes")
    assert_whole(machine, added=["from a colleague"])
    assert machine.ask("status")["problems"] == []
    assert brain_folder(machine) != brain
    assert contents_of(brain) == before


@pytest.mark.parametrize("name", ["owners/.DS_Store", "owners/.0123456789abcdef.mc-tmp"])
def test_a_hidden_file_is_no_other_owner(machine, name):
    (project_brain_folder(machine) / name).write_text("")
    assert_upgraded(machine)
