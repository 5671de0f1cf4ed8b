"""Users' text stays text on a real terminal."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

pty = pytest.importorskip("pty")

BLINK = "\x1b[5m"
BOLD = "\x1b[1m"
# Sets the window's title, clears the screen in two ways, blinks, and moves the cursor back.
ESCAPES = f"\x1b]0;title\x07\x1b[2J{BLINK}\x9b2J\x08\r"
# The rich library would read this as a style, a closing tag without a start, and an emoji.
MARKUP = "[blink]x[/nothing]:smile:"
ODD_TEXT = ESCAPES + MARKUP
ODD_FILE_NAME = ODD_TEXT.replace("/", "")

# The escape sequences that the program itself writes.
OWN_ESCAPES = re.compile(
    r"""
    \r? \x1b\[
    (?!5m)          # The program never blinks.
    ( [\d;]*m       # a colour or a style
    | \?25[lh]      # A progress bar hides and shows the cursor,
    | 2K            # erases its line,
    | 1A            # and moves up.
    ) \r?
    """,
    re.VERBOSE,
)
# Any control character but a tab or a newline, with some text around it for the report of a failure.
CONTROL_CHARACTER = re.compile(r".{0,40}[\x00-\x08\x0b-\x1f\x7f-\x9f].{0,20}")

# Runs a JSON list of commands in one process.
RUN_COMMANDS = """
import json, sys
from app.cli.main import run

exit_codes = [run(command, None) for command in json.loads(sys.argv[1])]
sys.exit(sum(exit_codes))
"""


def commands_that_show_text(pack_id):
    return [
        ["sync", "--dry-run"],
        ["sync"],
        ["status"],
        ["checkpoint"],
        ["checkpoints"],
        ["pin", ODD_TEXT, "--tag", BLINK],
        ["pins"],
        ["pins", "--json"],
        ["search", "beaver"],
        ["search", ODD_TEXT],
        ["timeline"],
        ["report"],
        ["read", pack_id],
        ["expand", pack_id],
        ["brain", "list"],
        ["config", "name", ODD_TEXT],
        ["config"],
        ["export"],
        ["export", "--format", "markdown"],
        ["tree", "init", "-y"],
        ["tree", "sediment", "--content", ODD_TEXT, "--title", ODD_TEXT],
        ["tree", "scan"],
        ["tree", "visualize"],
        ["tree", "search", "blink"],
        ["issue", "create", ODD_TEXT],
        ["issue", "list"],
        ["mute"],
        ["unmute"],
        ["backup", "saved"],
        ["restore", "saved", "-y"],
        ["connect", "dsh", "-y"],
        ["forget", "--text", "beaver", "-y"],
    ]


def run_on_terminal(commands, folder):
    """Run the commands on a pseudo-terminal, check that they succeed, and return all that they wrote."""
    reading_end, writing_end = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "300"}
    arguments = [sys.executable, "-c", RUN_COMMANDS, json.dumps(commands)]
    output = b""
    with subprocess.Popen(arguments, cwd=folder, env=environment, stdout=writing_end, stderr=writing_end) as process:
        os.close(writing_end)
        # On Linux, reading fails with an error once the process has closed its end.
        with open(reading_end, "rb", buffering=0) as terminal, suppress(OSError):
            while data := terminal.read(65536):
                output += data
    text = output.decode().replace("\r\n", "\n")
    assert process.returncode == 0, text
    return text


def test_no_escape_sequence_or_markup_takes_effect(machine):
    folder = machine.workspace(f"w{ODD_FILE_NAME}")
    log = machine.talk(f"{ODD_TEXT} beaver", ODD_TEXT, workspace=folder, id=f"s{ODD_FILE_NAME}")
    call = log.call(ODD_TEXT, {ODD_TEXT: ODD_TEXT})
    log.result(call, ODD_TEXT)
    log.event("session/title", title=ODD_TEXT)
    machine.talk("x", id=f"broken{BLINK}").path.write_bytes(b"junk")
    machine.run("sync")
    pack_id = machine.exported()[0]["packageId"]

    output = run_on_terminal(commands_that_show_text(pack_id), folder)
    assert BOLD in output  # The program has recognised the terminal.
    plain_output = OWN_ESCAPES.sub("", output)
    assert CONTROL_CHARACTER.findall(plain_output) == []
    assert MARKUP in plain_output
    assert "😄" not in plain_output
