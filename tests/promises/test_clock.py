"""Mutes and `forget` go by what the logs held, so a clock that was set back neither loses talk nor lets it in."""

import shutil
import time

import pytest

from app.core.operations import brains
from app.core.operations.access import Scope
from app.core.operations.forgetting import whole_items
from app.core.operations.memory import Memory
from app.core.recording.silences import listing
from app.core.recording.silences.new_sessions import arrival_time
from app.core.records import READERS
from app.core.system.birth_time import birth_time_ns
from app.core.system.folders import Folders
from tests.promises.folders import copy, delete, let_file_clock_move
from tests.promises.person import MINUTE
from tests.promises.test_backups import back_up, change_machine
from tests.promises.test_decisions import HOSTS, HOUR, assert_nowhere, session_id_of

LOG_FOLDERS = {"claude": ".claude", "dsh": ".dsh"}


def assert_stored(person, words):
    for _rebuild in range(2):
        assert person.stored() == {"app": sorted(words)}
        assert_nowhere(person, "private")
        person.lose_cache()


def expanded(person):
    pack_ids = {row["packageId"] for row in person.machine.exported()}
    return "".join(person.run("expand", pack_id).out for pack_id in pack_ids)


@pytest.fixture
def real_time(person):
    """The time that the file system gives to a file that is made now."""
    if not birth_time_ns(str(person.home), person.home.stat()):
        pytest.skip("The file system keeps no birth times.")
    return time.time_ns() // 10**6


def mute_around(person, app, moment):
    person.now = moment - HOUR
    person.run("mute", "-w", app)
    person.now = moment + HOUR
    person.run("unmute", "-w", app)


@pytest.mark.parametrize("host", HOSTS)
def test_a_session_goes_on_with_dates_inside_an_ended_mute(person, host):
    app = person.project(word="walrus")
    session = person.talk(app, "before", host)
    person.run("mute", "-w", app)
    person.go_on(session, "private")
    person.now += 5 * HOUR
    person.run("unmute", "-w", app)
    person.now -= 2 * HOUR
    person.go_on(session, "after")
    person.now += 9 * HOUR
    assert_stored(person, ["walrus", "before", "after"])
    assert "echo after" in expanded(person)


