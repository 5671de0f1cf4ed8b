"""The recorder, four MCP servers and the command line all write at once. MEMORY_CALENDAR_ROUNDS makes it longer."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from app.core.operations.memory import Memory
from app.core.recall import search as recall
from app.core.system.platform import own_command
from tests.agent.client import DirectClient, StdioClient

ROUNDS = int(os.environ.get("MEMORY_CALENDAR_ROUNDS", 4))


def test_every_confirmed_write_survives_a_crowd_a_forget_and_a_deleted_cache(machine):
    folder = machine.workspace()
    log = machine.talk("the keepsake", "a quokka")
    machine.run("sync")
    confirmed = []
    refusals = []

    def command(*arguments):
        done = subprocess.run([own_command(), *arguments], cwd=folder, capture_output=True, encoding="utf-8")
        refusals.extend(done.stderr.splitlines())
        return done.returncode == 0

    def serve(client, name):
        for text in (f"pin {name} {number}" for number in range(ROUNDS * 3)):
            answer = client.call("memory_pin", text=text)
            confirmed.append(text) if "id" in answer else refusals.append(answer["error"])
            answer = client.call("memory_search", query="keepsake")
            assert answer.get("found") or answer.get("indexing"), str(answer)

    def type_commands():
        for number in range(ROUNDS):
            log.turn(f"prompt {number}", f"reply {number}")
            confirmed.extend([f"prompt {number}", f"reply {number}"])
            if command("pin", f"typed {number}"):
                confirmed.append(f"typed {number}")

    def disturb():
        for number in range(ROUNDS // 2):
            assert command("pin", f"quokka{number}.") and command("forget", "--text", f"quokka{number}.", "-y")
            shutil.rmtree(Memory().folders.cache, ignore_errors=True)
            time.sleep(0.1)

    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        watch = [own_command(), "sync", "--watch"]
        recorder = stack.enter_context(subprocess.Popen(watch, stdout=subprocess.DEVNULL))
        stack.callback(recorder.terminate)
        clients = [stack.enter_context(c) for c in pool.map(lambda _number: StdioClient("-w", folder), range(4))]
        jobs = [pool.submit(serve, *pair) for pair in zip(clients, "abcd", strict=True)]
        jobs += [pool.submit(type_commands), pool.submit(disturb)]
        errors = [job.exception() for job in jobs]
        assert not any(errors) and recorder.poll() is None, f"{errors} {refusals}"
    assert [refusal for refusal in refusals if "Try again shortly" not in refusal] == []
    assert sorted(text for text in machine.texts() if "█" not in text) == sorted(
        [*confirmed, "the keepsake", "a quokka"]
    )
    assert not machine.files_holding("quokka0")
    assert machine.ask("doctor")["problems"] == []
    assert list(machine.home.rglob("*.mc-tmp")) == []


def test_a_forget_just_before_the_search_gives_no_false_miss(machine, monkeypatch):
    machine.talk("the keepsake")
    machine.run("sync")
    answer = recall.search

    def overtaken(*arguments):
        monkeypatch.setattr(recall, "search", answer)
        with Memory() as other, other.store.writing() as transaction:
            transaction.erase_cache()
        return answer(*arguments)

    monkeypatch.setattr(recall, "search", overtaken)
    with DirectClient(machine.workspace()) as client:
        assert client.call("memory_search", query="keepsake")["found"]


def test_behind_a_stuck_writer_a_search_answers_with_the_reason(machine, monkeypatch):
    machine.talk("the keepsake")
    machine.run("sync")
    machine.talk("not stored yet")
    monkeypatch.setattr("app.core.recording.recorder.READER_PATIENCE_SECONDS", 0.05)
    with Memory() as stuck, stuck.store.writing():
        answer = machine.search("keepsake")
    assert answer["found"] and "Another Memory Calendar process" in answer["problems"][0]["reason"]


def test_a_server_whose_client_dies_during_a_call_exits(machine):
    machine.talk("the keepsake")
    machine.run("sync")
    client = StdioClient("-w", machine.workspace())
    with client.process as server, Memory().store.lock.held():
        try:
            client.write(
                {"id": 9, "method": "tools/call", "params": {"name": "memory_pin", "arguments": {"text": "x"}}}
            )
            server.stdout.close()
            server.stdin.close()
            server.wait(20)
        finally:
            server.kill()
    assert machine.texts() == ["the keepsake", "OK."]
