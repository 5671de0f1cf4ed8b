"""Outcomes, changed lines and model calls in Cursor's chats."""

import json

import pytest

from app.core.hosts import tool_calls
from app.core.records import Tokens
from tests.core.hosts.cursor.test_database import write_chat
from tests.core.hosts.pi.logs import iso
from tests.core.hosts.stored import branches, changed_lines, endings, events, model_calls


def tool(name, result=None, **fields):
    data = {"name": name, "status": "completed", "result": result and json.dumps(result)}
    return {"type": 2, "toolFormerData": data | fields}


@pytest.mark.parametrize(
    ("bubble", "ending"),
    [
        (tool("run_terminal_command_v2", {"output": "fine", "notInterrupted": True}), "passed"),
        (tool("run_terminal_command_v2", {"output": "no lamp", "exitCode": 2, "notInterrupted": True}), "failed"),
        (tool("run_terminal_cmd", {"output": "fine", "exitCodeV2": 0}), "passed"),
        (tool("run_terminal_cmd", {"output": "half"}), ""),
        (tool("run_terminal_cmd", {"exitCodeV2": 0, "isRunningInBackground": True}), ""),
        (tool("run_terminal_cmd", {"rejected": True}), "refused"),
        (tool("edit_file", {"diff": {}}, userDecision="rejected"), "refused"),
        (tool("edit_file", status="cancelled"), "refused"),
    ],
)
def test_a_call_ends_by_its_status_and_its_exit_code(machine, bubble, ending):
    assert endings("cursor", write_chat(bubble)) == [ending]


def test_a_failed_call_has_its_error_as_its_result(machine):
    error = json.dumps({"modelVisibleErrorMessage": 'No "lamp" in it'})
    (result,) = events("cursor", write_chat(tool("search_replace", status="error", error=error)), "tool-result")
    assert (result.outcome, result.text) == ("failed", 'No "lamp" in it')


def test_both_kinds_of_diff_are_counted(machine):
    chunks = [{"linesAdded": 2}, {"linesAdded": 1, "linesRemoved": 4}]
    lines = [{"type": kind} for kind in ("added", "unchanged", "added", "removed")]
    log = write_chat(
        tool("search_replace", {"diff": {"chunks": chunks}}, rawArgs='{"file_path": "a.py"}'),
        tool(
            "edit_file_v2",
            {"afterContentId": "x"},
            rawArgs="{}",
            params='{"relativeWorkspacePath": "b.py"}',
            additionalData={"precomputedDiff": {"lines": lines}},
        ),
    )
    assert changed_lines("cursor", log) == [{"a.py": (3, 4)}, {"b.py": (2, 1)}]
    assert all(tool_calls.actions(call) for call in events("cursor", log, "tool-call"))


def test_a_turn_names_its_model_even_without_tokens(machine):
    uncounted = {"type": 2, "text": "Looking", "tokenCount": {"inputTokens": 0, "outputTokens": 0}}
    counted = {"type": 2, "text": "Done", "tokenCount": {"inputTokens": 30, "outputTokens": 4}}
    prompts = [{"type": 1, "text": "Go", "modelInfo": {"modelName": model}} for model in ("m", "other")]
    log = write_chat(prompts[0], uncounted, counted, prompts[1], uncounted, uncounted, createdOnBranch="lamps")
    assert model_calls("cursor", log) == [("m", Tokens(30, 4)), ("other", None)]
    assert branches("cursor", log) == ["lamps"]


def test_a_chats_work_reaches_the_report(machine):
    commit = {"output": "[lamps 7c41e9a] Light the lamp\n 1 file changed", "notInterrupted": True}
    write_chat(
        {"type": 1, "text": "Light it", "createdAt": iso(1), "modelInfo": {"modelName": "m"}},
        tool("run_terminal_command_v2", {"output": "LampError: no wick", "exitCode": 1}, params='{"command": "make"}'),
        tool("search_replace", {"diff": {}}, rawArgs=json.dumps({"file_path": str(machine.workspace() / "lamp.py")})),
        tool("run_terminal_command_v2", commit, params='{"command": "git commit -am Light"}'),
        workspaceIdentifier={"uri": {"external": machine.workspace().as_uri()}},
        createdOnBranch="lamps",
    )
    assert machine.ask("sync")["problems"] == []
    (workspace,) = machine.ask("report", "--all", "--from", "2025-06-14", "--to", "2025-06-17")["workspaces"]
    (session,) = workspace["sessions"]
    assert session["files"] == ["lamp.py"]
    assert session["commits"] == [{"id": "7c41e9a", "subject": "Light the lamp"}]
    assert [(row["model"], row["input"]) for row in workspace["tokens"]] == [("m", None)]
    assert "no wick" in machine.ask("search", "--all", "LampError")["hits"][0]["snippet"]
    assert [row["branch"] for row in machine.exported()] == ["lamps"]
