"""The diagnostic log: what it holds, and what it never holds."""

import os
import subprocess
from pathlib import Path

import pytest

from app.core.errors import UserError
from app.core.recall import search as recall
from app.core.system import log, log_file
from app.core.system.folders import Folders
from app.core.system.platform import own_command
from tests.agent.client import StdioClient


@pytest.fixture
def log_path():
    path = Folders.of_user().log_file
    log.start(path, "test")
    return path


def test_doctor_names_a_log_that_exists(machine):
    path = Path(machine.ask("doctor")["log"])
    assert path == Folders.of_user().log_file
    assert "Examined fix=False problems=0" in path.read_text("utf-8")
    assert str(path) in machine.run("doctor").out


def test_a_failure_is_logged_with_its_traceback_but_without_what_was_said_or_asked(machine, monkeypatch, log_path):
    def fail(_store, _workspace, query, _options):
        try:
            raise KeyError(query)
        except KeyError as error:
            raise RuntimeError(f"while searching for {query}") from error

    machine.talk("the quokka is a secret")
    machine.run("sync")
    monkeypatch.setattr(recall, "search", fail)
    machine.run("search", "quokka", "--all", code=1)
    text = log_path.read_text("utf-8")
    assert "Synced sessions=1 messages=2" in text
    assert "RuntimeError" in text
    assert "KeyError" in text
    assert "operations/search.py" in text
    assert "quokka" not in text
    assert str(machine.home) not in text


def test_an_ordinary_refusal_is_not_logged(log_path):
    log.failure("The command failed", UserError("No such pin."))
    assert not log_path.exists()


def test_the_log_stays_small(monkeypatch, log_path):
    monkeypatch.setattr(log_file, "MAX_FILE_BYTES", 1000)
    for number in range(200):
        log.info("Counted", number=number)
    sizes = [path.stat().st_size for path in log_path.parent.iterdir()]
    assert len(sizes) == 2
    assert max(sizes) <= 1000
    assert log_path.read_text("utf-8").endswith("Counted number=199\n")


def test_a_log_that_cannot_be_written_stops_nothing(machine, log_path):
    log_path.mkdir(parents=True)
    machine.talk("kept anyway")
    assert machine.run("sync").err == ""
    assert machine.texts() == ["kept anyway", "OK."]


@pytest.mark.system_clock
def test_processes_share_one_log(machine, log_path):
    machine.talk("the keepsake")
    subprocess.run([own_command(), "sync"], check=True, capture_output=True)
    with StdioClient("-w", os.fspath(machine.workspace())) as client:
        assert client.call("memory_search", query="keepsake")["found"]
    text = log_path.read_text("utf-8")
    assert " command[" in text
    assert " mcp[" in text
    assert "keepsake" not in text
