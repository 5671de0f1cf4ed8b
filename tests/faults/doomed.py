"""Runs a command, and kills its own process SECONDS after the Nth change to a file: `doomed.py N SECONDS ARGUMENT...`.

If the process survives, as it does with N = 0, its last line on standard error is the number of changes.
"""

import itertools
import os
import signal
import sys
import threading

from app.cli.main import run

fatal_change = int(sys.argv[1])
delay_seconds = float(sys.argv[2])
command = sys.argv[3:]
change_numbers = itertools.count(1)


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))  # Windows has no SIGKILL.


def is_change(event, arguments):
    """Making what is there already changes nothing, nor does removing what is not."""
    if event == "open":
        path, _mode, flags = arguments
        return bool(flags & os.O_CREAT) and not str(path).endswith(".lock")
    if event == "os.mkdir":
        return not os.path.isdir(arguments[0])
    if event in ("os.remove", "os.rmdir"):
        return not os.path.isabs(arguments[0]) or os.path.lexists(arguments[0])
    return event == "os.rename"


def on_audit_event(event, arguments):
    if not is_change(event, arguments) or next(change_numbers) != fatal_change:
        return
    if delay_seconds:
        # A delay lets the kill fall inside SQLite or the index, which raise no audit events.
        threading.Timer(delay_seconds, die).start()
    else:
        die()


sys.dont_write_bytecode = True  # Writing bytecode would count as a change.
sys.addaudithook(on_audit_event)
exit_code = run(command, lambda tray, demo: 0)
print(next(change_numbers) - 1, file=sys.stderr)
sys.exit(exit_code)
