"""The work survives exports, backups and merges, and counts once after each."""

import json

import pytest
from msgspec.structs import replace

from app.core.records import Action, Message, ModelCall, Pack, Tokens
from app.core.store.merging import merge_packs
from tests.core.operations.transfer.machines import exported_without_paths, switch_to_new_machine
from tests.core.recording.work.work_logs import WorkLog, output_tokens, work_of


@pytest.fixture
def log(machine):
    log = WorkLog(machine, machine.workspace(), id="s")
    log.branch = "fix/heron"
    log.add("user", "Mend it.")
    log.run("pytest", "E   KeyError: 'heron'\nFAILED tests/test_a.py::test_names", code=1)
    log.result(log.call("Edit", file_path=f"{log.cwd}/a.py", old_string="a", new_string="b"), "Updated.")
    log.result(log.call("Edit", file_path=f"{log.cwd}/b.py"), "No such file.", is_error=True)
    log.run("git commit", "[main 7c41e9a] Name the <b>heron</b>")
    log.reply("m1", 50, "Done.")
    machine.run("sync")
    return log


def export(machine):
    file = machine.home.parent / "export.jsonl"
    file.write_text(machine.run("export", "--all").out, "utf-8")
    return file


def test_an_export_brings_the_work_to_another_machine_once(machine, log, monkeypatch):
    rows = exported_without_paths(machine)
    file = export(machine)
    other = switch_to_new_machine(machine, monkeypatch)
    for _attempt in range(2):
        other.run("import", file, "-w", other.workspace())
        assert exported_without_paths(other) == rows


def test_an_export_fills_in_what_an_older_one_lacked(machine, log, monkeypatch):
    rows = exported_without_paths(machine)
    older = machine.exported()
    for row in older:
        row.pop("calls", None)
        del row["branch"]
        kept = [action for action in row.get("actions", []) if "source" not in action]
        row["actions"] = [{name: action[name] for name in ("id", "time", "kind", "text")} for action in kept]
    older_file = machine.home.parent / "older.jsonl"
    older_file.write_text("".join(json.dumps(row) + "\n" for row in older), "utf-8")
    file = export(machine)
    other = switch_to_new_machine(machine, monkeypatch)

    other.run("import", older_file, "-w", other.workspace())
    other.run("import", file, "-w", other.workspace())

    assert exported_without_paths(other) == rows


def test_neither_an_import_nor_a_restore_brings_back_forgotten_words(machine, log):
    file = export(machine)
    backup = machine.home.parent / "backup.zip"
    machine.run("backup", backup)
    machine.run("forget", "--text", "heron", "-w", machine.workspace(), "--yes")
    work = work_of(machine)

    machine.run("import", file, "-w", machine.workspace())
    machine.run("restore", backup, "--yes")

    assert work_of(machine) == work
    assert output_tokens(machine) == {"s": 50}
    assert machine.files_holding("heron") == []


def test_markdown_names_the_branch_the_files_and_the_commits(machine, log):
    folder = machine.home.parent / "notes"
    machine.run("export", "--all", "--format", "markdown", "--out", folder)
    (file,) = folder.rglob("*.md")
    expected = 'branch: "fix/heron"\nfiles: ["a.py"]\ncommits: ["7c41e9a Name the \\u003cb>heron\\u003c/b>"]\n'
    assert expected in file.read_text("utf-8")


def test_versions_of_a_pack_merge_to_all_that_is_known():
    command = Action("c1#0", 2, "command", "make")
    later_command = Action("c2#0", 2, "command", "ls")
    error = Action("c1#error", 2, "error", "error: no tea", source="c1#0")
    older = Pack(
        id="p",
        host="dsh",
        session_id="s",
        messages=[Message("m1", "user", 1, "Hello"), Message("m2", "assistant", 3, "Hi")],
        actions=[command, later_command],
        calls=[ModelCall("a", 2, "opus", Tokens(output=1)), ModelCall("b", 3, "opus")],
    )
    newer = replace(
        older,
        messages=older.messages[:1],
        actions=[replace(command, outcome="failed"), error, later_command],
        calls=[ModelCall("a", 2, "opus", Tokens(output=50))],
        branch="tea",
    )
    expected = replace(newer, messages=older.messages, calls=[newer.calls[0], older.calls[1]])
    assert merge_packs([older, newer]) == expected
    assert merge_packs([newer, older]) == expected
