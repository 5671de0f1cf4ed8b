"""Kills the upgrade, a move and a join before their changes to files, and checks that the next command finishes them.

The upgrade is killed at every change. The others are killed at every few, unless MEMORY_CALENDAR_ALL_KILLS is set.
"""

import os
import shutil

import pytest

from app.core.store.store import Store
from tests.core.store import format_1
from tests.core.store.places import (
    brain_folder,
    project_brain_folder,
    remove_dsh_logs,
    safety_copies,
    temporary_files,
)
from tests.faults.test_kills import run_doomed
from tests.released_stores import FIXTURE_TEXTS, FORMAT_1_IDS, unpack_home
from tests.support import append_records, remove_folder

STRIDE = 1 if os.environ.get("MEMORY_CALENDAR_ALL_KILLS") else 9
TEXTS = ["OK.", "OK.", "pinned", "the beaver ██████", "the marmot"]


def killed_runs(machine, command, stride):
    """Yield after each kill of the command. Each run starts from the home folder as it is now."""
    saved_home = machine.home.parent / "saved"
    shutil.copytree(machine.home, saved_home)
    projects = list(machine.home.glob("work/*"))

    def reset_home():
        # The projects' folders themselves are kept, because workspaces are recognised by them.
        for folder in (machine.home, *projects):
            for path in folder.iterdir():
                if path.is_file():
                    path.unlink()
                elif path.name != "work":
                    remove_folder(path)
        shutil.copytree(saved_home, machine.home, dirs_exist_ok=True)

    change_count = int(run_doomed(machine, command).stderr.split()[-1])
    for fatal_change in range(1, change_count + 1, stride):
        reset_home()
        print(f"Killing at change {fatal_change} of {change_count}")
        run_doomed(machine, command, fatal_change)
        yield


def assert_tidy(machine):
    assert machine.ask("doctor")["problems"] == []
    assert temporary_files(machine) == []
    assert not any(workspace.move for workspace in Store().registry.all())


def test_the_upgrade_survives_a_kill_at_every_change(machine):
    unpack_home(machine)
    # One workspace has every kind of file. Without the other two there are half as many changes.
    for name in ("muted", "shared"):
        remove_folder(machine.workspace(name))
        remove_folder(format_1.safety_copy(name))
    with format_1.editing(Store().registry.file.path) as registry:
        registry["workspaces"] = [entry for entry in registry["workspaces"] if entry["id"] == FORMAT_1_IDS["main"]]
    catalog_file = format_1.write_cache(machine, routes={"routed": "main"})
    brain = project_brain_folder(machine)
    records = format_1.records_in(brain)
    (format_1.safety_copy() / format_1.PACK_FILE).unlink()
    (brain / format_1.PIN_FILE).unlink()
    append_records(brain / "episodes.json", "the old plugin's")

    for _kill in killed_runs(machine, ["status"], stride=1):
        assert machine.texts() == FIXTURE_TEXTS[:5]
        assert format_1.records_in(brain_folder(machine)) == records
        assert sorted(os.listdir(brain)) == [".gitignore", "episodes.json"]
        assert list(safety_copies().iterdir()) == []
        assert not catalog_file.parent.exists()
        assert Store().decisions.routes.workspace_id("dsh", "routed") == FORMAT_1_IDS["main"]
        assert_tidy(machine)


def fill(machine):
    machine.talk("the beaver quokka")
    machine.talk("the marmot", workspace="old", id="old")
    machine.run("sync")
    machine.run("pin", "pinned", "-w", machine.workspace("old"))
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    remove_dsh_logs(machine)
    machine.run("sync")


def test_a_move_survives_a_kill(machine, brain_place):
    fill(machine)
    place = "project" if brain_place == "data" else "data"
    command = ["brain", "move", place, "-w", machine.workspace(), "--yes"]
    for _kill in killed_runs(machine, command, STRIDE):
        assert sorted(machine.texts()) == TEXTS
        is_in_project = brain_folder(machine) == project_brain_folder(machine)
        assert project_brain_folder(machine).exists() == is_in_project

        machine.run(*command)
        assert project_brain_folder(machine).exists() == (place == "project")
        assert sorted(machine.texts()) == TEXTS
        assert_tidy(machine)


@pytest.mark.usefixtures("brain_place")
def test_a_join_survives_a_kill(machine):
    fill(machine)
    command = ["brain", "join", machine.workspace("old"), "-w", machine.workspace(), "--yes"]
    for _kill in killed_runs(machine, command, STRIDE):
        assert sorted(machine.texts()) == TEXTS
        if len(Store().registry.all()) > 1:
            machine.run(*command)
        assert machine.found("marmot") == ["old"]
        assert sorted(machine.texts()) == TEXTS
        assert not project_brain_folder(machine, "old").exists()
        assert_tidy(machine)
