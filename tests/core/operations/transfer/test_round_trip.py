"""A JSONL export holds all that packs and pins do, and importing it gives all of that back."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from app.core.hosts.exports.memory_calendar import ExportAction, ExportCheckpoint, ExportLine
from app.core.operations.access import Scope
from app.core.operations.pins import add_pin
from app.core.records import Action, Checkpoint, Message, Pack, PinOrigin
from app.core.store.brain_files import decode
from tests.core.operations.transfer.machines import switch_to_new_machine
from tests.support import ClaudeLog

# Written by release 0.1.0. Never regenerate it.
FORMAT_1_EXPORT = Path(__file__).parents[3] / "fixtures/format-1/export.jsonl"
START = 1_780_000_000_000
HOUR_MS = 3_600_000
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def new_home(machine, monkeypatch):
    """A function that moves to an empty home folder, and returns its machine."""
    return lambda: switch_to_new_machine(machine, monkeypatch)


def run_command(log, command):
    log.result(log.call("bash", {"command": command}), "ok")


def work(machine):
    """Store sessions and a pin that use every field of a pack."""
    log = machine.session(id="deploy", start=START)
    log.user("Deploy the quokka.")
    run_command(log, "make zebradeploy")
    log.call("edit", {"file_path": "src/部署.py"})
    log.assistant("Deployed.", pressure=0.6)
    log.user("What about the giraffe?")
    log.result(log.call("memory_search", {"query": "giraffe"}), '{"found": false}')
    log.assistant("No giraffe on record.")
    run_command(log, "echo quokka")
    log.event("session/title", title="Deploy the quokka.")

    claude = ClaudeLog(machine, machine.workspace(), start=START + HOUR_MS)
    claude.add("user", "Reply in two blocks.", gitBranch="main")
    for text in ("One.", "Two."):
        claude.add("assistant", [{"type": "text", "text": text}], message={"id": "reply"})

    with machine.memory() as memory:
        scope = Scope(str(machine.workspace()))
        add_pin(memory, scope, "Never on a Friday", ["release", "发布"], origin=PinOrigin("deploy", log.time))
    machine.run("sync")
    return log


def rows_of(machine):
    """Return the exported rows, without the workspace's path."""
    return [row | {"workspace": ""} for row in machine.exported()]


def without(rows, *fields):
    return [{key: value for key, value in row.items() if key not in fields} for row in rows]


def import_rows(machine, rows):
    """Return what the command prints."""
    file = machine.home / "rows.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return machine.run("import", file, "-w", machine.workspace()).out


def stored_packs(machine):
    return {path.name: decode(path.name, path.read_bytes(), Pack) for path in machine.home.rglob("pk-*.json.zst")}


def action_texts(machine):
    return [action["text"] for row in machine.exported() for action in row.get("actions", [])]


def test_an_export_has_a_place_for_every_stored_field():
    line_fields = set(ExportLine.__struct_fields__)
    # An import redacts anew, so it has no use for this.
    set_on_import = {"redaction"}
    assert set(Message.__struct_fields__) - line_fields == set_on_import
    assert set(Pack.__struct_fields__) - line_fields == {"format", "messages"}
    assert set(ExportAction.__struct_fields__) == set(Action.__struct_fields__) - set_on_import
    assert ExportCheckpoint.__struct_fields__ == Checkpoint.__struct_fields__


def test_a_new_home_gets_the_same_packs_and_pins(machine, new_home):
    work(machine)
    untitled = machine.talk("Feed the okapi.", id="okapi", start=START)
    untitled.time += 3 * HOUR_MS
    untitled.turn("Now water it.", "OK.")
    machine.run("rename", "okapi", "Okapi care")
    machine.run("star", "okapi")
    machine.run("forget", "--text", "record", "--all", "--yes")
    rows = rows_of(machine)
    packs = stored_packs(machine)
    used_fields = {field for row in rows for field in row}
    assert used_fields == set(ExportLine.__struct_encode_fields__)

    other = new_home()
    import_rows(other, rows)
    assert stored_packs(other) == packs
    assert rows_of(other) == rows
    assert other.found("zebradeploy") == ["deploy"]

    assert import_rows(other, rows) == "Nothing new.\n"
    assert stored_packs(other) == packs


def test_a_pack_keeps_its_id_and_its_bounds_whatever_its_messages(machine, new_home):
    work(machine)
    rows = rows_of(machine)
    first_pack_id = rows[0]["packageId"]
    rows = without(rows[1:4], "follows", "actions", "checkpoints", "calls")
    rows[-1]["time"] = rows[-1]["time"].replace("2026", "2027")
    for row in rows:
        row["packageId"] = first_pack_id

    other = new_home()
    import_rows(other, rows)
    assert rows_of(other) == rows


