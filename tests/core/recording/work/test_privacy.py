"""Errors, commits, branches and model calls obey mutes and forgetting, also when older packs are filled in."""

import msgspec
import pytest

from app.core.hosts.reading.reader import LogReader
from app.core.operations.forgetting import text_search, whole_items
from app.core.recording.log_import import LogState
from app.core.recording.packing.actions import ActionPacker
from app.core.recording.work.calls import CallTracker
from app.core.records import Tokens
from tests.core.recording.work.work_logs import WorkLog, actions_of, branches_of, output_tokens, work_of

HOUR = 3_600_000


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


@pytest.mark.parametrize("has_log", [True, False])
def test_an_edited_file_is_forgotten_by_its_absolute_path(machine, log, has_log):
    log.add("user", "Mend it.")
    for name in ("birds/heron.py", "birds/kite.py"):
        log.result(log.call("Edit", file_path=f"{log.cwd}/{name}", old_string="a", new_string="b"), "Updated.")
    machine.run("sync")
    if not has_log:
        log.path.unlink()
    forget(machine, "--text", f"{log.cwd}/birds/heron.py")
    assert [text for _kind, text, _outcome in work_of(machine)] == ["█" * len("birds/heron.py"), "birds/kite.py"]
    assert machine.files_holding("heron") == []


def test_the_plan_counts_the_work_that_holds_the_text(machine, log):
    work(log)
    machine.run("sync")
    said = machine.run("forget", "--text", "blue heron", "-w", machine.workspace(), "--yes")
    assert ": 2 commands, paths, errors or commits, 1 name of a branch or model\n" in said.out


def test_a_forgotten_sessions_branch_is_not_kept_with_the_read_position(machine, log):
    work(log)
    forget(machine, "--session", "s")
    machine.run("sync")
    assert machine.files_holding("heron") == []


def test_a_branch_that_was_entered_while_muted_is_kept_only_with_later_talk(machine, log):
    log.branch = "main"
    log.turn("Start.")
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace())
    log.time = machine.clock.now() - 1000
    work(log)
    machine.run("unmute", "-w", machine.workspace())
    assert branches_of(machine) == {"main"}
    assert machine.files_holding("heron") == []

    log.time += 8 * HOUR
    log.turn("Go on.")
    assert branches_of(machine) == {"main", "fix/blue-heron"}


def test_a_forgotten_packs_branch_does_not_move_to_the_pack_before(machine, log):
    log.branch = "main"
    log.turn("Start.")
    log.time += 8 * HOUR
    log.branch = "fix/heron"
    log.add("user", "Next.")
    log.run("ls")
    machine.run("sync")
    hidden = log.path.rename(machine.home / "hidden")
    forget(machine, "--pack", machine.exported()[-1]["packageId"])
    hidden.rename(log.path)
    assert branches_of(machine) == {"main"}


@pytest.mark.parametrize("has_log", [True, False])
def test_filling_in_masks_what_was_found_only_in_another_session(machine, log, upgrade, has_log):
    other = WorkLog(machine, machine.workspace(), id="other").turn("About the blue heron.")
    log.branch = "fix/blue-heron"
    log.add("user", "Mend it.")
    log.run("make", "error: no \x1b[1mblue\x1b[0m heron", code=1)
    log.run("make", "error: no kite", code=1)
    forget(machine, "--text", "blue heron")
    if not has_log:
        other.path.unlink()
    upgrade()
    errors = [text for kind, text, _outcome in work_of(machine) if kind == "error"]
    assert errors == (["error: no ██████████", "error: no kite"] if has_log else ["error: no kite"])
    assert machine.files_holding("heron") == []


def test_a_filled_in_branch_stays_when_the_forgotten_words_can_no_longer_be_told(machine, log, upgrade):
    other = WorkLog(machine, machine.workspace(), id="other").turn("About the blue heron.")
    work(log, name="Red Kite")
    forget(machine, "--text", "blue heron")
    upgrade()
    other.path.unlink()
    machine.remove_cache()
    assert branches_of(machine) == {"fix/red-kite"}


