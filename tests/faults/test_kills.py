"""Kills at seeded points. MEMORY_CALENDAR_KILLS=200 makes more of them, and MEMORY_CALENDAR_SEED others."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from app.core.clock import Clock
from app.core.operations.memory import Memory
from app.core.tree import agents
from app.core.tree.cleanup import cleanup
from tests.support import ClaudeLog, remove_folder

KILLS = int(os.environ.get("MEMORY_CALENDAR_KILLS", 20))
SEED = os.environ.get("MEMORY_CALENDAR_SEED", "")
WORDS = ["aardvark", "barracuda", "capybara", "dromedary", "echidna", "flamingo", "keepsake"]
KEPT_NOTE = "# Mine\r\n\r\n## [P0] Kept\r\nalways\r\n\r\n"


def talk(machine):
    for days, word in enumerate(WORDS[:4], 1):
        log = machine.talk(f"the {word} and the quokka", days_ago=days * 20)
        log.time += 3 * 3_600_000
        log.turn("and after the pause?", f"still the {word}")
    ClaudeLog(machine, machine.workspace()).turn("an echidna")


def stored(machine):
    talk(machine)
    machine.run("sync")
    machine.run("pin", "a keepsake quokka", "-w", machine.workspace())


def moved_away(machine, *command):
    """Runs a command on a full store, which then is gone."""
    stored(machine)
    machine.run(*command)
    for name in (".config", ".cache", ".local", ".dsh", ".claude", "work/main/.memory-calendar"):
        remove_folder(machine.home / name)


def first_sync(machine):
    talk(machine)
    return ["sync"]


def later_sync(machine):
    log = machine.talk("a flamingo")
    stored(machine)
    log.turn("more on the flamingo", "Gladly.")
    ClaudeLog(machine, machine.workspace(), "claude-2").turn("another echidna")
    return ["sync"]


def importing(machine):
    moved_away(machine, "export", "--all", "--out", "all.jsonl")
    return ["import", "all.jsonl", "-w", machine.workspace()]


def pinning(machine):
    stored(machine)
    return ["pin", "a flamingo", "-w", machine.workspace()]


def forgetting(machine):
    stored(machine)
    return ["forget", "--text", "quokka", "--all", "--yes"]


def archiving(machine):
    faded = "".join(f"## [P2] Note {word}\r\n<!-- TTL: 30d -->\r\n{word}\r\n\r\n" for word in WORDS[:3])
    (machine.workspace() / "MEMORY.md").write_bytes((KEPT_NOTE + faded).encode())
    with Memory(clock=Clock(lambda: time.time() - 200 * 86_400)) as memory:
        agents.init(memory.store, memory.store.placement.find_workspace(machine.workspace()))
        assert not cleanup(memory.store, memory.store.placement.find_workspace(machine.workspace())).archived
    return ["tree", "cleanup", "-w", machine.workspace()]


def restoring(machine):
    moved_away(machine, "backup", "all.zip")
    return ["restore", "all.zip", "--yes"]


def recovering(machine):
    stored(machine)
    for name in (".dsh", ".claude", "work/main/.memory-calendar"):
        remove_folder(machine.home / name)
    return ["restore", "-w", machine.workspace(), "--yes"]


SCENES = [first_sync, later_sync, importing, pinning, forgetting, archiving, restoring, recovering]


def run_doomed(machine, command, change=0, delay=0):
    script = [sys.executable, Path(__file__).with_name("doomed.py"), change, delay, *command]
    # It returns only when the pipes close, so a child left behind would run into the timeout.
    return subprocess.run(list(map(str, script)), cwd=machine.home, capture_output=True, timeout=60)


def contents(machine):
    """All that is stored, having checked that search finds just that."""
    rows = machine.exported()
    for word in (*WORDS, "quokka"):
        hits = [hit for hit in machine.search(word, "--limit", 50)["hits"] if hit["kind"] != "note"]
        holders = {row["packageId"] or row["id"] for row in rows if word in row["text"]}
        assert sorted(hit.get("packageId") or hit["id"] for hit in hits) == sorted(holders)
    texts = [json.dumps([row["packageId"], row["role"], row["text"]]) for row in rows]
    if (machine.workspace() / "MEMORY.md").exists():
        texts += [note["id"] for note in machine.ask("tree", "scan", "-w", machine.workspace())["notes"]]
    return sorted(texts)


@pytest.mark.parametrize("scene", SCENES)
def test_a_kill_loses_nothing_doubles_nothing_and_leaves_nothing(machine, tmp_path, scene):
    command = scene(machine)
    saved = tmp_path / "saved"
    dice = random.Random(SEED + scene.__name__)
    shutil.copytree(machine.home, saved)

    def start_over():
        remove_folder(machine.home)
        shutil.copytree(saved, machine.home)

    before = contents(machine)
    start_over()
    changes = int(run_doomed(machine, command).stderr)
    after = contents(machine)
    kills = len(range(SCENES.index(scene), KILLS, len(SCENES)))
    while kills:
        start_over()
        point = dice.randint(1, changes), dice.choice([0, dice.random() / 50])
        print("killed at", point)
        kills -= run_doomed(machine, command, *point).returncode != 0
        with Memory().store.lock.held(0):
            pass
        between = contents(machine)
        if scene is forgetting:
            assert between == before or (between == after and not machine.files_holding("quokka"))
        else:
            assert set(before) <= set(between) <= set(after) and len(between) == len(set(between))
        if scene is not pinning or between != after:
            machine.run(*command)
        assert contents(machine) == after
        assert not list(machine.home.rglob("*.mc-tmp"))
        assert machine.ask("doctor")["problems"] == []
        if scene is archiving:
            assert (machine.workspace() / "MEMORY.md").read_bytes() == KEPT_NOTE.encode()
