"""Keeping the events behind a pack in the brain."""

from tests.support import remove_folder


def test_the_raw_archive_outlives_the_log(machine):
    log = machine.session()
    log.user("before it was turned on")
    log.assistant("one", reasoning="THOUGHT")
    machine.run("sync")
    assert machine.files_holding("THOUGHT") == []
    machine.run("config", "raw-archive", "on", "-w", machine.workspace())
    log.result(log.call("bash", {"command": "ls"}), "OUTPUT")
    pack_id = machine.exported()[0]["packageId"]
    from_log = machine.ask("expand", pack_id)
    remove_folder(machine.home / ".dsh")
    assert machine.ask("expand", pack_id) == from_log | {"source": "archive"}
    _prompt, reasoning, _reply, _call, result = from_log["events"]
    assert reasoning["text"] == "THOUGHT"
    assert result["text"] == "OUTPUT"
