"""The launcher entry and starting at login, on Linux and macOS."""

import plistlib
import shlex
from pathlib import Path

import pytest

from app.core.system import platform
from app.core.system.folders import Folders
from app.views.common import launcher

# The space, the Chinese characters and the percent sign all have to survive quoting.
COMMAND = Path("/opt/我的 tools/100%/memory-calendar")
pytestmark = pytest.mark.skipif(platform.WINDOWS, reason="there it would change the real registry")


@pytest.fixture
def folders(monkeypatch):
    monkeypatch.setattr(platform, "own_command", lambda: COMMAND)
    return Folders.of_user()


def command_in(desktop_entry):
    """Return the arguments on the Exec line of a `.desktop` file."""
    lines = desktop_entry.read_text("utf-8").split("\n")
    exec_line = next(line for line in lines if line.startswith("Exec="))
    command_line = exec_line.removeprefix("Exec=").replace("%%", "%")
    return shlex.split(command_line)


def test_linux_entries_name_the_command_by_its_whole_path(folders, home, monkeypatch):
    monkeypatch.setattr(platform, "MACOS", False)
    launcher.set_launcher(folders, enabled=True)
    launcher.set_start_at_login(folders, enabled=True)
    assert command_in(home / ".local/share/applications/memory-calendar.desktop") == [str(COMMAND)]
    assert command_in(home / ".config/autostart/memory-calendar.desktop") == [str(COMMAND), "--tray"]


def test_macos_gets_a_bundle_and_a_launch_agent(folders, home, monkeypatch):
    monkeypatch.setattr(platform, "MACOS", True)
    launcher.set_launcher(folders, enabled=True)
    launcher.set_start_at_login(folders, enabled=True)
    script = home / "Applications/Memory Calendar.app/Contents/MacOS/memory-calendar"
    assert shlex.split(script.read_text("utf-8"), comments=True) == ["exec", str(COMMAND)]
    agent = plistlib.loads((home / "Library/LaunchAgents/local.memory-calendar.plist").read_bytes())
    assert agent["ProgramArguments"] == [str(COMMAND), "--tray"]


@pytest.mark.parametrize("macos", [False, True])
def test_both_can_be_removed_again(folders, home, monkeypatch, macos):
    monkeypatch.setattr(platform, "MACOS", macos)
    for enabled in (True, True, False, False):
        launcher.set_launcher(folders, enabled)
        launcher.set_start_at_login(folders, enabled)
        assert launcher.has_launcher(folders) == enabled
        assert launcher.starts_at_login(folders) == enabled
    assert [path for path in home.rglob("*") if path.is_file()] == []
