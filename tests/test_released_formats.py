"""Stores written by released versions, with invented content. Never regenerate one: add a folder beside it."""

import json
import shutil
from pathlib import Path

import pytest

from app.core.system.folders import Folders

FORMAT_1 = Path(__file__).parent / "fixtures/format-1"
# The fixture was written on Linux, in this home folder, and has these folders inside it.
FIXTURE_HOME = "/tmp/fixture-home/"
FIXTURE_CONFIG = ".config/memory-calendar"
FIXTURE_DATA = ".local/share/memory-calendar"


def unpack_home(machine):
    """Make the fixture's home folder the machine's own."""
    shutil.unpack_archive(FORMAT_1 / "home.zip", machine.home)
    folders = Folders.of_user()
    copy_unless_same(machine.home / FIXTURE_CONFIG, folders.config)
    copy_unless_same(machine.home / FIXTURE_DATA, folders.data)

    registry_file = folders.config / "workspaces.json"
    registry = json.loads(registry_file.read_bytes())
    for workspace in registry["workspaces"]:
        workspace["path"] = str(machine.home / workspace["path"].removeprefix(FIXTURE_HOME))
    registry_file.write_text(json.dumps(registry))


def copy_unless_same(source, target):
    if source != target:
        shutil.copytree(source, target, dirs_exist_ok=True)


def restore_backup(machine):
    for name in ("main", "shared", "muted"):
        machine.workspace(name)
    machine.run("restore", FORMAT_1 / "backup.zip", "--yes")


@pytest.mark.parametrize("open_store", [unpack_home, restore_backup])
def test_format_1_opens_whole(machine, open_store):
    open_store(machine)
    folder = machine.workspace()
    # The fixture has a tombstone for this session, which must keep it from being stored.
    machine.talk("forgotten session", id="gone", start=1_790_100_000_000)
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == [
        "ComfyUI 用哪个端口？ codename ██████",
        "用 8188。",
        "what about the zebra?",
        "No zebra on record.",
        "存档在 D:\\Saves",
        "hushed",
        "OK.",
        "Never deploy on a Friday",
        "OK.",
    ]

    assert machine.found("deploy") == ["lesson"]  # in a linked brain
    assert machine.found("ports.txt") == ["first"]  # in an action
    assert machine.found("zebra") == []  # only in the echo of a search
    assert machine.search("hushed", workspace="muted")["reason"] == "muted"

    assert machine.ask("pins", "-w", folder)["pins"][0]["tags"] == ["路径"]
    checkpoints = machine.ask("checkpoints", "-w", folder)["checkpoints"]
    assert [checkpoint["reason"] for checkpoint in checkpoints] == ["50"]
    first_pack_id = machine.exported()[0]["packageId"]
    assert "先看端口表" in machine.run("expand", first_pack_id).out  # in a raw archive
    assert machine.ask("config", "exclude") == {"exclude": ["secret-*"]}


def test_format_1_notes_keep_their_confidence(machine):
    unpack_home(machine)
    notes = machine.ask("tree", "scan", "-w", machine.workspace())["notes"]
    assert [note["confidence"] for note in notes] == [0.95]
