"""What is forgotten is erased from every file of ours, and nothing brings it back."""

import pytest

from app.core.system.folders import Folders
from tests.core.store.places import brain_folder
from tests.support import DAY, remove_folder

WORD = "Quokka"


@pytest.fixture
def log(machine, brain_place):
    """The log of the session "told", which has the word in every place that holds text, in its first pack only."""
    log = machine.session(id="told", days_ago=3)
    log.user(f"my {WORD} 项目 is #{WORD}")
    grep_call = log.call("bash", {"command": f"grep {WORD} ."})
    log.result(grep_call, f"found {WORD.upper()}")
    search_call = log.call("mcp__memory__memory_search", {"query": WORD})
    log.result(search_call, "{}")
    log.assistant(f"Noted, {WORD}.", reasoning=f"about {WORD}")
    log.event("session/title", title=f"The {WORD}")
    log.time += DAY
    log.turn("second pack", "fine")
    machine.talk("another session", id="other")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    machine.run("sync")
    return log


def forget_command(machine, option):
    """Return the command that forgets the word by way of this option."""
    first_pack_id = machine.exported()[0]["packageId"]
    values = {"--text": [WORD], "--pack": [first_pack_id], "--session": ["told"], "--everything": []}
    return ["forget", "-w", machine.workspace(), option] + values[option]


def assert_word_is_gone(machine, remaining_texts):
    machine.run("sync")
    assert machine.texts() == remaining_texts
    assert machine.found(WORD) == []
    assert machine.files_holding(WORD) == []
    for pack_id in {row["packageId"] for row in machine.exported()}:
        assert WORD.lower() not in machine.run("expand", pack_id).out.lower()


@pytest.mark.parametrize(
    ("option", "remaining_texts"),
    [
        ("--text", ["my ██████ 项目 is #██████", "Noted, ██████.", "second pack", "fine", "another session", "OK."]),
        ("--pack", ["second pack", "fine", "another session", "OK."]),
        ("--session", ["another session", "OK."]),
        ("--everything", []),
    ],
)
def test_what_is_forgotten_never_comes_back(machine, log, option, remaining_texts):
    command = forget_command(machine, option)
    export = machine.home / "export.jsonl"
    backup = machine.home / "backup.zip"
    machine.run("export", "--all", "--out", export)
    machine.run("backup", backup)
    log_bytes = log.path.read_bytes()

    # Without --yes it only shows its plan, which names the host's log as left alone.
    assert str(log.path) in machine.run(*command, code=1).out
    assert machine.found(WORD) != []

    machine.run(*command, "--yes")
    assert_word_is_gone(machine, remaining_texts)

    remove_folder(Folders.of_user().cache)
    assert_word_is_gone(machine, remaining_texts)

    machine.run("import", export, "-w", machine.workspace())
    assert_word_is_gone(machine, remaining_texts)

    machine.run("restore", backup, "--yes")
    assert_word_is_gone(machine, remaining_texts)

    for packs_folder in list(machine.home.rglob("packs")):
        remove_folder(packs_folder)
    assert_word_is_gone(machine, remaining_texts)

    remove_folder(brain_folder(machine))
    assert_word_is_gone(machine, remaining_texts)

    assert log.path.read_bytes() == log_bytes


def test_a_forgotten_session_goes_on_being_recorded(machine, log):
    machine.run("forget", "--session", "told", "--yes")
    log.time += 3 * DAY  # The session goes on after the moment of forgetting.
    log.turn("new words", "OK.")
    assert machine.found("new words") == ["told"]


def test_text_goes_from_pins_and_other_workspaces_are_named(machine, log):
    machine.talk(f"{WORD} elsewhere", workspace="other")
    machine.run("pin", f"the {WORD} pin", "--tag", WORD, "-w", machine.workspace())
    answer = machine.ask("forget", "--text", WORD, "-w", machine.workspace(), "--yes")
    assert str(brain_folder(machine, "other")) in answer["untouched"]
    assert "the ██████ pin" in machine.texts()

    machine.run("forget", "--text", WORD, "--all", "--yes")
    assert machine.files_holding(WORD) == []


def test_forgetting_a_vanished_workspace_clears_the_problem(machine, log):
    folder = machine.workspace()
    remove_folder(folder)
    machine.run("forget", "--everything", "-w", folder, "--yes")
    assert machine.ask("status")["problems"] == []
    assert machine.files_holding(WORD) == []
    assert not folder.exists()


def test_bad_requests_change_nothing(machine, log):
    machine.run("forget", code=2)
    machine.run("forget", "--session", "told", "--everything", code=2)
    assert "No session" in machine.run("forget", "--session", "nope", "--yes", code=1).err
    assert "Give the text" in machine.run("forget", "--text", " ", "--yes", code=1).err
    assert "Nothing stored" in machine.run("forget", "--text", "never said").out
    assert len(machine.texts()) == 6


def test_a_text_goes_from_the_cache_even_if_its_pin_was_removed_before(machine):
    pin_id = machine.ask("pin", f"the {WORD} pin", "-w", machine.workspace())["id"]
    machine.run("unpin", pin_id, "-w", machine.workspace())
    machine.run("forget", "--text", WORD, "--all", "--yes")
    assert machine.files_holding(WORD) == []