@pytest.mark.parametrize("host", HOSTS)
def test_a_new_session_with_dates_inside_an_ended_mute_is_stored(person, real_time, host):
    app = person.project(word="walrus")
    mute_around(person, app, real_time)
    person.now = real_time - MINUTE
    person.talk(app, "heron", host)
    person.now += 9 * HOUR
    assert_stored(person, ["walrus", "heron"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("way", ["copied", "moved back", "added as a folder"])
def test_a_log_that_turns_up_after_the_mute_is_judged_by_its_dates(person, real_time, host, way):
    app = person.project()
    person.run("sync")
    person.now = real_time - HOUR
    person.run("mute", "-w", app)
    person.now = real_time - 2 * HOUR
    session = person.talk(app, "before", host)
    person.now = real_time - 2 * MINUTE
    person.go_on(session, "private")
    logs = person.home / LOG_FOLDERS[host]
    away = logs.rename(person.home / "away")
    let_file_clock_move()
    person.now = time.time_ns() // 10**6 - MINUTE
    person.run("unmute", "-w", app)

    let_file_clock_move()
    if way == "copied":
        copy(away, logs)
    elif way == "moved back":
        away.rename(logs)
    else:
        person.run("config", "log-folders", away)
    person.now += HOUR
    assert_stored(person, ["before"])


def test_a_file_arrives_when_it_is_made_or_moved_and_not_when_it_grows(person, real_time):
    file = person.home / "logs/one/log"
    file.parent.mkdir(parents=True)
    file.write_text("a")
    made = arrival_time(str(file), person.home)
    let_file_clock_move()
    file.write_text("ab")
    assert arrival_time(str(file), person.home) == made
    moved = file.parent.rename(person.home / "logs/two") / "log"
    assert arrival_time(str(moved), person.home) > made


def test_a_log_that_is_away_when_the_mute_ends_stays_out(person):
    app = person.project(word="walrus")
    session = person.talk(app, "before")
    person.run("mute", "-w", app)
    person.go_on(session, "private")
    away = (person.home / ".claude").rename(person.home / "away")
    person.run("unmute", "-w", app)
    away.rename(person.home / ".claude")
    assert_stored(person, ["walrus", "before"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("setting", ["skipped", "exclude", "recording"])
def test_a_mute_that_began_while_the_project_was_left_out_ignores_dates(person, host, setting):
    app = person.project(word="walrus")
    person.run("config", setting, "false" if setting == "recording" else app)
    person.now += 2 * HOUR
    session = person.talk(app, "waiting", host)
    person.now -= HOUR
    person.run("mute", "-w", app)
    person.now -= HOUR
    person.go_on(session, "private")
    person.talk(app, "private", host)
    person.now += 5 * HOUR
    person.lose_cache()
    person.run("unmute", "-w", app)
    person.run("config", setting, "true" if setting == "recording" else "[]")
    assert_stored(person, ["walrus", "waiting"])


@pytest.mark.parametrize("host", HOSTS)
def test_a_mute_that_began_on_another_machine_ignores_dates(person, host):
    app = person.project(word="walrus")
    person.run("config", "skipped", app)
    person.now += 2 * HOUR
    session = person.talk(app, "waiting", host)
    person.now -= HOUR
    person.run("mute", "-w", app)
    person.now -= HOUR
    person.go_on(session, "private")
    person.now += 5 * HOUR
    file = back_up(person)
    old_home = change_machine(person)
    for name in {"work", ".claude", LOG_FOLDERS[host]}:
        copy(old_home / name, person.home / name)
    delete(old_home)
    person.run("restore", file, "--yes")

    person.now -= 9 * HOUR
    person.talk(person.path("app"), "private", host)
    person.now += 9 * HOUR
    person.run("unmute", "-w", person.path("app"))
    person.run("config", "skipped", "[]")
    assert_stored(person, ["walrus", "waiting"])


def test_a_restored_mute_spares_what_was_said_on_this_machine_before_it(person):
    person.now += HOUR
    person.run("mute", "-w", person.project(word="walrus"))
    file = back_up(person)
    old_home = change_machine(person)
    copy(old_home / "work", person.path(""))
    delete(old_home)
    person.now -= HOUR
    person.talk(person.path("app"), "local")
    person.now += 2 * HOUR
    person.run("restore", file, "--yes")
    person.run("unmute", "-w", person.path("app"))
    assert_stored(person, ["walrus", "local"])


def test_a_folder_of_logs_that_is_added_during_a_mute_keeps_its_earlier_talk(person):
    app = person.project()
    session = person.talk(app, "before")
    away = (person.home / ".claude").rename(person.home / "away")
    person.run("sync")
    person.run("mute", "-w", app)
    away.rename(person.home / ".claude")
    person.go_on(session, "private")
    (person.home / ".claude").rename(away)
    person.run("config", "log-folders", away)
    person.run("unmute", "-w", app)
    assert_stored(person, ["before"])


def test_joining_a_muted_workspace_keeps_what_waits_in_the_other(person):
    app = person.project(word="walrus")
    old = person.project("old", word="heron")
    person.run("mute", "-w", old)
    person.run("config", "skipped", app)
    person.talk(app, "waiting")
    person.now -= HOUR
    person.talk(old, "private")
    person.now += 2 * HOUR
    person.run("brain", "join", old, "-w", app, "--yes")
    person.run("unmute", "-w", app)
    person.run("config", "skipped", "[]")
    assert_stored(person, ["walrus", "heron", "waiting"])


def test_a_reply_from_a_mute_stays_out_if_it_is_logged_only_afterwards(person):
    app = person.project(word="walrus")
    person.run("mute", "-w", app)
    log = person.machine.session(app, start=person.now)
    log.step = 1000
    log.user("private")
    person.run("unmute", "-w", app)
    log.assistant("private")
    assert_stored(person, ["walrus"])


def test_a_command_of_a_turn_that_runs_on_in_a_mute_stays_out(person):
    app = person.project()
    log = person.machine.session(app, start=person.now)
    log.user("remark walrus")
    log.result(log.call("bash", {"command": "echo early"}), "early")
    person.now += HOUR
    person.run("sync")
    person.run("mute", "-w", app)
    log.result(log.call("bash", {"command": "echo private"}), "private")
    person.lose_cache()
    person.run("unmute", "-w", app)
    assert_stored(person, ["walrus"])
    assert "echo early" in expanded(person)


@pytest.mark.parametrize("host", HOSTS)
def test_a_mute_holds_from_the_moment_it_is_asked_for(person, monkeypatch, host):
    app = person.project(word="walrus")
    session = person.talk(app, "before", host)
    list_waiting = listing.list_waiting

    def list_after_more_talk(*arguments, **options):
        let_file_clock_move()
        person.go_on(session, "private")
        person.now += MINUTE
        assert not person.agent_finds(app, "walrus")
        return list_waiting(*arguments, **options)

    monkeypatch.setattr(listing, "list_waiting", list_after_more_talk)
    person.run("mute", "-w", app)
    assert person.stored() == {"app": ["before", "walrus"]}
    person.run("unmute", "-w", app)
    assert_stored(person, ["walrus", "before"])


def test_a_mute_counts_from_the_click_in_another_process(person):
    app = person.project(word="walrus")
    session = person.talk(app, "before")
    person.now += HOUR
    person.go_on(session, "private")
    person.now += MINUTE
    clicked_ns = time.time_ns() - 2 * MINUTE * 10**6
    with Memory() as memory:
        brains.set_muted(memory, Scope(str(app)), True, asked_ns=clicked_ns)
    person.run("unmute", "-w", app)
    assert_stored(person, ["walrus", "before"])


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_mute_without_notes_still_holds(person, has_ended):
    """Such are the mutes of earlier versions."""
    app = person.project(word="walrus")
    person.run("mute", "-w", app)
    person.talk(app, "private")
    if has_ended:
        person.run("unmute", "-w", app)
    shutil.rmtree(Folders.of_user().decisions / "silences")
    person.run("unmute", "-w", app)
    person.talk(app, "heron")
    assert_stored(person, ["walrus", "heron"])


def test_the_notes_of_a_mute_hold_no_text_and_its_start_is_removed_with_it(person):
    app = person.project()
    person.run("config", "skipped", app)
    person.talk(app, "waiting")
    person.run("mute", "-w", app)
    assert person.machine.files_holding("waiting") == []
    person.run("unmute", "-w", app)
    names = [path.name for path in (Folders.of_user().decisions / "silences").iterdir()]
    assert [name.partition("-")[0] for name in names] == ["end"]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("what", ["session", "pack", "everything"])
def test_talk_that_is_dated_inside_what_was_forgotten_is_stored(person, host, what):
    app = person.project()
    session = person.talk(app, "private", host)
    person.now += HOUR
    person.go_on(session, "private")
    person.run("sync")
    options = {
        "session": ["--session", session_id_of(person, "private")],
        "pack": ["--pack", person.machine.exported()[0]["packageId"]],
        "everything": ["--everything"],
    }
    person.run("forget", *options[what], "-w", app, "--yes")
    person.now -= HOUR // 2
    person.go_on(session, "heron")
    assert_stored(person, ["heron"])
    assert "echo heron" in expanded(person)


def test_what_only_a_later_reader_finds_in_a_forgotten_session_stays_out(person, monkeypatch):
    app = person.project(word="walrus")
    session = person.talk(app, "private")
    person.run("sync")
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(whole_items, "READERS", READERS - 1)
        earlier_version.setattr(whole_items, "_logged_keys", lambda _scope, _event: [])
        earlier_version.setattr(whole_items, "_stored_keys", lambda _pack: ["other"])
        person.run("forget", "--session", session_id_of(person, "private"), "--yes")
    for pack in (Folders.of_user().data / "brains").glob("*/packs/*/*"):
        pack.unlink()
    person.lose_cache()
    person.go_on(session, "heron")
    person.run("sync")
    assert_stored(person, ["walrus", "heron"])
