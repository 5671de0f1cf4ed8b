"""The command line in a sandbox in which the whole home folder is read-only, as Codex has by default."""

import json
import subprocess
import sys

import pytest

from tests.support import git

READ_ONLY_HOME = 'mount --bind "$HOME" "$HOME" && mount -o remount,ro,bind "$HOME" && exec "$@"'


@pytest.fixture
def in_sandbox(machine):
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY_HOME, "sh"]
    if sys.platform != "linux" or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot make a folder read-only for one process")

    def run(*arguments):
        command = [*prefix, sys.executable, "-m", "app", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


def test_search_gives_the_same_answer(machine, in_sandbox):
    machine.talk("Where does the quokka sleep?", "In the barn.")
    machine.talk("The quokka of another project", workspace="other")
    machine.run("sync")
    machine.run("pin", "Never wake the quokka", "-w", machine.workspace())
    expected = machine.search("quokka")["hits"]
    git(machine.workspace(), "init")  # The folder's new mark cannot be saved.

    answer = in_sandbox("search", "quokka", "-w", machine.workspace(), "--json")
    assert len(expected) == 2
    assert json.loads(answer.stdout)["hits"] == expected


def test_talk_that_cannot_be_stored_is_reported_and_a_change_is_refused(machine, in_sandbox):
    log = machine.talk("Where does the quokka sleep?")
    machine.run("sync")
    log.turn("And the wombat?", "Outside.")

    answer = in_sandbox("search", "quokka", "-w", machine.workspace(), "--json")
    assert json.loads(answer.stdout)["found"]
    assert "Read-only" in json.loads(answer.stdout)["problems"][0]["reason"]
    assert in_sandbox("mute", "-w", machine.workspace()).returncode == 1
    assert machine.found("wombat") != []


def test_search_by_meaning_gives_the_same_answer(machine, in_sandbox, with_model):
    machine.talk("Knead the dough and let it rise overnight")
    machine.embed()
    expected = machine.search("baking bread")
    answer = in_sandbox("search", "baking bread", "-w", machine.workspace(), "--json")
    assert json.loads(answer.stdout) == expected
    assert json.loads(in_sandbox("meaning", "status", "--json").stdout)["embedded"] == 2
