"""Stored texts are redacted anew after the rules change: from their log, or else after asking."""

import shutil

import pytest

from app.core.operations import status
from app.core.operations.access import EVERYWHERE
from app.core.operations.memory import Memory
from app.core.store.transaction import Transaction
from app.core.system.folders import BRAIN_FOLDER
from tests.core.operations.forgetting.scenes import (
    MARK,
    START,
    assert_gone,
    backup_file,
    codex_session,
    commands,
    expanded,
    forget,
    remove_logs,
    remove_records,
    reply_in_blocks,
    run_command,
    switch_to,
    titles,
)
from tests.core.store.places import brain_folder, contents_of, remove_cache
from tests.support import DAY, ClaudeLog

SECRET = "zebrakey"
HARMLESS = "portnumber"
TEXT = f"use #{SECRET} on {HARMLESS}"
OLD = f"use #{SECRET} on {MARK}"
NEW = f"use #{MARK} on {HARMLESS}"


def fill(machine, rules):
    """Store the text wherever one can be, under rules that miss the secret and hide the harmless word."""
    rules.change(HARMLESS)
    log = machine.session(id="told", start=START)
    log.user(TEXT)
    run_command(log, TEXT, output=TEXT)
    log.result(log.call("memory_search", {"query": TEXT}), "{}")
    log.event("session/title", title=TEXT)
    log.time += DAY
    log.turn("second pack", "OK.")
    claude = ClaudeLog(machine, machine.workspace(), start=START + 2 * DAY)
    claude.add("user", TEXT)
    reply_in_blocks(claude, TEXT, f"Again: {TEXT}")
    codex_session(machine, "codex", "Hello", title=TEXT)
    machine.run("sync")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    assert_stored(machine, OLD)
    return log


def assert_stored(machine, text):
    assert sorted(machine.texts()) == sorted(["Hello", text, "second pack", "OK.", text, f"{text}\nAgain: {text}"])
    assert commands(machine) == [text]
    assert set(titles(machine).values()) == {text}


def notices(machine):
    return [problem["reason"] for problem in machine.ask("status")["problems"]]


@pytest.fixture
def rebuilds(monkeypatch):
    """Has an entry for each time that the cache is emptied."""
    erase_cache = Transaction.erase_cache
    calls = []

    def counted(transaction):
        calls.append(transaction)
        assert len(calls) < 10, "endless rebuilds"
        erase_cache(transaction)

    monkeypatch.setattr(Transaction, "erase_cache", counted)
    return calls


@pytest.mark.parametrize("setting", ["as it is", "brains in projects", "raw archive off"])
def test_where_the_log_remains_both_ways_without_a_trace(machine, rules, rebuilds, setting):
    if setting == "brains in projects":
        machine.run("config", "brains-in-data-folder", "false")
    fill(machine, rules)
    if setting == "raw archive off":
        machine.run("config", "raw-archive", "false", "-w", machine.workspace())
    rules.change(SECRET)
    assert machine.ask("sync")["problems"] == []
    assert machine.files_holding(SECRET) == []
    assert_stored(machine, NEW)
    assert sorted(machine.found(HARMLESS)) == ["claude-1", "codex", "told"]
    assert len(rebuilds) == 1

    files = contents_of(brain_folder(machine))
    remove_cache()
    machine.run("sync")
    assert contents_of(brain_folder(machine)) == files
    assert len(rebuilds) == 1

    remove_logs(machine)
    assert [text.removeprefix("Again: ") for text in expanded(machine)].count(NEW) == 5
    assert notices(machine) == []


@pytest.mark.parametrize("lost", [[], ["raw"], ["packs", "raw"]])
def test_an_old_backup_brings_no_secret_back(machine, rules, rebuilds, lost):
    fill(machine, rules)
    backup = backup_file(machine, "old.zip")
    rules.change(SECRET)
    machine.run("sync")
    for kind in lost:
        remove_records(machine, kind)
    machine.run("restore", backup, "--yes")
    assert_gone(machine, SECRET)
    assert_stored(machine, NEW)
    assert notices(machine) == []


def test_a_brain_that_is_only_read_causes_no_endless_rebuilds(machine, rules, rebuilds, monkeypatch):
    first = switch_to("first", machine, monkeypatch)
    first.run("config", "brains-in-data-folder", "false")
    fill(first, rules)
    second = switch_to("second", machine, monkeypatch)
    shutil.copytree(first.workspace() / BRAIN_FOLDER, second.workspace() / BRAIN_FOLDER)
    second.run("sync")
    second.run("brain", "accept", "-w", second.workspace(), "--yes")
    rules.change(SECRET)
    second.run("redact", "--yes")
    second.run("sync")
    assert all(path.is_relative_to(second.workspace()) for path in second.files_holding(SECRET))
    assert notices(second) == []


def test_a_command_and_a_title_that_were_cut_inside_the_secret(machine, rules):
    log = machine.session(start=START)
    log.user("Go.")
    run_command(log, "x" * 292 + f" {SECRET} and on")
    titled = machine.talk(f"use {SECRET} now", start=START)
    titled.event("session/title", title=f"use {SECRET[:6]}")
    machine.run("sync")
    rules.change(SECRET)
    assert_gone(machine, SECRET[:5])


