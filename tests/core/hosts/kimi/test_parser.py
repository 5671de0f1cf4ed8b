"""Reading Kimi Code's logs."""

import json

from app.core.hosts import HOSTS, tool_calls
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records

START = 1_772_359_200_000


def message(*parts, role="user", **fields):
    content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"type": "context.append_message", "message": {"role": role, "content": content, **fields}}


def loop(event_type, uuid, **fields):
    return {"type": "context.append_loop_event", "event": {"type": event_type, "uuid": uuid, **fields}}


def text(uuid, words, step="step"):
    return loop("content.part", uuid, stepUuid=step, part={"type": "text", "text": words})


def call(name, display=None, **arguments):
    return loop("tool.call", name, toolCallId="call_0", name=name, args=arguments, display=display)


def result(uuid, output):
    return loop("tool.result", None, parentUuid=uuid, toolCallId="call_0", result={"output": output})


def write(machine, *records, session="session_1", is_timed=True, **state):
    folder = machine.home / ".kimi-code/sessions/wd_main" / session
    if is_timed:
        records = [record | {"time": START + number} for number, record in enumerate(records)]
    log = append_records(folder / "agents/main/wire.jsonl", {"type": "metadata", "created_at": START}, *records)
    state = {"cwd": str(machine.workspace()), "createdAt": START} | state
    (folder / "state.json").write_text(json.dumps(state))
    return log


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    hook_part = {"type": "text", "text": "HOOK", "meta": {"source": "user prompt submit hook"}}
    skill = {"kind": "skill_activation", "trigger": "user-slash", "skillName": "tidy", "skillArgs": "the attic"}
    log = write(
        machine,
        {"type": "turn.prompt", "input": [{"type": "text", "text": "List it"}]},
        message(hook_part, "List it"),
        message("RULES", origin={"kind": "injection"}),
        {"type": "llm.request", "model": "big", "modelAlias": "own/big"},
        loop("content.part", "p0", part={"type": "think", "think": "Hmm"}),
        text("p1", "Looking."),
        text("p2", "Closely."),
        call("Bash", command="ls"),
        result("Bash", [{"type": "text", "text": "a.txt"}]),
        loop("step.end", "step", usage={"inputOther": 500, "inputCacheRead": 250, "output": 200}),
        {"type": "turn.ended"},
        {"type": "context.apply_compaction", "summary": "SUMMARY"},
        {"type": "context.undo", "count": 1},
        message("SKILL TEXT", origin=skill),
        message("SKILL TEXT", "With it", origin={"kind": "user", "skillActivations": [{}]}),
        {"type": "voice.note", "text": "Later"},
    )
    (machine.home / ".kimi-code/config.toml").write_text('[models."own/big"]\nmax_context_size = 1000\n')
    assert said_texts(machine) == ["List it", "Looking.\nClosely.", "/tidy the attic", "With it"]
    assert tool_calls.actions(events("kimi", log, "tool-call")[0]) == [("command", "ls")]
    assert [event.text for event in events("kimi", log, "reasoning", "tool-result")] == ["Hmm", "a.txt"]
    assert [event.name for event in events("kimi", log, "turn-end", "unknown")] == ["", "voice.note"]
    assert {point["reason"] for point in machine.ask("checkpoints", "--all")["checkpoints"]} == {"70", "compaction"}
    assert resume_line("kimi", "session_1").endswith("kimi --session session_1")


def test_questions_answers_plans_refusals_and_goals_are_kept(machine):
    write(
        machine,
        {"type": "goal.create", "objective": "Make it green"},
        message("Make it green"),
        call("AskUserQuestion", questions=[{"question": "Which port?"}]),
        result("AskUserQuestion", '{"answers": {"Which port?": "8080"}}'),
        call("Read", path="a.json"),
        result("Read", '{"answers": {"Which port?": "FILE"}}'),
        call("ExitPlanMode", display={"kind": "plan_review", "plan": "# Lock it"}),
        {"type": "permission.record_approval_result", "result": {"decision": "rejected", "feedback": "No locks"}},
        result("ExitPlanMode", "User rejected the plan. Feedback:\n\nNo locks"),
        call("NotifyUser", title="Halfway", message="One left."),
        call("CreateGoal", objective="MODEL'S OWN"),
        {"type": "goal.create", "objective": "MODEL'S OWN"},
    )
    assert [stored[1:] for stored in said(machine)] == [
        ("user", "Make it green"),
        ("assistant", "Which port?"),
        ("user", "8080"),
        ("assistant", "# Lock it"),
        ("user", "No locks"),
        ("assistant", "Halfway\nOne left."),
    ]


def test_a_fork_stores_only_its_own_turns(machine):
    shared = [message("Shared"), text("p1", "Yes.")]
    write(machine, *shared, session="session_z")
    write(machine, *shared, {"type": "forked"}, message("Own"), session="session_a", createdAt=START + 1)
    assert [session for session, _role, _text in said(machine)] == ["session_z", "session_z", "session_a"]


def test_a_migrated_session_has_only_messages(machine):
    shell = {"id": "c", "function": {"name": "Shell", "arguments": '{"command": "ls"}'}}
    log = write(
        machine,
        message("<system>Previous context has been compacted.</system>", "SUMMARY"),
        message("Again"),
        message("Looking.", role="assistant", toolCalls=[shell]),
        message("a.txt", role="tool", toolCallId="c"),
        message("Again"),
        is_timed=False,
        cwd=None,
        workDir=str(machine.workspace()),
        createdAt="2026-03-01T10:00:00Z",
    )
    assert said_texts(machine) == ["Again", "Looking.", "Again"]
    assert machine.exported()[0]["workspace"] == str(machine.workspace())
    assert tool_calls.actions(events("kimi", log, "tool-call")[0]) == [("command", "ls")]


def test_the_title_follows_the_state_file(machine):
    log = write(machine, message("Tidy the attic"), title="Tidy the", titleKind="replaceable")
    machine.run("sync")
    assert machine.exported()[0]["title"] == "Tidy the attic"
    state_file = log.parents[2] / "state.json"
    renamed = json.loads(state_file.read_text()) | {"title": "Attic", "titleKind": "custom", "archived": True}
    state_file.write_text(json.dumps(renamed))
    machine.run("sync")
    assert machine.exported()[0]["title"] == "Attic"
    assert HOSTS["kimi"].archived_sessions(machine.home / ".kimi-code") == {"session_1"}


def test_a_log_without_its_state_file_is_reported(machine):
    log = write(machine, message("Lost"))
    (log.parents[2] / "state.json").unlink()
    assert "state.json" in str(machine.ask("sync")["problems"])
