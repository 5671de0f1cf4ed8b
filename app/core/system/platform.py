"""Everything in the core that differs between Linux, macOS and Windows."""

import os
import re
import sys
import time
from pathlib import Path

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
REPLACE_ATTEMPTS = 20


def has_display() -> bool:
    return WINDOWS or MACOS or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def replace(source: str | Path, target: str | Path) -> None:
    """Rename over `target`. Windows refuses while another program reads it, which is usually brief."""
    for _attempt in range(REPLACE_ATTEMPTS - 1 if WINDOWS else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.05)
    return os.replace(source, target)


def sync_folder(folder: str | Path) -> None:
    """Make renames in `folder` durable. Windows cannot open a folder, and journals renames itself."""
    if not WINDOWS:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def shell_line(arguments: list[str]) -> str:
    """A command as the user's shell must be given it."""
    if WINDOWS:  # PowerShell
        quoted = (
            a if a.replace("-", "").isalnum() else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", a) + "'" for a in arguments
        )
        line = " ".join(quoted)
        return "& " + line if line.startswith("'") else line
    import shlex

    return shlex.join(arguments)


def shell_line_in(folder: str, arguments: list[str]) -> str:
    if WINDOWS:
        return f"{shell_line(['Set-Location', '-LiteralPath', folder])}; {shell_line(arguments)}"
    return f"{shell_line(['cd', folder])} && {shell_line(arguments)}"


def own_command() -> Path:
    """The installed `memory-calendar`, for launchers and host configs, which have a PATH of their own."""
    import sysconfig

    name = "memory-calendar.exe" if WINDOWS else "memory-calendar"
    beside_launcher = Path(sys.argv[0]).absolute().with_name(name)
    return beside_launcher if beside_launcher.is_file() else Path(sysconfig.get_path("scripts"), name)
