"""A tombstone means the same after the rules, a parser or a pin's tags change, and wherever a text comes back from."""

import itertools
import shutil

import pytest

from app.core.hosts.dsh import parser as dsh_parser
from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from tests.core.operations.forgetting.scenes import (
    MARK,
    START,
    assert_gone,
    backup_file,
    commands,
    expanded,
    export_file,
    forget,
    pin_tags,
    remove_logs,
    remove_records,
    reply_in_blocks,
    switch_to,
)
from tests.core.store.places import brain_folder, remove_cache
from tests.support import ClaudeLog

TEXT = "old 1111 new 2222 then quokka lives here"
UNDER_OLD_RULES = f"old {MARK} new 2222 then ██████ lives here"
UNDER_NEW_RULES = f"old 1111 new {MARK} then ██████ lives here"


def say_everywhere(machine, text):
    """The text is in a prompt, a command and a tool's result."""
    log = machine.session(id="told", start=START)
    log.user(text, id="prompt")
    log.event("tool/call", callId="call", name="bash", arguments=f'{{"command": "{text}"}}')
    log.result("call", text)
    log.assistant("Noted.", id="reply")
    return log


def assert_everywhere(machine, text):
    assert machine.texts() == [text, "Noted."]
    assert commands(machine) == [text]
    assert expanded(machine) == [text, f"bash\ncommand: {text}", text, "Noted."]


def keep_raw_archive(machine):
    machine.run("sync")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())


@pytest.mark.parametrize("lost", ["nothing", "packs", "raw"])
def test_new_rules_change_the_secrets_and_nothing_else(machine, rules, lost):
    rules.change("1111")
    say_everywhere(machine, TEXT)
    keep_raw_archive(machine)
    forget(machine, "quokka")
    assert_everywhere(machine, UNDER_OLD_RULES)

    rules.change("2222")
    remove_records(machine, lost)
    assert_gone(machine, "quokka", "2222")
    assert_everywhere(machine, UNDER_NEW_RULES)

    remove_logs(machine)
    assert_everywhere(machine, UNDER_NEW_RULES)


def test_a_word_that_was_hidden_as_a_secret_stays_forgotten_when_it_no_longer_is_one(machine, rules):
    rules.change("quokka")
    say_everywhere(machine, "the quokka lives here")
    keep_raw_archive(machine)
    forget(machine, "quokka")
    rules.change()
    assert_gone(machine, "quokka")
    assert_everywhere(machine, "the ██████ lives here")


def test_forgetting_the_name_of_a_secret_does_not_uncover_it(machine):
    say_everywhere(machine, "the password: Maple@2024xx is mine")
    forget(machine, "the password")
    remove_records(machine, "packs")
    assert_gone(machine, "Maple@2024xx")
    assert machine.texts()[0].endswith(" is mine")


def test_a_tombstone_does_not_help_to_guess_a_secret(machine, rules, monkeypatch):
    rules.change("1111", "2222")
    tombstones = []
    for secret in ("1111", "2222"):
        other = switch_to(secret, machine, monkeypatch)
        say_everywhere(other, f"the quokka has {secret}")
        forget(other, "quokka")
        with Memory() as memory:
            tombstones += memory.store.decisions.tombstones().values()
    assert tombstones[0].maskings == tombstones[1].maskings


@pytest.fixture
def reworded(monkeypatch):
    """Call it to make the parser put a word in front of every text."""
    text_of = dsh_parser._text

    def with_prefix(*arguments):
        text = text_of(*arguments)
        return f"Said: {text}" if text else ""

    return lambda: monkeypatch.setattr(dsh_parser, "_text", with_prefix)


def test_another_wording_of_the_parser_shows_no_forgotten_word_and_masks_no_other(machine, reworded):
    say_everywhere(machine, "the quokka lives here")
    keep_raw_archive(machine)
    forget(machine, "quokka")
    reworded()
    remove_cache()
    assert_gone(machine, "quokka")
    assert machine.texts() == ["the ██████ lives here", "Said: Noted."]
    assert expanded(machine)[0] == "the ██████ lives here"

    remove_records(machine, "packs")
    assert_gone(machine, "quokka")
    assert machine.texts() == ["Said: Noted."]


def test_a_tool_result_in_a_new_wording_is_masked_by_what_the_message_tells(machine):
    log = say_everywhere(machine, "the quokka lives here")
    forget(machine, "quokka")
    log.path.unlink()
    log = machine.session(id="told", start=START)
    log.user("the quokka lives here", id="prompt")
    log.event("tool/call", callId="call", name="read", arguments="{}")
    log.result("call", "here lives the QUOKKA")
    assert_gone(machine, "quokka")
    assert expanded(machine) == ["the ██████ lives here", "here lives the ██████"]


