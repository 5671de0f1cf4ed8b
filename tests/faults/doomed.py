"""Runs a command and kills itself some time after its nth change to a file: `doomed.py N SECONDS ARGUMENT...`.

If it lives, its last line on standard error is the number of changes.
"""

import itertools
import os
import signal
import sys
import threading

from app.cli.main import run

fatal = int(sys.argv[1])
delay = float(sys.argv[2])
changes = itertools.count(1)


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def hook(event, arguments):
    is_change = event in ("os.rename", "os.remove", "os.mkdir") or (event == "open" and arguments[2] & os.O_CREAT)
    if is_change and next(changes) == fatal:
        if delay:  # reaches into SQLite and the index, which raise no events
            threading.Timer(delay, die).start()
        else:
            die()


sys.dont_write_bytecode = True
sys.addaudithook(hook)
code = run(sys.argv[3:], lambda tray, demo: 0)
print(next(changes) - 1, file=sys.stderr)
sys.exit(code)