def test_a_raw_archive_keeps_what_a_shortened_log_has_lost(machine, rules):
    log = machine.session(start=START)
    log.user(TEXT)
    start_of_log = log.path.read_bytes()
    run_command(log, "ls", output="a listing")
    machine.run("sync")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    log.path.write_bytes(start_of_log)
    rules.change(SECRET)
    assert_gone(machine, SECRET)
    remove_logs(machine)
    assert expanded(machine) == [NEW, "bash\ncommand: ls", "a listing"]


def test_no_forgotten_word_comes_back(machine, rules):
    fill(machine, rules)
    forget(machine, "use")
    rules.change(SECRET)
    assert_gone(machine, SECRET, "use #")
    assert machine.texts().count(NEW.replace("use", "███")) == 2
    assert notices(machine) == []


def test_a_word_under_an_old_mark_stays_there_if_it_was_forgotten_while_the_log_was_away(machine, rules):
    rules.change("is quokka")
    log = machine.talk("the quokka", "it is quokka", start=START)
    machine.run("sync")
    away = log.path.rename(machine.home / "away")
    forget(machine, "quokka")
    away.rename(log.path)
    rules.change()
    assert_gone(machine, "quokka")
    assert machine.texts() == ["the ██████", f"it {MARK}"]


@pytest.fixture
def without_logs(machine, rules):
    """The rules have changed, and the logs are gone. Returns a backup from before."""
    fill(machine, rules)
    backup = backup_file(machine, "old.zip")
    remove_logs(machine)
    rules.change(SECRET)
    return backup


def test_where_the_log_is_gone_nothing_changes_until_the_person_agrees(machine, without_logs):
    (problem,) = machine.ask("sync")["problems"]
    assert "memory-calendar redact" in problem["remedy"]

    refused = machine.run("redact", code=1)
    assert f"use #{MARK} on {MARK}" in refused.out
    assert SECRET not in refused.out
    assert "--yes" in refused.err
    assert machine.run("redact", "--json", code=1).out == ""
    assert_stored(machine, OLD)


def test_redact_takes_the_secrets_out_for_good(machine, without_logs):
    secrets = machine.ask("redact", "--yes")["secrets"]
    assert {secret["brain"] for secret in secrets} == {str(machine.workspace())}
    assert {secret["packageId"] for secret in secrets} == {row["packageId"] for row in machine.exported()}
    assert machine.files_holding(SECRET) == []
    machine.run("restore", without_logs, "--yes")
    assert_gone(machine, SECRET)
    assert_stored(machine, f"use #{MARK} on {MARK}")
    assert notices(machine) == []
    assert machine.ask("redact") == {"secrets": []}


def test_redact_keep_changes_no_text_and_stops_asking(machine, without_logs):
    machine.run("redact", "--keep", code=1)
    assert notices(machine) != []
    assert "Kept." in machine.run("redact", "--keep", "--yes").out
    remove_cache()
    machine.run("restore", without_logs, "--yes")
    assert_stored(machine, OLD)
    assert notices(machine) == []


def test_redact_takes_a_title_that_was_cut_inside_the_secret_from_every_pack(machine, rules):
    log = machine.talk(f"use {SECRET} now", start=START)
    log.event("session/title", title=f"use {SECRET[:6]}")
    log.time += DAY
    log.turn("second pack", "OK.")
    machine.run("sync")
    remove_logs(machine)
    rules.change(SECRET)
    machine.run("redact", "--yes")
    assert_gone(machine, SECRET[:5])


@pytest.mark.parametrize("pause", ["mute", "skip", "stop recording"])
def test_a_log_that_is_not_being_read_is_not_called_gone_and_is_used_later(machine, rules, pause):
    folder = machine.workspace()
    begin, end = {
        "mute": (["mute", "-w", folder], ["unmute", "-w", folder]),
        "skip": (["config", "skipped", folder], ["config", "skipped", folder, "--remove"]),
        "stop recording": (["config", "recording", "false"], ["config", "recording", "true"]),
    }[pause]
    fill(machine, rules)
    machine.run(*begin)
    rules.change(SECRET)
    (notice,) = notices(machine)
    assert "secret" in notice
    assert "gone" not in notice

    machine.run(*end)
    assert_gone(machine, SECRET)
    assert_stored(machine, NEW)
    assert notices(machine) == []


def test_there_is_no_notice_while_logs_remain_to_be_read(machine, rules):
    fill(machine, rules)
    machine.run("config", "recording", "false")
    rules.change(SECRET)
    with Memory() as memory:
        assert status.status(memory).problems != []
        with memory.store.settings_file.edit() as settings:
            settings.recording = True
        assert memory.catch_up(seconds=0).indexing
        assert status.all_problems(memory) == []
        memory.access(EVERYWHERE)
        assert status.all_problems(memory) == []
