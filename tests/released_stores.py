"""Lays out the stores in `fixtures/`, which released versions wrote, in the scratch home."""

import json
import shutil
from pathlib import Path

from app.core.system.folders import Folders

FORMAT_1 = Path(__file__).parent / "fixtures/format-1"
FORMAT_2 = Path(__file__).parent / "fixtures/format-2"
# The ids of the first one's workspaces, by the names of their folders.
FORMAT_1_IDS = {"main": "002f653200169990", "muted": "14a5836e86703d6a", "shared": "b0fd9eabce38f897"}
# What each of the stores holds.
FIXTURE_TEXTS = [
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
# The fixtures were written on Linux, in this home folder, and have these folders inside it.
FIXTURE_HOME = "/tmp/fixture-home/"
FIXTURE_CONFIG = ".config/memory-calendar"
FIXTURE_DATA = ".local/share/memory-calendar"


def unpack_home(machine, fixture=FORMAT_1):
    """Make the fixture's home folder the machine's own."""
    shutil.unpack_archive(fixture / "home.zip", machine.home)
    folders = Folders.of_user()
    _move_unless_same(machine.home / FIXTURE_CONFIG, folders.config)
    _move_unless_same(machine.home / FIXTURE_DATA, folders.data)

    def relocated(path):
        return str(machine.home / path.removeprefix(FIXTURE_HOME))

    for registry_file in list(machine.home.rglob("workspaces.json")):
        registry = json.loads(registry_file.read_bytes())
        for workspace in registry["workspaces"]:
            workspace["path"] = relocated(workspace["path"])
        registry_file.write_text(json.dumps(registry))
    for owner_file in machine.home.rglob("owners/*"):
        owner_file.write_text(relocated(owner_file.read_text()), encoding="utf-8")


def _move_unless_same(source, target):
    if source != target:
        shutil.copytree(source, target, dirs_exist_ok=True)
        shutil.rmtree(source)
