"""Reading CodeBuddy's logs."""

import json

from app.core.hosts import tool_calls
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import ClaudeLog, append_records

START = 1_772_359_200_000


def message(role, text, **provider_data):
    return {"type": "message", "role": role, "content": [{"text": text}], "providerData": provider_data}


def call(name, **arguments):
    return {"type": "function_call", "callId": "call_0", "name": name, "arguments": json.dumps(arguments)}


def result(name, output, **provider_data):
    record = {"type": "function_call_result", "callId": "call_0", "name": name, "output": {"text": output}}
    return record | {"providerData": provider_data}


def write(machine, *records, session="b1", root=".codebuddy"):
    lines = [
        {"id": f"m{number}", "timestamp": START + number, "cwd": str(machine.workspace())} | record
        for number, record in enumerate(records)
    ]
    return append_records(machine.home / root / f"projects/p/{session}.jsonl", *lines)


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    command = (
        "<command-message>tidy</command-message> <command-name>/tidy</command-name> <command-args>a</command-args>"
    )
    log = write(
        machine,
        message("user", '<system-reminder data-role="x">RULES</system-reminder>\n<user_query>List it</user_query>'),
        {"type": "reasoning", "content": [], "rawContent": [{"text": "Hmm"}]},
        call("Bash", command="ls"),
        result("Bash", "a.txt"),
        message("user", "", startsNewUserRequest=False) | {"content": "And search"},
        call("DeferExecuteTool", toolName="mcp__memory-calendar__memory_search", params={"query": "attic"}),
        message("assistant", "Done.", model="own") | {"message": {"usage": {"input_tokens": 600}}},
        message("user", "/compact", skipRun=True),
        message("user", "SUMMARISE", agent="compact"),
        message("assistant", "SUMMARY", agent="compact"),
        message("user", "<cb_summary>List it</cb_summary>", isCompactInternal=True, isCompacted=True),
        message("user", "HINT", isMeta=True),
        message("user", "TEAMMATE", teammateMessage={"from": "checker"}),
        message("user", command),
        message("assistant", "Interrupted by user", skipRun=True),
        {"type": "custom-title", "customTitle": "Attic"},
        {"type": "ai-title", "aiTitle": "Listing"},
        {"type": "voice", "text": "Later"},
    )
    (machine.home / ".codebuddy/models.json").write_text('{"models": [{"id": "own", "maxInputTokens": 1000}]}')
    assert said_texts(machine) == ["List it", "And search", "Done.", "/tidy a"]
    assert machine.exported()[0]["title"] == "Attic"
    shell, search = events("codebuddy", log, "tool-call")
    assert tool_calls.actions(shell) == [("command", "ls")]
    assert tool_calls.searched_words(search) == "attic"
    assert [event.text for event in events("codebuddy", log, "reasoning", "tool-result")] == ["Hmm", "a.txt"]
    assert [event.name for event in events("codebuddy", log, "turn-end", "unknown")] == ["", "", "voice"]
    assert [point["reason"] for point in machine.ask("checkpoints", "--all")["checkpoints"]] == ["50", "compaction"]
    assert resume_line("codebuddy", "b1").endswith("codebuddy --resume b1")


def test_questions_answers_plans_and_goals_are_kept(machine):
    write(
        machine,
        {"type": "goal-state", "providerData": {"goalStatus": {"kind": "set", "condition": "Make it green"}}},
        call("AskUserQuestion", questions=[{"question": "Which port?"}, {"question": "Which way?"}]),
        result("AskUserQuestion", " · Which port? → 8080\n · Which way? → in → out"),
        call("AskUserQuestion", questions=[]),
        result("AskUserQuestion", "User declined to answer questions"),
        call("Write", file_path="/h/.codebuddy/plans/p.md", content="# Lock it"),
        result("ExitPlanMode", "Approved", toolResult={"rawResponse": {"plan": "# Lock it"}}),
    )
    assert [stored[1:] for stored in said(machine)] == [
        ("user", "Make it green"),
        ("assistant", "Which port?\n\nWhich way?"),
        ("user", "8080\nin → out"),
        ("assistant", "# Lock it"),
    ]


def test_in_an_added_folder_its_logs_are_told_from_claude_codes(machine):
    write(machine, message("user", "For CodeBuddy"), root="copied")
    claude_log = ClaudeLog(machine, machine.workspace(), start=START)
    claude_log.add("user", "For Claude")
    claude_log.path.rename(machine.home / "copied/projects/p/c.jsonl")
    machine.run("config", "log-folders", machine.home / "copied")
    machine.run("sync")
    hosts = {row["text"]: row["host"] for row in machine.exported()}
    assert hosts == {"For CodeBuddy": "codebuddy", "For Claude": "claude-code"}


def test_a_fork_stores_only_its_own_turns(machine):
    # The fork comes first by name, and its copies have their old times.
    shared = message("user", "Shared")
    write(machine, shared, session="z")
    write(machine, shared, {"type": "session-meta", "meta": {"forkedFrom": "z"}}, message("user", "Own"), session="a")
    assert said(machine) == [("z", "user", "Shared"), ("a", "user", "Own")]
