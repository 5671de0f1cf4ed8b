"""Reading Copilot CLI's logs."""

import pytest

from app.core.hosts import tool_calls
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records

SESSION = "00000000-0000-4000-8000-000000000001"


def event(event_type, **data):
    return {"type": event_type, "data": data}


def prompt(text, **data):
    return event("user.message", content=text, **data)


def call(name, **arguments):
    return event("assistant.message", toolRequests=[{"toolCallId": name, "name": name, "arguments": arguments}])


def result(name, output):
    return event("tool.execution_complete", toolCallId=name, success=True, result={"content": output})


def write(machine, *records, name=f"{SESSION}/events.jsonl", **start):
    start = {"sessionId": SESSION, "context": {"cwd": str(machine.workspace())}} | start
    lines = [
        {"id": f"e{number}", "timestamp": f"2026-03-01T10:00:{number:02}Z"} | record
        for number, record in enumerate([event("session.start", **start), *records])
    ]
    return append_records(machine.home / ".copilot/session-state" / name, *lines)


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    log = write(
        machine,
        prompt("List it", transformedContent="ADDED List it"),
        event("system.message", content="RULES"),
        event("model.request", content="COPY"),
        prompt("SKILL", source="skill-tidy"),
        prompt("GO ON", isAutopilotContinuation=True),
        prompt("SUBAGENT") | {"agentId": "child"},
        event("assistant.message", content="SUBAGENT", parentToolCallId="task"),
        event("session.usage_record", usage={"inputTokens": 600, "maxPromptTokens": 1000}),
        event("session.usage_record", usage={"inputTokens": 900, "interactionType": "conversation-compaction"}),
        call("bash", command="ls"),
        result("bash", "a.txt"),
        event("assistant.turn_end"),
        prompt("And search", delivery="steering"),
        call("memory-calendar-memory_search", query="attic"),
        event("assistant.message", content="Done.", reasoningText="Hmm"),
        event("session.compaction_complete", success=False),
        event("session.compaction_complete", success=True, summaryContent="SUMMARY"),
        event("voice.note", text="Later"),
    )
    assert said_texts(machine) == ["List it", "And search", "Done."]
    shell, search = events("copilot", log, "tool-call")
    assert tool_calls.actions(shell) == [("command", "ls")]
    assert tool_calls.searched_words(search) == "attic"
    assert [found.text for found in events("copilot", log, "reasoning", "tool-result")] == ["a.txt", "Hmm"]
    signals = events("copilot", log, "pressure", "turn-end", "compaction", "unknown")
    assert [signal.kind for signal in signals] == ["pressure", "turn-end", "compaction", "unknown"]
    assert (signals[0].tokens, signals[0].window) == (600, 1000)
    assert resume_line("copilot", SESSION).endswith(f"copilot --resume {SESSION}")


def test_questions_answers_plans_and_refusals_are_kept(machine):
    feedback = "Plan not approved. User feedback: No locks\n\nPlease update the plan based on this feedback."
    denial = {"kind": "denied-interactively-by-user", "feedback": "Use trash"}
    error = {"message": "The user rejected this tool call. User feedback: Use trash"}
    write(
        machine,
        call("ask_user", question="Which port?", choices=["80", "8080"]),
        result("ask_user", "User selected: 8080"),
        call("view", path="a.txt"),
        result("view", "User selected: FILE"),
        call("create", path=f"/h/.copilot/session-state/{SESSION}/plan.md", file_text="# Lock it\n"),
        call("exit_plan_mode", summary="Locking, in short"),
        event("human_response.recorded", response={"planContent": "# Lock it", "feedback": "No locks"}),
        result("exit_plan_mode", feedback),
        call("bash", command="rm a"),
        event("permission.completed", toolCallId="bash", result=denial),
        event("tool.execution_complete", toolCallId="bash", success=False, error=error),
        event("session.task_complete", summary="All tidy."),
    )
    assert [stored[1:] for stored in said(machine)] == [
        ("assistant", "Which port?\n- 80\n- 8080"),
        ("user", "8080"),
        ("assistant", "# Lock it"),
        ("assistant", "Locking, in short"),
        ("user", "No locks"),
        ("user", "Use trash"),
        ("assistant", "All tidy."),
    ]


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ("name: Attic", "Attic"),
        ("name: 'Attic: it''s full'", "Attic: it's full"),
        ("name: |-\n  Attic\n\n  cwd: loft", "Attic cwd: loft"),
        ("summary: Attic\n  and loft", "Attic and loft"),
        ("name: 'never closed", "Tidy up"),
    ],
)
def test_the_title_is_read_from_the_file_beside_the_log(machine, lines, title):
    log = write(machine, prompt("Tidy up"))
    machine.run("sync")
    log.with_name("workspace.yaml").write_text(f"id: x\n{lines}\nsummary_count: 0\n")
    machine.run("sync")
    assert machine.exported()[0]["title"] == title


def test_an_older_log_has_no_folder_and_adds_the_time_to_prompts(machine):
    write(machine, prompt("Hello\n\n<current_datetime>2026</current_datetime>"), name=f"{SESSION}.jsonl", context=None)
    assert said(machine) == [(SESSION, "user", "Hello")]


def test_talk_after_a_change_of_folder_goes_to_that_project(machine):
    first = str(machine.workspace())
    other = str(machine.workspace("other"))
    changed = event("session.context_changed", cwd=other)
    write(
        machine,
        prompt("Before"),
        changed,
        prompt("After"),
        event("session.resume", context={"cwd": first}),
        prompt("Back"),
    )
    machine.run("sync")
    workspaces = {row["text"]: row["workspace"] for row in machine.exported()}
    assert workspaces == {"Before": first, "After": other, "Back": first}


def test_a_fork_stores_only_its_own_turns(machine):
    write(machine, prompt("Shared"))
    write(machine, prompt("Shared"), prompt("Own"), name="0/events.jsonl", sessionId="0", startTime="2026-03-02T00:00Z")
    assert said(machine) == [(SESSION, "user", "Shared"), ("0", "user", "Own")]
