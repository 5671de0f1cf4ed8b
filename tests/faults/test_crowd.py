"""Several processes use one store at once. MEMORY_CALENDAR_ROUNDS makes the first test longer."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from app.core.operations.memory import Memory
from app.core.recall import search as recall
from app.core.system.folders import Folders
from app.core.system.platform import own_command
from app.core.text.hidden import MASK
from tests.agent.client import DirectClient, StdioClient
from tests.core.store.places import temporary_files

ROUNDS = int(os.environ.get("MEMORY_CALENDAR_ROUNDS", 4))
SERVER_NAMES = ["a", "b", "c", "d"]


class Crowd:
    """Jobs that run at the same time in one workspace. They note which writes were confirmed and which refused."""

    def __init__(self, folder):
        self._folder = folder
        self.confirmed_texts = []
        self.refusals = []

    def pin_and_search_over_mcp(self, client, name):
        for number in range(ROUNDS * 3):
            text = f"pin {name} {number}"
            answer = client.call("memory_pin", text=text)
            if "id" in answer:
                self.confirmed_texts.append(text)
            else:
                self.refusals.append(answer["error"])
            answer = client.call("memory_search", query="keepsake")
            assert answer.get("found") or answer.get("indexing"), str(answer)

    def talk_and_pin(self, log):
        for number in range(ROUNDS):
            log.turn(f"prompt {number}", f"reply {number}")
            self.confirmed_texts.extend([f"prompt {number}", f"reply {number}"])
            if self._run("pin", f"typed {number}"):
                self.confirmed_texts.append(f"typed {number}")

    def forget_and_delete_the_cache(self):
        for number in range(ROUNDS // 2):
            text = f"quokka{number}."
            assert self._run("pin", text)
            assert self._run("forget", "--text", text, "-y")
            shutil.rmtree(Folders.of_user().cache, ignore_errors=True)
            time.sleep(0.1)

    def _run(self, *arguments):
        """Run a command in a process of its own, and return whether it succeeded."""
        process = subprocess.run([own_command(), *arguments], cwd=self._folder, capture_output=True, encoding="utf-8")
        self.refusals.extend(process.stderr.splitlines())
        return process.returncode == 0


def test_every_confirmed_write_survives_a_crowd_a_forget_and_a_deleted_cache(machine):
    folder = machine.workspace()
    log = machine.talk("the keepsake", "a quokka")
    machine.run("sync")
    crowd = Crowd(folder)

    with ExitStack() as stack, ThreadPoolExecutor(len(SERVER_NAMES) + 2) as pool:
        recorder = stack.enter_context(subprocess.Popen([own_command(), "sync", "--watch"], stdout=subprocess.DEVNULL))
        stack.callback(recorder.terminate)
        starting = {name: pool.submit(StdioClient, "-w", folder) for name in SERVER_NAMES}
        clients = {name: stack.enter_context(future.result()) for name, future in starting.items()}

        jobs = [pool.submit(crowd.pin_and_search_over_mcp, client, name) for name, client in clients.items()]
        jobs.append(pool.submit(crowd.talk_and_pin, log))
        jobs.append(pool.submit(crowd.forget_and_delete_the_cache))
        errors = [job.exception() for job in jobs]
        assert not any(errors), f"{errors} {crowd.refusals}"
        assert recorder.poll() is None, f"The recorder has stopped. {crowd.refusals}"

    unexpected_refusals = [refusal for refusal in crowd.refusals if "Try again shortly" not in refusal]
    assert unexpected_refusals == []
    unmasked_texts = [text for text in machine.texts() if MASK not in text]
    assert sorted(unmasked_texts) == sorted(["the keepsake", "a quokka", *crowd.confirmed_texts])
    assert not machine.files_holding("quokka0")
    assert machine.ask("doctor")["problems"] == []
    assert temporary_files(machine) == []


def test_a_forget_just_before_the_search_gives_no_false_miss(machine, monkeypatch):
    machine.talk("the keepsake")
    machine.run("sync")
    real_search = recall.search

    def erase_cache_then_search(*arguments):
        monkeypatch.setattr(recall, "search", real_search)  # Only the first search is disturbed.
        with Memory() as other, other.store.writing() as transaction:
            transaction.erase_cache()
        return real_search(*arguments)

    monkeypatch.setattr(recall, "search", erase_cache_then_search)
    with DirectClient(machine.workspace()) as client:
        assert client.call("memory_search", query="keepsake")["found"]


def test_behind_a_stuck_writer_a_search_answers_with_the_reason(machine, monkeypatch):
    machine.talk("the keepsake")
    machine.run("sync")
    machine.talk("not stored yet")
    monkeypatch.setattr("app.core.recording.recorder.READER_PATIENCE_SECONDS", 0.05)
    with Memory() as stuck, stuck.store.writing():
        answer = machine.search("keepsake")
    assert answer["found"]
    assert "Another Memory Calendar process" in answer["problems"][0]["reason"]


def test_a_server_whose_client_dies_during_a_call_exits(machine):
    machine.talk("the keepsake")
    machine.run("sync")
    client = StdioClient("-w", machine.workspace())
    pin_call = {"id": 9, "method": "tools/call", "params": {"name": "memory_pin", "arguments": {"text": "x"}}}
    # Holding the lock keeps the call waiting while the client goes away.
    with client.process as server, Memory().store.lock.held():
        try:
            client.write(pin_call)
            server.stdout.close()
            server.stdin.close()
            server.wait(timeout=20)
        finally:
            server.kill()
    assert machine.texts() == ["the keepsake", "OK."]
