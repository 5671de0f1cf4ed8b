"""A damaged cache is noticed and built again."""

import sqlite3
from pathlib import Path

import pytest

from app.core.store.cache import VERSION
from app.core.store.catalog.database import Database
from app.core.system.folders import Folders

CACHE_FILE_PATTERNS = ["catalog.sqlite", "index/meta.json", "index/*.term", "index/*.idx", "index/*.fast", "**/*"]


def cache_files(pattern):
    folder = Folders.of_user().cache / VERSION
    return [path for path in folder.glob(pattern) if path.is_file()]


def overwrite(path):
    path.write_bytes(b"garbage" * 999)


def truncate(path):
    path.write_bytes(b"")


@pytest.mark.parametrize("pattern", CACHE_FILE_PATTERNS)
@pytest.mark.parametrize("damage", [overwrite, truncate, Path.unlink])
def test_a_damaged_cache_rebuilds_itself(machine, pattern, damage):
    machine.talk("端口 8188", id="kept")
    machine.run("sync")
    paths = cache_files(pattern)
    assert paths
    for path in paths:
        damage(path)
    assert machine.found("端口") == ["kept"]
    assert machine.texts() == ["端口 8188", "OK."]


def test_doctor_finds_a_changed_byte_in_the_index(machine):
    machine.talk("端口 8188")
    machine.run("sync")
    assert machine.ask("doctor")["problems"] == []
    path = cache_files("index/*.idx")[0]
    path.write_bytes(b"\xff" + path.read_bytes()[1:])
    assert "index" in machine.ask("doctor", code=1)["problems"][0]["reason"]
    assert machine.ask("doctor", "--fix")["problems"] == []


@pytest.mark.parametrize(
    ("command", "is_found_afterwards"),
    [
        (["forget", "--text", "beaver", "-y"], False),
        (["restore", "backup.zip", "-y"], True),
        (["import", "exported"], True),
    ],
)
def test_a_command_that_writes_repairs_a_damaged_index(machine, command, is_found_afterwards):
    machine.talk("the beaver")
    machine.run("sync")
    machine.run("backup", "backup.zip")
    machine.run("export", "--all", "--out", "exported")
    cache_files("index/meta.json")[0].write_text("junk")
    machine.run(*command)
    assert bool(machine.found("beaver")) == is_found_afterwards


def test_an_error_of_sqlite_that_is_no_disk_fault_is_raised_unchanged(tmp_path):
    database = Database(tmp_path / "catalog")
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        database.execute("SELECT * FROM absent")
    database.close()
