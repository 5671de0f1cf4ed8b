"""The code that reads one log or one feed raises an error that nobody expected. Everything else goes on."""

import json
import sqlite3
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from app.core.hosts import HOSTS
from app.core.hosts.codex import files as codex_files
from app.core.predecessors import plugin
from app.core.predecessors.plugin_store import PluginStore
from app.core.recording.packing.packer import Packer
from app.core.store import passages
from app.core.store.index import DamagedIndex
from app.core.system.folders import BRAIN_FOLDER, Folders
from app.core.tree import indexing, stamps
from tests.agent.client import DirectClient
from tests.support import ClaudeLog, append_records

# The errors quote this, as an error may quote a conversation.
POISON = "wolverine"


@contextmanager
def failing(owner, name, *, when=lambda *_arguments: True, error_type=KeyError):
    """Make a function raise if its arguments meet the condition. Yields a list with an entry for each failure."""
    function = getattr(owner, name)
    failures = []

    def fail_or_call(*arguments):
        if when(*arguments):
            failures.append(name)
            raise error_type(POISON)
        return function(*arguments)

    with patch.object(owner, name, fail_or_call):
        yield failures


def is_poisoned(*arguments):
    return POISON in repr(arguments)


def failing_parser(host="claude-code", **options):
    return failing(HOSTS[host].storages[-1].load_parser(), "parse", when=is_poisoned, **options)


def failing_header():
    return failing(HOSTS["claude-code"].storages[-1].load_parser(), "read_header", when=lambda path: "broken" in path)


def failing_start():
    return failing(
        HOSTS["claude-code"].storages[-1].load_parser(), "start", when=lambda path, _header: "broken" in path
    )


def failing_packer():
    return failing(Packer, "feed", when=is_poisoned)


def failing_passages():
    return failing(passages, "of_pack", when=is_poisoned)


@pytest.fixture
def broken_log(machine):
    """A log that holds the poison, between two sound ones of the same workspace and host."""
    start = 1_700_000_000_000
    ClaudeLog(machine, machine.workspace(), "before", start).turn("beaver", "dam")
    log = ClaudeLog(machine, machine.workspace(), "broken", start + 10**6).turn("heron", "nest").turn(POISON, "den")
    ClaudeLog(machine, machine.workspace(), "later", start + 2 * 10**6).turn("marmot", "burrow")
    return log


def assert_reported(answer, path):
    (problem,) = answer["problems"]
    assert problem["path"] == str(path)
    assert "KeyError" in problem["reason"]
    diagnostics = Folders.of_user().log_file.read_text("utf-8")
    assert "KeyError" in diagnostics
    assert "in fail_or_call" in diagnostics
    assert POISON not in diagnostics + problem["reason"]


@pytest.mark.parametrize("fault", [failing_parser, failing_header, failing_start, failing_packer, failing_passages])
def test_only_that_log_is_stopped_until_a_sync(machine, broken_log, fault):
    with fault() as failures:
        assert_reported(machine.ask("sync"), broken_log.path)
        failures.clear()
        assert machine.found("beaver") + machine.found("marmot") == ["before", "later"]
        assert_reported(machine.ask("status"), broken_log.path)
        assert failures == []
        assert_reported(machine.ask("doctor", code=1), broken_log.path)
        assert len(failures) == 1
    assert machine.found(POISON) == []
    assert machine.ask("sync")["problems"] == []
    assert sorted(machine.texts()) == sorted(["beaver", "dam", "heron", "nest", POISON, "den", "marmot", "burrow"])


@pytest.mark.parametrize("fault", [failing_parser, failing_header, failing_packer])
def test_the_log_is_tried_again_when_it_changes(machine, broken_log, fault):
    with fault():
        machine.run("sync")
    broken_log.turn("otter", "holt")
    assert machine.found(POISON) == ["broken"]
    assert machine.ask("status")["problems"] == []


@pytest.mark.parametrize("error_type", [KeyError, OSError, MemoryError, sqlite3.OperationalError])
def test_what_came_before_the_error_is_stored(machine, broken_log, error_type):
    with failing_parser(error_type=error_type):
        assert machine.ask("sync")["messages"] == 6
        assert machine.found("heron") == ["broken"]


@pytest.mark.parametrize(("fault", "messages"), [(failing_parser, 6), (failing_header, 4), (failing_start, 4)])
def test_the_dry_run_goes_on(machine, broken_log, fault, messages):
    with fault():
        report = machine.ask("sync", "--dry-run")
    assert_reported(report, broken_log.path)
    assert report["messages"] == messages


@pytest.mark.parametrize(("fault", "source", "count"), [(failing_parser, "log", 2), (failing_start, "pack", 4)])
def test_expand_shows_what_it_can_and_says_why(machine, broken_log, fault, source, count):
    machine.run("sync")
    (hit,) = machine.search("heron")["hits"]
    with fault():
        expansion = machine.ask("expand", hit["packageId"], "-w", machine.workspace())
    assert expansion["source"] == source
    assert len(expansion["events"]) == count
    assert "KeyError" in expansion["note"]


