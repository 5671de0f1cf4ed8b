"""Outcomes, changed lines and model calls in CodeBuddy's logs."""

from app.core.records import Tokens
from tests.core.hosts.codebuddy.test_parser import call, message, result, write
from tests.core.hosts.stored import endings, events, model_calls, reported_output_tokens, said_texts


def test_a_call_ends_by_its_error_and_its_exit_code(machine):
    log = write(
        machine,
        result("Bash", "Stdout: fine\nStderr: (empty)\nExit Code: 0\nSignal: (none)"),
        result("Bash", "Command: ls\nStdout: (empty)\nStderr: no lamp\nExit Code: 2\nSignal: (none)"),
        result("Bash", "half", toolResult={"rawResponse": {"exitCode": 137, "interrupted": True}}),
        result("Bash", "Running in the background"),
        result("Edit", "Edited"),
        result("Edit", "Error: not found", toolResult={"error": "not found"}),
        result("Edit", "Not wanted", skipRun=True) | {"status": "incomplete"},
    )
    assert endings("codebuddy", log) == ["passed", "failed", "refused", "", "passed", "failed", "refused"]
    assert [event.text for event in events("codebuddy", log, "tool-result")[:2]] == ["fine", "no lamp\nExit Code: 2"]


def test_a_response_of_several_records_is_one_model_call(machine):
    usage = {"input_tokens": 130, "output_tokens": 5, "cache_read_input_tokens": 100}
    first = {"model": "m", "messageId": "r1", "rawUsage": {"prompt_cache_write_tokens": 20}}
    unkept = {"model": "m", "messageId": "r2", "rawUsage": {"prompt_tokens": 3}}
    log = write(
        machine,
        message("assistant", "Looking", model="m", messageId="r1"),
        call("Bash", command="ls") | {"providerData": first, "message": {"usage": usage}},
        result("Bash", "a.txt", model="m", messageId="r1"),
        {"type": "model-usage", "providerData": unkept},
        message("assistant", "Uncounted", model="local", messageId="r3"),
    )
    assert model_calls("codebuddy", log) == [("m", Tokens(10, 5, 100, 20)), ("m", Tokens(3)), ("local", None)]


def test_a_subagent_adds_its_tokens_to_the_session(machine):
    write(machine, message("user", "Go"))
    reply = message("assistant", "SUBAGENT", model="m", messageId="r1", rawUsage={"completion_tokens": 5})
    write(machine, reply, session="b1/subagents/agent-1")
    assert reported_output_tokens(machine) == 5
    assert said_texts(machine) == ["Go"]
