"""Tombstones that release c17470c wrote, under redaction rules that have changed since."""

from pathlib import Path

import pytest

from app.core.clock import Clock
from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.records import Pin, Tombstone
from app.core.store.tombstones import Forgotten
from tests.core.operations.forgetting.format_1_scene import HARMLESS, MISSED_SECRET, write_logs
from tests.core.operations.forgetting.scenes import (
    START,
    assert_gone,
    commands,
    expanded,
    export_file,
    forget,
    pin_tags,
    remove_logs,
    remove_records,
)

FIXTURES = Path(__file__).parents[3] / "fixtures/format-1-forgetting"
FORGOTTEN_WORDS = ("quokka", "wombat")
# An old mark may hide a forgotten word, so it stays in a pack that such a tombstone has touched.
TOLD = "JWT_KEY=[REDACTED:api-key] and mongo -p [REDACTED:password] for the ██████ lives here"
UNTOUCHED = f"JWT_KEY=[REDACTED:api-key]\nmongo -p {HARMLESS}"
JOINED = "In the █████████████, with the ██████."
PIN = "Ship the ██████ on Monday"


def restore(machine, name):
    machine.run("restore", FIXTURES / name, "--map", "/tmp/fixture-home/work/main", machine.workspace(), "--yes")


@pytest.fixture
def upgraded(machine):
    write_logs(machine)
    restore(machine, "after.zip")
    machine.run("sync")
    return machine


def test_the_masks_stay_in_place_while_secrets_are_redacted_anew(upgraded):
    assert_gone(upgraded, MISSED_SECRET, *FORGOTTEN_WORDS)
    assert upgraded.texts() == [TOLD, "Noted.", UNTOUCHED, "Where?", JOINED, PIN]
    assert commands(upgraded) == ["grep ██████ notes"]
    assert pin_tags(upgraded) == [["██████", "release"]]
    assert upgraded.ask("status")["problems"] == []


def test_expand_masks_the_tools_events_too(upgraded):
    result = f"JWT_KEY=[REDACTED:api-key] and mongo -p {HARMLESS} for the ██████ lives here"
    told = [TOLD, "bash\ncommand: grep ██████ notes", result, "Noted."]
    assert expanded(upgraded) == [*told, UNTOUCHED, "Where?", JOINED]
    remove_logs(upgraded)
    assert expanded(upgraded)[:4] == told


@pytest.mark.parametrize("name", ["before.zip", "after.zip"])
def test_an_old_backup_changes_nothing(upgraded, name):
    texts = upgraded.texts()
    restore(upgraded, name)
    assert_gone(upgraded, MISSED_SECRET, *FORGOTTEN_WORDS)
    assert upgraded.texts() == texts


def test_a_backup_from_before_is_masked_where_the_packs_and_logs_are_lost(upgraded):
    remove_logs(upgraded)
    for kind in ("packs", "pins", "raw"):
        remove_records(upgraded, kind)
    restore(upgraded, "before.zip")
    upgraded.run("redact", "--yes")
    assert_gone(upgraded, MISSED_SECRET, *FORGOTTEN_WORDS)
    assert {TOLD, JOINED, PIN} <= set(upgraded.texts())
    assert pin_tags(upgraded) == [["██████", "release"]]


def test_packs_that_are_rebuilt_from_the_log_lose_the_texts_in_doubt(upgraded):
    remove_records(upgraded, "packs")
    assert_gone(upgraded, MISSED_SECRET, *FORGOTTEN_WORDS)
    assert upgraded.texts() == ["Noted.", UNTOUCHED, "Where?", PIN]


@pytest.mark.parametrize("name", ["before.jsonl", "after.jsonl"])
def test_an_import_elsewhere_brings_no_word_back(upgraded, name):
    upgraded.run("import", FIXTURES / name, "-w", upgraded.workspace("other"))
    assert_gone(upgraded, MISSED_SECRET, *FORGOTTEN_WORDS)
    assert pin_tags(upgraded, "other") == [["██████", "release"]]
    assert upgraded.texts().count(TOLD) == (2 if name == "after.jsonl" else 1)


def test_a_new_tombstone_adds_to_an_old_one_and_both_travel_with_an_export(upgraded):
    forget(upgraded, "lives")
    upgraded.run("import", export_file(upgraded, "new.jsonl"), "-w", upgraded.workspace("other"))
    assert_gone(upgraded, "lives", *FORGOTTEN_WORDS)
    assert upgraded.texts().count(TOLD.replace("lives", "█████")) == 2


def test_the_tag_that_takes_a_forgotten_one_s_place_is_not_masked_even_if_the_clock_went_back(upgraded):
    (pin,) = upgraded.ask("pins", "-w", upgraded.workspace())["pins"]
    with Memory(clock=Clock(lambda: START / 1000)) as memory:
        pins.set_tags(memory, Scope(str(upgraded.workspace())), pin["id"], ["release", "deploy"])
    forget(upgraded, "Noted")
    restore(upgraded, "before.zip")
    assert pin_tags(upgraded) == [["release", "deploy"]]


@pytest.mark.parametrize(
    ("tags", "remaining"),
    [
        (["quokka", "release"], ["██████", "release"]),
        (["release", "quokka"], ["release", "██████"]),
        (["release", "quokka-facts"], ["release", "██████-facts"]),
        (["quokkas", "release"], ["██████s", "release"]),
        (["release", "██████"], ["release", "██████"]),
    ],
)
def test_a_tag_is_found_in_any_order(tags, remaining):
    tombstone = Tombstone(format=1, time=START, ranges={"pin/pin-1#0": [(0, 6)]})
    pin = Pin(id="pin-1", time=0, text="Ship", tags=tags)
    assert Forgotten({tombstone.file: tombstone}).pin(pin).tags == remaining
