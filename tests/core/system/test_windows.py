"""Windows by simulation. None of this shows that the program runs there."""

import contextlib
import errno
import io
import json
import ntpath
import os
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from app.cli.main import run
from app.core import settings
from app.core.store import workspaces
from app.core.system import files, platform
from app.core.system.folders import Folders
from tests.core.store.places import temporary_files
from tests.support import FIXED_CLOCK


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(platform, "WINDOWS", True)
    monkeypatch.setattr(platform, "time", SimpleNamespace(sleep=lambda _seconds: None))


def refuse_renames(monkeypatch, times):
    """Make the next renames fail, as they do on Windows while another program has the target open."""
    refusals_left = times
    real_replace = os.replace

    def replace(source, target):
        nonlocal refusals_left
        if refusals_left:
            refusals_left -= 1
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        real_replace(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_a_file_that_is_open_for_a_moment_is_replaced(windows, monkeypatch, home):
    (home / "file").write_bytes(b"old")
    refuse_renames(monkeypatch, times=5)
    files.write_atomically(home / "file", b"new")
    assert {path.name: path.read_bytes() for path in home.iterdir()} == {"file": b"new"}


def test_a_file_that_stays_open_is_named_and_stays_usable(windows, monkeypatch, machine):
    log = machine.talk("kept")
    folder = machine.workspace()
    (folder / "MEMORY.md").write_bytes(b"## Mine\r\n")
    machine.run("sync")
    machine.run("tree", "init", "-y", "-w", folder)
    with monkeypatch.context() as patched:
        refuse_renames(patched, times=10**6)
        assert "settings.json: Access is denied" in machine.run("config", "theme", "dark", code=1).err
        assert "MEMORY.md: Access" in machine.run("tree", "sediment", "--content", "x", "-w", folder, code=1).err
        log.turn("later", "OK.")
        assert machine.found("kept") == ["s1"]
    assert (folder / "MEMORY.md").read_bytes() == b"## Mine\r\n"
    assert machine.texts() == ["kept", "OK.", "later", "OK."]
    assert temporary_files(machine) == []


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["claude", "--resume", "a1-b2"], "claude --resume a1-b2"),
        ([r"C:\Users\张 三\memory-calendar.exe", "mcp"], r"& 'C:\Users\张 三\memory-calendar.exe' mcp"),
        (["x", "$(calc); `n & %PATH%", ""], "x '$(calc); `n & %PATH%' ''"),
        (["x", "O'Neil ‘s’"], "x 'O''Neil ‘‘s’’'"),
        (["x", "--%", "a,b", "@a"], "x '--%' 'a,b' '@a'"),
    ],
)
def test_commands_are_quoted_for_powershell(windows, arguments, line):
    assert platform.shell_line(arguments) == line


def test_a_folder_with_brackets_is_entered_literally(windows):
    assert platform.shell_line_in(r"D:\[a]", ["codex"]) == r"Set-Location -LiteralPath 'D:\[a]'; codex"


def console_bytes(arguments, encoding):
    """Run a command, and return what it wrote to a console with this encoding."""
    console = io.TextIOWrapper(io.BytesIO(), encoding=encoding, write_through=True)
    with contextlib.redirect_stdout(console), contextlib.redirect_stderr(console):
        assert run(arguments, None, FIXED_CLOCK) == 0
    return console.buffer.getvalue()


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(("encoding", "said"), [("gbk", "改用缓存"), ("cp950", "改用緩存"), ("cp437", "cache")])
def test_a_console_shows_what_it_can_and_json_stays_whole(machine, monkeypatch, language, encoding, said):
    text = f"{said} 😀 缓 ₿"
    machine.talk(text)
    monkeypatch.chdir(machine.workspace())
    monkeypatch.setenv("LANGUAGE", language)
    for command in ("sync", "status", "timeline", "tree init -y", "tree visualize", "doctor", "--help"):
        assert console_bytes(command.split(), encoding)
    assert said in console_bytes(["search", said], encoding).decode(encoding)

    # JSON is always UTF-8, whatever the console's encoding is.
    answer = json.loads(console_bytes(["search", said, "--json"], encoding).decode("utf-8"))
    assert answer["hits"][0]["title"] == text
    exported_lines = console_bytes(["export"], encoding).decode("utf-8").splitlines()
    assert json.loads(exported_lines[0])["text"] == text

    # The language applies to the whole process, so one more command sets it back to English.
    monkeypatch.delenv("LANGUAGE")
    machine.run("status")


def test_one_workspace_whatever_the_case_and_the_slashes(monkeypatch, home):
    monkeypatch.setattr(workspaces, "os", SimpleNamespace(path=ntpath))
    registry = workspaces.Registry(Folders.inside(home))
    registry.register([workspaces.Workspace("a", r"D:\项目\App")])
    registry.register([workspaces.Workspace("b", r"d:\项目\app"), workspaces.Workspace("c", r"\\wsl$\Ubuntu\app")])
    assert [(workspace.id, workspace.name) for workspace in registry.all()] == [("a", "App"), ("c", "app")]
    assert registry.at("d:/项目/APP").id == "a"


@pytest.mark.parametrize("pattern", [r"C:\Users\张三\secret", r"~\secret", "c:/users/*/SECRET/**", "Secret"])
def test_exclusions_match_windows_paths(monkeypatch, pattern):
    monkeypatch.setattr(settings, "PurePath", PureWindowsPath)
    monkeypatch.setattr("fnmatch.os", SimpleNamespace(path=ntpath))
    home = PureWindowsPath(r"C:\Users\张三")
    exclusions = settings.Exclusions(settings.Settings(exclude=[pattern]), home)
    assert exclusions.excludes(r"C:\Users\张三\secret\app")
    assert not exclusions.excludes(r"C:\Users\张三\secrets")
