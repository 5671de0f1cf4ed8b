"""Finding the hosts' logs."""

import os
import shutil
import sys

import pytest

from app.core.recording import scanner
from tests.support import ClaudeLog


def test_a_log_folder_that_vanishes_and_returns_loses_and_duplicates_nothing(machine):
    machine.talk("kept")
    machine.run("sync")
    away = (machine.home / ".dsh").rename(machine.home / "away")
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["kept", "OK."]
    away.rename(machine.home / ".dsh")
    assert machine.ask("sync")["messages"] == 0


def test_logs_are_found_through_the_hosts_variable_and_in_added_folders(machine, monkeypatch):
    machine.talk("moved by variable")
    dsh_home = (machine.home / ".dsh").rename(machine.home / "elsewhere")
    monkeypatch.setenv("DSH_HOME", str(dsh_home))
    ClaudeLog(machine, machine.workspace()).turn("added in the settings")
    added_folder = (machine.home / ".claude").rename(machine.home / "share")
    machine.run("config", "log-folders", added_folder)
    assert machine.ask("sync")["sessions"] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_log_whose_name_is_not_text_stops_nothing_else(machine):
    log = ClaudeLog(machine, machine.workspace()).turn("kept")
    undecodable_name = os.fsdecode("副本.jsonl".encode("gbk"))
    shutil.copy(log.path, log.path.with_name(undecodable_name))
    assert "not valid UTF-8" in machine.ask("sync")["problems"][0]["reason"]
    assert machine.texts() == ["kept", "OK."]


def test_among_many_logs_every_format_is_still_found(machine, monkeypatch):
    monkeypatch.setattr(scanner, "MAX_FULLY_LISTED_LOGS", 0)
    machine.run("sync")
    usual = machine.talk("usual")
    older = machine.talk("older")
    older.path.rename(older.path.with_name("session.v3.jsonl.zstd"))
    assert machine.texts() == ["usual", "OK.", "older", "OK."]
    usual.path.with_name("session.v9.jsonl").write_text('{"type":"session","version":9,"id":"x"}\n')
    assert "format 9" in machine.ask("sync")["problems"][0]["reason"]
