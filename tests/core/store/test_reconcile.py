"""Files that change from outside: synced from another machine, damaged or deleted."""

import os
import shutil

import pytest

from tests.core.store.places import brain_folder, pack_file, remove_dsh_logs, safety_copies
from tests.support import Machine, remove_folder, use_home


def test_two_machines_share_a_synced_brain(home, monkeypatch):
    def switch_to(name):
        (home / name).mkdir(exist_ok=True)
        use_home(monkeypatch, home / name)
        return Machine(home / name)

    def copy_workspace(source, target):
        shutil.copytree(home / source / "work/main", home / target / "work/main", dirs_exist_ok=True)

    for name in ("a", "b"):
        machine = switch_to(name)
        machine.keep_brains_in_projects()
        machine.talk(f"said on {name}", f"reply on {name}", id=name)
        machine.run("sync")
        machine.run("pin", f"pinned on {name}", "-w", machine.workspace())
    copy_workspace(source="a", target="b")
    copy_workspace(source="b", target="a")
    everything = {"said on a", "reply on a", "pinned on a", "said on b", "reply on b", "pinned on b"}
    assert set(switch_to("a").texts()) == everything
    assert set(switch_to("b").texts()) == everything

    switch_to("a").run("forget", "--session", "b", "--yes")
    copy_workspace(source="a", target="b")
    machine = switch_to("b")
    assert set(machine.texts()) == everything - {"said on b", "reply on b"}
    assert machine.files_holding("reply") != []
    assert machine.files_holding("reply on b") == []


@pytest.fixture(params=["safety copy", "log", "log, with the brain in the data folder"])
def stored_rows(request, machine):
    """Stores two packs and returns their export. Only the parameter's source is left to repair them from."""
    if "data folder" not in request.param:
        machine.keep_brains_in_projects()
    log = machine.talk("first")
    log.event("compaction/end")
    log.turn("second", "OK.")
    machine.run("sync")
    rows = machine.exported()
    if request.param == "safety copy":
        remove_dsh_logs(machine)
    elif request.param == "log":
        remove_folder(safety_copies())
    return rows


def overwrite(path):
    path.write_bytes(b"garbage")


def overwrite_keeping_size_and_time(path):
    status = path.stat()
    path.write_bytes(b"x" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("damage", [overwrite, overwrite_keeping_size_and_time])
def test_a_damaged_pack_is_named_set_aside_and_repaired(machine, stored_rows, damage):
    path = pack_file(machine)
    damage(path)
    problems = machine.ask("doctor", code=1)["problems"]
    assert str(path) in [problem["path"] for problem in problems]
    assert machine.ask("doctor", "--fix")["problems"] == []
    assert machine.exported() == stored_rows
    assert (brain_folder(machine) / "damaged" / path.name).exists()


def test_a_deleted_pack_is_repaired(machine, stored_rows):
    path = pack_file(machine)
    path.unlink()
    assert machine.ask("doctor", "--fix")["problems"] == []
    assert machine.exported() == stored_rows
    assert not (brain_folder(machine) / "damaged" / path.name).exists()
