"""A user with one real host and two projects, in a scratch home folder and with no network but loopback."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from tests.real_hosts.hosts import LEDGER, PROJECT, SESSION, SHOP, URL
from tests.real_hosts.install import BIN_FOLDER, program_of

MEMORY_CALENDAR = Path(sys.executable).with_name("memory-calendar")
TIMEOUT_SECONDS = 180
# From Linux's sockios.h and if.h. The request is an interface's name, its flags, and padding.
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
INTERFACE_REQUEST = struct.Struct("16sH22x")


def start_loopback():
    """Fail unless loopback is the only network, and turn it on, as it is off in a new namespace."""
    interfaces = [name for _index, name in socket.if_nameindex()]
    assert interfaces == ["lo"], "Real hosts must not have a network. Run them with scripts/test-hosts."
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, INTERFACE_REQUEST.pack(b"lo", IFF_UP))


class User:
    def __init__(self, host, home, model):
        self._host = host
        self._model = model
        self.home = home
        self.shop = home / "work" / "shop"
        self.ledger = home / "记账" / "ledger"

        temporary_folder = home.parent / "tmp"
        temporary_folder.mkdir()
        # Nothing is inherited.
        self._environment = {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PATH": f"{BIN_FOLDER}:/usr/bin:/bin",
            "SHELL": "/bin/sh",
            "TMPDIR": str(temporary_folder),
        }
        for project in (self.shop, self.ledger):
            project.mkdir(parents=True)
            self._run(project, ["git", "init", "--quiet"])
        for name, content in host.files.items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(self._filled_in(text), "utf-8")

    def memory_calendar(self, *arguments, project=None):
        """Run our command, and return its output."""
        return self._run(project or self.home, [MEMORY_CALENDAR, *arguments])

    def talk(self, project, turn):
        """Start a session in the project, and have this turn in it."""
        self._model.turn = turn
        variables = {name: self._filled_in(value) for name, value in self._host.variables.items()}
        values = {PROJECT: project.name, SESSION: uuid.uuid4().hex}
        arguments = [values.get(argument, argument) for argument in self._host.arguments]
        command = [program_of(self._host), *arguments]
        if self._host.prompt_on_stdin:
            output = self._run(project, command, variables, typed=turn.prompt)
        else:
            output = self._run(project, [*command, turn.prompt], variables)
        assert turn.reply in output

    def _filled_in(self, setting):
        return setting.replace(URL, self._model.url).replace(SHOP, str(self.shop)).replace(LEDGER, str(self.ledger))

    def _run(self, folder, command, variables=None, typed=""):
        """Return the command's output. Its errors go to pytest, which shows them if the test fails."""
        environment = self._environment | {"PWD": str(folder)} | (variables or {})
        # A pipe would stay open for as long as a daemon that the host has started.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output_file:
            process = subprocess.run(
                command,
                cwd=folder,
                env=environment,
                input=typed.encode(),
                stdout=output_file,
                timeout=TIMEOUT_SECONDS,
            )
            output_file.seek(0)
            output = output_file.read()
        assert process.returncode == 0, output
        return output