@pytest.mark.parametrize("claimed_id", ["../../elsewhere", "another session's"])
def test_a_pack_gets_a_new_id_if_its_own_cannot_be_used(machine, claimed_id):
    work(machine)
    rows = rows_of(machine)
    if claimed_id == "another session's":
        claimed_id = rows[0]["packageId"]
    import_rows(machine, [rows[0] | {"sessionId": "new", "packageId": claimed_id}])

    after = rows_of(machine)
    assert [row for row in after if row["sessionId"] != "new"] == rows
    assert [row["packageId"] == claimed_id for row in after if row["sessionId"] == "new"] == [False]


def test_a_later_export_continues_an_earlier_one(machine, new_home):
    log = work(machine)
    earlier = rows_of(machine)
    run_command(log, "make clean")
    log.turn("And now?", "Clean.", pressure=0.8)
    later = rows_of(machine)

    other = new_home()
    for rows in (earlier, later, earlier):
        import_rows(other, rows)
    assert rows_of(other) == later


def test_missing_commands_and_checkpoints_are_filled_in(machine, new_home):
    work(machine)
    rows = rows_of(machine)
    other = new_home()
    import_rows(other, without(rows, "actions", "checkpoints"))
    assert other.found("zebradeploy") == []

    assert "Added missing commands" in import_rows(other, rows)
    assert rows_of(other) == rows
    assert other.found("zebradeploy") == ["deploy"]


def test_commands_are_filled_in_once_where_packs_are_divided_differently(machine, new_home):
    work(machine)
    rows = rows_of(machine)
    actions = action_texts(machine)
    bare_rows = without(rows[:4], "actions", "checkpoints", "follows")

    other = new_home()
    import_rows(other, [row | {"packageId": rows[0]["packageId"]} for row in bare_rows])
    for _twice in range(2):
        import_rows(other, rows)
        assert action_texts(other) == actions
        assert len(other.ask("checkpoints", "--all")["checkpoints"]) == 1


def test_imported_commands_are_redacted_and_shortened(machine, new_home):
    work(machine)
    rows = rows_of(machine)
    rows[0]["actions"][0]["text"] = f"git clone\nhttps://{SECRET}@example.invalid/a " + "x" * 1000

    other = new_home()
    import_rows(other, rows)
    command = action_texts(other)[0]
    assert command.startswith("git clone https://[REDACTED:")
    assert len(command) == 300
    assert other.files_holding(SECRET) == []


@pytest.mark.parametrize("padding", range(270, 290, 3))
def test_a_command_that_was_cut_inside_a_redaction_mark_stays_the_same(machine, new_home, padding):
    log = machine.talk("Log in.", start=START)
    run_command(log, "x" * padding + " DB_PASSWORD=Maple2024xx9 ./login --verbose --retries 3")
    machine.run("sync")
    rows = rows_of(machine)

    other = new_home()
    import_rows(other, rows)
    assert rows_of(other) == rows


def test_forgotten_words_stay_masked_in_a_new_home(machine, new_home):
    log = machine.talk("the password: quokka", start=START)
    run_command(log, "login --password quokka")
    run_command(log, "echo quokka")
    machine.run("sync")
    machine.run("forget", "--text", "quokka", "--all", "--yes")
    rows = rows_of(machine)

    other = new_home()
    import_rows(other, rows)
    assert rows_of(other) == rows


@pytest.mark.parametrize("left_out", [(), ("actions", "checkpoints")], ids=["with-commands", "without-commands"])
@pytest.mark.parametrize("option", ["--text", "--pack", "--session"])
def test_an_import_brings_back_nothing_that_was_forgotten(machine, new_home, option, left_out):
    work(machine)
    rows = rows_of(machine)
    other = new_home()
    import_rows(other, without(rows, *left_out))
    target = {"--text": "quokka", "--pack": rows[3]["packageId"], "--session": "deploy"}[option]
    other.run("forget", option, target, "-w", other.workspace(), "--yes")
    texts = other.texts()

    import_rows(other, rows)
    assert other.texts() == texts
    assert other.files_holding("echo quokka") == []


@pytest.mark.parametrize(
    "damage",
    [{"actions": [{"id": "a"}]}, {"checkpoints": [{"time": "soon", "reason": "50"}]}, {"host": None}],
    ids=["action", "checkpoint", "host"],
)
def test_a_pack_with_a_damaged_row_is_reported_and_the_rest_is_stored(machine, new_home, damage):
    work(machine)
    rows = rows_of(machine)
    other = new_home()
    assert "Skipped conversation 1" in import_rows(other, [rows[0] | damage, *rows[1:]])
    assert rows_of(other) == rows[2:]


def test_an_export_of_format_1_imports_whole(machine):
    for added in (7, 0):
        assert machine.ask("import", FORMAT_1_EXPORT, "-w", machine.workspace())["messages"] == added
    released_rows = [json.loads(line) for line in FORMAT_1_EXPORT.read_bytes().splitlines()]
    for released, row in zip(released_rows, machine.exported(), strict=True):
        assert datetime.fromisoformat(row["time"]) == datetime.fromisoformat(released["time"])
        for field in released.keys() - {"workspace", "time"}:
            assert row[field] == released[field]
