"""Nothing opens a network socket. An audit hook in the product's own process records any that Python would."""

import json
import os
import subprocess
import sys

from app.cli.main import COMMANDS
from tests.agent.client import StdioClient
from tests.every_use import every_command, every_tool_call

# Installed as `sitecustomize`, so that each Python process runs it as it starts.
AUDIT_HOOK = """
import os, sys

def hook(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        frame = sys._getframe(1)
        while frame and frame.f_code.co_name != "_make_self_pipe":  # how asyncio wakes its own loop
            frame = frame.f_back
        if not frame:
            with open(os.environ["SOCKET_EVENTS"], "a") as file:
                print(event, file=file)

sys.addaudithook(hook)
with open(os.environ["SOCKET_EVENTS"], "a") as file:
    print("installed", file=file)
"""
# Runs a JSON list of commands in one process. It stops `sync --watch` as Ctrl+C would.
RUN_COMMANDS = """
import json, signal, sys, threading
from app.cli.main import run

for command in json.loads(sys.argv[1]):
    if "--watch" in command:
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    assert run(command, None) == 0, command
"""


def test_no_command_and_no_tool_opens_a_socket(machine, tmp_path, monkeypatch):
    events_file = tmp_path / "events"
    (tmp_path / "sitecustomize.py").write_text(AUDIT_HOOK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SOCKET_EVENTS", str(events_file))
    machine.talk("the beaver 海狸")
    machine.run("sync")
    folder = machine.workspace()
    pack_id = machine.exported()[0]["packageId"]
    pin_id = machine.ask("pin", "old", "-w", folder)["id"]

    commands = every_command(pack_id, pin_id)
    tested_names = {command[0] for command in commands} | {"mcp"}
    assert tested_names == {name for names in COMMANDS.values() for name in names}
    subprocess.run([sys.executable, "-c", RUN_COMMANDS, json.dumps(commands)], cwd=folder, check=True, timeout=60)

    new_pin_id = machine.ask("pin", "for an agent to remove", "-w", folder)["id"]
    with StdioClient("-w", folder) as client:
        for tool, arguments in every_tool_call(pack_id, new_pin_id).items():
            assert "error" not in client.call(tool, **arguments)

    # Each of the two processes has noted that its hook is installed, and nothing else.
    assert events_file.read_text().split() == ["installed", "installed"]


def test_embedding_and_searching_by_meaning_open_no_socket(machine, real_model, tmp_path, monkeypatch):
    machine.talk("Knead the dough")
    machine.run("sync")
    events_file = tmp_path / "events"
    (tmp_path / "sitecustomize.py").write_text(AUDIT_HOOK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SOCKET_EVENTS", str(events_file))
    commands = [
        ["meaning", "install", "--from", str(real_model), "--yes"],
        ["search", "baking bread"],
        ["doctor", "--fix"],
        ["meaning", "remove"],
    ]
    arguments = [sys.executable, "-c", RUN_COMMANDS, json.dumps(commands)]
    subprocess.run(arguments, cwd=machine.workspace(), check=True, timeout=120)
    assert events_file.read_text().split() == ["installed"]
    # The hook cannot see ONNX Runtime's telemetry. That would have left an identifier in the home folder.
    assert list(machine.home.rglob(".onnxruntime")) == []
