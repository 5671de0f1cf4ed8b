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


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(platform, "WINDOWS", True)
    monkeypatch.setattr(platform, "time", SimpleNamespace(sleep=lambda _seconds: None))


def held_open(monkeypatch, times):
    """Has replacing a file refused so many times, as while another program reads it."""
    refusals = iter(range(times))
    replace = os.replace

    def replacing(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", replacing)


def test_a_file_that_is_open_for_a_moment_is_replaced(windows, monkeypatch, home):
    (home / "file").write_bytes(b"old")
    held_open(monkeypatch, 5)
    files.write_atomically(home / "file", b"new")
    assert {path.name: path.read_bytes() for path in home.iterdir()} == {"file": b"new"}


def test_a_file_that_stays_open_is_named_and_stays_usable(windows, monkeypatch, machine):
    log = machine.talk("kept")
    folder = machine.workspace()
    (folder / "MEMORY.md").write_bytes(b"## Mine\r\n")
    machine.run("sync")
    machine.run("tree", "init", "-y", "-w", folder)
    with monkeypatch.context() as patched:
        held_open(patched, 10**6)
        assert "settings.json: Access is denied" in machine.run("config", "theme", "dark", code=1).err
        assert "MEMORY.md: Access" in machine.run("tree", "sediment", "--content", "x", "-w", folder, code=1).err
        log.turn("later", "OK.")
        assert machine.found("kept") == ["s1"]
    assert (folder / "MEMORY.md").read_bytes() == b"## Mine\r\n"
    assert (machine.texts(), list(machine.home.rglob("*.mc-tmp"))) == (["kept", "OK.", "later", "OK."], [])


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


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(("encoding", "said"), [("gbk", "改用缓存"), ("cp950", "改用緩存"), ("cp437", "cache")])
def test_a_console_shows_what_it_can_and_json_stays_whole(machine, monkeypatch, language, encoding, said):
    def shown(*arguments):
        console = io.TextIOWrapper(io.BytesIO(), encoding=encoding, write_through=True)
        with contextlib.redirect_stdout(console), contextlib.redirect_stderr(console):
            assert run(list(arguments), None) == 0
        return console.buffer.getvalue()

    text = f"{said} 😀 缓 ₿"
    machine.talk(text)
    monkeypatch.chdir(machine.workspace())
    monkeypatch.setenv("LANGUAGE", language)
    for command in ("sync", "status", "timeline", "tree init -y", "tree visualize", "doctor", "--help"):
        assert shown(*command.split())
    assert said in shown("search", said).decode(encoding)
    assert json.loads(shown("search", said, "--json").decode())["hits"][0]["title"] == text
    assert json.loads(shown("export").decode().splitlines()[0])["text"] == text
    monkeypatch.delenv("LANGUAGE")
    machine.run("status")  # the language is the process's, so leave it at English


def test_one_workspace_whatever_the_case_and_the_slashes(monkeypatch, home):
    monkeypatch.setattr(workspaces, "os", SimpleNamespace(path=ntpath))
    registry = workspaces.Registry(Folders.inside(home))
    registry.register([workspaces.Workspace("a", r"D:\项目\App")])
    registry.register([workspaces.Workspace("b", r"d:\项目\app"), workspaces.Workspace("c", r"\\wsl$\Ubuntu\app")])
    assert [(w.id, w.name) for w in registry.all()] == [("a", "App"), ("c", "app")]
    assert registry.at("d:/项目/APP").id == "a"


@pytest.mark.parametrize("pattern", [r"C:\Users\张三\secret", r"~\secret", "c:/users/*/SECRET/**", "Secret"])
def test_exclusions_match_windows_paths(monkeypatch, pattern):
    monkeypatch.setattr(settings, "PurePath", PureWindowsPath)
    monkeypatch.setattr("fnmatch.os", SimpleNamespace(path=ntpath))
    chosen = settings.Settings(exclude=[pattern])
    home = PureWindowsPath(r"C:\Users\张三")
    assert settings.Exclusions(chosen, home).excludes(r"C:\Users\张三\secret\app")
    assert not settings.Exclusions(chosen, home).excludes(r"C:\Users\张三\secrets")