def test_a_caller_is_identified_in_spite_of_a_failing_parser(machine):
    machine.talk("beaver")
    machine.run("sync")
    with DirectClient() as client, failing_parser("dsh"):
        machine.talk(POISON, workspace="other", days_ago=0)
        log = machine.talk(POISON, days_ago=0)
        log.time += 60_000
        log.call("mcp__memory__memory_search", {"query": "beaver"})
        assert client.call("memory_search", query="beaver")["found"]


def test_damage_to_the_cache_is_repaired_and_not_blamed_on_the_log(machine, broken_log):
    errors = [DamagedIndex()]
    of_pack = passages.of_pack

    def fail_once(pack, roots):
        if errors:
            raise errors.pop()
        return of_pack(pack, roots)

    with patch.object(passages, "of_pack", fail_once):
        assert machine.ask("sync")["problems"] == []
    assert len(machine.texts()) == 8
    assert "is built again" in Folders.of_user().log_file.read_text("utf-8")


@pytest.fixture
def note_files(machine):
    """The MEMORY.md of the workspaces "main" and "other". Each has a new note, and a new log beside it."""
    machine.run("sync")
    paths = []
    for name in ("main", "other"):
        machine.run("tree", "init", "-y", "-w", machine.workspace(name))
    for name in ("main", "other"):
        machine.talk("beaver", workspace=name, id=name)
        paths.append(machine.workspace(name) / "MEMORY.md")
        paths[-1].write_text("## Breakfast\nmarmalade\n")
    return paths


def is_main(*arguments):
    return arguments[-1].name == "main"


def failing_note_index():
    return failing(indexing, "announce_change", when=is_main)


def failing_note_check():
    return failing(stamps, "is_stale", when=is_main)


@pytest.mark.parametrize("fault", [failing_note_index, failing_note_check])
def test_failing_notes_stop_only_those_notes(machine, note_files, fault):
    with fault():
        assert_reported(machine.ask("sync"), note_files[0])
        assert machine.found("beaver") == ["main"]
        assert not machine.found("marmalade")
        assert machine.found("marmalade", workspace="other")
    assert machine.ask("sync")["problems"] == []
    assert machine.found("marmalade")


def test_failing_notes_are_left_alone_until_they_change(machine, note_files):
    with failing_note_index() as failures:
        machine.run("sync")
        failures.clear()
        machine.talk("marmot", id="new")
        assert machine.found("marmot") == ["new"]
        assert failures == []
    note_files[0].write_text("## Breakfast\nmarmalade and toast\n")
    assert machine.found("marmalade")
    assert machine.ask("status")["problems"] == []


def test_a_failing_title_reader_stops_only_the_titles(machine):
    root = machine.home / ".codex"
    time = "2025-01-01T00:00:00Z"
    append_records(
        root / "sessions/2025/01/01/rollout-1.jsonl",
        {"timestamp": time, "type": "session_meta", "payload": {"id": "1", "cwd": str(machine.workspace())}},
        {"timestamp": time, "type": "event_msg", "payload": {"type": "user_message", "message": "beaver"}},
    )
    index = append_records(root / codex_files.SESSION_INDEX, {"id": "1", "thread_name": "Rivers"})
    with failing(codex_files, "all_lines") as failures:
        assert_reported(machine.ask("sync"), index)
        failures.clear()
        assert machine.found("beaver") == ["1"]
        assert failures == []
    assert machine.ask("sync")["problems"] == []
    assert machine.search("beaver")["hits"][0]["title"] == "Rivers"


def test_a_failing_store_of_the_old_plugin_stops_only_that_store(machine):
    machine.talk("beaver", id="logged")
    folder = machine.workspace() / BRAIN_FOLDER
    pin = {"id": "pin-old-1", "text": "marmalade", "createdAt": "2025-01-01T00:00:00Z"}
    append_records(folder / plugin.PINS_FILE, {"pins": [pin]})
    with failing(PluginStore, "pins") as failures:
        assert_reported(machine.ask("sync"), folder)
        failures.clear()
        assert machine.found("beaver") == ["logged"]
        assert failures == []
    assert machine.ask("sync")["problems"] == []
    assert machine.found("marmalade") == ["pin-old-1"]


def test_damaged_settings_of_the_old_plugin_hold_back_only_what_they_may_mute(machine):
    known = machine.talk("beaver", id="known")
    machine.run("sync")
    settings_file = machine.workspace() / BRAIN_FOLDER / plugin.SETTINGS_FILE
    append_records(settings_file, "not settings")
    known.turn("marmot", "burrow")
    ClaudeLog(machine, machine.workspace("without-dsh")).turn("heron")
    machine.talk("said while muted", workspace="muted")
    machine.talk("otter", workspace="open", id="open")

    paths = {problem["path"] for problem in machine.ask("sync")["problems"]}
    assert paths == {str(settings_file), str(machine.workspace("muted")), str(machine.workspace("open"))}
    assert sorted(machine.texts()) == ["OK.", "OK.", "beaver", "burrow", "heron", "marmot"]

    settings_file.write_text(json.dumps({"workspaces": {str(machine.workspace("muted")): {"private": True}}}))
    assert machine.found("otter", workspace="open") == ["open"]
    assert "said while muted" not in machine.texts()
