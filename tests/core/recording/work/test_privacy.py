"""Errors, commits, branches and model calls obey mutes and forgetting, also when older packs are filled in."""

import pytest

from app.core.hosts.reading.reader import LogReader
from app.core.operations.forgetting import text_search, whole_items
from app.core.recording.packing.actions import ActionPacker
from app.core.recording.work.calls import CallTracker
from tests.core.recording.work.work_logs import WorkLog, actions_of, branches_of, output_tokens, work_of


@pytest.fixture
def log(machine):
    return WorkLog(machine, machine.workspace(), id="s")


@pytest.fixture
def upgrade(machine):
    """Until the returned function is called, only commands and paths are kept of the work."""
    patch = pytest.MonkeyPatch()
    batches = LogReader.batches

    def without_new_signals(reader):
        for events in batches(reader):
            yield [event for event in events if event.kind not in ("usage", "branch")]

    patch.setattr(LogReader, "batches", without_new_signals)
    patch.setattr(CallTracker, "on_result", lambda _tracker, _result: None)
    patch.setattr(ActionPacker, "_relative_path", lambda _packer, path, _call: path)
    patch.setattr("app.core.recording.work.calls.planned_changes", lambda _call, _path: None)
    patch.setattr(text_search, "READERS", 2)
    patch.setattr(whole_items, "READERS", 2)

    def run():
        machine.run("sync")
        patch.undo()
        machine.remove_cache()
        machine.run("sync")

    yield run
    patch.undo()


def work(log, prompt="Mend it.", name="Blue Heron", tokens=50):
    """Log a turn whose error, commit and branch have the name."""
    log.branch = "fix/" + name.lower().replace(" ", "-")
    log.add("user", prompt)
    log.reply(f"m{log.time}", tokens)
    log.run("pytest", f"E   KeyError: '{name}'\nFAILED tests/test_a.py::test_names", code=1)
    log.run("git commit -F message", f"[main 7c41e9a] Rename {name} at last")
    log.add("assistant", [{"type": "text", "text": "Done."}])


def forget(machine, *arguments):
    machine.run("sync")
    machine.run("forget", *arguments, "-w", machine.workspace(), "--yes")


def assert_masked(machine):
    texts = [text for kind, text, _outcome in work_of(machine) if kind != "command"]
    mask = "█" * len("Blue Heron")
    assert texts == [f"E KeyError: '{mask}'\nFAILED tests/test_a.py::test_names", f"7c41e9a Rename {mask} at last"]
    assert machine.files_holding("heron") == []


@pytest.mark.parametrize("has_log", [True, False])
def test_forgotten_words_leave_errors_commits_and_the_branch(machine, log, has_log):
    work(log)
    machine.run("sync")
    if not has_log:
        log.path.unlink()
    forget(machine, "--text", "blue heron")
    assert_masked(machine)
    machine.remove_cache()
    assert_masked(machine)


def test_a_text_that_an_error_holds_only_in_part_is_forgotten(machine, log):
    log.turn("Mend it.")
    log.run("make", "error: the \x1b[1mblue heron\x1b[0m\nnests by the mill", code=1)
    log.run("make", "error: " + "x" * 280 + " blue heron nests by the mill\nerror: other", code=1)
    forget(machine, "--text", "blue heron nests by the mill")
    assert len(work_of(machine)) == 4
    assert machine.files_holding("heron") == []


def test_a_log_that_returns_does_not_bring_back_what_was_forgotten_without_it(machine, log, upgrade):
    work(log, "Mend Blue Heron.")
    machine.run("sync")
    hidden = log.path.rename(machine.home / "hidden")
    upgrade()
    forget(machine, "--text", "blue heron")
    hidden.rename(log.path)

    assert output_tokens(machine) == {"s": 50}
    assert machine.files_holding("heron") == []


def test_older_packs_are_filled_in(machine, log, upgrade):
    work(log)
    log.result(log.call("Edit", file_path=f"{log.cwd}/a.py", old_string="a", new_string="b"), "Updated.")
    ids = [action["id"] for action in actions_of(machine)]

    upgrade()

    actions = actions_of(machine)
    assert [action["kind"] for action in actions] == ["command", "error", "command", "commit", "edit"]
    assert [action["id"] for action in actions if "source" not in action] == ids
    assert (actions[-1]["text"], actions[-1]["added"], actions[-1]["outcome"]) == ("a.py", 1, "passed")
    assert output_tokens(machine) == {"s": 50}
    assert branches_of(machine) == {"fix/blue-heron"}


@pytest.mark.parametrize("prompt", ["Mend it.", "Mend Blue Heron."])
def test_filling_in_masks_what_was_forgotten_before(machine, log, upgrade, prompt):
    work(log, prompt)
    forget(machine, "--text", "blue heron")
    upgrade()
    assert_masked(machine)
    machine.remove_cache()
    assert_masked(machine)


@pytest.mark.parametrize("is_upgraded", [True, False])
@pytest.mark.parametrize("kind", ["--session", "--pack"])
def test_a_forgotten_turn_takes_its_work_along(machine, log, upgrade, kind, is_upgraded):
    if is_upgraded:
        upgrade()
    work(log)
    log.time -= 1500
    log.subagent(machine).reply("helper", 1000, isSidechain=True)
    log.time += 1500
    machine.run("sync")
    forget(machine, kind, "s" if kind == "--session" else machine.exported()[0]["packageId"])
    work(log, "Next.", "Red Kite", tokens=7)

    upgrade()

    assert output_tokens(machine) == {"s": 7}
    assert machine.files_holding("heron") == []
    assert branches_of(machine) == {"fix/red-kite"}


@pytest.mark.parametrize("is_upgraded", [True, False])
def test_work_during_a_mute_is_not_kept(machine, log, upgrade, is_upgraded):
    if is_upgraded:
        upgrade()
    log.branch = "main"
    log.add("user", "Start.")
    log.reply("m1", 5)
    call = log.call("Bash", command="make")
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace())
    log.time = machine.clock.now() - 1000
    log.result(call, "error: no heron", is_error=True)
    work(log)
    machine.run("unmute", "-w", machine.workspace())
    log.branch = "main"
    log.add("user", "Go on.")
    log.reply("m2", 7, "Yes.")
    machine.run("sync")

    upgrade()

    assert work_of(machine) == [("command", "make", "")]
    assert output_tokens(machine) == {"s": 12}
    assert machine.files_holding("heron") == []
