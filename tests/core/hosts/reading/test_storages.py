"""Recording from files that are rewritten, and from databases with many sessions."""

import os
import sqlite3
from unittest.mock import patch

import msgspec
import pytest

from app.core.hosts import HOSTS
from app.core.hosts.reading.reader import LogReader
from app.core.hosts.storage import database_log, database_session, log_file
from app.core.recording.log_places import log_places
from app.core.recording.scanner import LogScanner
from app.core.settings import Settings
from app.core.store.catalog.state import CacheState
from app.core.system.folders import Folders
from tests.core.hosts.reading.invented_hosts import DATABASE_HOST, FILE_HOST, RowParser, write_file, write_rows
from tests.support import ClaudeLog


@pytest.fixture(autouse=True)
def invented_hosts(monkeypatch):
    monkeypatch.setitem(HOSTS, "files", FILE_HOST)
    monkeypatch.setitem(HOSTS, "rows", DATABASE_HOST)


def read(path, bookmark=None):
    reader = LogReader(FILE_HOST, str(path), FILE_HOST.header(str(path)), bookmark)
    return [event.text for event in reader.events()], reader


@pytest.mark.parametrize("session", ["ses_1", "a#b/c.json", "会话 %41"])
def test_a_logs_name_gives_back_its_file_and_session(session):
    log = database_log("/C#/a#b.db", session)
    assert (log_file(log), database_session(log)) == ("/C#/a#b.db", session)
    assert log_file("/C#/a#b.jsonl") == "/C#/a#b.jsonl"


@pytest.mark.parametrize(
    ("texts", "read_again"),
    [
        ("a b c d e f", ""),
        ("a b c d e f g", "g"),
        ("a b c d e F g", "F g"),
        ("a b c D e f", "c D e f"),
        ("a b c d X", "X"),
        ("a b", ""),
    ],
)
def test_only_what_follows_a_change_is_read_again(home, texts, read_again):
    _texts, first = read(write_file(home, home, *"abcdef"))
    path = write_file(home, home, *texts.split())
    again, second = read(path, first.bookmark())
    assert (again, second.resumed) == (read_again.split(), True)
    assert read(path, second.bookmark())[0] == []


def test_a_rewritten_log_costs_the_others_nothing(machine):
    root = machine.home / ".files/data"
    write_file(root, machine.workspace(), "first", "reply")
    machine.run("sync")
    with patch.object(CacheState, "renew_epoch") as renew_epoch:
        write_file(root, machine.workspace(), "first, edited", "reply", "second")
        assert machine.texts()[1:] == ["reply", "second"]
    renew_epoch.assert_not_called()


def test_a_file_that_is_emptied_and_given_to_another_session_is_routed_anew(machine):
    root = machine.home / ".files/data"
    path = write_file(root, machine.workspace(), "first")
    machine.run("sync")
    path.write_text("")
    assert machine.ask("sync")["problems"] == []
    path.write_text('{"session": "f')
    assert "still writing" in machine.ask("sync")["problems"][0]["reason"]
    write_file(root, machine.workspace("other"), "walrus", session="f2")
    assert machine.ask("sync")["problems"] == []
    assert machine.found("walrus", workspace="other") == ["f2"]


def test_a_side_file_brings_a_title(machine):
    path = write_file(machine.home / ".files/data", machine.workspace(), "first")
    machine.run("sync")
    path.with_suffix(".json.title").write_text("Renamed")
    assert machine.exported()[0]["title"] == "Renamed"


def test_variables_move_a_root_and_name_a_database(machine, monkeypatch):
    write_file(machine.home / "moved/.files/data", machine.workspace(), "below another home")
    write_rows(machine.home / "elsewhere/store", machine.workspace(), "in a named database")
    monkeypatch.setenv("FILES_HOME", str(machine.home / "moved"))
    monkeypatch.setenv("ROWS_DB", str(machine.home / "elsewhere/store"))
    machine.run("sync")
    assert sorted(machine.texts()) == ["below another home", "in a named database"]


@pytest.mark.parametrize(("folder", "hosts"), [("share", {"claude-code", "files"}), ("pc/.claude", {"claude-code"})])
def test_in_an_added_folder_each_file_has_one_host(machine, monkeypatch, folder, hosts):
    def recognizes_log(path):
        with open(path, "rb") as file:
            return b'"messages"' in file.read()

    alike = msgspec.structs.replace(
        FILE_HOST, log_folders=("projects/*",), pick_logs=lambda names: names, recognizes_log=recognizes_log
    )
    monkeypatch.setitem(HOSTS, "files", alike)
    claude_log = ClaudeLog(machine, machine.workspace()).turn("to Claude")
    write_file(machine.home, machine.workspace(), "to the other").rename(claude_log.path.with_name("other.jsonl"))
    (machine.home / "pc").mkdir()
    machine.run("config", "log-folders", (machine.home / ".claude").rename(machine.home / folder))
    machine.run("sync")
    assert {row["host"] for row in machine.exported()} == hosts


def test_each_session_of_a_database_is_a_log_of_its_own(machine):
    path = write_rows(machine.home / ".rows/a.db", machine.workspace(), "walrus", "reply")
    write_rows(path, machine.workspace("other"), "narwhal", session="r#2")
    assert machine.ask("sync")["sessions"] == 2
    write_rows(path, machine.workspace(), "later")
    with patch.object(RowParser, "query_record", wraps=RowParser.query_record) as query_record:
        assert machine.ask("sync")["messages"] == 1
    assert query_record.call_count == 1
    assert machine.found("narwhal", workspace="other") == ["r#2"]
    assert (
        "walrus"
        in machine.run("expand", machine.search("walrus")["hits"][0]["packageId"], "-w", machine.workspace()).out
    )


def test_an_unchanged_database_is_not_opened_even_by_a_new_process(machine):
    path = write_rows(machine.home / ".rows/a.db", machine.workspace(), "first")
    os.utime(path, (1e9, 1e9))
    machine.run("sync")
    with patch("sqlite3.connect", wraps=sqlite3.connect) as connect:
        machine.run("sync")
    assert "a.db" not in str(connect.call_args_list)


def test_a_quick_scan_notices_side_files_and_databases(machine):
    file = write_file(machine.home / ".files/data", machine.workspace(), "first")
    database = write_rows(machine.home / ".rows/a.db", machine.workspace(), "first")
    write_rows(database, machine.workspace(), "unchanged", session="r2")
    scanner = LogScanner()
    assert len(scanner.scan(log_places(Folders.of_user(), Settings()))) == 3
    assert scanner.scan_likely(set()) == []

    write_rows(database, machine.workspace(), "second")
    file.with_suffix(".json.title").write_text("Renamed")
    assert {log.path for log in scanner.scan_likely({f"{file}.title"})} == {str(file), f"{database}#r1"}


def test_a_damaged_database_is_reported_and_stops_nothing(machine):
    path = write_rows(machine.home / ".rows/a.db", machine.workspace(), "kept")
    path.with_name("b.db").write_text("not a database" * 100)
    assert [problem["path"] for problem in machine.ask("sync")["problems"]] == [str(path.with_name("b.db"))]
    assert machine.texts() == ["kept"]


def test_what_a_database_gained_while_muted_is_never_stored(machine):
    path = write_rows(machine.home / ".rows/a.db", machine.workspace(), "before", "reply")
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace())
    write_rows(path, machine.workspace(), "while muted", "muted reply")
    machine.run("unmute", "-w", machine.workspace())
    write_rows(path, machine.workspace(), "after")
    assert machine.texts() == ["before", "reply", "after"]
