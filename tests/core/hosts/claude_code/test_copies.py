"""Replays, branches, moves and summaries: each thing is stored once, under its own session."""

import pytest

from app.core.hosts import HOSTS
from app.core.hosts.values import iso_time
from tests.core.hosts.claude_code.claude_records import records_of, replay, use_tool
from tests.core.hosts.parsed import events_of, said, saved_state
from tests.support import ClaudeLog, append_records

START = iso_time("2025-01-01T12:00:00Z")


@pytest.fixture
def log(machine):
    return ClaudeLog(machine, machine.workspace(), start=START)


def turn(log, prompt, reply):
    log.add("user", prompt)
    log.add("assistant", reply, message={"id": f"reply-{log.time}"})


def relocate(log, folder):
    append_records(log.path, {"type": "relocated", "relocatedCwd": str(folder)})


def moves_of(log):
    """The reader consumes moves, so they are taken from the parser."""
    host = HOSTS["claude-code"]
    path = str(log.path)
    parser = host.storage_of(path).load_parser().start(path, host.header(path))
    events = [event for line in log.path.read_bytes().splitlines() for event in parser.parse(line)]
    return [event.text for event in events if event.kind == "move"]


@pytest.mark.parametrize("new_times_for", [(), ("user",), ("user", "assistant")])
@pytest.mark.parametrize("sync_between", [False, True])
def test_a_replay_adds_nothing_but_a_question_asked_again_is_kept(machine, log, new_times_for, sync_between):
    turn(log, "Which tea?", "Green.")
    log.add("user", "Sure?")
    use_tool(log, "Bash", {"command": "brew"}, "done")
    log.add("assistant", "Yes.", message={"id": "last"})
    if sync_between:
        machine.run("sync")
    replay(log, records_of(log), new_times_for)
    turn(log, "Sure?", "Yes.")
    log.add("user", "Sure?")

    assert [text for _role, text in said(machine)] == ["Which tea?", "Green.", *["Sure?", "Yes."] * 2, "Sure?"]


def test_a_long_replay_is_recognized_with_bounded_state(log):
    for number in range(600):
        turn(log, f"Question {number}", f"Answer {number}")
    replay(log, records_of(log))
    turn(log, "Question 0", "Answer 0")

    assert len(events_of("claude-code", log, "user")) == 601
    assert len(saved_state("claude-code", log)) < 12_000


def test_a_clock_that_is_set_back_loses_nothing(machine, log):
    turn(log, "Before", "One.")
    log.time -= 3_600_000
    turn(log, "After", "Two.")

    assert len(said(machine)) == 4


def test_a_branch_stores_only_its_own_turns_where_its_parent_had_moved_to(machine, log):
    turn(log, "Shared", "Yes.")
    branch = ClaudeLog(machine, machine.workspace("other"), "a-branch", start=log.time)
    append_records(branch.path, *[record | {"forkedFrom": {"sessionId": log.id}} for record in records_of(log)])
    relocate(branch, branch.cwd)
    branch.add("user", "Own")
    machine.run("sync")

    stored = {row["text"]: (row["sessionId"], row["workspace"]) for row in machine.exported()}
    assert stored == {"Shared": (log.id, log.cwd), "Yes.": (log.id, log.cwd), "Own": (branch.id, branch.cwd)}
    assert len(machine.exported()) == 3
    assert moves_of(branch) == []


def test_each_real_change_of_folder_is_one_move(machine, log):
    first = log.cwd
    second = str(machine.workspace("second"))
    log.turn("In the first")
    relocate(log, first)
    relocate(log, second)
    log.cwd = second
    log.turn("In the second")
    log.cwd = second + "/src"
    log.turn("After the shell's cd")
    relocate(log, second)
    log.cwd = first
    log.turn("Resumed in the first")
    relocate(log, second)

    assert moves_of(log) == [second, first]
    assert HOSTS["claude-code"].header(str(log.path)).cwd == first
    machine.run("sync")
    prompts = {row["text"]: row["workspace"] for row in machine.exported() if row["role"] == "user"}
    assert [prompts[text] for text in ("In the first", "In the second", "Resumed in the first")] == [
        first,
        second,
        first,
    ]


@pytest.mark.parametrize(("leaf", "titles"), [("claude-1-2", ["Bees"]), ("elsewhere", [])])
def test_a_summary_is_the_title_only_of_the_session_that_it_covers(log, leaf, titles):
    append_records(log.path, {"type": "summary", "summary": "Bees", "leafUuid": leaf})
    log.turn("Count the hives")

    assert [event.text for event in events_of("claude-code", log, "title")] == titles
