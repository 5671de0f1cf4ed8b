"""Outcomes, changed lines and model calls in Gemini CLI's logs."""

import pytest

from app.core.records import Tokens
from tests.core.hosts.gemini.test_parser import call, header, reply, user
from tests.core.hosts.stored import changed_lines, endings, events, model_calls, reported_output_tokens, said_texts
from tests.support import append_records


def write(machine, *records):
    return append_records(machine.home / ".gemini/tmp/p/chats/session-1.jsonl", header(), user(1, "Go"), *records)


@pytest.mark.parametrize(
    ("output", "ending", "text"),
    [
        ("<untrusted_context>\nOutput: fine\nProcess Group PGID: 4\n</untrusted_context>", "passed", "fine"),
        ("Output: no lamp\nExit Code: 2\nProcess Group PGID: 4", "failed", "no lamp\nExit Code: 2"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 4", "failed", "(empty)\nSignal: 9"),
        ("Output: a\nExit Code: 1\nb\nProcess Group PGID: 4", "passed", "a\nExit Code: 1\nb"),
        ("Command: ls\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)", "passed", "a"),
        ("Command was automatically cancelled because it exceeded the timeout", "failed", None),
        ("Command was cancelled by user before it could complete.", "refused", None),
        ("Command moved to background (PID: 4). Output hidden.", "", None),
    ],
)
def test_a_command_ends_by_the_lines_after_its_output(machine, output, ending, text):
    log = write(machine, reply(2, "", call("run_shell_command", output, command="ls")))
    assert endings("gemini", log) == [ending]
    assert events("gemini", log, "tool-result")[0].text == (text or output)


def test_only_an_edit_that_took_place_changes_lines(machine):
    display = {"resultDisplay": {"diffStat": {"model_added_lines": 3, "model_removed_lines": 1}}}
    edit = call("replace", "Done", file_path="a.py") | display
    denied = call("replace", "Tool execution denied by policy.", file_path="a.py") | {"status": "error"}
    log = write(machine, reply(2, "", edit, edit | {"status": "error"}, edit | {"status": "cancelled"}, denied))
    assert endings("gemini", log) == ["passed", "failed", "refused", "refused"]
    assert changed_lines("gemini", log) == [{"a.py": (3, 1)}]


def test_a_reply_that_is_logged_again_is_one_model_call(machine):
    tokens = {"input": 100, "output": 5, "cached": 60, "thoughts": 7, "tool": 2}
    log = write(
        machine,
        reply(2, "Looking"),
        reply(2, "Looking", tokens=tokens),
        reply(2, "Looking", call("read_file", "A"), tokens=tokens),
        reply(3, "Done"),
    )
    assert model_calls("gemini", log) == [("gemini-x", Tokens(42, 12, 60)), ("gemini-x", None)]


def test_subagents_add_their_tokens_to_the_session_in_both_layouts(machine):
    chats = machine.home / ".gemini/tmp/p/chats"
    append_records(chats / "session-1-aaaaaaaa.jsonl", header(), user(1, "Go"))
    (chats.parent / ".project_root").write_text(str(machine.workspace()))
    nested = reply(3, "SUBAGENT", tokens={"output": 5})
    append_records(chats / "aaaaaaaa-1/helper.jsonl", header("helper", 2, kind="subagent"), nested)
    beside = reply(5, "SUBAGENT", tokens={"output": 7})
    append_records(chats / "session-2-aaaaaaaa.jsonl", header(second=4, kind="subagent"), beside)
    assert reported_output_tokens(machine) == 12
    assert said_texts(machine) == ["Go"]
