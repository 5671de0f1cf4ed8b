"""Everything in the core that differs between Linux, macOS and Windows."""

import os
import re
import sys
import time
from pathlib import Path

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
# On Windows, a refused rename is tried again for about a second.
_REPLACE_RETRIES = 19
_REPLACE_RETRY_SECONDS = 0.05
_BACKGROUND_NICENESS = 15
# PowerShell takes each of these for a single quote.
_POWERSHELL_QUOTES = "['‘’‚‛]"


def has_display() -> bool:
    """Whether a window can be shown."""
    if WINDOWS or MACOS:
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def replace(source: str | Path, target: str | Path) -> None:
    """Rename `source` over `target`."""
    if WINDOWS:
        # Windows refuses while another program has the target open, which is usually brief.
        for _retry in range(_REPLACE_RETRIES):
            try:
                os.replace(source, target)
                return
            except PermissionError:
                time.sleep(_REPLACE_RETRY_SECONDS)
    os.replace(source, target)


def sync_folder(folder: str | Path) -> None:
    """Make the renames in `folder` durable."""
    if WINDOWS:  # It cannot open a folder, and journals renames itself.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def background_process_flags() -> int:
    """The `creationflags` for a process that has no console and, on Windows, runs at low priority."""
    if sys.platform == "win32":
        import subprocess

        return subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
    return 0


def lower_priority() -> None:
    """Let other programs go first. On Windows, `background_process_flags` has seen to that."""
    if sys.platform != "win32":
        os.nice(_BACKGROUND_NICENESS)


def return_free_memory() -> None:
    """Give freed memory back to the system. Only the GNU C library has to be asked."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def shell_line(arguments: list[str]) -> str:
    """A command, quoted for the user's shell. On Windows that is PowerShell."""
    if WINDOWS:
        line = " ".join(_quote_for_powershell(argument) for argument in arguments)
        # A quoted program name is only run with the call operator in front of it.
        return f"& {line}" if line.startswith("'") else line
    import shlex

    return shlex.join(arguments)


def _quote_for_powershell(argument: str) -> str:
    if argument.replace("-", "").isalnum():
        return argument
    with_doubled_quotes = re.sub(_POWERSHELL_QUOTES, r"\g<0>\g<0>", argument)
    return f"'{with_doubled_quotes}'"


def shell_line_in(folder: str, arguments: list[str]) -> str:
    """A line for the user's shell that changes to `folder` and runs a command there."""
    command = shell_line(arguments)
    if WINDOWS:
        change_folder = shell_line(["Set-Location", "-LiteralPath", folder])
        return f"{change_folder}; {command}"
    change_folder = shell_line(["cd", folder])
    return f"{change_folder} && {command}"


def own_command() -> Path:
    """The full path of the installed `memory-calendar`, for launchers and hosts, whose PATH may not include it."""
    import sysconfig

    name = "memory-calendar.exe" if WINDOWS else "memory-calendar"
    beside_launcher = Path(sys.argv[0]).absolute().with_name(name)
    if beside_launcher.is_file():
        return beside_launcher
    return Path(sysconfig.get_path("scripts"), name)
