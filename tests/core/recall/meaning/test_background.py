"""Embedding follows what is stored by itself, in one process."""

import os
import subprocess
import sys
from itertools import islice

import pytest

from app.core.operations import meaning
from app.core.recall.meaning import background, embedder, model
from tests.agent.client import StdioClient
from tests.core.recall.meaning.vectors import compare, wait_until, write_notes
from tests.core.store.places import brain_folder

pytestmark = pytest.mark.system_clock
LONG_TEXT = "The beaver builds a dam from branches and mud. " * 15


@pytest.fixture
def started(monkeypatch):
    """The background processes that this process starts. They are ended with the test."""
    processes = []

    class NotedProcess(subprocess.Popen):
        def __init__(self, arguments, **options):
            super().__init__(arguments, **options)
            if background.PROCESS_ARGUMENTS[-1] in arguments:
                processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", NotedProcess)
    yield processes
    for process in processes:
        process.kill()
        process.wait()


def status(machine):
    """Unlike the command, this does not catch up or start anything."""
    with machine.memory() as memory:
        return meaning.status(memory)


def wait_until_embedded(machine, count):
    wait_until(lambda: status(machine).embedded == count)


def wait_until_ended(machine):
    wait_until(lambda: not background.is_running(machine.folders))


def test_the_newest_comes_first(machine, with_model, encoded):
    for days_ago in (2, 1, 3):
        machine.session(days_ago=days_ago).user(f"{days_ago} days ago")
    machine.embed()
    assert encoded == ["1 days ago", "2 days ago", "3 days ago"]


def test_what_is_embedded_so_far_is_searched(machine, with_model, monkeypatch):
    machine.talk("Knead the dough", id="new", days_ago=1)
    machine.talk("Bake the loaf", id="old", days_ago=2)
    machine.run("sync")
    monkeypatch.setattr(embedder, "MAX_BATCH_ITEMS", 1)
    with machine.memory() as memory:
        list(islice(embedder.Embedder(memory.store).steps(), 2))
    assert list(compare(machine, "baking bread")) == ["new"]
    assert (status(machine).embedded, status(machine).total) == (2, 4)


def test_a_pack_that_cannot_be_read_holds_up_nothing_and_is_tried_again(machine, with_model):
    machine.talk("Knead the dough")
    machine.talk("Bake the loaf", workspace="other")
    machine.run("sync")
    packs = brain_folder(machine) / "packs"
    away = packs.rename(machine.home / "away")
    with machine.memory() as memory:
        list(embedder.Embedder(memory.store).steps())
    assert status(machine).embedded == 2
    away.rename(packs)
    machine.embed()
    assert status(machine).embedded == 4


def test_commands_start_a_process_only_when_there_is_work(machine, model_in_home, started):
    machine.talk("Knead the dough")
    machine.run("sync")
    wait_until_embedded(machine, 2)
    wait_until_ended(machine)
    machine.run("sync")
    assert len(started) == 1
    machine.run("pin", "Never deploy on a Friday", "-w", machine.workspace())
    wait_until_embedded(machine, 3)


def test_there_is_one_process_at_low_priority_and_it_resumes_after_a_kill(machine, model_in_home, started):
    for _session in range(150):
        machine.talk(LONG_TEXT, LONG_TEXT)
    machine.run("sync")
    wait_until(lambda: status(machine).embedded > 0)
    assert machine.ask("meaning", "status")["running"]
    (process,) = started
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, process.pid) > 0
    process.kill()
    wait_until_ended(machine)
    assert 0 < status(machine).embedded < 300
    assert machine.found("beaver")
    assert machine.ask("meaning", "install")["embedded"] == 300


def test_asking_for_it_starts_a_process_even_after_a_failure(machine, model_in_home, started):
    with machine.memory() as memory:
        background.note_failure(memory.store)
    machine.talk("Knead the dough")
    machine.run("sync")
    assert "has failed" in machine.run("doctor", code=1).out
    assert started == []
    with machine.memory() as memory:
        meaning.embed_in_background(memory)
    wait_until_embedded(machine, 2)


def test_a_damaged_model_does_not_make_every_command_start_a_process(machine, model_in_home, started):
    (model_in_home / model.NETWORK_FILE).write_bytes(b"")
    machine.talk("Knead the dough")
    machine.run("sync")
    wait_until_ended(machine)
    machine.run("sync")
    assert len(started) == 1


def test_new_turns_follow_while_recording(machine, model_in_home):
    log = machine.talk("Knead the dough")
    command = [sys.executable, "-m", "app", "sync", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until_embedded(machine, 2)
            log.turn("And the oven?", "Hot.")
            wait_until_embedded(machine, 4)
        finally:
            process.kill()
    wait_until_ended(machine)


def test_turns_notes_and_pins_follow_with_only_an_mcp_server_and_its_process_ends_with_it(machine, with_model):
    log = machine.talk("Knead the dough")
    write_notes(machine, "")
    machine.embed()
    with StdioClient(cwd=machine.workspace()) as client:
        log.turn("And the oven?", "Hot.")
        wait_until_embedded(machine, 4)
        (machine.workspace() / "MEMORY.md").write_text("## Pets\nFeed the cat\n")
        wait_until_embedded(machine, 5)
    with StdioClient("-w", machine.workspace()) as client:
        client.call("memory_pin", text="Never deploy on a Friday")
        wait_until_embedded(machine, 6)
    wait_until(lambda: not background.is_running(machine.folders), seconds=5)
