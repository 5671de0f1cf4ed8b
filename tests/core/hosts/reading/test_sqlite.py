"""Opening a host's database disturbs neither its files nor its host."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from app.core.hosts.base import UnreadableLog
from app.core.hosts.reading.sqlite import read_database
from tests.core.hosts.reading.invented_hosts import write_rows

# Runs each line of its input as a statement, without ever waiting for a lock, and answers with an empty line.
HOST_SCRIPT = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    database.execute(line)
    print(flush=True)
database.close()
"""
INSERT = "INSERT INTO said (text) VALUES ('second')"


@contextmanager
def running_host(path):
    command = [sys.executable, "-c", HOST_SCRIPT, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
        yield host


def execute(host, statement):
    print(statement, file=host.stdin, flush=True)
    assert host.stdout.readline() == "\n"


def query_texts(database):
    return [text for (text,) in database.execute("SELECT text FROM said")]


def texts(path):
    return read_database(str(path), {"said"}, query_texts)


def folder_state(path):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in path.parent.iterdir()}


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_nothing_is_left_beside_a_closed_database(home, journal):
    path = write_rows(home / "50% #1/a.db", home, "first", journal=journal)
    before = folder_state(path)
    assert texts(path) == ["first"]
    assert folder_state(path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="it locks a part of the -shm file against being read")
@pytest.mark.parametrize("is_killed", [False, True])
def test_the_hosts_wal_is_read_and_not_changed(home, is_killed):
    path = write_rows(home / "db/a.db", home, "first")
    with running_host(path) as host:
        execute(host, INSERT)
        execute(host, "BEGIN IMMEDIATE")
        execute(host, INSERT)
        if is_killed:
            host.kill()
            host.wait()
        before = folder_state(path)
        assert texts(path) == ["first", "second"]
        assert folder_state(path) == before


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_host_can_write_in_the_middle_of_a_reading(home, journal):
    path = write_rows(home / "db/a.db", home, "first", journal=journal)
    with running_host(path) as host:
        statements = [INSERT]

        def read_while_host_writes(database):
            found = query_texts(database)
            if statements:
                execute(host, statements.pop())
            return found

        assert read_database(str(path), {"said"}, read_while_host_writes) == ["first", "second"]


@pytest.mark.parametrize("statement", ["SELECT * FROM credential", "DELETE FROM said", "PRAGMA user_version = 1"])
def test_only_conversations_can_be_read(home, statement):
    path = write_rows(home / "db/a.db", home, "first")
    with pytest.raises(UnreadableLog, match=r"prohibited|not authorized"):
        read_database(str(path), {"said"}, lambda database: database.execute(statement).fetchall())
