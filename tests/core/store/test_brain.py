"""A brain's folder is private, and one from a newer version is never changed."""

import stat

import pytest

from tests.core.store.places import brain_folder, contents_of, pack_file
from tests.support import compressed, git

pytestmark = pytest.mark.usefixtures("brain_place")


def test_a_brain_is_private_and_ignores_itself(machine):
    git(machine.workspace(), "init")
    machine.talk("hello")
    machine.run("sync")
    brain = brain_folder(machine)
    assert stat.S_IMODE(brain.stat().st_mode) == 0o700
    assert (brain / ".gitignore").read_text() == "*\n"


def test_a_brain_from_a_newer_version_is_left_untouched(machine):
    log = machine.talk("old")
    machine.run("sync")
    brain = brain_folder(machine)
    (brain / "brain.json").write_text('{"format": 99}')
    before = contents_of(brain)

    log.turn("new", "turn")
    assert "newer" in machine.ask("sync")["problems"][0]["reason"]
    assert "newer" in machine.run("pin", "x", "-w", machine.workspace(), code=1).err
    assert contents_of(brain) == before


def test_a_pack_from_a_newer_version_is_left_untouched(machine):
    log = machine.talk("old")
    machine.run("sync")
    brain = brain_folder(machine)
    pack_file(machine).write_bytes(compressed(b'{"format": 99, "entirely": "different"}'))
    before = contents_of(brain)

    log.turn("new", "turn")
    assert "newer" in machine.ask("sync")["problems"][0]["reason"]
    assert contents_of(brain) == before
