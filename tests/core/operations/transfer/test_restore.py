"""Restoring a backup, on the machine that made it and on another."""

import zipfile

import pytest

from app.core.system.folders import Folders
from tests.core.operations.transfer.machines import exported_without_paths, fill, switch_to_new_machine
from tests.core.store.places import brain_folder
from tests.support import remove_folder


def back_up(machine):
    """Return a new backup, which lies outside the machine's home folder."""
    file = machine.home.parent / "backup.zip"
    machine.run("backup", file)
    return file


def add_to_brain(file, name):
    """Add a file of nonsense to the one brain in a backup."""
    with zipfile.ZipFile(file, "a") as archive:
        pin_member = next(member for member in archive.namelist() if "/pins/" in member)
        brain_member = pin_member.partition("/pins/")[0]
        archive.writestr(f"{brain_member}/{name}", "x")


def cut_off_the_end(file):
    file.write_bytes(file.read_bytes()[:-99])


def add_a_path_that_escapes(file):
    add_to_brain(file, "../../../evil")


def add_a_damaged_pack(file):
    add_to_brain(file, "packs/2026-01/pk-00000000000000.json.zst")


def replace_with_an_empty_zip(file):
    zipfile.ZipFile(file, "w").close()


@pytest.mark.parametrize("place", ["same place in the new home", "nowhere", "mapped"])
def test_a_backup_restores_on_another_machine(machine, monkeypatch, place):
    """`place` says where the folder of the main workspace is on the new machine."""
    fill(machine)
    old_path = machine.workspace()
    machine.talk("giraffe", workspace="linked")
    machine.talk("hushed", workspace="muted")
    machine.run("brain", "link", machine.workspace("linked"), "-w", old_path, "--yes")
    machine.run("mute", "-w", machine.workspace("muted"))
    machine.run("config", "theme", "dark")
    rows = exported_without_paths(machine)
    command = ["restore", back_up(machine)]
    remove_folder(machine.home)

    other = switch_to_new_machine(machine, monkeypatch)
    if place == "nowhere":
        new_path = old_path
    elif place == "mapped":
        new_path = other.workspace("elsewhere")
        command += ["--map", old_path, new_path]
    else:
        new_path = other.workspace()
    assert "--yes" in other.run(*command, code=1).err
    assert other.exported() == []

    for _time in range(2):  # Restoring again changes nothing.
        other.run(*command, "--yes")
        assert exported_without_paths(other) == rows
    assert other.ask("search", "giraffe", "-w", new_path)["found"]
    assert not other.ask("search", "hushed", "--all")["found"]
    assert other.ask("config", "theme") == {"theme": "dark"}
    assert not machine.home.exists()


def test_restoring_overwrites_nothing_newer(machine):
    fill(machine)
    log = machine.talk("growing", id="growing")
    file = back_up(machine)
    log.turn("newer", "OK.")
    machine.run("mute", "-w", machine.workspace())
    rows = machine.exported()

    machine.run("restore", file, "--yes")
    assert machine.exported() == rows
    assert machine.search("zebra")["reason"] == "muted"


@pytest.mark.usefixtures("brain_place")
def test_a_session_cut_differently_in_the_backup_is_stored_once(machine):
    fill(machine)
    texts = machine.texts()
    file = back_up(machine)
    folders = Folders.of_user()
    for folder in (brain_folder(machine), folders.cache, folders.data):
        remove_folder(folder)
    machine.run("sync")  # Without the manual checkpoint, the session is one pack.

    machine.run("restore", file, "--yes")
    assert machine.texts() == texts


@pytest.mark.parametrize(
    "damage", [cut_off_the_end, add_a_path_that_escapes, add_a_damaged_pack, replace_with_an_empty_zip]
)
def test_a_damaged_backup_changes_nothing(machine, monkeypatch, damage):
    fill(machine)
    file = back_up(machine)
    damage(file)

    other = switch_to_new_machine(machine, monkeypatch)
    assert "damaged or not" in other.run("restore", file, "--yes", code=1).err
    assert list(other.home.iterdir()) == []


def test_restoring_writes_nothing_into_another_home(machine, monkeypatch):
    fill(machine)
    file = back_up(machine)
    texts = machine.texts()
    paths_in_old_home = set(machine.home.rglob("*"))

    other = switch_to_new_machine(machine, monkeypatch)
    other.run("restore", file, "--yes")
    assert other.texts() == texts
    assert set(machine.home.rglob("*")) == paths_in_old_home
