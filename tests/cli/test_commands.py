import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from app.cli.main import cli

ROOT = Path(__file__).parents[2]


def all_commands(group=cli, path=()):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from all_commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_every_command_and_option_has_help_and_is_in_the_reference():
    reference = "".join((ROOT / f"docs/{page}.md").read_text("utf-8") for page in ("commands", "memory-tree"))
    for name, command in all_commands():
        assert command.help and f"`{name}" in reference, name
        for option in (p for p in command.params if isinstance(p, click.Option) and not p.hidden):
            assert option.help and any(spelling in reference for spelling in option.opts), (name, option.name)


def test_every_setting_is_in_the_reference(machine):
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [key for key in machine.ask("config") if f"`{key}`" not in reference] == []


def test_links_in_the_docs_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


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
    machine.talk("hello")
    machine.run("sync")
    pack = machine.exported()[0]["packageId"]
    done = machine.run(*(pack if argument == "PACK" else argument for argument in arguments), code=1)
    assert (cause in done.err, done.err.count("\n"), done.out) == (True, 1, "")


def test_usage_errors_exit_2(machine):
    for arguments in (["nonsense"], ["search"], ["search", "x", "--intensity", "4"]):
        assert "Usage" in machine.run(*arguments, code=2).err


def test_the_current_folder_picks_the_workspace(machine):
    machine.talk("zebra", id="here")
    machine.talk("zebra", workspace="other")
    machine.run("sync")
    assert machine.found("zebra", workspace="main/src/deep") == ["here"]


def test_reading_in_pages_gives_every_character_once(machine):
    log = machine.talk("短" * 700, "x" * 50)
    log.turn("🙂" * 1234, "end")
    machine.run("sync")
    pack = machine.exported()[0]["packageId"]
    text = ""
    cursor = "0"
    while cursor:
        page = machine.ask("read", pack, "--chars", 500, "--cursor", cursor)
        assert 0 < sum(len(message["text"]) for message in page["messages"]) <= 500
        text = text + "".join(message["text"] for message in page["messages"])
        cursor = page["next"]
    assert text == "".join(machine.texts())


def test_timeline_periods(machine):
    noon = 1_767_268_800_000  # Thursday 2026-01-01
    for days, text in ((0, "ComfyUI one"), (1, "ComfyUI two"), (5, "three")):
        machine.talk(text, start=noon + days * 86_400_000)
    machine.run("sync")

    def periods(*options):
        return [
            (p["start"], p["sessions"], p["messages"]) for p in machine.ask("timeline", "--all", *options)["periods"]
        ]

    assert periods("--granularity", "week") == [("2025-12-29", 2, 4), ("2026-01-05", 1, 2)]
    assert periods("--granularity", "month", "--from", "2026-01-02") == [("2026-01-01", 2, 4)]
    assert machine.ask("timeline", "--all")["periods"][0]["tags"] == ["ComfyUI"]


@pytest.mark.parametrize("chosen_by", ["locale", "setting"])
def test_output_is_in_chinese(machine, monkeypatch, chosen_by):
    if chosen_by == "locale":
        monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    else:
        machine.run("config", "language", "zh")
    assert machine.run("search", "端口").out.startswith("没找到。")
    assert "查找说过的话" in machine.run("--help").out
    assert "所有工作区" in machine.run("search", "--help").out


def test_without_a_display_the_window_points_to_the_command_line(machine, monkeypatch):
    monkeypatch.setattr("app.core.system.platform.has_display", lambda: False)
    for arguments in ([], ["--tray"], ["demo"]):
        assert "memory-calendar --help" in machine.run(*arguments, code=1).err


def test_a_search_imports_nothing_heavy(machine):
    machine.talk("hello")
    machine.run("sync")
    command = [sys.executable, "-X", "importtime", "-m", "app", "search", "hello", "--all"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not re.findall(r"\| +(PySide6|rich|mcp|numpy|rjieba|watchdog)$", done.stderr, re.MULTILINE)
    assert "hello" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_watching_stores_new_turns_until_interrupted(machine):
    log = machine.talk("first")
    with subprocess.Popen(
        [sys.executable, "-m", "app", "sync", "--watch", "--json"], stdout=subprocess.PIPE
    ) as watching:
        assert json.loads(watching.stdout.readline())["messages"] == 2
        log.user("second")
        assert json.loads(watching.stdout.readline())["messages"] == 1
        watching.send_signal(signal.SIGINT)
        assert watching.wait(20) == 0


def test_outside_every_workspace(machine):
    pin = machine.ask("pin", "zebra", "-w", machine.workspace())["id"]
    assert "Nothing is recorded in" in machine.run("search", "zebra").out
    assert machine.ask("unpin", pin) == {"id": pin}
