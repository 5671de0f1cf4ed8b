"""Renaming and starring sessions: what that shows, what it survives, and what erases it."""

import shutil

import pytest

from tests.core.operations.forgetting.scenes import backup_file, export_file
from tests.core.operations.transfer.machines import switch_to_new_machine
from tests.core.store.places import brain_folder
from tests.support import DAY, ClaudeLog, remove_folder

OWN_TITLE = "Mend the hive"
GIVEN_TITLE = "Quokka plans"
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def log(machine):
    """A stored session of two packs."""
    log = machine.talk(OWN_TITLE, id="bees", days_ago=5)
    log.time += DAY
    log.turn("Paint the fence", "OK.")
    machine.run("sync")
    return log


def label(machine):
    machine.run("rename", "bees", GIVEN_TITLE)
    machine.run("star", "bees")


def shown(machine):
    """The session's title, and whether it is starred."""
    reading = machine.ask("read", "bees")
    return reading["title"], reading.get("starred", False)


def assert_labelled(machine, workspace="main"):
    assert shown(machine) == (GIVEN_TITLE, True)
    assert machine.found("quokka", workspace=workspace) == ["bees"]


def label_files(machine):
    return list(machine.home.rglob("labels/*"))


def test_a_title_and_a_star_are_shown_and_can_be_taken_back(machine, log):
    machine.talk("Something else", id="other")
    label(machine)
    (hit,) = machine.search("fence")["hits"]
    assert (hit["title"], hit["starred"]) == (GIVEN_TITLE, True)
    assert machine.found("quokka") == machine.found('"quokka plans"') == ["bees"]
    assert [card["sessionId"] for card in machine.ask("sessions", "--all", "--starred")["sessions"]] == ["bees"]
    assert f"★ {GIVEN_TITLE}" in machine.run("sessions", "--all").out
    assert f"# {GIVEN_TITLE}" in machine.run("export", "--all", "--format", "markdown").out

    assert machine.ask("rename", hit["packageId"], "--reset")["title"] == OWN_TITLE
    assert machine.ask("unstar", "bees") == {"sessionId": "bees", "host": "dsh", "title": OWN_TITLE, "starred": False}
    assert machine.found("quokka") == []
    assert machine.ask("sessions", "--all", "--starred")["sessions"] == []
    assert len(label_files(machine)) == 2


def test_a_title_is_redacted_and_on_one_line(machine, log):
    title = machine.ask("rename", "bees", f"Token\n{SECRET}")["title"]
    assert title.startswith("Token [REDACTED")
    assert machine.files_holding(SECRET) == []


@pytest.mark.parametrize(
    ("arguments", "code", "error"),
    [
        (["bees", " "], 1, "needs some text"),
        (["bees", "n" * 201], 1, "at most 200 characters"),
        (["wasps", "Title"], 1, "No session has the id"),
        (["bees"], 2, "either a title or --reset"),
        (["bees", "Title", "--reset"], 2, "either a title or --reset"),
    ],
)
def test_bad_input_changes_nothing(machine, log, arguments, code, error):
    assert error in machine.run("rename", *arguments, code=code).err
    assert label_files(machine) == []


def test_only_the_named_hosts_session_is_renamed(machine, log):
    ClaudeLog(machine, machine.workspace(), id="bees").turn("Count the wasps")
    assert "dsh/bees" in machine.run("rename", "bees", GIVEN_TITLE, code=1).err
    machine.run("rename", "dsh/bees", GIVEN_TITLE)
    assert {card["title"] for card in machine.ask("sessions", "--all")["sessions"]} == {GIVEN_TITLE, "Count the wasps"}


def test_a_muted_workspace_gets_nothing_new(machine, log):
    machine.run("star", "bees")
    machine.run("mute", "-w", machine.workspace())
    assert "muted" in machine.run("rename", "bees", GIVEN_TITLE, code=1).err
    machine.run("unstar", "bees")
    assert shown(machine) == (OWN_TITLE, False)


def test_labels_survive_new_talk_a_new_title_and_a_new_cache(machine, brain_place, log):
    label(machine)
    log.turn("More talk", "OK.")
    log.event("session/title", title="Beekeeping")
    assert_labelled(machine)
    machine.remove_cache()
    assert_labelled(machine)
    assert machine.ask("rename", "bees", "--reset")["title"] == "Beekeeping"


def test_labels_survive_moving_and_joining(machine, log):
    label(machine)
    for place in ("project", "data"):
        machine.run("brain", "move", place, "-w", machine.workspace(), "--yes")
        assert_labelled(machine)
    machine.talk("Something else", workspace="other")
    machine.run("brain", "join", machine.workspace(), "-w", machine.workspace("other"), "--yes")
    machine.remove_cache()
    assert_labelled(machine, "other")


