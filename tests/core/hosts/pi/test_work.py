"""Outcomes, changed lines and model calls in Pi's logs."""

from app.core.records import Tokens
from tests.core.hosts.pi.logs import entry, header, message
from tests.core.hosts.stored import changed_lines, endings, model_calls
from tests.support import append_records


def write(machine, *entries, session="p1"):
    path = machine.home / f".pi/agent/sessions/p/{session}.jsonl"
    return append_records(path, header(machine.workspace(), session), message(1, "user", "Go"), *entries)


def test_a_call_ends_by_its_error_flag_and_the_persons_command_by_its_exit_code(machine):
    log = write(
        machine,
        message(2, "toolResult", "fine", isError=False),
        message(3, "toolResult", "no lamp\n\nCommand exited with code 2", isError=True),
        message(4, "toolResult", "half\n\nCommand aborted", isError=True),
        message(5, "bashExecution", None, command="ls", exitCode=0),
        message(6, "bashExecution", None, command="ls", exitCode=1),
        message(7, "bashExecution", None, command="ls", cancelled=True),
    )
    assert endings("pi", log) == ["passed", "failed", "refused"] * 2


def test_an_edits_diff_is_counted(machine):
    details = {"diff": "  9 -1 stays\n-10 old\n+10 new\n+11 +2\n    ..."}
    edit = message(2, "toolResult", "Successfully replaced 1 block(s) in src/a.py.", toolName="edit", details=details)
    assert changed_lines("pi", write(machine, edit)) == [{"src/a.py": (2, 1)}]


def test_replies_and_side_requests_count_once_across_forks(machine):
    usage = {"input": 10, "output": 5, "cacheRead": 100, "cacheWrite": 20, "reasoning": 2}
    entries = [
        message(2, "assistant", "Hi", model="m", usage=usage),
        message(3, "assistant", "", model="m", usage={"input": 0}, stopReason="error"),
        entry(4, "compaction", summary="SUMMARY", usage={"input": 3}),
        entry(5, "usage", model="small", usage={"cacheRead": 4}),
        message(6, "assistant", "Uncounted", model="local", usage={"input": 0}, stopReason="stop"),
    ]
    assert model_calls("pi", write(machine, *entries), write(machine, *entries, session="fork")) == [
        ("m", Tokens(10, 5, 100, 20)),
        ("m", Tokens(3)),
        ("small", Tokens(cache_read=4)),
        ("local", None),
    ]
