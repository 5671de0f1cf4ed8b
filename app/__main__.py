"""The entry point. It imports only the front that it starts."""

import sys


def main() -> None:
    from app.cli.main import run

    sys.exit(run(sys.argv[1:], _open_window))


def _open_window(tray: bool, demo: bool) -> int:
    from app.views.desktop.launch import run

    return run(tray=tray, demo=demo)


if __name__ == "__main__":
    main()
