"""Disks that are full, refuse a write, or are away for a while."""

import errno
import os
import shutil
from types import SimpleNamespace

import pytest

from app.core.store.catalog.database import Database
from app.core.store.index import Index, IndexWriter
from app.core.system import platform
from tests.core.store.places import brain_folder, pack_file, temporary_files
from tests.support import ClaudeLog


@pytest.mark.usefixtures("brain_place")
def test_a_full_disk_is_an_error_and_loses_nothing(machine, monkeypatch):
    def fsync_without_room(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    log = machine.talk("kept", id="s")
    machine.run("sync")
    before = pack_file(machine).read_bytes()
    log.turn("later", "OK.")
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync_without_room)
        assert "No space left" in machine.run("sync", code=1).err
        assert "No space left" in machine.run("pin", "x", "-w", machine.workspace(), code=1).err
        answer = machine.search("kept")
        assert answer["found"] is True
        assert "No space left" in answer["problems"][0]["reason"]
    assert pack_file(machine).read_bytes() == before
    assert temporary_files(machine) == []
    assert machine.texts() == ["kept", "OK.", "later", "OK."]


@pytest.mark.usefixtures("brain_place")
def test_a_refused_write_is_never_counted_as_stored(machine, monkeypatch):
    def refuse(_source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(target))

    log = ClaudeLog(machine, machine.workspace()).turn("first")
    machine.run("sync")
    log.turn("second")
    # A record this large ends a batch of lines, so the pack is loaded again for the next turn.
    log.add("user", [{"type": "tool_result", "content": "x" * 2**21}])
    log.turn("third")
    with monkeypatch.context() as patched:
        patched.setattr(platform, "replace", refuse)
        assert "Access is denied" in machine.search("first")["problems"][0]["reason"]
    assert machine.texts() == ["first", "OK.", "second", "OK.", "third", "OK."]


def test_search_goes_on_when_the_catalog_has_no_room(machine, monkeypatch):
    open_database = Database.__init__

    def open_without_room(database, path, **options):
        open_database(database, path, **options)
        database.execute("PRAGMA max_page_count = 1")

    machine.talk("the beaver", id="s")
    machine.run("sync")
    for _session in range(4):
        ClaudeLog(machine, machine.workspace(), id=os.urandom(8).hex()).turn("the marmot")
    # A row this long needs a new page in the catalog.
    machine.talk("x", id="long" * 50, cwd="/" + "deep/" * 400)
    with monkeypatch.context() as patched:
        patched.setattr(Database, "__init__", open_without_room)
        answer = machine.search("beaver")
        assert answer["found"] is True
        assert "the disk has room" in answer["problems"][0]["reason"]
        assert "the disk has room" in machine.run("sync", code=1).err
    assert len(machine.found("marmot")) == 4


class WriterOnFullDisk:
    """Stands in for tantivy's writer, whose commit fails on a full disk without naming the cause."""

    def add_document(self, _document):
        pass

    def delete_documents_by_term(self, _field, _value):
        pass

    def commit(self):
        raise ValueError("A worker thread encountered an error")

    def wait_merging_threads(self):
        pass


def test_a_full_disk_is_not_taken_for_a_damaged_index(machine, monkeypatch):
    machine.talk("the beaver")
    machine.run("sync")
    machine.talk("the marmot")
    with monkeypatch.context() as patched:
        patched.setattr(shutil, "disk_usage", lambda _folder: SimpleNamespace(free=0))
        patched.setattr(Index, "writer", lambda index: IndexWriter(WriterOnFullDisk(), index._folder))
        assert machine.found("beaver") == ["s1"]
    assert machine.found("marmot") == ["s2"]


@pytest.mark.parametrize("safety_copy", ["true", "false"])
@pytest.mark.usefixtures("brain_place")
def test_a_drive_that_is_away_comes_back_with_all_its_memory(machine, safety_copy):
    machine.run("config", "safety-copy", safety_copy)
    old_log = machine.talk("before")
    new_log = machine.session()
    folder = machine.workspace()
    machine.run("sync")
    old_log.path.unlink()

    away = machine.home / "away"
    folder.rename(away)
    new_log.turn("meanwhile", "OK.")
    machine.run("sync")

    away.rename(folder)
    machine.run("sync")
    assert sorted(machine.texts()) == ["OK.", "OK.", "before", "meanwhile"]


@pytest.mark.skipif(platform.WINDOWS, reason="making a symlink needs a privilege there")
@pytest.mark.usefixtures("brain_place")
def test_a_folder_that_cannot_be_reached_stops_nothing(machine):
    loop = machine.home / "loop"
    loop.symlink_to("loop")
    machine.talk("in a loop", workspace=loop)
    ClaudeLog(machine, machine.home / ("long" * 100)).turn("under too long a name")
    machine.talk("elsewhere")
    assert machine.ask("sync")["messages"] == 6


@pytest.mark.usefixtures("brains_in_projects")
def test_forgetting_names_the_brain_that_was_left_in_a_read_only_workspace(machine, monkeypatch):
    log = machine.talk("the beaver")
    machine.run("sync")
    brain = brain_folder(machine)
    # The check is replaced instead of the folder's mode, because root may write anywhere.
    real_access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != brain and real_access(path, mode))
    log.turn("later", "OK.")
    assert str(brain) in machine.ask("forget", "--text", "beaver", "--all", "-y")["untouched"]
    assert all(path.is_relative_to(brain) for path in machine.files_holding("beaver"))


@pytest.mark.usefixtures("brain_place")
def test_a_brain_that_refuses_writes_holds_up_no_other(machine, monkeypatch):
    locked_folder = machine.workspace("locked")
    real_replace = platform.replace

    def refuse_in_locked_brain(source, target):
        if target.is_relative_to(locked_brain):
            raise PermissionError(errno.EACCES, "Permission denied", str(target))
        real_replace(source, target)

    locked_log = machine.talk("first", workspace="locked")
    main_log = machine.talk("first")
    machine.run("sync")
    locked_brain = brain_folder(machine, "locked")
    locked_log.turn("the marmot", "OK.")
    main_log.turn("the marmot", "OK.")
    with monkeypatch.context() as patched:
        patched.setattr(platform, "replace", refuse_in_locked_brain)
        problems = machine.ask("sync")["problems"]
        assert [problem["path"] for problem in problems] == [str(locked_folder)]
        assert machine.found("marmot") == ["s2"]
    assert machine.texts().count("the marmot") == 2
