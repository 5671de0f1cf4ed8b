"""`forget --text` finds what a search finds, and what gives the text away."""

import unicodedata

import pytest

from tests.core.operations.forgetting.scenes import (
    MARK,
    START,
    assert_gone,
    codex_session,
    commands,
    expanded,
    forget,
    remove_logs,
    remove_records,
    run_command,
    titles,
)
from tests.core.store.places import remove_cache
from tests.support import ClaudeLog, append_records


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        ("QuOkKa", "quokka"),
        ("ｑｕｏｋｋａ７", "quokka7"),
        ("quokka", "ＱＵＯＫＫＡ"),
        ("Núñez", "nunez"),
        ("Søren", "soren"),
        ("Straße", "strasse"),
        ("ﬁnch", "finch"),
        (unicodedata.normalize("NFD", "José Núñez"), "José Núñez"),
        ("José Núñez", unicodedata.normalize("NFD", "José Núñez")),
        ("張偉強", "张伟强"),
        ("张伟强", "張偉強"),
        ("张伟强 quokka", "张伟强quokka"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        (unicodedata.normalize("NFD", "김민준"), "김민준"),
        ("O’Quokka", "O'Quokka"),
        ("quokka\u200bwombat", "quokka wombat"),
        ("quokka wombat", "quokka\u200bwombat"),
        ("quokka\u00a0wombat", "quokka wombat"),
        ("quokka\r\n   wombat", "quokka wombat"),
        ("quokka wombat", " quokka\nwombat\n"),
    ],
)
def test_what_a_search_finds_is_forgotten(machine, said, typed):
    log = machine.session(start=START)
    log.user(f"ask {said} today")
    run_command(log, "cat notes", output=f"see {said}.")
    machine.run("sync")
    assert machine.found(typed) == ["s1"]

    assert forget(machine, typed)["messages"] == 1
    mask = "█" * len(said)
    assert machine.found(typed) == []
    assert expanded(machine) == [f"ask {mask} today", "bash\ncommand: cat notes", f"see {mask}."]
    assert machine.texts() == [f"ask {mask} today"]


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize("typed", ["bobbington has 1111 at home", f"bobbington has {MARK} at home"])
def test_a_line_with_a_secret_as_it_was_said_or_as_it_is_shown(machine, rules, typed, has_log):
    rules.change("1111")
    log = machine.session(start=START)
    log.user("So bobbington has 1111 at home, right?")
    run_command(log, "cat notes", output="bobbington has 1111 at home")
    machine.run("sync")
    if not has_log:
        remove_logs(machine)
    forget(machine, typed)
    assert_gone(machine, "bobbington")
    assert [text.replace("█", "") for text in machine.texts()] == ["So , right?"]
    rules.change()
    assert_gone(machine, "bobbington", "has 1111")


def test_a_line_whose_secret_only_older_rules_saw(machine, rules):
    rules.change("1111")
    machine.talk("So bobbington has 1111 at home, right?")
    machine.run("sync")
    remove_logs(machine)
    rules.change()
    forget(machine, "bobbington has 1111 at home")
    assert machine.texts()[0].replace("█", "") == "So , right?"


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize(
    ("said", "first", "then"),
    [
        ("Alice van der Berg", "van der", "Alice van der Berg"),
        ("Alice van der Berg", "Alice", "Alice van der Berg"),
        ("zebrafever", "fever", "zebrafever"),
        ("张伟强的病历", "伟强", "张伟强的病历"),
        ("Alice van der Berg", "van", "Alice ███ der Berg"),
    ],
)
def test_a_text_that_is_partly_masked_already(machine, said, first, then, has_log):
    log = machine.session(start=START)
    log.user(f"ask {said} today")
    run_command(log, "cat notes", output=said)
    machine.run("sync")
    if not has_log:
        remove_logs(machine)
    forget(machine, first)
    forget(machine, then)
    mask = "█" * len(said)
    for _ in range(2 if has_log else 1):
        assert machine.texts() == [f"ask {mask} today"]
        assert expanded(machine)[-1] == (mask if has_log else f"ask {mask} today")
        remove_records(machine, "packs")


def test_nothing_is_guessed_where_the_log_shows_other_words(machine, rules):
    rules.change("1111", "2222")
    log = machine.session(start=START)
    log.turn("Alice Smith has 1111", "Alice Jones has 2222")
    forget(machine, "Jones")
    forget(machine, "Alice Smith")
    forget(machine, "has 1111")
    assert machine.texts()[1] == f"Alice █████ has {MARK}"


@pytest.mark.parametrize("has_log", [True, False])
def test_the_start_of_a_value_in_a_command_that_was_cut_short(machine, rules, has_log):
    padding = "x" * 290
    log = machine.session(start=START)
    log.user("Go.")
    run_command(log, f"{padding} zebrafever-clinic")
    machine.run("sync")
    assert commands(machine) == [f"{padding} zebrafev…"]
    if not has_log:
        remove_logs(machine)
    forget(machine, "zebrafever-clinic")
    assert_gone(machine, "zebra")
    assert commands(machine) == [f"{padding} ████████…"]
    if has_log:
        rules.change(padding)
        remove_records(machine, "packs")
        assert commands(machine) == [f"{MARK} █████████████████"]