@pytest.mark.parametrize("is_read_apart", [True, False])
def test_an_error_loses_the_secret_of_its_command(machine, log, is_read_apart):
    log.add("user", "Connect.")
    call = log.call("Bash", command="mysql --password=Wq7plover3")
    if is_read_apart:
        machine.run("sync")
    log.result(call, "Exit code 2\nerror: unknown option 'Wq7plover3'", is_error=True)
    assert work_of(machine)[-1][1] == "error: unknown option '[REDACTED:secret]'"
    assert machine.files_holding("Wq7plover3") == []


def test_a_late_result_loses_what_was_forgotten_in_its_command(machine, log):
    log.add("user", "Ship.")
    call = log.call("Bash", command="git commit -m 'Add Heron' && deploy heron")
    forget(machine, "--text", "heron")
    log.time = machine.clock.now()
    log.result(call, "Exit code 1\n[main 7c41e9a] Add Heron\nerror: HERON is down", is_error=True)
    assert [text for _kind, text, _outcome in work_of(machine)[1:]] == ["7c41e9a Add █████", "error: █████ is down"]
    machine.remove_cache()
    machine.run("sync")
    assert machine.files_holding("heron") == []


@pytest.mark.parametrize("is_upgraded", [True, False])
def test_a_models_name_is_forgotten_and_its_tokens_stay(machine, log, upgrade, is_upgraded):
    if is_upgraded:
        upgrade()
    log.add("user", "Ask about the heron.")
    message = {"id": "m1", "model": "tuned-heron-2", "usage": {"input_tokens": 1, "output_tokens": 5}}
    log.add("assistant", [{"type": "text", "text": "Yes."}], message=message)
    forget(machine, "--text", "heron")
    upgrade()
    assert output_tokens(machine) == {"s": 5}
    assert machine.files_holding("heron") == []


def test_a_forgotten_models_name_is_not_carried_in_the_read_position(machine):
    log = machine.session()
    log.model = "tuned-heron-2"
    log.event("request/context", model=log.model, contextWindow=100_000)
    log.turn("Hello.", "Hi.")
    machine.run("sync")

    def parser_fields():
        """The catalog has them in base64, where a search of its file would miss the name."""
        with machine.memory() as memory:
            state = memory.store.catalog.logs.get(str(log.path)).state
        return msgspec.json.decode(state, type=LogState).bookmark.parser

    assert b"heron" in parser_fields()
    forget(machine, "--text", "heron")
    assert b"heron" not in parser_fields()
    log.model = "plain"
    log.turn("Go on.", "Yes.")
    machine.run("sync")
    assert machine.texts() == ["Hello.", "Hi.", "Go on.", "Yes."]


def test_a_muted_subagents_calls_are_not_kept_whatever_their_dates(machine, log):
    log.add("user", "Start.")
    helper = log.subagent(machine)
    machine.run("sync")
    helper.reply("before", 7, isSidechain=True)
    machine.run("mute", "-w", machine.workspace())
    helper.reply("during", 100, isSidechain=True)
    log.subagent(machine, "agent-2").reply("also-during", 1000, isSidechain=True)
    machine.run("unmute", "-w", machine.workspace())
    log.turn("Go on.")
    assert output_tokens(machine) == {"s": 7}
    machine.remove_cache()
    assert output_tokens(machine) == {"s": 7}


def test_the_same_holds_for_a_subagent_that_is_logged_as_a_session(machine):
    top = machine.session(id="top")
    top.user("Hello")
    top.assistant("Hi.", tokens=Tokens(output=50))
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace())
    child = machine.session(id="child", start=top.time, origin="subagent", parentSession="top")
    child.assistant("Done.", tokens=Tokens(output=7))
    machine.run("unmute", "-w", machine.workspace())
    machine.remove_cache()
    assert output_tokens(machine) == {"top": 50}
