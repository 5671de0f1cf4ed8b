"""Disks that are full, refuse a write, or are away for a while."""

import errno
import os
import shutil
import sqlite3
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.core.operations.memory import Memory
from app.core.store import index
from app.core.store.catalog.database import Database
from app.core.system import files, platform
from tests.support import ClaudeLog


def test_a_refused_write_is_never_counted_as_stored(machine, monkeypatch):
    log = ClaudeLog(machine, machine.workspace()).turn("first")
    machine.run("sync")
    log.turn("second")
    log.add("user", [{"type": "tool_result", "content": "x" * 2**21}])  # ends a batch, so the pack is loaded again
    log.turn("third")

    def refuse(_source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(target))

    with monkeypatch.context() as patched:
        patched.setattr(platform, "replace", refuse)
        assert "Access is denied" in machine.search("first")["problems"][0]["reason"]
    assert machine.texts() == ["first", "OK.", "second", "OK.", "third", "OK."]


def test_search_goes_on_when_the_catalog_has_no_room(machine, monkeypatch):
    machine.talk("the beaver", id="s")
    machine.run("sync")
    for _ in range(4):
        ClaudeLog(machine, machine.workspace(), os.urandom(8).hex()).turn("the marmot")
    machine.talk("x", id="long" * 50, cwd="/" + "deep/" * 400)
    opened = Database.__init__

    def without_room(database, path):
        opened(database, path)
        database.execute("PRAGMA max_page_count = 1")

    with monkeypatch.context() as patched:
        patched.setattr(Database, "__init__", without_room)
        answer = machine.search("beaver")
        assert (answer["found"], "the disk has room" in answer["problems"][0]["reason"]) == (True, True)
        assert "the disk has room" in machine.run("sync", code=1).err
    assert len(machine.found("marmot")) == 4


def test_other_errors_of_sqlite_stay_its_own(tmp_path):
    database = Database(tmp_path / "catalog")
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        database.execute("SELECT * FROM absent")
    database.close()


def test_a_full_disk_is_not_taken_for_a_damaged_index(machine, monkeypatch):
    def fail():
        raise ValueError("A worker thread encountered an error")

    machine.talk("the beaver")
    machine.run("sync")
    machine.talk("the marmot")
    with monkeypatch.context() as patched:
        patched.setattr(shutil, "disk_usage", lambda _folder: SimpleNamespace(free=0))
        patched.setattr(index.IndexWriter, "put", lambda writer, *_item: setattr(writer._writer, "commit", fail))
        fake = SimpleNamespace(wait_merging_threads=lambda: None)
        patched.setattr(index.Index, "writer", lambda self: index.IndexWriter(fake, self._folder))
        assert machine.found("beaver") == ["s1"]
    assert machine.found("marmot") == ["s2"]


@pytest.mark.parametrize("safety_copy", ["true", "false"])
def test_a_drive_that_is_away_comes_back_with_all_its_memory(machine, safety_copy):
    machine.run("config", "safety-copy", safety_copy)
    old = machine.talk("before")
    log = machine.session()
    folder = machine.workspace()
    machine.run("sync")
    old.path.unlink()
    folder.rename(machine.home / "away")
    log.turn("meanwhile", "OK.")
    machine.run("sync")
    (machine.home / "away").rename(folder)
    machine.run("sync")
    assert sorted(machine.texts()) == ["OK.", "OK.", "before", "meanwhile"]


@pytest.mark.skipif(platform.WINDOWS, reason="making a symlink needs a privilege there")
def test_a_folder_that_cannot_be_reached_stops_nothing(machine):
    (machine.home / "loop").symlink_to("loop")
    machine.talk("in a loop", workspace=machine.home / "loop")
    ClaudeLog(machine, machine.home / ("long" * 100)).turn("under too long a name")
    machine.talk("elsewhere")
    assert machine.ask("sync")["messages"] == 6


@pytest.mark.parametrize("command", [["forget", "--text", "beaver", "-y"], ["restore", "b.zip", "-y"], ["import", "e"]])
def test_writing_heals_a_damaged_index(machine, command):
    machine.talk("the beaver")
    machine.run("sync")
    machine.run("backup", "b.zip")
    machine.run("export", "--all", "--out", "e")
    next(Memory().folders.cache.glob("*/index/meta.json")).write_text("junk")
    machine.run(*command)
    assert bool(machine.found("beaver")) == (command[0] != "forget")


def test_a_write_removes_what_a_killed_write_of_that_file_left_and_nothing_else(tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(platform, "replace", lambda _source, _target: None)
        for name in ("backup.zip", "other"):
            files.write_atomically(tmp_path / name, name.encode())
    files.write_atomically(tmp_path / "backup.zip", b"whole")
    assert list(map(Path.read_bytes, tmp_path.glob("*.mc-tmp"))) == [b"other"]


def test_forgetting_names_the_brain_that_was_left_in_a_read_only_workspace(machine, monkeypatch):
    log = machine.talk("the beaver")
    brain = machine.workspace() / ".memory-calendar"
    machine.run("sync")
    access = os.access  # root may write anywhere
    monkeypatch.setattr(os, "access", lambda path, mode: path != brain and access(path, mode))
    log.turn("later", "OK.")
    assert str(brain) in machine.ask("forget", "--text", "beaver", "--all", "-y")["untouched"]
    assert all(path.is_relative_to(brain) for path in machine.files_holding("beaver"))


def test_a_brain_that_refuses_writes_holds_up_no_other(machine, monkeypatch):
    logs = [machine.talk("first", workspace=name) for name in ("locked", "main")]
    replace = platform.replace
    machine.run("sync")

    def refuse(source, target):
        if target.is_relative_to(machine.workspace("locked")):
            raise PermissionError(errno.EACCES, "Permission denied", str(target))
        replace(source, target)

    for log in logs:
        log.turn("the marmot", "OK.")
    with monkeypatch.context() as patched:
        patched.setattr(platform, "replace", refuse)
        assert [problem["path"] for problem in machine.ask("sync")["problems"]] == [str(machine.workspace("locked"))]
        assert machine.found("marmot") == ["s2"]
    assert machine.texts().count("the marmot") == 2
