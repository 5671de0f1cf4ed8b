import pytest

from tests.support import DAY, remove_folder

WORD = "Quokka"


@pytest.fixture
def log(machine):
    """One session with the word in every place that holds text, in its first pack only."""
    log = machine.session(id="told", days_ago=3)
    log.user(f"my {WORD} 项目 is #{WORD}")
    log.result(log.call("bash", {"command": f"grep {WORD} ."}), f"found {WORD.upper()}")
    log.result(log.call("mcp__memory__memory_search", {"query": WORD}), "{}")
    log.assistant(f"Noted, {WORD}.", reasoning=f"about {WORD}")
    log.event("session/title", title=f"The {WORD}")
    log.time += DAY
    log.turn("second pack", "fine")
    machine.talk("another session", id="other")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    machine.run("sync")
    return log


@pytest.mark.parametrize(
    ("what", "left"),
    [
        ("--text", ["my ██████ 项目 is #██████", "Noted, ██████.", "second pack", "fine", "another session", "OK."]),
        ("--pack", ["second pack", "fine", "another session", "OK."]),
        ("--session", ["another session", "OK."]),
        ("--everything", []),
    ],
)
def test_what_is_forgotten_never_comes_back(machine, log, what, left):
    where = ("-w", machine.workspace())
    value = {"--text": [WORD], "--pack": [machine.exported()[0]["packageId"]], "--session": ["told"]}.get(what, [])
    machine.run("export", "--all", "--out", machine.home / "export.jsonl")
    machine.run("backup", machine.home / "backup.zip")
    logged = log.path.read_bytes()
    assert str(log.path) in machine.run("forget", what, *value, *where, code=1).out
    assert machine.found(WORD) != []

    machine.run("forget", what, *value, *where, "--yes")
    attempts = [
        lambda: None,
        lambda: remove_folder(machine.home / ".cache"),
        lambda: machine.run("import", machine.home / "export.jsonl", *where),
        lambda: machine.run("restore", machine.home / "backup.zip", "--yes"),
        lambda: [remove_folder(path) for path in list(machine.home.rglob("packs"))],
        lambda: remove_folder(machine.workspace() / ".memory-calendar"),
    ]
    for attempt in attempts:
        attempt()
        machine.run("sync")
        assert machine.texts() == left
        assert (machine.found(WORD), machine.files_holding(WORD)) == ([], [])
        for pack in {row["packageId"] for row in machine.exported()}:
            assert WORD.lower() not in machine.run("expand", pack).out.lower()
    assert log.path.read_bytes() == logged


def test_a_forgotten_session_goes_on_being_recorded(machine, log):
    machine.run("forget", "--session", "told", "--yes")
    log.time += 3 * DAY
    log.turn("new words", "OK.")
    assert machine.found("new words") == ["told"]


def test_text_goes_from_pins_and_other_workspaces_are_named(machine, log):
    machine.talk(f"{WORD} elsewhere", workspace="other")
    machine.run("pin", f"the {WORD} pin", "--tag", WORD, "-w", machine.workspace())
    answer = machine.ask("forget", "--text", WORD, "-w", machine.workspace(), "--yes")
    assert str(machine.workspace("other") / ".memory-calendar") in answer["untouched"]
    assert "the ██████ pin" in machine.texts()
    machine.run("forget", "--text", WORD, "--all", "--yes")
    assert machine.files_holding(WORD) == []


def test_forgetting_a_vanished_workspace_clears_the_problem(machine, log):
    folder = machine.workspace()
    remove_folder(folder)
    machine.run("forget", "--everything", "-w", folder, "--yes")
    assert (machine.ask("status")["problems"], machine.files_holding(WORD), folder.exists()) == ([], [], False)


def test_bad_requests_change_nothing(machine, log):
    machine.run("forget", code=2)
    machine.run("forget", "--session", "told", "--everything", code=2)
    assert "No session" in machine.run("forget", "--session", "nope", "--yes", code=1).err
    assert "Give the text" in machine.run("forget", "--text", " ", "--yes", code=1).err
    assert "Nothing stored" in machine.run("forget", "--text", "never said").out
    assert len(machine.texts()) == 6
