"""A session that moves to another folder, as with Claude Code's /cd."""

import pytest
from msgspec.structs import replace

from app.core.hosts import HOSTS
from app.core.hosts.reading.moves import present_part
from app.core.system.folders import Folders
from tests.support import ClaudeLog, append_records, remove_folder


def move(log, folder):
    append_records(log.path, {"type": "relocated", "relocatedCwd": str(folder)})
    log.cwd = str(folder)


def prompts_by_workspace(machine):
    machine.run("sync")
    prompts = {}
    for row in machine.exported():
        if row["role"] == "user":
            prompts.setdefault(row["workspace"].rpartition("/")[2], []).append(row["text"])
    return prompts


@pytest.fixture
def log(machine):
    return ClaudeLog(machine, machine.workspace("alpha")).turn("in alpha")


@pytest.mark.parametrize("syncs_meanwhile", [False, True])
def test_each_folder_gets_what_was_said_there(machine, log, syncs_meanwhile):
    for name, prompt in (("beta", "in beta"), ("alpha", "back in alpha"), ("beta", "back in beta")):
        if syncs_meanwhile:
            machine.run("sync")
        move(log, machine.workspace(name))
        log.turn(prompt, f"Heard {prompt}.")

    expected = {"alpha": ["in alpha", "back in alpha"], "beta": ["in beta", "back in beta"]}
    assert prompts_by_workspace(machine) == expected
    for row in machine.exported():
        other = "beta" if row["workspace"].endswith("alpha") else "alpha"
        assert other not in str(machine.ask("expand", row["packageId"])["events"])


@pytest.mark.parametrize(
    ("skipped", "expected"), [("alpha", {"beta": ["in beta", "more"]}), ("beta", {"alpha": ["in alpha"]})]
)
def test_a_skipped_folder_takes_out_only_its_own_part(machine, log, skipped, expected):
    machine.run("config", "skipped", machine.workspace(skipped))
    machine.run("sync")
    move(log, machine.workspace("beta"))
    log.turn("in beta", "Heard.")
    machine.run("sync")
    log.turn("more", "Heard more.")
    assert prompts_by_workspace(machine) == expected


@pytest.mark.parametrize("syncs_meanwhile", [False, True])
def test_what_is_said_in_a_muted_folder_stays_out(machine, log, syncs_meanwhile):
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace("beta"))
    move(log, machine.workspace("beta"))
    log.turn("off the record", "Quietly.")
    if syncs_meanwhile:
        machine.run("sync")
    machine.run("unmute", "-w", machine.workspace("beta"))
    log.turn("on the record", "Aloud.")
    assert prompts_by_workspace(machine) == {"alpha": ["in alpha"], "beta": ["on the record"]}


def test_the_title_stays_with_the_first_folder(machine, log):
    append_records(log.path, {"type": "ai-title", "aiTitle": "About alpha"})
    move(log, machine.workspace("beta"))
    log.turn("in beta", "Heard.")
    append_records(log.path, {"type": "ai-title", "aiTitle": "About alpha"})
    machine.run("sync")
    titles = {row["text"]: row["title"] for row in machine.exported() if row["role"] == "user"}
    assert titles == {"in alpha": "About alpha", "in beta": "in beta"}


def test_talk_that_was_stored_with_the_first_folder_moves(machine, log, monkeypatch):
    move(log, machine.workspace("beta"))
    log.turn("in beta", "Heard.")
    with monkeypatch.context() as patch:
        patch.setitem(HOSTS, "claude-code", replace(HOSTS["claude-code"], move_marker=b""))
        assert prompts_by_workspace(machine) == {"alpha": ["in alpha", "in beta"]}

    remove_folder(Folders.of_user().cache)
    assert prompts_by_workspace(machine) == {"alpha": ["in alpha"], "beta": ["in beta"]}
    assert machine.found("beta", workspace="alpha") == []


def test_a_session_that_is_resumed_in_its_first_folder_is_there_again(machine, log):
    host = HOSTS["claude-code"]
    move(log, machine.workspace("beta"))
    log.turn("in beta", "Heard.")
    header = host.header(str(log.path))
    assert present_part(host, str(log.path), header).cwd == str(machine.workspace("beta"))

    log.cwd = str(machine.workspace("alpha"))
    log.turn("resumed", "Heard again.")
    assert present_part(host, str(log.path), header) == header
    assert prompts_by_workspace(machine) == {"alpha": ["in alpha", "resumed"], "beta": ["in beta"]}
