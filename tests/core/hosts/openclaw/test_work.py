"""Outcomes, changed lines and model calls in OpenClaw's logs."""

from app.core.records import Tokens
from tests.core.hosts.pi.logs import call, header, iso, message
from tests.core.hosts.stored import endings, events, model_calls
from tests.support import append_records


def write(machine, *entries):
    path = machine.home / ".openclaw/agents/main/sessions/p1.jsonl"
    return append_records(path, header(machine.workspace()), message(1, "user", "Go"), *entries)


def result(second, tool, **details):
    return message(second, "toolResult", "TEXT", toolCallId="call_0", toolName=tool, isError=False, details=details)


def test_the_details_tell_a_failure_that_the_flag_does_not(machine):
    log = write(
        machine,
        result(2, "edit", status="error", error='Could not find "lamp"'),
        result(3, "exec", status="completed", exitCode=2),
        result(4, "exec", status="failed", exitCode=None, timedOut=True),
        result(5, "exec", status="completed", exitCode=0),
        result(6, "exec", status="approval-pending"),
    )
    assert endings("openclaw", log) == ["failed", "failed", "failed", "passed", ""]
    assert events("openclaw", log, "tool-result")[0].text == 'Could not find "lamp"'


def test_a_long_command_ends_in_the_call_that_looks_at_it(machine):
    log = write(
        machine,
        message(2, "assistant", [call("exec", command="make")]),
        result(3, "exec", status="running", sessionId="calm-otter"),
        message(4, "assistant", [call("process", action="poll")]),
        result(5, "process", status="running", sessionId="calm-otter"),
        message(6, "assistant", [call("process", action="poll")]),
        result(7, "process", status="completed", sessionId="calm-otter", exitCode=2),
    )
    assert endings("openclaw", log) == ["", "", "failed"]
    assert events("openclaw", log, "tool-result")[-1].started_by == events("openclaw", log, "tool-call")[0].call_id


def test_a_reply_that_openclaw_made_is_no_model_call(machine):
    log = write(
        machine,
        message(2, "assistant", "Hi", model="m", usage={"input": 3}),
        message(3, "assistant", "Hi", model="delivery-mirror", provider="openclaw", stopReason="stop"),
    )
    assert model_calls("openclaw", log) == [("m", Tokens(3))]


def test_a_reply_that_was_begun_before_openclaw_made_one_is_no_copy(machine):
    mirror = message(3, "assistant", "Earlier", model="delivery-mirror", provider="openclaw")
    reply = message(2, "assistant", "Hi", model="m", usage={"input": 3}) | {"timestamp": iso(4)}
    log = write(machine, mirror, reply)
    assert model_calls("openclaw", log) == [("m", Tokens(3))]
    assert [event.text for event in events("openclaw", log, "assistant")] == ["Earlier", "Hi"]
