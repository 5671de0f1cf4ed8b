"""Shared by the tests of moving memory from one machine to another."""

from tests.support import ClaudeLog, Machine, use_home


def fill(machine):
    """Give the workspace `main` six messages from two hosts, a checkpoint inside one session, and a pin."""
    log = machine.talk("zebra\u2028one", id="a")
    machine.run("sync")
    machine.run("checkpoint", "-w", machine.workspace())
    log.turn("zebra two", "OK.")
    ClaudeLog(machine, machine.workspace()).turn("from another host")
    machine.run("pin", "pinned", "--tag", "t", "-w", machine.workspace())


def switch_to_new_machine(old_machine, monkeypatch):
    """Return a machine with an empty home folder, in which all commands run from now on."""
    home = old_machine.home.parent / "new home"
    home.mkdir()
    use_home(monkeypatch, home)
    return Machine(home)


def exported_without_paths(machine):
    """Return the exported rows without their workspaces' paths, which differ between machines."""
    rows = machine.exported()
    for row in rows:
        del row["workspace"]
    return rows
