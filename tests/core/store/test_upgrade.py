"""The upgrade from format 1 moves brains to the data folder, whatever state they are in."""

import json
import os
import shutil
import subprocess

import pytest

from app.core.recording.catch_up.run import CatchUpRun
from app.core.store.brain import BrainFolder
from app.core.store.store import Store
from app.core.system import files
from app.core.system.folders import Folders
from tests.agent.client import DirectClient
from tests.core.store import format_1
from tests.core.store.format_1 import PACK_FILE, PIN_FILE, assert_upgraded, assert_whole, records_in, safety_copy
from tests.core.store.places import (
    brain_folder,
    contents_of,
    project_brain_folder,
    remove_cache,
    remove_config,
    safety_copies,
)
from tests.faults import failing_disk
from tests.released_stores import FORMAT_1_IDS, unpack_home
from tests.support import append_records, git, remove_folder


@pytest.fixture(autouse=True)
def old_store(machine):
    unpack_home(machine)


def test_brains_move_with_every_file_unchanged(machine):
    records = {name: records_in(project_brain_folder(machine, name)) for name in FORMAT_1_IDS}
    notes = (machine.workspace() / "MEMORY.md").read_bytes()
    assert_upgraded(machine)
    for name in FORMAT_1_IDS:
        assert brain_folder(machine, name).is_relative_to(Folders.of_user().data)
        assert records_in(brain_folder(machine, name)) == records[name]
    assert contents_of(machine.home / "work") == {"main/MEMORY.md": notes}


def test_it_says_once_what_it_moved(machine):
    notice = machine.run("status", "--json").err
    assert "Moved the brains of 3 workspaces" in notice
    assert str(Store().placement.brains) in notice
    assert all(str(machine.workspace(name)) in notice for name in FORMAT_1_IDS)
    assert machine.run("status").err == ""


def test_an_agents_call_upgrades_and_the_next_command_says_so(machine):
    with DirectClient(machine.workspace()) as client:
        assert client.call("memory_search", query="8188")["found"]
    assert not project_brain_folder(machine).exists()
    assert str(machine.workspace()) in machine.run("config", "theme").err


def test_the_brain_that_is_asked_for_is_upgraded_first(machine, monkeypatch):
    def has_moved_a_brain(_run):
        return not all(project_brain_folder(machine, name).exists() for name in FORMAT_1_IDS)

    machine.talk("not routed yet")
    monkeypatch.setattr(CatchUpRun, "is_out_of_time", property(has_moved_a_brain))
    assert machine.found("Friday", workspace="shared") == ["lesson"]
    assert project_brain_folder(machine).exists()


def test_a_dry_run_changes_nothing(machine):
    format_1.write_cache(machine)
    before = contents_of(machine.home)
    machine.run("sync", "--dry-run")
    assert contents_of(machine.home) == before


@pytest.mark.parametrize("command", [["config", "brains-in-data-folder", "false"], ["brain", "move", "project", "-y"]])
def test_a_first_command_can_keep_a_brain_where_it_is(machine, command, monkeypatch):
    brain = project_brain_folder(machine)
    before = records_in(brain)
    real_remove = BrainFolder.remove

    def remove_elsewhere(folder, name):
        assert folder.path != brain or folder.read(name) is None, "A sync tool would spread this."
        real_remove(folder, name)

    monkeypatch.setattr(BrainFolder, "remove", remove_elsewhere)
    workspace_option = ["-w", machine.workspace()] if command[0] == "brain" else []
    machine.run(*command, *workspace_option)
    assert_whole(machine)
    assert records_in(brain) == before
    assert machine.ask("doctor")["problems"] == []


def test_a_copy_that_reads_back_wrong_removes_nothing(machine, monkeypatch):
    write_atomically = files.write_atomically

    def write_packs_wrongly(path, data, **options):
        write_atomically(path, data[:-1] if "packs" in path.parts else data, **options)

    before = contents_of(machine.home / "work") | contents_of(safety_copies())
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", write_packs_wrongly)
        status = machine.run("status")
        assert "Cannot write here" in status.out
        assert status.err == ""
        assert_whole(machine)
    assert contents_of(machine.home / "work") | contents_of(safety_copies()) == before
    assert_upgraded(machine)


