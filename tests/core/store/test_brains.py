import errno
import os
import shutil
import stat
from pathlib import Path

import pytest

from app.core.store.cache import VERSION
from app.core.system import files
from tests.support import Machine, compressed, git, remove_folder, use_home


def pack_file(machine):
    return next(machine.workspace().glob(".memory-calendar/packs/*/*"))


def copies(machine):
    return machine.home / ".local/share/memory-calendar/safety-copies"


def test_a_brain_is_private_and_ignores_itself(machine):
    git(machine.workspace(), "init")
    machine.talk("hello")
    machine.run("sync")
    brain = machine.workspace() / ".memory-calendar"
    assert stat.S_IMODE(brain.stat().st_mode) == 0o700
    assert (brain / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("kind", ["missing", "read-only", "windows", "setting"])
def test_a_brain_goes_to_the_data_folder(machine, kind):
    folder = {"missing": machine.home / "gone", "windows": Path("D:\\项目\\app")}.get(kind) or machine.workspace()
    if kind == "read-only":
        folder.chmod(0o555)
    if kind == "setting":
        machine.run("config", "brains-in-data-folder", "true")
    machine.talk("端口 8188", workspace=folder)
    assert machine.ask("sync")["problems"] == []
    assert machine.ask("search", "端口", "-w", folder)["found"]
    assert not (machine.home / folder / ".memory-calendar").exists()
    assert folder.exists() == (kind in ("read-only", "setting"))


def test_the_setting_moves_brains_both_ways(machine):
    machine.talk("kept")
    machine.run("sync")
    remove_folder(machine.home / ".dsh")
    machine.run("config", "safety-copy", "false")
    assert list(copies(machine).iterdir()) == []
    for value in ("true", "false"):
        machine.run("config", "brains-in-data-folder", value)
        assert (machine.texts(), any(machine.workspace().rglob("*.zst"))) == (["kept", "OK."], value == "false")


def test_a_brain_removed_by_git_clean_is_reported_and_restored(machine):
    folder = machine.workspace()
    git(folder, "init")
    log = machine.talk("the only copy")
    machine.run("sync")
    machine.run("pin", "pinned", "-w", folder)
    git(folder, "clean", "-xfd")
    log.turn("said since", "OK.")
    assert "restore" in machine.search("giraffe")["problems"][0]["remedy"]
    assert "vanished" in machine.ask("doctor", code=1)["problems"][0]["reason"]
    remove_folder(machine.home / ".dsh")
    assert not (folder / ".memory-calendar").exists()
    machine.run("restore", "-w", folder, "--yes")
    remove_folder(copies(machine))
    remove_folder(machine.home / ".cache")
    assert machine.texts() == ["the only copy", "OK.", "said since", "OK.", "pinned"]
    assert machine.ask("doctor")["problems"] == []


def test_a_deleted_project_is_restored_without_recreating_its_folder(machine):
    folder = machine.workspace()
    machine.talk("the only copy")
    machine.run("sync")
    remove_folder(folder)
    remove_folder(machine.home / ".dsh")
    assert "vanished" in machine.ask("status")["problems"][0]["reason"]
    machine.run("restore", "-w", folder, "--yes")
    assert (machine.texts(), folder.exists(), machine.ask("status")["problems"]) == (
        ["the only copy", "OK."],
        False,
        [],
    )


@pytest.mark.parametrize("new_name", ["work/renamed", "far/away"])
def test_a_moved_workspace_keeps_its_memory_and_links(machine, new_name):
    old = machine.talk("zebra before the move", id="old")
    machine.talk("giraffe", workspace="other", id="other")
    machine.run("sync")
    machine.run("brain", "link", machine.workspace("other"), "-w", machine.workspace(), "--yes")
    machine.run("brain", "link", machine.workspace(), "-w", machine.workspace("other"), "--yes")
    (new := machine.home / new_name).parent.mkdir(exist_ok=True)
    machine.workspace().rename(new)
    old.turn("zebra, resumed", "OK.")
    machine.talk("zebra after the move", workspace=new, id="new")
    for _rebuild in range(2):
        assert machine.ask("sync")["problems"] == []
        rows = {row["path"]: row["messages"] for row in machine.ask("status")["workspaces"]}
        assert rows == {str(new): 6, str(machine.workspace("other")): 2}
        assert machine.ask("search", "giraffe", "-w", new)["found"]
        assert sorted(machine.found("zebra", workspace="other")) == ["new", "old"]
        remove_folder(machine.home / ".cache")


def test_two_machines_share_a_synced_brain(home, monkeypatch):
    def use(name):
        use_home(monkeypatch, home / name)
        return Machine(home / name)

    def carry(source, target):
        shutil.copytree(home / source / "work/main", home / target / "work/main", dirs_exist_ok=True)

    for name in "ab":
        machine = use(name)
        machine.talk(f"said on {name}", f"reply on {name}", id=name)
        machine.run("sync")
        machine.run("pin", f"pinned on {name}", "-w", machine.workspace())
    carry("a", "b")
    carry("b", "a")
    everything = {f"{what} on {name}" for what in ("said", "reply", "pinned") for name in "ab"}
    assert [set(use(name).texts()) for name in "ab"] == [everything] * 2

    use("a").run("forget", "--session", "b", "--yes")
    carry("a", "b")
    assert set(use("b").texts()) == everything - {"said on b", "reply on b"}
    assert use("b").files_holding("reply") != []
    assert use("b").files_holding("reply on b") == []


@pytest.mark.parametrize("source", ["safety copy", "log"])
@pytest.mark.parametrize("harm", ["garbage", "deleted", "silent"])
def test_a_damaged_pack_is_named_set_aside_and_repaired(machine, source, harm):
    log = machine.talk("first")
    log.event("compaction/end")
    log.turn("second", "OK.")
    machine.run("sync")
    rows = machine.exported()
    path = pack_file(machine)
    remove_folder(machine.home / ".dsh" if source == "safety copy" else copies(machine))
    status = path.stat()
    path.write_bytes(b"x" * status.st_size if harm == "silent" else b"garbage")
    if harm == "silent":
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    if harm == "deleted":
        path.unlink()
    else:
        assert str(path) in [problem["path"] for problem in machine.ask("doctor", code=1)["problems"]]
    assert machine.ask("doctor", "--fix")["problems"] == []
    assert machine.exported() == rows
    assert (path.parents[2] / "damaged" / path.name).exists() == (harm != "deleted")


@pytest.mark.parametrize(
    "pattern", ["catalog.sqlite", "index/meta.json", "index/*.term", "index/*.idx", "index/*.fast", "**/*"]
)
@pytest.mark.parametrize(
    "harm", [lambda path: path.write_bytes(b"garbage" * 999), lambda path: path.write_bytes(b""), Path.unlink]
)
def test_a_damaged_cache_rebuilds_itself(machine, pattern, harm):
    machine.talk("端口 8188", id="kept")
    machine.run("sync")
    for path in [path for path in (machine.home / ".cache/memory-calendar" / VERSION).glob(pattern) if path.is_file()]:
        harm(path)
    assert machine.found("端口") == ["kept"]
    assert machine.texts() == ["端口 8188", "OK."]


def test_doctor_finds_a_flipped_bit_in_the_index(machine):
    machine.talk("端口 8188")
    machine.run("sync")
    assert machine.ask("doctor")["problems"] == []
    path = next((machine.home / ".cache").rglob("*.idx"))
    path.write_bytes(b"\xff" + path.read_bytes()[1:])
    assert "index" in machine.ask("doctor", code=1)["problems"][0]["reason"]
    assert machine.ask("doctor", "--fix")["problems"] == []


@pytest.mark.parametrize("newer", ["marker", "pack"])
def test_a_store_from_a_newer_version_is_left_untouched(machine, newer):
    log = machine.talk("old")
    machine.run("sync")
    brain = machine.workspace() / ".memory-calendar"
    if newer == "marker":
        (brain / "brain.json").write_text('{"format": 99}')
    else:
        pack_file(machine).write_bytes(compressed(b'{"format": 99, "entirely": "different"}'))
    before = {path: path.read_bytes() for path in brain.rglob("*") if path.is_file()}
    log.turn("new", "turn")
    assert "newer" in machine.ask("sync")["problems"][0]["reason"]
    if newer == "marker":
        assert "newer" in machine.run("pin", "x", "-w", machine.workspace(), code=1).err
    assert {path: path.read_bytes() for path in brain.rglob("*") if path.is_file()} == before


def test_a_full_disk_is_an_error_and_loses_nothing(machine, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    log = machine.talk("kept", id="s")
    machine.run("sync")
    before = pack_file(machine).read_bytes()
    log.turn("later", "OK.")
    with monkeypatch.context() as patched:
        patched.setattr(files.os, "fsync", full)
        assert "No space left" in machine.run("sync", code=1).err
        assert "No space left" in machine.run("pin", "x", "-w", machine.workspace(), code=1).err
        answer = machine.search("kept")
        assert (answer["found"], "No space left" in answer["problems"][0]["reason"]) == (True, True)
    assert (pack_file(machine).read_bytes(), list(machine.home.rglob("*.mc-tmp"))) == (before, [])
    assert machine.texts() == ["kept", "OK.", "later", "OK."]


def test_lost_settings_lose_no_memory(machine):
    machine.talk("in the data folder", workspace=machine.home / "gone")
    machine.talk("in its workspace")
    machine.run("sync")
    for folder in (".config", ".cache", ".dsh"):
        remove_folder(machine.home / folder)
    machine.run("sync")
    assert sorted(machine.texts()) == ["OK.", "OK.", "in its workspace", "in the data folder"]
