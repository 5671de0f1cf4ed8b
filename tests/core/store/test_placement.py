"""Where a brain is put, and how it is found again after a move or a deletion."""

from pathlib import Path

import pytest

from app.core.store.store import Store
from app.core.system.folders import BRAIN_FOLDER
from tests.core.store.places import brain_folder, remove_cache, remove_dsh_logs, safety_copies
from tests.support import git, remove_folder


def assert_recorded_outside(machine, folder):
    """A session in `folder` is stored and found, and no brain is put into that folder."""
    machine.talk("端口 8188", workspace=folder)
    assert machine.ask("sync")["problems"] == []
    assert machine.ask("search", "端口", "-w", folder)["found"]
    assert not (machine.home / folder / BRAIN_FOLDER).exists()


@pytest.mark.usefixtures("brains_in_projects")
def test_the_brain_of_a_missing_folder_goes_to_the_data_folder(machine):
    folder = machine.home / "gone"
    assert_recorded_outside(machine, folder)
    assert not folder.exists()


@pytest.mark.usefixtures("brains_in_projects")
def test_the_brain_of_a_folder_on_another_system_goes_to_the_data_folder(machine):
    folder = Path(r"D:\项目\app")
    assert_recorded_outside(machine, folder)
    assert not folder.exists()


@pytest.mark.usefixtures("brains_in_projects")
def test_the_brain_of_a_read_only_folder_goes_to_the_data_folder(machine):
    folder = machine.workspace()
    folder.chmod(0o555)
    assert_recorded_outside(machine, folder)
    assert folder.exists()


@pytest.mark.usefixtures("brains_in_projects")
def test_the_setting_sends_a_new_brain_to_the_data_folder(machine):
    folder = machine.workspace()
    machine.run("config", "brains-in-data-folder", "true")
    assert_recorded_outside(machine, folder)
    assert folder.exists()


@pytest.mark.usefixtures("brains_in_projects")
def test_the_setting_moves_brains_both_ways(machine):
    machine.talk("kept")
    machine.run("sync")
    remove_dsh_logs(machine)
    machine.run("config", "safety-copy", "false")
    assert list(safety_copies().iterdir()) == []

    machine.run("config", "brains-in-data-folder", "true")
    assert machine.texts() == ["kept", "OK."]
    assert not any(machine.workspace().rglob("*.zst"))

    machine.run("config", "brains-in-data-folder", "false")
    assert machine.texts() == ["kept", "OK."]
    assert any(machine.workspace().rglob("*.zst"))


@pytest.mark.usefixtures("brains_in_projects")
def test_a_brain_removed_by_git_clean_is_reported_and_restored(machine):
    folder = machine.workspace()
    git(folder, "init")
    log = machine.talk("the only copy")
    machine.run("sync")
    machine.run("pin", "pinned", "-w", folder)

    git(folder, "clean", "-xfd")
    log.turn("said since", "OK.")
    assert "restore" in machine.search("giraffe")["problems"][0]["remedy"]
    assert "vanished" in machine.ask("doctor", code=1)["problems"][0]["reason"]
    remove_dsh_logs(machine)
    assert not brain_folder(machine).exists()

    machine.run("restore", "-w", folder, "--yes")
    remove_folder(safety_copies())
    remove_cache()
    assert machine.texts() == ["the only copy", "OK.", "said since", "OK.", "pinned"]
    assert machine.ask("doctor")["problems"] == []


@pytest.mark.usefixtures("brains_in_projects")
def test_a_deleted_project_is_restored_without_recreating_its_folder(machine):
    folder = machine.workspace()
    machine.talk("the only copy")
    machine.run("sync")
    remove_folder(folder)
    remove_dsh_logs(machine)
    assert "vanished" in machine.ask("status")["problems"][0]["reason"]

    machine.run("restore", "-w", folder, "--yes")
    assert machine.texts() == ["the only copy", "OK."]
    assert not folder.exists()
    assert machine.ask("status")["problems"] == []


@pytest.mark.parametrize("new_name", ["work/renamed", "far/away"])
@pytest.mark.usefixtures("brain_place")
def test_a_moved_workspace_keeps_its_memory_and_links(machine, new_name):
    old_folder = machine.workspace()
    other_folder = machine.workspace("other")
    old_log = machine.talk("zebra before the move", id="old")
    machine.talk("giraffe", workspace="other", id="other")
    machine.run("sync")
    machine.run("brain", "link", other_folder, "-w", old_folder, "--yes")
    machine.run("brain", "link", old_folder, "-w", other_folder, "--yes")

    new_folder = machine.home / new_name
    new_folder.parent.mkdir(exist_ok=True)
    old_folder.rename(new_folder)
    old_log.turn("zebra, resumed", "OK.")
    machine.talk("zebra after the move", workspace=new_folder, id="new")

    # The second round runs on a rebuilt cache.
    for _round in range(2):
        assert machine.ask("sync")["problems"] == []
        message_counts = {row["path"]: row["messages"] for row in machine.ask("status")["workspaces"]}
        assert message_counts == {str(new_folder): 6, str(other_folder): 2}
        assert machine.ask("search", "giraffe", "-w", new_folder)["found"]
        assert sorted(machine.found("zebra", workspace="other")) == ["new", "old"]
        remove_cache()


@pytest.mark.usefixtures("brain_place")
def test_lost_settings_lose_no_memory(machine):
    machine.talk("in the data folder", workspace=machine.home / "gone")
    machine.talk("in its workspace")
    machine.run("sync")
    # The files are deleted one by one, because on some systems the config folder is also the data folder.
    store = Store()
    store.settings_file.path.unlink()
    store.registry.file.path.unlink()
    remove_cache()
    remove_dsh_logs(machine)

    machine.run("sync")
    assert sorted(machine.texts()) == ["OK.", "OK.", "in its workspace", "in the data folder"]