def test_a_merged_file_that_reads_back_wrong_is_not_removed(machine, monkeypatch):
    write_atomically = files.write_atomically

    def write_pins_wrongly(path, data, **options):
        write_atomically(path, data[:-9] if "pins" in path.parts else data, **options)

    away = machine.workspace().rename(machine.home / "away")
    machine.run("sync")
    away.rename(machine.home / "work/main")
    format_1.write_pin(project_brain_folder(machine), "only in the project")
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", write_pins_wrongly)
        assert "Cannot write here" in machine.run("status").out
    assert_whole(machine, added=["only in the project"])


def test_a_full_data_disk_leaves_the_brains_in_use_where_they_are(machine):
    before = contents_of(machine.home / "work")
    with failing_disk.full(Store().placement.brains) as cause:
        assert cause in machine.run("status").out
        assert machine.found("8188") == ["first"]
        assert_whole(machine)
    assert contents_of(machine.home / "work") == before
    assert_upgraded(machine)


def test_the_old_plugins_files_stay_and_git_goes_on_ignoring_them(machine):
    brain = project_brain_folder(machine, "shared")
    pin = {"id": "pin-old-1", "text": "marmalade", "createdAt": "2025-01-01T00:00:00Z"}
    append_records(brain / "pins.json", {"pins": [pin]})
    append_records(brain / "packages/index.json", {"packages": []})
    append_records(brain / "episodes.json", {})
    kept_names = ["pins.json", "packages/index.json", "episodes.json", ".gitignore"]
    kept_files = {name: (brain / name).read_bytes() for name in kept_names}
    git(brain.parent, "init")

    assert_whole(machine, added=["marmalade"])
    assert contents_of(brain) == kept_files
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=brain.parent) == b""
    assert machine.ask("doctor")["problems"] == []


def test_a_sync_tools_conflict_copy_and_a_damaged_file_move_along(machine):
    strays = {"pins/pin-1.sync-conflict.json": b"conflict", "damaged/pk-1.json.zst": b"damage"}
    for name, data in strays.items():
        BrainFolder(project_brain_folder(machine)).write(name, data)
    assert_upgraded(machine)
    assert strays.items() <= contents_of(brain_folder(machine)).items()


@pytest.mark.parametrize("lacking", ["brain", "safety copy"])
def test_what_only_one_of_a_brain_and_its_safety_copy_has_is_kept(machine, lacking):
    places = {"brain": project_brain_folder(machine), "safety copy": safety_copy()}
    (places[lacking] / PIN_FILE).unlink()
    (places[lacking] / PACK_FILE).write_bytes(b"damaged")
    remove_folder(places[lacking] / "tombstones")
    machine.talk("forgotten session", id="gone", start=1_790_100_000_000)
    machine.run("doctor", "--fix")
    assert_upgraded(machine)


@pytest.mark.parametrize("newer", ["brain", "safety copy"])
def test_of_two_versions_of_a_pin_the_later_is_kept(machine, newer):
    places = {"brain": project_brain_folder(machine), "safety copy": safety_copy()}
    with format_1.editing(places[newer] / PIN_FILE) as pin:
        pin.update(tags=["later"], edited=pin["time"] + 1)
    assert_upgraded(machine)
    assert machine.ask("pins", "--all")["pins"][0]["tags"] == ["later"]


def test_brains_without_safety_copies_move(machine):
    format_1.turn_off_safety_copies()
    assert_upgraded(machine)


def test_a_vanished_brain_comes_from_its_safety_copy(machine):
    remove_folder(project_brain_folder(machine))
    assert_upgraded(machine)


def test_a_deleted_project_keeps_its_memory_and_is_not_created_again(machine):
    remove_folder(machine.workspace("shared"))
    assert_upgraded(machine)
    assert not (machine.home / "work/shared").exists()


def test_a_workspace_without_a_brain_gets_none_in_its_project(machine):
    with format_1.editing(Store().registry.file.path) as registry:
        registry["workspaces"].append({"id": "00000000000000aa", "path": str(machine.workspace("empty"))})
    with failing_disk.full(machine.workspace("empty")):
        assert "of 3 workspaces" in machine.run("status").err
        assert_upgraded(machine)


