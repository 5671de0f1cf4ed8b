"""Stores written by released versions, with invented content. Never regenerate one: add a folder beside it."""

import json
from datetime import UTC, datetime

import pytest

from app.core.clock import Clock
from tests.core.store.places import brain_folder, contents_of, project_brain_folder
from tests.released_stores import FIXTURE_TEXTS, FORMAT_1, FORMAT_2, unpack_home

every_format = pytest.mark.parametrize("fixture", [FORMAT_1, FORMAT_2], ids=["format-1", "format-2"])


def restore_backup(machine, fixture):
    for name in ("main", "shared", "muted"):
        machine.workspace(name)
    machine.run("restore", fixture / "backup.zip", "--yes")


@every_format
@pytest.mark.parametrize("open_store", [unpack_home, restore_backup])
def test_a_store_opens_whole(machine, open_store, fixture):
    open_store(machine, fixture)
    folder = machine.workspace()
    # The fixture has a tombstone for this session, which must keep it from being stored.
    machine.talk("forgotten session", id="gone", start=1_790_100_000_000)
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == FIXTURE_TEXTS

    assert machine.found("deploy") == ["lesson"]  # in a linked brain
    assert machine.found("ports.txt") == ["first"]  # in an action
    assert machine.found("zebra") == []  # only in the echo of a search
    assert machine.search("hushed", workspace="muted")["reason"] == "muted"

    tags = {FORMAT_1: ["路径"], FORMAT_2: ["路径", "██████"]}
    assert machine.ask("pins", "-w", folder)["pins"][0]["tags"] == tags[fixture]
    checkpoints = machine.ask("checkpoints", "-w", folder)["checkpoints"]
    assert [checkpoint["reason"] for checkpoint in checkpoints] == ["50"]
    first_pack_id = machine.exported()[0]["packageId"]
    assert "先看端口表" in machine.run("expand", first_pack_id).out  # in a raw archive
    assert machine.ask("config", "exclude") == {"exclude": ["secret-*"]}


@every_format
def test_notes_keep_their_confidence(machine, fixture):
    machine.clock = Clock.starting_at(datetime(2027, 1, 10, tzinfo=UTC))  # before the fixtures' notes begin to fade
    unpack_home(machine, fixture)
    notes = machine.ask("tree", "scan", "-w", machine.workspace())["notes"]
    assert [note["confidence"] for note in notes] == [0.95]


@pytest.mark.parametrize("open_store", [unpack_home, restore_backup])
def test_the_decisions_of_format_2_hold(machine, open_store):
    open_store(machine, FORMAT_2)
    # The time is outside the mute, so only the message's id tells that it was passed over.
    machine.session(id="quiet", start=1_790_400_000_000).user("said while muted", id="passed-over")
    # Only its route tells which workspace this session belongs to.
    machine.talk("routed", "Yes.", workspace=machine.home / "gone", id="lesson", start=1_790_500_000_000)
    machine.run("sync")
    assert sorted(machine.texts()) == sorted([*FIXTURE_TEXTS, "routed", "Yes."])
    assert machine.found("routed", workspace="shared") == ["lesson"]


def test_the_masks_of_format_2_apply_to_the_log(machine):
    unpack_home(machine, FORMAT_2)
    for path in list(machine.home.rglob("pk-*")):
        path.unlink()
    machine.session(id="first", start=1_790_000_000_000).user("ComfyUI 用哪个端口？ codename quokka", id="m1")
    assert FIXTURE_TEXTS[0] in machine.texts()
    assert machine.files_holding("quokka") == []


def test_a_brain_of_format_2_stays_inside_its_project(machine):
    unpack_home(machine, FORMAT_2)
    before = contents_of(machine.home / "work")
    assert machine.run("sync").err == ""
    assert brain_folder(machine, "shared") == project_brain_folder(machine, "shared")
    assert contents_of(machine.home / "work") == before


def test_an_export_of_format_2_imports_whole(machine):
    export = FORMAT_2 / "export.jsonl"
    for added in (5, 0):
        assert machine.ask("import", export, "-w", machine.workspace())["messages"] == added
    released_rows = [json.loads(line) for line in export.read_bytes().splitlines()]
    for released, row in zip(released_rows, machine.exported(), strict=True):
        row["title"] = row.get("packTitle", row["title"])  # The fixture's rows have their packs' own titles.
        assert comparable(row).items() >= comparable(released).items()


def comparable(value):
    """An exported value without the workspace's path, and with its times parsed, since their zone may differ."""
    if isinstance(value, list):
        return [comparable(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    fields = {key: comparable(entry) for key, entry in value.items() if key != "workspace"}
    return fields | {"time": datetime.fromisoformat(value["time"])}
