"""Outcomes, changed lines and model calls in Qwen Code's logs."""

from app.core.records import Tokens
from tests.core.hosts.qwen.test_parser import message, result, system, write
from tests.core.hosts.stored import branches, changed_lines, endings, events, model_calls

USAGE = {"promptTokenCount": 100, "candidatesTokenCount": 9, "thoughtsTokenCount": 4, "cachedContentTokenCount": 60}


def response(model, prompt_tokens):
    event = {"event.name": "qwen-code.api_response", "model": model, "input_token_count": prompt_tokens}
    return system("ui_telemetry", uiEvent=event)


def ended(tool, output, **details):
    return result(tool, output) | {"toolCallResult": details}


def test_a_call_ends_by_its_status_and_its_exit_code(machine):
    failure = (
        "Directory: (root)\nOutput (stdout and stderr combined): no lamp\nExecution Error: (none)\n"
        "Exit Code: 2\nSignal: (none)\nProcess Group PGID: 4"
    )
    display = {"fileName": "a.py", "diffStat": {"model_added_lines": 3, "model_removed_lines": 1}}
    log = write(
        machine,
        ended("run_shell_command", failure, status="success"),
        ended("edit", "Updated", status="success", resultDisplay=display),
        ended("edit", "Not allowed", status="cancelled", resultDisplay=display),
        ended("edit", "Not allowed", status="error", errorType="execution_denied"),
        ended("edit", "Not found", status="error"),
    )
    assert endings("qwen", log) == ["failed", "passed", "refused", "refused", "failed"]
    assert events("qwen", log, "tool-result")[0].text == "no lamp\nExit Code: 2"
    assert changed_lines("qwen", log) == [{"a.py": (3, 1)}]


def test_reasoning_counts_once_whichever_provider_counted_it(machine):
    replies = [
        message("assistant", "Hi", model="m", usageMetadata=USAGE | {"totalTokenCount": total}) for total in (109, 113)
    ]
    assert model_calls("qwen", write(machine, *replies)) == [("m", Tokens(40, 9, 60)), ("m", Tokens(40, 13, 60))]


def test_telemetry_is_counted_in_place_of_replies_and_not_again_in_a_fork(machine):
    records = [response("m", 100), message("assistant", "Hi", model="m", usageMetadata=USAGE), response("small", 7)]
    assert model_calls("qwen", write(machine, *records)) == [("m", Tokens(100)), ("small", Tokens(7))]
    copies = [record | {"forkedFrom": {"sessionId": "q1"}} for record in records]
    assert model_calls("qwen", write(machine, *copies, session="q2")) == []


def test_the_branch_is_told_when_it_changes(machine):
    prompts = [message("user", "Go", gitBranch=branch) for branch in ("main", "main", "lamps")]
    assert branches("qwen", write(machine, *prompts)) == ["main", "lamps"]
