"""The program's entry point. Imports are lazy, so that commands which open no window never load Qt."""

import sys


def main() -> None:
    """Run the command that the arguments name, and exit with its code."""
    from app.cli.main import run

    sys.exit(run(sys.argv[1:], _open_window))


def _open_window(tray: bool, demo: bool) -> int:
    from app.views.desktop.launch import run

    return run(tray=tray, demo=demo)


if __name__ == "__main__":
    main()