def test_a_log_that_is_rewritten_to_the_same_length_is_not_masked_in_the_old_place(machine):
    log = say_everywhere(machine, "quokka █ wombat")
    forget(machine, "quokka")
    log.path.unlink()
    say_everywhere(machine, "wombat █ quokka")
    remove_records(machine, "packs")
    assert_gone(machine, "quokka")


@pytest.mark.parametrize("order", list(itertools.permutations(["quokka", "the quokka lives", "here"])))
@pytest.mark.parametrize("has_log", [True, False])
def test_several_tombstones_on_one_text_add_up_in_any_order(machine, order, has_log):
    say_everywhere(machine, "so the quokka lives near here, yes")
    exports = [export_file(machine, "before.jsonl")]
    if not has_log:
        remove_logs(machine)
    for number, text in enumerate(order):
        forget(machine, text)
        exports.append(export_file(machine, f"after {number}.jsonl"))
    expected = "so ████████████████ near ████, yes"
    assert machine.texts() == [expected, "Noted."]

    for export in exports:
        remove_records(machine, "packs")
        machine.run("import", export, "-w", machine.workspace())
        assert machine.texts() == [expected, "Noted."]
        assert commands(machine) == [expected]


def test_two_machines_forget_different_words_of_one_text(machine, monkeypatch):
    first = switch_to("first", machine, monkeypatch)
    say_everywhere(first, "the quokka and the wombat live here")
    keep_raw_archive(first)
    backup = backup_file(first, "shared.zip")
    forget(first, "quokka")
    from_first = backup_file(first, "first.zip")

    second = switch_to("second", machine, monkeypatch)
    second.workspace()
    second.run("restore", backup, "--map", first.home, second.home, "--yes")
    forget(second, "wombat")
    from_second = backup_file(second, "second.zip")

    for name, other_backup in (("first", from_second), ("second", from_first)):
        current = switch_to(name, machine, monkeypatch)
        current.run("restore", other_backup, "--yes")
        assert_gone(current, "quokka", "wombat")
        assert_everywhere(current, "the ██████ and the ██████ live here")


def test_what_is_forgotten_where_there_is_no_log_is_masked_where_there_is_one(machine, monkeypatch):
    first = switch_to("first", machine, monkeypatch)
    say_everywhere(first, "the quokka lives here")
    backup = backup_file(first, "shared.zip")
    second = switch_to("second", machine, monkeypatch)
    second.run("restore", backup, "--map", first.home, second.home, "--yes")
    forget(second, "quokka")
    tombstones = brain_folder(second) / "tombstones"

    switch_to("first", machine, monkeypatch)
    shutil.copytree(tombstones, brain_folder(first) / "tombstones")
    assert_gone(first, "quokka")
    assert_everywhere(first, "the ██████ lives here")


@pytest.mark.parametrize(
    ("typed", "blocks"),
    [
        ("quokka", ["the shy ██████", "wombat lives here", "end"]),
        ("wombat", ["the shy quokka", "██████ lives here", "end"]),
        ("quokka wombat", ["the shy ██████", "██████ lives here", "end"]),
    ],
)
@pytest.mark.parametrize("lost", ["nothing", "packs", "logs"])
def test_a_reply_of_several_records(machine, rules, typed, blocks, lost):
    def lines(texts):
        """The line break between two masked words may be masked too."""
        return "\n".join(texts).replace("█████████████", "██████\n██████").split("\n")

    log = ClaudeLog(machine, machine.workspace(), start=START)
    log.add("user", "Who?")
    reply_in_blocks(log, "the shy quokka", "wombat lives here", "end")
    keep_raw_archive(machine)
    if lost == "logs":
        remove_logs(machine)
    forget(machine, typed)
    rules.change("shy")
    remove_records(machine, lost)
    assert_gone(machine, *typed.split())
    expected = blocks if lost == "logs" else [block.replace("shy", MARK) for block in blocks]
    assert lines(machine.texts()) == ["Who?", *expected]
    assert lines(expanded(machine)) == ["Who?", *expected]


def test_a_reply_that_goes_on_after_the_forgetting(machine):
    log = ClaudeLog(machine, machine.workspace(), start=START)
    log.add("user", "Who?")
    reply_in_blocks(log, "the quokka")
    forget(machine, "quokka")
    reply_in_blocks(log, "and the wombat")
    for _ in range(2):
        assert machine.texts() == ["Who?", "the ██████\nand the wombat"]
        remove_records(machine, "packs")


