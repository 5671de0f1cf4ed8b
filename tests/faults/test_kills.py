"""Kills commands at random points, and checks what they leave.

MEMORY_CALENDAR_KILLS sets the number of kills, and MEMORY_CALENDAR_SEED chooses other points.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.core.clock import Clock
from app.core.operations.memory import Memory
from app.core.system.folders import Folders
from app.core.system.writing_lock import Wait
from app.core.tree import agents
from app.core.tree.cleanup import cleanup
from tests.core.store.places import brain_folder, remove_dsh_logs, temporary_files
from tests.support import DAY, ClaudeLog, now, remove_folder

KILLS = int(os.environ.get("MEMORY_CALENDAR_KILLS", 20))
SEED = os.environ.get("MEMORY_CALENDAR_SEED", "")
MAX_DELAY_SECONDS = 0.02
HOUR = DAY // 24
SEARCHED_WORDS = ["aardvark", "barracuda", "capybara", "dromedary", "echidna", "flamingo", "keepsake", "quokka"]
KEPT_NOTE = "# Mine\r\n\r\n## [P0] Kept\r\nalways\r\n\r\n"


def write_logs(machine):
    for number, word in enumerate(["aardvark", "barracuda", "capybara", "dromedary"], 1):
        log = machine.talk(f"the {word} and the quokka", days_ago=number * 20)
        log.time += 3 * HOUR
        log.turn("and after the pause?", f"still the {word}")
    ClaudeLog(machine, machine.workspace()).turn("an echidna")


def fill_store(machine):
    write_logs(machine)
    machine.run("sync")
    machine.run("pin", "a keepsake quokka", "-w", machine.workspace())


def remove_logs_and_brain(machine):
    remove_dsh_logs(machine)
    remove_folder(machine.home / ".claude")
    remove_folder(brain_folder(machine))


def remove_all_memory(machine):
    remove_logs_and_brain(machine)
    folders = Folders.of_user()
    for folder in (folders.cache, folders.config, folders.data):
        if folder.exists():  # On some systems the config folder is also the data folder.
            remove_folder(folder)


# Each scenario prepares the machine, and returns the command to kill.


def first_sync(machine):
    write_logs(machine)
    return ["sync"]


def later_sync(machine):
    log = machine.talk("a flamingo")
    fill_store(machine)
    log.turn("more on the flamingo", "Gladly.")
    ClaudeLog(machine, machine.workspace(), id="claude-2").turn("another echidna")
    return ["sync"]


def importing(machine):
    fill_store(machine)
    machine.run("export", "--all", "--out", "all.jsonl")
    remove_all_memory(machine)
    return ["import", "all.jsonl", "-w", machine.workspace()]


def pinning(machine):
    fill_store(machine)
    return ["pin", "a flamingo", "-w", machine.workspace()]


def forgetting(machine):
    fill_store(machine)
    return ["forget", "--text", "quokka", "--all", "--yes"]


def archiving(machine):
    folder = machine.workspace()
    notes = KEPT_NOTE
    for word in ("aardvark", "barracuda", "capybara"):
        notes += f"## [P2] Note {word}\r\n<!-- TTL: 30d -->\r\n{word}\r\n\r\n"
    (folder / "MEMORY.md").write_bytes(notes.encode())
    # The notes are first seen long ago, so that they are due to be archived when the command runs.
    long_ago_seconds = (now() - 200 * DAY) / 1000
    with Memory(clock=Clock(lambda: long_ago_seconds)) as memory:
        store = memory.store
        agents.init(store, store.placement.find_workspace(folder))
        assert not cleanup(store, store.placement.find_workspace(folder)).archived
    return ["tree", "cleanup", "-w", folder]


def restoring(machine):
    fill_store(machine)
    machine.run("backup", "all.zip")
    remove_all_memory(machine)
    return ["restore", "all.zip", "--yes"]


def recovering(machine):
    machine.keep_brains_in_projects()  # Only those have a safety copy.
    fill_store(machine)
    remove_logs_and_brain(machine)
    return ["restore", "-w", machine.workspace(), "--yes"]


SCENARIOS = [first_sync, later_sync, importing, pinning, forgetting, archiving, restoring, recovering]


def share_of_kills(scenario):
    """The kills are dealt out to the scenarios in turn."""
    return len(range(SCENARIOS.index(scenario), KILLS, len(SCENARIOS)))


def run_doomed(machine, command, fatal_change=0, delay_seconds=0):
    """Run a command in a process that kills itself after `fatal_change` changes to files, or never for 0."""
    script = Path(__file__).with_name("doomed.py")
    arguments = [sys.executable, script, fatal_change, delay_seconds, *command]
    # This returns only when the pipes close, so a child that is left behind would run into the timeout.
    return subprocess.run([str(argument) for argument in arguments], cwd=machine.home, capture_output=True, timeout=60)


def assert_search_agrees_with_export(machine, rows):
    for word in SEARCHED_WORDS:
        hits = machine.search(word, "--limit", 50)["hits"]
        found_ids = [hit.get("packageId") or hit["id"] for hit in hits if hit["kind"] != "note"]
        holder_ids = {row["packageId"] or row["id"] for row in rows if word in row["text"]}
        assert sorted(found_ids) == sorted(holder_ids)


def checked_contents(machine):
    """One string for each stored message, pin and note. Also checks that search finds exactly what is stored."""
    rows = machine.exported()
    assert_search_agrees_with_export(machine, rows)
    contents = [json.dumps([row["packageId"], row["role"], row["text"]]) for row in rows]
    if (machine.workspace() / "MEMORY.md").exists():
        notes = machine.ask("tree", "scan", "-w", machine.workspace())["notes"]
        contents += [note["id"] for note in notes]
    return sorted(contents)


def assert_sound_after_kill(machine, scenario, command, *, before, after):
    """`before` and `after` are the contents before the command, and after a run of it that was not killed."""
    with Memory().store.lock.held(Wait(limit=0)):  # This raises if the lock is still held.
        pass

    interrupted = checked_contents(machine)
    if scenario is not forgetting:
        assert set(before) <= set(interrupted) <= set(after)
        assert len(interrupted) == len(set(interrupted))
    elif interrupted != before:  # Forgetting happens entirely or not at all.
        assert interrupted == after
        assert not machine.files_holding("quokka")

    # Running the command again finishes its work. A pin that is already stored is not pinned again.
    is_pinned_already = scenario is pinning and interrupted == after
    if not is_pinned_already:
        machine.run(*command)
    assert checked_contents(machine) == after
    assert temporary_files(machine) == []
    assert machine.ask("doctor")["problems"] == []
    if scenario is archiving:
        assert (machine.workspace() / "MEMORY.md").read_bytes() == KEPT_NOTE.encode()


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.usefixtures("brain_place")
def test_a_kill_loses_nothing_doubles_nothing_and_leaves_nothing(machine, tmp_path, scenario):
    command = scenario(machine)
    saved_home = tmp_path / "saved"
    shutil.copytree(machine.home, saved_home)

    def reset_home():
        remove_folder(machine.home)
        shutil.copytree(saved_home, machine.home)

    before = checked_contents(machine)
    reset_home()
    change_count = int(run_doomed(machine, command).stderr)
    after = checked_contents(machine)

    generator = random.Random(SEED + scenario.__name__)
    kills_left = share_of_kills(scenario)
    while kills_left:
        reset_home()
        fatal_change = generator.randint(1, change_count)
        delay_seconds = generator.choice([0, generator.random() * MAX_DELAY_SECONDS])
        print(f"Killing {delay_seconds} seconds after change {fatal_change}")
        process = run_doomed(machine, command, fatal_change, delay_seconds)
        if process.returncode != 0:  # The command may finish before a delayed kill.
            kills_left -= 1
        assert_sound_after_kill(machine, scenario, command, before=before, after=after)
