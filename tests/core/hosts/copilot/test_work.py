"""Outcomes, changed lines and model calls in Copilot CLI's logs."""

import json

import pytest

from app.core.records import Tokens
from tests.core.hosts.copilot.test_parser import call, event, result, write
from tests.core.hosts.stored import branches, changed_lines, endings, events, model_calls

USAGE = {"model": "m", "inputTokens": 130, "outputTokens": 5, "cacheReadTokens": 100, "cacheWriteTokens": 20}


def shutdown(request_count, **usage):
    return event("session.shutdown", modelMetrics={"m": {"requests": {"count": request_count}, "usage": usage}})


def test_a_call_ends_by_its_flag_and_its_exit_code(machine):
    log = write(
        machine,
        result("bash", "fine\n<exited with exit code 0>"),
        result("bash", "no lamp\n<shellId: 0 completed with exit code 2>"),
        event("tool.execution_complete", success=True, shellExecution={"exitCode": 1}),
        event("tool.execution_complete", success=False, error={"message": "Path already exists", "code": "failure"}),
        event("tool.execution_complete", success=False, error={"message": "No", "code": "denied"}),
    )
    assert endings("copilot", log) == ["passed", "failed", "failed", "failed", "refused"]


def test_a_long_command_ends_in_the_call_that_looks_at_it(machine):
    log = write(
        machine,
        call("bash", command="make"),
        result("bash", "<command with shellId: 7 is still running after 30 seconds.>"),
        call("read_bash", shellId="7"),
        result("read_bash", "no lamp\n<shellId: 7 completed with exit code 2>"),
    )
    assert endings("copilot", log) == ["", "failed"]
    assert [result.started_by for result in events("copilot", log, "tool-result")] == ["", "bash"]


def test_changed_lines_are_taken_only_for_a_single_file(machine):
    def edit(*paths):
        properties = {"filePaths": json.dumps(paths)}
        telemetry = {"metrics": {"linesAdded": 3, "linesRemoved": 1}, "restrictedProperties": properties}
        return event("tool.execution_complete", success=True, toolTelemetry=telemetry)

    assert changed_lines("copilot", write(machine, edit("/a.py"), edit("/a.py", "/b.py"))) == [{"/a.py": (3, 1)}]


def test_requests_count_once_beside_replies_and_totals(machine):
    log = write(
        machine,
        event("session.usage_record", usage=USAGE),
        event("assistant.message", content="Hi", model="m", outputTokens=5),
        event("session.usage_record", usage=USAGE) | {"agentId": "helper"},
        event("session.compaction_complete", compactionTokensUsed=USAGE),
        shutdown(2, inputTokens=260),
    )
    assert model_calls("copilot", log) == [("m", Tokens(10, 5, 100, 20))] * 3


@pytest.mark.parametrize("last_exit", [shutdown(2, inputTokens=250), shutdown(1, inputTokens=150)])
def test_older_totals_count_once_whether_or_not_a_resume_begins_them_anew(machine, last_exit):
    log = write(
        machine,
        event("session.model_change", newModel="m"),
        event("assistant.message", content="One", apiCallId="a", outputTokens=5),
        event("assistant.message", content="and its rest", apiCallId="a", outputTokens=5),
        shutdown(1, inputTokens=100),
        event("session.resume"),
        event("assistant.message", content="Two", apiCallId="b", outputTokens=6),
        last_exit,
    )
    expected = [Tokens(output=5), Tokens(100), Tokens(output=6), Tokens(150)]
    assert model_calls("copilot", log) == [("m", tokens) for tokens in expected]


def test_the_branch_follows_the_context(machine):
    folder = str(machine.workspace())
    changed = event("session.context_changed", cwd=folder, branch="lamps")
    assert branches("copilot", write(machine, changed, context={"cwd": folder, "branch": "main"})) == ["main", "lamps"]
