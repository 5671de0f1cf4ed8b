"""Runs a command whose import is slow for as long as a file exists: `slowed.py FILE ARGUMENT...`.

It creates `FILE.<process id>` once it is storing.
"""

import os
import sys
import time
from pathlib import Path

from app.cli.main import run
from app.core.recording.packing.packer import Packer

SECONDS_PER_SESSION = 0.3

brake = Path(sys.argv[1])
save = Packer.save


def save_slowly(packer):
    if brake.exists():
        brake.with_suffix(f".{os.getpid()}").touch()
        time.sleep(SECONDS_PER_SESSION)
    save(packer)


Packer.save = save_slowly
sys.exit(run(sys.argv[2:], lambda tray, demo: 0))
