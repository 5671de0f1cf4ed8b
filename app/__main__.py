"""The program's entry point. Imports are lazy, so that commands which open no window never load Qt."""

import gc
import sys

# The garbage collector runs after this many new objects, instead of 700. Starting up and importing logs make many that
# stay, which it would otherwise look through again and again.
OBJECTS_PER_COLLECTION = 50_000
# The window keeps Python's own number, because a longer collection would show as a stall.
WINDOW_OBJECTS_PER_COLLECTION = 700


def main() -> None:
    """Run the command that the arguments name, and exit with its code."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    from app.cli.main import run

    exit_code = run(sys.argv[1:], _open_window)
    gc.freeze()  # This spares the last collection, since the process is about to end.
    sys.exit(exit_code)


def _open_window(tray: bool, demo: bool) -> int:
    from app.views.desktop.launch import run

    gc.set_threshold(WINDOW_OBJECTS_PER_COLLECTION)
    return run(tray=tray, demo=demo)


if __name__ == "__main__":
    main()