def test_the_shell_of_a_brain_that_format_1_moved_is_removed(machine):
    shell = project_brain_folder(machine, "shared")
    shutil.copytree(shell, Store().placement.brains / FORMAT_1_IDS["shared"])
    shutil.rmtree(shell / "packs" / "2026-09")
    with format_1.editing(Store().registry.file.path) as registry:
        registry["workspaces"][-1]["inDataFolder"] = True
    assert_upgraded(machine)


def test_a_read_only_project_is_reported_until_its_old_brain_can_be_removed(machine, monkeypatch):
    brain = project_brain_folder(machine)
    before = contents_of(brain)
    # The check is replaced instead of the folder's mode, because root may write anywhere.
    real_access = os.access
    with monkeypatch.context() as patched:
        patched.setattr(os, "access", lambda path, mode: path != brain and real_access(path, mode))
        assert str(machine.workspace()) not in machine.run("pin", "later", "-w", machine.workspace()).err
        (problem,) = machine.ask("status")["problems"]
        assert problem["path"] == str(brain)
        assert "read-only" in problem["reason"]
        assert_whole(machine, added=["later"])
    assert contents_of(brain) == before
    assert str(machine.workspace()) in machine.run("status").err
    assert_upgraded(machine, added=["later"])


@pytest.mark.parametrize("has_safety_copies", [True, False])
@pytest.mark.parametrize("new_name", ["work/renamed", "far/away"])
def test_a_project_that_was_renamed_before_the_upgrade_keeps_its_memory(machine, new_name, has_safety_copies):
    if not has_safety_copies:
        format_1.turn_off_safety_copies()
    new_folder = machine.home / new_name
    new_folder.parent.mkdir(exist_ok=True)
    machine.workspace().rename(new_folder)
    machine.run("sync")

    for word in ("8188", "Friday"):  # The second is in a linked brain.
        assert machine.ask("search", word, "-w", new_folder)["found"]
    assert list(contents_of(new_folder)) == ["MEMORY.md"]
    assert_upgraded(machine)


@pytest.mark.parametrize("has_safety_copies", [True, False])
def test_the_move_is_finished_when_a_drive_comes_back(machine, has_safety_copies):
    if not has_safety_copies:
        format_1.turn_off_safety_copies()
    folder = machine.workspace()
    away = folder.rename(machine.home / "away")
    assert "of 2 workspaces" in machine.run("sync").err
    machine.run("pin", "meanwhile", "-w", folder)
    assert not folder.exists()

    away.rename(folder)
    assert str(folder) in machine.run("status").err
    assert_upgraded(machine, added=["meanwhile"])


def test_what_is_forgotten_while_a_drive_is_away_does_not_come_back_with_it(machine):
    folder = machine.workspace()
    away = folder.rename(machine.home / "away")
    machine.run("forget", "--text", "ComfyUI", "--all", "--yes")
    texts = machine.texts()
    away.rename(folder)
    assert machine.texts() == texts
    assert machine.files_holding("ComfyUI") == []


def test_sessions_stay_where_the_old_cache_had_routed_them(machine):
    catalog_file = format_1.write_cache(machine, routes={"routed": "muted"})
    machine.talk("said in a folder that is gone", workspace=machine.home / "gone", id="routed", start=1_799_000_000_000)
    assert_upgraded(machine)
    assert not catalog_file.parent.exists()
    remove_cache()
    assert_whole(machine)


def test_a_store_whose_config_was_lost_is_upgraded(machine):
    catalog_file = format_1.write_cache(machine)
    remove_config()
    assert_upgraded(machine)
    assert not catalog_file.parent.exists()


def test_settings_that_cannot_be_written_do_not_stop_the_upgrade(machine, monkeypatch):
    rewrite = files.rewrite_users_file

    def refuse_settings(path, data):
        if path.name == "settings.json":
            raise PermissionError(13, "Permission denied", str(path))
        rewrite(path, data)

    monkeypatch.setattr(files, "rewrite_users_file", refuse_settings)
    assert_upgraded(machine)


def test_settings_that_were_written_by_hand_keep_their_choice(machine):
    Store().settings_file.path.write_text(json.dumps({"recording": True, "brainsInDataFolder": False}))
    before = records_in(machine.home / "work")
    assert_whole(machine)
    assert records_in(machine.home / "work") == before
