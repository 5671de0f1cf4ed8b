"""Stores written by released versions, with invented content. Never regenerate one: add a folder beside it."""

import pytest

from tests.released_stores import FORMAT_1, FORMAT_1_TEXTS, unpack_home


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
    assert machine.texts() == FORMAT_1_TEXTS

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
