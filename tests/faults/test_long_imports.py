"""Short writes beside long imports, each in a process of its own."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from app.core.operations import agent_access
from app.core.system.platform import own_command
from tests.agent.client import DirectClient

SLOWED = Path(__file__).with_name("slowed.py")
SESSIONS = 150
PINS = 16
TIMEOUT_SECONDS = 600


def write_export(path):
    """Write a Claude.ai export that has one message in each conversation."""
    created = "2025-01-01T00:00:00Z"
    conversations = []
    for number in range(SESSIONS):
        name = f"{path.stem} {number}"
        message = {"uuid": f"{name}-1", "sender": "human", "text": name, "created_at": created}
        conversations.append({"uuid": name, "name": name, "created_at": created, "chat_messages": [message]})
    path.write_text(json.dumps(conversations))
    return path


def start(stack, *command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8")
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def errors_of(processes):
    outputs = [process.communicate(timeout=TIMEOUT_SECONDS)[1] for process in processes]
    return [output for process, output in zip(processes, outputs, strict=True) if process.returncode]


def test_sixteen_pins_beside_four_long_imports_all_succeed(machine, monkeypatch):
    monkeypatch.setattr(agent_access, "LOCK_SECONDS", TIMEOUT_SECONDS)
    machine.run("sync")
    for number in range(SESSIONS):
        machine.talk(f"logged {number}", f"reply {number}", workspace="logged")
    commands = [["sync"], ["sync"]]
    for name in ("first", "second"):
        commands.append(["import", write_export(machine.home / f"{name}.json"), "-w", machine.workspace(name)])
    brake = machine.home / "brake"
    brake.touch()

    with ExitStack() as stack:
        imports = [start(stack, sys.executable, SLOWED, brake, *command) for command in commands]
        while len(list(machine.home.glob("brake.*"))) < len(imports):
            assert [process.poll() for process in imports] == [None] * len(imports)
            time.sleep(0.05)
        pins = [
            start(stack, own_command(), "pin", f"pin {number}", "-w", machine.workspace()) for number in range(PINS)
        ]
        with DirectClient(machine.workspace()) as client:
            assert "id" in client.call("memory_pin", text="an agent's pin")
        assert errors_of(pins) == []
        brake.unlink()
        assert errors_of(imports) == []

    texts = machine.texts()
    assert len(set(texts)) == len(texts) == 4 * SESSIONS + PINS + 1