def bring_back(machine, file):
    if file.suffix == ".zip":
        machine.run("restore", file, "--yes")
    else:
        machine.run("import", file, "-w", machine.workspace())


@pytest.fixture(params=["backup", "export"])
def save(request, machine):
    """A function that makes a backup or an export, and returns its path."""
    if request.param == "backup":
        return lambda: backup_file(machine, "saved.zip")
    return lambda: export_file(machine, "saved.jsonl")


def test_labels_reach_a_new_machine(machine, log, save, monkeypatch):
    label(machine)
    file = save()
    other = switch_to_new_machine(machine, monkeypatch)
    bring_back(other, file)
    assert_labelled(other)
    assert other.ask("rename", "bees", "--reset")["title"] == OWN_TITLE


def test_older_labels_do_not_undo_later_edits(machine, log, save):
    label(machine)
    file = save()
    machine.run("rename", "bees", "--reset")
    machine.run("unstar", "bees")
    bring_back(machine, file)
    assert shown(machine) == (OWN_TITLE, False)


def test_of_two_machines_edits_the_later_wins_for_each_kind(machine, log):
    folder = brain_folder(machine) / "labels"
    elsewhere = machine.home / "elsewhere"
    machine.run("rename", "bees", "Earlier title")
    machine.run("star", "bees")
    shutil.move(folder, elsewhere)
    assert shown(machine) == (OWN_TITLE, False)
    machine.run("rename", "bees", GIVEN_TITLE)
    shutil.copytree(elsewhere, folder, dirs_exist_ok=True)
    assert_labelled(machine)
    assert len(label_files(machine)) == 2


def test_a_later_title_arrives_from_another_machine(machine, log):
    folder = brain_folder(machine) / "labels"
    machine.run("rename", "bees", "Earlier title")
    earlier = shutil.copytree(folder, machine.home / "earlier")
    label(machine)
    later = shutil.move(folder, machine.home / "later")
    shutil.copytree(earlier, folder)
    assert shown(machine) == ("Earlier title", False)
    shutil.copytree(later, folder, dirs_exist_ok=True)
    assert_labelled(machine)


@pytest.mark.parametrize("what", [["--session", "bees"], ["--everything"]])
def test_labels_are_forgotten_with_their_session(machine, brain_place, log, save, what):
    label(machine)
    file = save()
    machine.run("forget", *what, "-w", machine.workspace(), "--yes")
    log.turn("Start afresh with ants", "OK.")
    bring_back(machine, file)
    assert shown(machine) == ("Start afresh with ants", False)
    assert machine.files_holding("quokka") == label_files(machine) == []

    label(machine)
    assert_labelled(machine)


def test_a_title_that_holds_a_forgotten_text_goes_for_good(machine, brain_place, log, save):
    machine.run("rename", "bees", "Earlier quokka title")
    file = save()
    label(machine)
    assert GIVEN_TITLE in machine.run("forget", "--text", "QUOKKA", "--all", "--yes").out
    bring_back(machine, file)
    assert shown(machine) == (OWN_TITLE, True)
    assert machine.files_holding("quokka") == []


def test_a_title_without_the_forgotten_text_stays(machine, log):
    label(machine)
    machine.run("forget", "--text", "hive", "--all", "--yes")
    assert_labelled(machine)


def test_labels_last_until_the_last_pack_is_forgotten(machine, log):
    label(machine)
    first, second = machine.ask("sessions", "--all")["sessions"][0]["packs"]
    machine.run("forget", "--pack", first, "--yes")
    assert_labelled(machine)
    machine.run("forget", "--pack", second, "--yes")
    assert machine.files_holding("quokka") == label_files(machine) == []


def test_a_replaced_title_leaves_no_trace_once_its_text_is_forgotten(machine, log):
    label(machine)
    machine.run("rename", "bees", "蜂箱修理计划")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    assert machine.files_holding("quokka") == []
    assert machine.found("蜂箱") == ["bees"]


def test_forgetting_on_another_machine_reaches_the_labels(machine, log):
    label(machine)
    unsynced = shutil.copytree(machine.home, machine.home.parent / "unsynced")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    tombstones = brain_folder(machine) / "tombstones"
    synced = shutil.move(tombstones, machine.home.parent / "tombstones")
    remove_folder(machine.folders.cache)
    remove_folder(machine.folders.data)
    shutil.copytree(unsynced, machine.home, dirs_exist_ok=True)
    assert_labelled(machine)

    shutil.copytree(synced, tombstones, dirs_exist_ok=True)
    assert shown(machine) == (OWN_TITLE, True)
    assert machine.files_holding("quokka") == []