def test_the_words_of_a_memory_search(machine):
    log = machine.session(start=START)
    log.user("What was my diagnosis?")
    log.result(log.call("memory_search", {"query": "diagnosis zebrafever"}), '{"found": false}')
    run_command(log, "memory-calendar search zebrafever")
    machine.run("sync")
    assert machine.files_holding("zebrafev") != []
    forget(machine, "zebrafever")
    log.assistant("Nothing on record.")
    assert_gone(machine, "zebrafev")


def test_hashtags_and_tags(machine):
    machine.talk("A first question.", "About #zebrafever and zebrafever again, zebrafever.")
    machine.run("pin", "See a doctor", "--tag", "ZebraFever", "--tag", "health", "-w", machine.workspace())
    assert forget(machine, "zebrafever")["pins"] == 1
    assert_gone(machine, "zebrafev")
    assert machine.exported()[-1]["tags"] == ["██████████", "health"]


def titled_session(machine, id, title, *prompts):
    log = machine.session(id=id, start=START)
    for prompt in prompts:
        log.turn(prompt, "OK.")
    log.event("session/title", title=title)
    return log


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize(
    ("title", "prompts", "is_kept"),
    [
        ("斑马热用药", ["What helps with zebrafever-b?"], False),
        ("Advice on zebrafever", ["Hello", "What helps with zebrafever-b?"], False),
        ("Advice on zebra…", ["Hello"], False),
        ("Advice on zebra...", ["Hello"], False),
        ("A greeting", ["Hello", "What helps with zebrafever-b?"], True),
    ],
)
def test_a_title_goes_if_it_may_retell_the_text(machine, title, prompts, is_kept, has_log):
    titled_session(machine, "told", title, *prompts)
    machine.run("sync")
    if not has_log:
        remove_logs(machine)
    forget(machine, "zebrafever-b")
    remove_cache()
    assert (titles(machine)["told"] == title) == is_kept
    assert bool(machine.files_holding(title)) == is_kept


def test_a_title_that_the_host_makes_after_the_forgetting(machine):
    log = machine.talk("What helps with zebrafever?")
    forget(machine, "zebrafever")
    log.event("session/title", title="Zebrafever advice")
    assert_gone(machine, "zebrafever")


def test_a_fork_loses_the_title_that_it_inherited_and_another_session_keeps_its_own(machine):
    parent = titled_session(machine, "parent", "Medical advice", "What helps with zebrafever?")
    parent.event("session/title", title="Renamed")
    fork = machine.session(id="fork", start=parent.time, parentSession="parent", isSeeded=True)
    fork.turn("What helps with zebrafever?", "OK.")
    fork.event("session/title", title="Medical advice")
    fork.event("session/end-seed", inherited=True)
    fork.turn("And the weather?", "Fine.")
    titled_session(machine, "unrelated", "Medical advice", "My knee hurts.")
    forget(machine, "zebrafever")
    assert titles(machine) == {
        "parent": "What helps with ██████████?",
        "fork": "And the weather?",
        "unrelated": "Medical advice",
    }


def test_a_fork_loses_a_title_that_was_made_from_its_copy_of_the_prompt(machine):
    parent = ClaudeLog(machine, machine.workspace(), start=START).turn("What helps with zebrafever?")
    machine.run("sync")
    fork = ClaudeLog(machine, machine.workspace(), id="fork", start=parent.time)
    fork.path.write_bytes(parent.path.read_bytes())
    fork.turn("And the weather?")
    append_records(fork.path, {"type": "ai-title", "aiTitle": "斑马热用药"})
    forget(machine, "zebrafever")
    assert_gone(machine, "zebrafever", "斑马热")


def test_titles_in_codex_s_file(machine, rules):
    rules.change("zebrafever")
    codex_session(machine, "retold", "What helps with zebrafever?", title="斑马热用药")
    codex_session(machine, "named", "Hello", title="My zebrafever")
    title_file = codex_session(machine, "other", "Hello again", title="A greeting")
    assert str(title_file) in forget(machine, "zebrafever")["untouched"]
    rules.change()
    assert_gone(machine, "zebrafever", "斑马热")
    assert titles(machine)["other"] == "A greeting"


def test_words_that_are_said_again_are_stored_and_shown(machine):
    log = machine.talk("the quokka", start=START)
    forget(machine, "quokka")
    log.user("the quokka again")
    run_command(log, "cat notes", output="a quokka")
    assert expanded(machine) == ["the ██████", "OK.", "the quokka again", "bash\ncommand: cat notes", "a quokka"]


@pytest.mark.parametrize("typed", ["███", "█ █", "\u200b", "\u0301"])
def test_a_text_with_nothing_visible_is_refused(machine, typed):
    machine.talk("the quokka")
    assert "Give the text" in machine.run("forget", "--text", typed, "--all", "--yes", code=1).err
