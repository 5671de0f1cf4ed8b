"""A server of release 0.1 may still be running after the upgrade. These tests do to the files what it does."""

import json
from fnmatch import fnmatch

import pytest

from app.core.store.brain import BrainFolder
from app.core.store.cache import VERSION
from app.core.store.store import Store
from tests.core.store import format_1
from tests.core.store.format_1 import assert_upgraded
from tests.core.store.places import project_brain_folder, remove_config, safety_copies
from tests.released_stores import unpack_home

STRAY_ID = "00000000000000aa"


@pytest.fixture(autouse=True)
def upgraded_store(machine):
    unpack_home(machine)
    machine.run("sync")


def stated_format(path):
    return json.loads(path.read_bytes())["format"]


def cache_epoch():
    with Store() as store:
        return store.catalog.state.epoch()


def pin_as_an_old_process(machine, name, text, **entry):
    """With no registry to refuse, it takes the workspace for a new one and makes a brain inside it."""
    folder = machine.workspace(name)
    registry = {"format": 1, "workspaces": [{"id": STRAY_ID, "path": str(folder), **entry}]}
    Store().registry.file.path.write_text(json.dumps(registry))
    for brain in (project_brain_folder(machine, name), safety_copies() / STRAY_ID):
        BrainFolder(brain).create(STRAY_ID, str(folder))
        format_1.write_pin(brain, text)


def test_the_files_that_it_reads_first_state_a_format_that_it_refuses():
    store = Store()
    assert stated_format(store.settings_file.path) == 2
    assert stated_format(store.registry.file.path) == 2


def test_neither_deletes_the_others_cache_again_and_again(machine):
    assert not fnmatch(VERSION, "v[0-9]*")  # It deletes those.
    epoch = cache_epoch()
    catalog_file = format_1.write_cache(machine)
    assert machine.found("8188") == ["first"]
    assert cache_epoch() == epoch
    assert catalog_file.exists()


def test_a_lost_registry_is_written_again_so_that_it_is_refused(machine):
    remove_config()
    machine.run("pin", "later", "-w", machine.workspace())
    assert stated_format(Store().registry.file.path) == 2


@pytest.mark.parametrize("name", ["main", "muted", "new"])
def test_its_pin_after_the_config_was_lost_is_kept_and_undoes_nothing(machine, name):
    epoch = cache_epoch()
    remove_config()
    pin_as_an_old_process(machine, name, "marmalade")
    catalog_file = format_1.write_cache(machine)

    assert_upgraded(machine, added=["marmalade"])
    assert machine.search("hushed", workspace="muted")["reason"] == "muted"
    assert machine.found("deploy") == ["lesson"]  # in a linked brain
    assert machine.ask("pins", "marmalade", "-w", machine.workspace(name))["pins"]
    assert machine.ask("config", "exclude") == {"exclude": ["secret-*"]}
    assert stated_format(Store().registry.file.path) == 2
    assert cache_epoch() == epoch
    assert not catalog_file.exists()


def test_its_mute_after_the_config_was_lost_holds(machine):
    remove_config()
    pin_as_an_old_process(machine, "main", "marmalade", muted=True, silences=[{"start": 1_799_000_000_000}])
    machine.talk("said while muted", start=1_799_000_000_001)
    machine.run("sync")
    assert machine.search("8188")["reason"] == "muted"
    machine.run("unmute", "-w", machine.workspace())
    assert_upgraded(machine, added=["marmalade"])