def test_records_of_a_reply_stay_out_if_their_log_was_away_during_the_forgetting(machine):
    log = ClaudeLog(machine, machine.workspace(), start=START)
    log.add("user", "Who?")
    reply_in_blocks(log, "Well,", "the quokka")
    machine.run("sync")
    away = log.path.rename(machine.home / "away")
    forget(machine, "quokka")
    away.rename(log.path)
    assert_gone(machine, "quokka")
    remove_records(machine, "packs")
    assert_gone(machine, "quokka")


def test_a_fork_does_not_bring_back_its_copy(machine, rules):
    parent = ClaudeLog(machine, machine.workspace(), start=START).turn(TEXT)
    forget(machine, "quokka")
    fork = ClaudeLog(machine, machine.workspace("other"), id="fork", start=parent.time)
    fork.path.write_text(parent.path.read_text("utf-8").replace("/main", "/other"), "utf-8")
    fork.turn("and now?")
    parent.path.unlink()
    rules.change("2222")
    assert_gone(machine, "quokka")
    assert "and now?" in machine.texts()


@pytest.mark.parametrize("workspace", ["main", "other"])
@pytest.mark.parametrize("moment", ["before", "after", "after new rules"])
def test_an_import_keeps_the_masks_and_all_other_words(machine, rules, workspace, moment):
    rules.change("1111")
    say_everywhere(machine, TEXT)
    exports = {"before": export_file(machine, "before.jsonl")}
    forget(machine, "quokka")
    exports["after"] = export_file(machine, "after.jsonl")
    rules.change("1111", "2222")
    exports["after new rules"] = export_file(machine, "later.jsonl")
    remove_logs(machine)
    remove_records(machine, "packs")

    machine.run("import", exports[moment], "-w", machine.workspace(workspace))
    assert_gone(machine, "quokka")
    expected = f"old {MARK} new {MARK} then ██████ lives here"
    assert machine.texts() == [expected, "Noted."]
    assert commands(machine) == [expected]


def test_a_copy_in_another_workspace_is_erased_when_the_two_are_joined(machine, rules):
    say_everywhere(machine, TEXT)
    machine.run("import", export_file(machine, "all.jsonl"), "-w", machine.workspace("other"))
    remove_logs(machine)
    forget(machine, "quokka", "-w", machine.workspace())
    rules.change("2222")
    machine.run("redact", "--yes")
    machine.run("brain", "join", machine.workspace("other"), "-w", machine.workspace(), "--yes")
    assert_gone(machine, "quokka")
    assert machine.texts() == [UNDER_NEW_RULES, "Noted."]


def add_pin(machine, *tags):
    options = [argument for tag in tags for argument in ("--tag", tag)]
    return machine.ask("pin", "Ship on Monday", *options, "-w", machine.workspace())["id"]


def set_tags(machine, pin_id, *tags):
    with Memory() as memory:
        pins.set_tags(memory, Scope(str(machine.workspace())), pin_id, tags)


@pytest.mark.parametrize("new_tags", [["release"], ["release", "██████"], ["deploy", "quokka again"], []])
def test_tags_that_are_edited_after_the_forgetting_stay_as_edited(machine, new_tags):
    pin_id = add_pin(machine, "quokka", "release")
    backup = backup_file(machine, "before.zip")
    forget(machine, "quokka")
    assert pin_tags(machine) == [["██████", "release"]]
    set_tags(machine, pin_id, *new_tags)

    forget(machine, "Monday")
    machine.run("restore", backup, "--yes")
    machine.run("import", export_file(machine, "after.jsonl"), "-w", machine.workspace("other"))
    assert pin_tags(machine) == [new_tags]
    assert pin_tags(machine, "other") == [new_tags]


@pytest.mark.parametrize(
    ("old_tags", "restored_tags"),
    [
        (["deploy", "release", "quokka"], ["deploy", "release", "██████"]),
        (["quokka-facts", "release"], ["release"]),
    ],
)
def test_an_older_version_of_a_pin_loses_only_the_tags_in_doubt(machine, old_tags, restored_tags):
    pin_id = add_pin(machine, *old_tags)
    backup = backup_file(machine, "before.zip")
    export = export_file(machine, "before.jsonl")
    set_tags(machine, pin_id, "quokka", "release", "deploy")
    forget(machine, "quokka")
    remove_records(machine, "pins")
    machine.run("restore", backup, "--yes")
    machine.run("import", export, "-w", machine.workspace("other"))
    assert_gone(machine, "quokka")
    assert pin_tags(machine) == [restored_tags]
    assert pin_tags(machine, "other") == [restored_tags]
