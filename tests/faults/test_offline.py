"""Nothing opens a network socket. An audit hook in the product's own process records any that Python would."""

import json
import os
import subprocess
import sys

from app.cli.main import COMMANDS
from tests.agent.client import StdioClient

HOOK = """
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
    print("listening", file=file)
"""
RUNNER = """
import json, signal, sys, threading
from app.cli.main import run

for command in json.loads(sys.argv[1]):
    if "--watch" in command:
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    assert run(command, None) == 0, command
"""


def test_no_command_and_no_tool_opens_a_socket(machine, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(HOOK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("SOCKET_EVENTS", str(tmp_path / "events"))
    machine.talk("the beaver 海狸")
    machine.run("sync")
    folder = machine.workspace()
    pack = machine.exported()[0]["packageId"]
    pin = machine.ask("pin", "old", "-w", folder)["id"]
    lines = f"""sync; status; checkpoint; checkpoints; search 海狸; timeline; read {pack}; expand {pack}; pin new; pins;
        unpin {pin}; mute; unmute; brain list; tree init -y; tree sediment --content dams; tree visualize;
        issue create x; export --out e; import e; backup b; restore b -y; forget --text new -y; doctor; config;
        connect dsh -y; disconnect dsh -y; sync --watch"""
    commands = [line.split() for line in lines.split(";")]
    assert {"mcp", *(command[0] for command in commands)} == {name for names in COMMANDS.values() for name in names}
    subprocess.run([sys.executable, "-c", RUNNER, json.dumps(commands)], cwd=folder, check=True, timeout=60)
    with StdioClient("-w", folder) as client:
        calls = {"search": {"query": "beaver"}, "pin": {"text": "x"}, "sediment": {"content": "y"}, "timeline": {}}
        for tool, arguments in (calls | {"read": {"packageId": pack}, "expand": {"packageId": pack}}).items():
            assert "error" not in client.call(f"memory_{tool}", **arguments)
    assert (tmp_path / "events").read_text().split() == ["listening"] * 2
