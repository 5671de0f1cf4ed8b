"""Stores written by released versions, with invented content. Never regenerate one: add a folder beside it."""

import json
import shutil
from pathlib import Path

import pytest

from app.core.system.folders import Folders

FORMAT_1 = Path(__file__).parent / "fixtures/format-1"
WRITTEN_IN = "/tmp/fixture-home"


def unpack_home(machine):
    shutil.unpack_archive(FORMAT_1 / "home.zip", machine.home)
    folders = Folders.of_user()
    for written, place in ((".config/memory-calendar", folders.config), (".local/share/memory-calendar", folders.data)):
        if machine.home / written != place:
            shutil.copytree(machine.home / written, place, dirs_exist_ok=True)
    listed = json.loads((folders.config / "workspaces.json").read_bytes())
    for workspace in listed["workspaces"]:
        workspace["path"] = str(machine.home / workspace["path"].removeprefix(WRITTEN_IN + "/"))
    (folders.config / "workspaces.json").write_text(json.dumps(listed))


def restore_backup(machine):
    for name in ("main", "shared", "muted"):
        machine.workspace(name)
    machine.run("restore", FORMAT_1 / "backup.zip", "--yes")


@pytest.mark.parametrize("open_store", [unpack_home, restore_backup])
def test_format_1_opens_whole(machine, open_store):
    open_store(machine)
    where = ("-w", machine.workspace())
    machine.talk("forgotten session", id="gone", start=1_790_100_000_000)
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == [
        *("ComfyUI 用哪个端口？ codename ██████", "用 8188。", "what about the zebra?", "No zebra on record."),
        *("存档在 D:\\Saves", "hushed", "OK.", "Never deploy on a Friday", "OK."),
    ]
    assert [machine.found(query) for query in ("deploy", "ports.txt", "zebra")] == [["lesson"], ["first"], []]
    assert machine.search("hushed", workspace="muted")["reason"] == "muted"
    assert machine.ask("pins", *where)["pins"][0]["tags"] == ["路径"]
    assert [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", *where)["checkpoints"]] == ["50"]
    assert "先看端口表" in machine.run("expand", machine.exported()[0]["packageId"]).out
    assert machine.ask("config", "exclude") == {"exclude": ["secret-*"]}


def test_format_1_notes_keep_their_confidence(machine):
    unpack_home(machine)
    assert [note["confidence"] for note in machine.ask("tree", "scan", "-w", machine.workspace())["notes"]] == [0.95]
