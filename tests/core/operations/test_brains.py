import time

import pytest

from app.core.system.folders import Folders
from tests.core.store.places import brain_folder, remove_cache
from tests.support import git


@pytest.fixture
def three(machine):
    for name in "abc":
        machine.talk(f"the zebra of {name}", workspace=f"{name}/app", id=name)
    machine.run("sync")
    return {name: machine.workspace(f"{name}/app") for name in "abc"}


def say_now(machine, log, text):
    time.sleep(0.005)
    log.time = machine.clock.now() - 1
    log.user(text)
    log.result(log.call("bash", {"command": f"echo {text}"}), text)
    time.sleep(0.005)


def test_links_go_one_way_and_not_onward(machine, three):
    assert machine.found("zebra", workspace="a/app") == ["a"]
    machine.run("brain", "link", three["b"], "-w", three["a"], "--yes")
    machine.run("brain", "link", three["c"], "-w", three["b"], "--yes")
    seen = {name: sorted(machine.found("zebra", workspace=f"{name}/app")) for name in three}
    assert seen == {"a": ["a", "b"], "b": ["b", "c"], "c": ["c"]}
    theirs = machine.search("zebra", workspace="c/app")["hits"][0]["packageId"]
    assert "No pack" in machine.run("read", theirs, "-w", three["a"], code=1).err
    assert len(machine.ask("search", "zebra", "--all")["hits"]) == 3


def test_a_link_needs_a_yes(machine, three):
    assert "--yes" in machine.run("brain", "link", three["b"], "-w", three["a"], code=1).err
    assert [brain["path"] for brain in machine.ask("brain", "list", "-w", three["a"])["brains"]] == [str(three["a"])]


def test_a_muted_brain_is_in_no_search_but_can_be_browsed(machine, three):
    machine.run("brain", "link", three["b"], "-w", three["a"], "--yes")
    machine.run("mute", "-w", three["b"])
    assert machine.found("zebra", workspace="a/app") == ["a"]
    assert machine.search("zebra", workspace="b/app")["reason"] == "muted"
    assert "the zebra of b" in machine.texts()
    assert "unmute" in machine.run("pin", "x", "-w", three["b"], code=1).err


@pytest.mark.parametrize(
    ("off", "on", "reason"),
    [
        (["mute"], ["unmute"], "muted"),
        (["brain", "unlink", "work/main", "-y"], ["brain", "link", "work/main", "-y"], "inactive"),
    ],
)
def test_what_was_said_meanwhile_is_never_stored(machine, off, on, reason):
    log = machine.session(days_ago=0)
    say_now(machine, log, "before")
    machine.run("sync")
    machine.run(*off, "-w", machine.workspace())
    say_now(machine, log, "hushed")
    log.event("session/title", title="hushed")
    assert machine.search("before")["reason"] == reason
    machine.run(*on, "-w", machine.workspace())
    say_now(machine, log, "afterwards")
    for _rebuild in range(2):
        assert machine.texts() == ["before", "afterwards"]
        assert "hushed" not in machine.run("expand", machine.exported()[0]["packageId"]).out
        assert machine.files_holding("hushed") == []
        remove_cache()


def test_a_shared_brain_is_linked_everywhere_in_one_step(machine, three):
    machine.run("brain", "create", machine.home / "通用经验", "--link-all", "--yes")
    pin = machine.ask("pin", "never on a Friday", "-w", machine.home / "通用经验")["id"]
    assert [machine.found("Friday", workspace=f"{name}/app") for name in three] == [[pin]] * 3


@pytest.mark.parametrize("linked", ["", "packs"])
@pytest.mark.usefixtures("brain_place")
def test_a_symlink_grants_no_access(machine, three, linked):
    link = machine.workspace("cloned") / ".memory-calendar" / linked
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(brain_folder(machine, "a/app") / linked)
    machine.talk("my own giraffe", workspace="cloned", id="own")
    assert (machine.found("zebra", workspace="cloned"), machine.found("giraffe", workspace="cloned")) == ([], ["own"])
    assert machine.found("giraffe", workspace="a/app") == []


@pytest.mark.usefixtures("brains_in_projects")
def test_a_brain_that_git_tracks_is_ignored_until_accepted(machine, three):
    git(three["a"], "init")
    git(three["a"], "add", "-f", ".")
    git(three["a"], "commit", "-m", "with a brain")
    git(machine.home / "work", "clone", three["a"], "clone")
    machine.talk("my own giraffe", workspace="clone", id="own")
    assert (machine.found("zebra", workspace="clone"), machine.found("giraffe", workspace="clone")) == ([], ["own"])
    assert "brain accept" in machine.ask("status")["problems"][0]["remedy"]
    machine.run("brain", "accept", "-w", machine.workspace("clone"), "--yes")
    assert (machine.found("zebra", workspace="clone"), machine.found("giraffe", workspace="clone")) == (["a"], ["own"])
    assert machine.ask("status")["problems"] == []
    remove_cache()
    assert machine.found("zebra", workspace="a/app") == ["a"]


@pytest.mark.parametrize("name", ["settings.json", "workspaces.json"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data.replace(b'"format"', b'"formt"')]
)
def test_damaged_settings_are_never_read_as_unmuted(machine, three, name, damage):
    machine.run("mute", "-w", three["a"])
    path = Folders.of_user().config / name
    path.write_bytes(damaged := damage(path.read_bytes()))
    for command in (["sync"], ["search", "zebra", "--all"], ["unmute", "-w", three["a"]]):
        assert f"{name} is damaged" in machine.run(*command, code=1).err
    assert machine.ask("doctor", code=1)["problems"][0]["path"] == str(path)
    assert path.read_bytes() == damaged
