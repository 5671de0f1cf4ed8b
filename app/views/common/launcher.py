"""Adding Memory Calendar to the system's launcher, and starting it at login, on Linux, macOS and Windows."""

import plistlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from PySide6.QtCore import QFile, QSettings

from app.core.errors import UserError
from app.core.i18n import _
from app.core.resources import resource
from app.core.system import files, platform
from app.core.system.folders import APP_NAME, Folders

DISPLAY_NAME = "Memory Calendar"
MACOS_BUNDLE_ID = "local.memory-calendar"
WINDOWS_RUN_KEY = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run"
ICON = "icons/memory-calendar.svg"


def has_launcher(folders: Folders) -> bool:
    return _launcher_path(folders).exists()


def set_launcher(folders: Folders, enabled: bool) -> None:
    """Add Memory Calendar to the system's list of applications, or remove it from there."""
    path = _launcher_path(folders)
    if enabled:
        _add_launcher(path)
    else:
        _remove_launcher(path)


def starts_at_login(folders: Folders) -> bool:
    if platform.WINDOWS:
        return _windows_run_key().contains(DISPLAY_NAME)
    return _login_file(folders).exists()


def set_start_at_login(folders: Folders, enabled: bool) -> None:
    """Set whether Memory Calendar starts in the tray when the user logs in."""
    if enabled:
        _add_login_entry(folders)
    elif platform.WINDOWS:
        _windows_run_key().remove(DISPLAY_NAME)
    else:
        _login_file(folders).unlink(missing_ok=True)


def _add_launcher(path: Path) -> None:
    if platform.MACOS:
        _write_macos_bundle(path)
    elif platform.WINDOWS:
        _write_windows_shortcut(path)
    else:
        _write_file(path, _desktop_entry([_executable()]))


def _remove_launcher(path: Path) -> None:
    if not platform.MACOS:
        path.unlink(missing_ok=True)
    elif path.exists():
        # A macOS bundle is a folder.
        shutil.rmtree(path)


def _add_login_entry(folders: Folders) -> None:
    command = [_executable(), "--tray"]
    if platform.WINDOWS:
        _windows_run_key().setValue(DISPLAY_NAME, subprocess.list2cmdline(command))
    elif platform.MACOS:
        launch_agent = {"Label": MACOS_BUNDLE_ID, "ProgramArguments": command, "RunAtLoad": True}
        _write_file(_login_file(folders), plistlib.dumps(launch_agent))
    else:
        _write_file(_login_file(folders), _desktop_entry(command))


def _executable() -> str:
    """Return the path of the program to start. On Windows it is the variant that opens no console."""
    command = platform.own_command()
    if platform.WINDOWS:
        command = command.with_name(f"{APP_NAME}-window.exe")
    return str(command)


def _launcher_path(folders: Folders) -> Path:
    if platform.WINDOWS:
        app_data = folders.host_root("APPDATA", "AppData/Roaming")
        return app_data / f"Microsoft/Windows/Start Menu/Programs/{DISPLAY_NAME}.lnk"
    if platform.MACOS:
        return folders.home / f"Applications/{DISPLAY_NAME}.app"
    return folders.host_root("XDG_DATA_HOME", ".local/share") / f"applications/{APP_NAME}.desktop"


def _login_file(folders: Folders) -> Path:
    """Return the file that makes macOS or Linux start the program at login."""
    if platform.MACOS:
        return folders.home / f"Library/LaunchAgents/{MACOS_BUNDLE_ID}.plist"
    return folders.host_root("XDG_CONFIG_HOME", ".config") / f"autostart/{APP_NAME}.desktop"


def _windows_run_key() -> QSettings:
    return QSettings(WINDOWS_RUN_KEY, QSettings.Format.NativeFormat)


def _desktop_entry(command: list[str]) -> bytes:
    """Return the contents of a Linux `.desktop` file that runs `command`."""
    command_line = " ".join(_quote_exec_argument(argument) for argument in command)
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={DISPLAY_NAME}",
        "Name[zh_CN]=记忆日历",
        "Comment=Find what you and your coding agents said",
        "Comment[zh_CN]=找回你和编程助手说过的话",
        f"Exec={command_line}",
        f"Icon={resource(ICON)}",
        "Categories=Development;",
        f"StartupWMClass={APP_NAME}",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _quote_exec_argument(argument: str) -> str:
    """Quote one argument of a desktop entry's `Exec` line.

    The desktop unescapes that line twice, first as a string and then as a command line, so it is escaped twice.
    """
    # The format asks for a backslash before each of " ` $ \ and for a doubled percent sign.
    escaped_for_command = re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%")
    escaped_for_string = escaped_for_command.replace("\\", "\\\\").replace("\n", "\\n")
    return f'"{escaped_for_string}"'


def _write_macos_bundle(bundle: Path) -> None:
    """Write a minimal application bundle, whose executable is a script that runs the installed command."""
    info = {
        "CFBundleName": DISPLAY_NAME,
        "CFBundleIdentifier": MACOS_BUNDLE_ID,
        "CFBundleExecutable": APP_NAME,
        "CFBundlePackageType": "APPL",
    }
    _write_file(bundle / "Contents/Info.plist", plistlib.dumps(info))
    script = f"#!/bin/sh\nexec {shlex.quote(_executable())}\n"
    _write_file(bundle / "Contents/MacOS" / APP_NAME, script.encode(), mode=0o755)


def _write_windows_shortcut(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if not QFile.link(_executable(), str(path)):
        raise UserError(_("{path} could not be written. Check that its folder is writable.").format(path=path))


def _write_file(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomically(path, data, mode=mode)
