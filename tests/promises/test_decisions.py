"""What was muted or forgotten stays so, whatever becomes of the clock, the cache, the config or the folder."""

import json

import pytest

from app.core.system.folders import Folders
from tests.promises.folders import add_worktree, delete, remove_worktree, rename
from tests.promises.person import MINUTE

HOSTS = ["claude", "dsh"]
HOUR = 60 * MINUTE


def assert_nowhere(person, word):
    for row in person.machine.exported():
        assert word not in person.run("expand", row["packageId"]).out
    assert person.machine.files_holding(word) == []


def session_id_of(person, word):
    return next(row["sessionId"] for row in person.machine.exported() if word in row["text"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("hours", [-5, 5])
@pytest.mark.parametrize("changed", ["before the mute", "during the mute", "before unmuting", "after unmuting"])
def test_a_change_of_the_clock_neither_reveals_nor_loses_talk(person, host, hours, changed):
    def pass_moment(moment):
        if moment == changed:
            person.now += hours * HOUR

    app = person.project(word="walrus")
    session = person.talk(app, "before", host)
    pass_moment("before the mute")
    person.run("mute", "-w", app)
    pass_moment("during the mute")
    person.go_on(session, "private")
    person.talk(app, "private", host)
    pass_moment("before unmuting")
    person.run("unmute", "-w", app)
    pass_moment("after unmuting")
    person.go_on(session, "after")

    for _rebuild in range(2):
        assert person.stored() == {"app": ["after", "before", "walrus"]}
        assert_nowhere(person, "private")
        person.lose_cache()


@pytest.mark.parametrize("was_skipped", [False, True])
def test_talk_is_stored_when_the_clock_goes_back_into_an_ended_mute(person, was_skipped):
    app = person.project(word="walrus")
    if was_skipped:
        person.run("config", "skipped", app)
    person.run("mute", "-w", app)
    person.talk(app, "private")
    person.now += 5 * HOUR
    person.run("unmute", "-w", app)
    person.run("config", "skipped", "[]")
    person.now -= 2 * HOUR
    person.talk(app, "heron")
    assert person.stored() == {"app": ["heron", "walrus"]}


@pytest.mark.parametrize("lost", ["lose_cache", "lose_config"])
def test_a_loss_during_a_mute_reveals_nothing(person, lost):
    app = person.project(word="walrus")
    person.run("mute", "-w", app)
    session = person.talk(app, "private")
    getattr(person, lost)()
    person.go_on(session, "private")
    person.run("unmute", "-w", app)
    person.go_on(session, "heron")
    assert person.stored() == {"app": ["heron", "walrus"]}
    assert_nowhere(person, "private")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("setting", ["skipped", "exclude"])
def test_lifting_a_skip_or_an_exclusion_does_not_reveal_what_was_muted_too(person, host, setting):
    app = person.project(word="walrus")
    person.run("config", setting, app)
    person.talk(app, "waiting", host)
    person.run("mute", "-w", app)
    person.talk(app / "src", "private", host)
    person.run("unmute", "-w", app)
    person.run("config", setting, app, "--remove")
    assert person.stored() == {"app": ["waiting", "walrus"]}


@pytest.mark.parametrize("setting", ["recording", "skipped"])
def test_a_mute_that_began_while_nothing_was_recorded_holds_when_the_clock_goes_back(person, setting):
    app = person.project(word="walrus")
    person.run("config", setting, "false" if setting == "recording" else app)
    person.run("mute", "-w", app)
    person.now -= 5 * HOUR
    person.talk(app, "private")
    person.run("config", "skipped", "[]")
    person.run("sync")
    person.run("unmute", "-w", app)
    assert person.stored() == {"app": ["walrus"]}


def test_a_mute_that_ends_while_recording_is_off_holds(person):
    app = person.project(word="walrus")
    person.run("mute", "-w", app)
    person.now -= 5 * HOUR
    person.talk(app / "src", "private", host="dsh")
    person.lose_config()
    person.run("unmute", "-w", app)
    assert person.stored() == {"app": ["walrus"]}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("made", ["during the mute", "after the mute"])
def test_a_title_does_not_retell_muted_talk(person, host, made):
    app = person.project(word="walrus")
    older = person.talk(app, "before", host)
    older.set_title("An early title")
    person.run("mute", "-w", app)
    person.go_on(older, "private")
    newer = person.talk(app, "private", host)
    if made == "after the mute":
        person.run("unmute", "-w", app)
    for session in (older, newer):
        person.go_on(session, "private" if made == "during the mute" else "after")
        session.set_title("A private matter")
    person.run("unmute", "-w", app)
    for session in (older, newer):
        person.go_on(session, "later")

    for _rebuild in range(2):
        assert_nowhere(person, "private")
        assert "An early title" in {row["title"] for row in person.machine.exported()}
        person.lose_cache()


def test_an_import_ignores_the_times_of_an_old_mute(person):
    app = person.project(word="walrus")
    person.run("mute", "-w", app)
    person.talk(person.project("other"), "heron")
    person.run("unmute", "-w", app)
    file = person.home / "other.jsonl"
    person.run("export", "-w", person.path("other"), "--out", file)
    person.run("import", file, "-w", app)
    person.lose_cache()
    assert person.stored() == {"app": ["heron", "walrus"], "other": ["heron"]}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("fate", ["removed worktree", "renamed", "deleted", "replaced"])
def test_a_session_is_forgotten_whatever_has_become_of_its_folder(person, host, fate):
    app = person.project()
    tree = add_worktree(app, person.path("fix"))
    person.talk(tree if fate == "removed worktree" else app / "src", "private", host)
    person.run("sync")
    id = session_id_of(person, "private")
    remove_worktree(app, tree)
    if fate == "renamed":
        rename(app, person.path("shop"))
    elif fate in ("deleted", "replaced"):
        delete(app)
    if fate == "replaced":
        person.project()

    person.run("forget", "--session", id, "--yes")
    person.lose_cache()
    person.lose_config()
    assert person.stored() == {}
    assert_nowhere(person, "private")


@pytest.mark.parametrize("hours", [0, -5])
def test_a_forgotten_session_can_go_on(person, hours):
    app = person.project(word="walrus")
    session = person.talk(app, "private")
    person.run("forget", "--session", session_id_of(person, "private"), "--yes")
    person.now += hours * HOUR
    person.go_on(session, "heron")
    assert person.stored() == {"app": ["heron", "walrus"]}


def test_forgetting_everything_takes_what_a_skip_holds_back(person):
    app = person.project()
    person.run("config", "skipped", app)
    person.talk(app, "private")
    person.run("sync")
    person.run("forget", "--everything", "-w", app, "--yes")
    person.run("config", "skipped", app, "--remove")
    person.talk(app, "heron")
    assert person.stored() == {"app": ["heron"]}


def test_a_skip_that_is_written_into_the_settings_by_hand_follows_its_folder(person):
    person.run("sync")
    app = person.project()
    file = Folders.of_user().config / "settings.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"skipped": [str(app)]}))
    person.run("sync")
    person.lose_config()
    person.talk(rename(app, person.path("shop")), "private")
    assert person.stored() == {}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("setting", ["skipped", "exclude", "recording"])
def test_expand_reads_the_log_of_a_project_that_is_left_out(person, host, setting):
    app = person.project()
    person.talk(app / "src", "walrus", host)
    person.run("sync")
    person.run("config", setting, "false" if setting == "recording" else app)
    pack_id = person.machine.exported()[0]["packageId"]
    for _rebuild in range(2):
        assert "echo walrus" in person.run("expand", pack_id).out
        person.lose_cache()
