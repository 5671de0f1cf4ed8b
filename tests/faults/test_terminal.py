"""Users' text stays text on a real terminal."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

pty = pytest.importorskip("pty")
TRICKS = "\x1b]0;title\x07\x1b[2J\x1b[5m\x9b2J\x08\r[blink]x[/nothing]:smile:"


def test_no_escape_sequence_or_markup_takes_effect(machine):
    folder = machine.workspace(f"w{TRICKS.replace('/', '')}")
    log = machine.talk(f"{TRICKS} beaver", TRICKS, workspace=folder, id=f"s{TRICKS.replace('/', '')}")
    log.result(log.call(TRICKS, {TRICKS: TRICKS}), TRICKS)
    log.event("session/title", title=TRICKS)
    machine.talk("x", id="broken\x1b[5m").path.write_bytes(b"junk")
    machine.run("sync")
    pack = machine.exported()[0]["packageId"]
    lines = f"""sync --dry-run; sync; status; checkpoint; checkpoints; pin TRICKS --tag T; pins; pins --json;
        search beaver; search TRICKS; timeline; read {pack}; expand {pack}; brain list; config name TRICKS; config;
        export; export --format markdown; tree init -y; tree sediment --content TRICKS --title TRICKS; tree scan;
        tree visualize; tree search blink; issue create TRICKS; issue list; mute; unmute; backup b; restore b -y;
        connect dsh -y; forget --text beaver -y"""
    words = {"TRICKS": TRICKS, "T": "\x1b[5m"}
    commands = [[words.get(word, word) for word in line.split()] for line in lines.split(";")]
    script = (
        "import json, sys; from app.cli.main import run; sys.exit(sum(run(c, None) for c in json.loads(sys.argv[1])))"
    )
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "300"}
    shown = b""
    arguments = [sys.executable, "-c", script, json.dumps(commands)]
    with subprocess.Popen(arguments, cwd=folder, env=environment, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while data := terminal.read(65536):
                shown += data
    text = shown.decode().replace("\r\n", "\n")
    assert process.returncode == 0, text
    # What remains after our own colours, and a progress bar's cursor moves.
    rest = re.sub(r"\r?\x1b\[(?!5m)([\d;]*m|\?25[lh]|2K|1A)\r?", "", text)
    assert not re.findall(r".{0,40}[\x00-\x08\x0b-\x1f\x7f-\x9f].{0,20}", rest)
    assert "\x1b[1m" in text and "[blink]x[/nothing]:smile:" in rest and "😄" not in rest
