"""What holds for every command: errors, exit codes, the language and a fast start."""

import re
import subprocess
import sys

import pytest

# A line of `python -X importtime` for a package that is slow to import.
HEAVY_IMPORT = re.compile(r"\| +(PySide6|rich|mcp|numpy|rjieba|watchdog)$", re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "x", "--from", "next tuesday"], "YYYY-MM-DD"),
        (["search", "x", "--from", "2026-02-30"], "YYYY-MM-DD"),
        (["timeline", "--from", "2026-05-02", "--to", "2026/5/1"], "Swap"),
        (["search", " "], "empty"),
        (["search", "x" * 20_000], "at most"),
        (["search", "x", "-w", "no/such/folder"], "not a folder"),
        (["search", "\udcff"], "encoding"),
        (["read", "pk-nothing"], "No pack"),
        (["expand", "../../etc/passwd"], "No pack"),
        (["read", "PACK", "--cursor", "-1"], "not a cursor"),
        (["read", "PACK", "--cursor", "99"], "past the end"),
        (["checkpoint"], "No conversation"),
        (["export", "--all", "--out", "no/such/folder/out.jsonl"], "No such file"),
        (["import", "nothing.zip"], "does not exist"),
        (["restore", "nothing.zip", "--yes"], "No such file"),
        (["config", "colour"], "no setting"),
        (["config", "theme", "pink"], "does not fit"),
        (["config", "tree.decay-p1", "7"], "does not fit"),
    ],
)
def test_bad_input_gets_one_clear_line(machine, arguments, cause):
    """In the arguments, "PACK" stands for the id of a stored pack."""
    machine.talk("hello")
    machine.run("sync")
    pack_id = machine.exported()[0]["packageId"]
    arguments = [pack_id if argument == "PACK" else argument for argument in arguments]
    result = machine.run(*arguments, code=1)
    assert cause in result.err
    assert result.err.count("\n") == 1
    assert result.out == ""


@pytest.mark.parametrize("arguments", [["nonsense"], ["search"], ["search", "x", "--intensity", "4"]])
def test_usage_errors_exit_2(machine, arguments):
    assert "Usage" in machine.run(*arguments, code=2).err


@pytest.mark.parametrize("chosen_by", ["locale", "setting"])
def test_output_is_in_chinese(machine, monkeypatch, chosen_by):
    if chosen_by == "locale":
        monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    else:
        machine.run("config", "language", "zh")
    assert machine.run("search", "端口").out.startswith("没找到。")
    assert "查找说过的话" in machine.run("--help").out
    assert "所有工作区" in machine.run("search", "--help").out


@pytest.mark.parametrize("arguments", [[], ["--tray"], ["demo"]])
def test_without_a_display_the_window_points_to_the_command_line(machine, monkeypatch, arguments):
    monkeypatch.setattr("app.core.system.platform.has_display", lambda: False)
    assert "memory-calendar --help" in machine.run(*arguments, code=1).err


@pytest.mark.system_clock
def test_a_search_imports_nothing_heavy(machine):
    machine.talk("hello")
    machine.run("sync")
    command = [sys.executable, "-X", "importtime", "-m", "app", "search", "hello", "--all"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert HEAVY_IMPORT.findall(result.stderr) == []
    assert "hello" in result.stdout
