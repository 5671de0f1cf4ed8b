"""The launcher entry and starting at login, on Linux, macOS and Windows."""

import plistlib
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

TITLE = "Memory Calendar"
BUNDLE_ID = "local.memory-calendar"
RUN_KEY = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run"
ICON = "icons/memory-calendar.svg"


def has_launcher(folders: Folders) -> bool:
    return _launcher(folders).exists()


def set_launcher(folders: Folders, wanted: bool) -> None:
    """Add Memory Calendar to the system's list of applications, or take it off."""
    path = _launcher(folders)
    if platform.MACOS:
        _set_bundle(path, wanted)
    elif not wanted:
        path.unlink(missing_ok=True)
    elif platform.WINDOWS:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if not QFile.link(_command(), str(path)):
            raise UserError(_("{path} could not be written. Check that its folder is writable.").format(path=path))
    else:
        _write(path, _desktop_entry([_command()]))


def starts_at_login(folders: Folders) -> bool:
    return _run_key().contains(TITLE) if platform.WINDOWS else _login_file(folders).exists()


def set_start_at_login(folders: Folders, wanted: bool) -> None:
    """It then starts in the tray."""
    command = [_command(), "--tray"]
    if platform.WINDOWS and wanted:
        _run_key().setValue(TITLE, subprocess.list2cmdline(command))
    elif platform.WINDOWS:
        _run_key().remove(TITLE)
    elif not wanted:
        _login_file(folders).unlink(missing_ok=True)
    elif platform.MACOS:
        _write(
            _login_file(folders), plistlib.dumps({"Label": BUNDLE_ID, "ProgramArguments": command, "RunAtLoad": True})
        )
    else:
        _write(_login_file(folders), _desktop_entry(command))


def _command() -> str:
    """On Windows, the twin that opens no console."""
    command = platform.own_command()
    return str(command.with_name(f"{APP_NAME}-window.exe") if platform.WINDOWS else command)


def _launcher(folders: Folders) -> Path:
    if platform.WINDOWS:
        return folders.host_root("APPDATA", "AppData/Roaming") / f"Microsoft/Windows/Start Menu/Programs/{TITLE}.lnk"
    if platform.MACOS:
        return folders.home / f"Applications/{TITLE}.app"
    return folders.host_root("XDG_DATA_HOME", ".local/share") / f"applications/{APP_NAME}.desktop"


def _login_file(folders: Folders) -> Path:
    if platform.MACOS:
        return folders.home / f"Library/LaunchAgents/{BUNDLE_ID}.plist"
    return folders.host_root("XDG_CONFIG_HOME", ".config") / f"autostart/{APP_NAME}.desktop"


def _run_key() -> QSettings:
    return QSettings(RUN_KEY, QSettings.Format.NativeFormat)


def _desktop_entry(command: list[str]) -> bytes:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={TITLE}",
        "Name[zh_CN]=记忆日历",
        "Comment=Find what you and your coding agents said",
        "Comment[zh_CN]=找回你和编程助手说过的话",
        f"Exec={' '.join(map(_exec_argument, command))}",
        f"Icon={resource(ICON)}",
        "Categories=Development;",
        f"StartupWMClass={APP_NAME}",
    ]
    return "\n".join([*lines, ""]).encode()


def _exec_argument(argument: str) -> str:
    """A desktop entry unescapes twice: once as a string, once as a command line."""
    quoted = "".join("\\" + character if character in '"`$\\' else character for character in argument)
    return '"' + quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n") + '"'


def _set_bundle(bundle: Path, wanted: bool) -> None:
    if not wanted:
        if bundle.exists():
            shutil.rmtree(bundle)
        return
    info = {"CFBundleName": TITLE, "CFBundleIdentifier": BUNDLE_ID, "CFBundleExecutable": APP_NAME}
    _write(bundle / "Contents/Info.plist", plistlib.dumps(info | {"CFBundlePackageType": "APPL"}))
    _write(bundle / "Contents/MacOS" / APP_NAME, f"#!/bin/sh\nexec {shlex.quote(_command())}\n".encode(), 0o755)


def _write(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomically(path, data, mode=mode)
