"""Reading Qwen Code's logs."""

from app.core.hosts import tool_calls
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records


def message(record_type, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"type": record_type, "message": {"parts": parts}, **fields}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def call(tool, **arguments):
    return {"functionCall": {"id": "call_0", "name": tool, "args": arguments}}


def result(tool, output):
    return message("tool_result", {"functionResponse": {"id": "call_0", "name": tool, "response": {"output": output}}})


def write(machine, *records, session="q1", folder=".qwen/projects/p/chats", step_ms=1000):
    lines = []
    for number, record in enumerate(records):
        seconds = number * step_ms / 1000
        common = {"uuid": f"m{number}", "sessionId": session, "timestamp": f"2026-03-01T10:00:{seconds:06.3f}Z"}
        lines.append(common | {"cwd": str(machine.workspace())} | record)
    return append_records(machine.home / folder / f"{session}.jsonl", *lines)


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    usage = {"usageMetadata": {"promptTokenCount": 900}, "contextWindowSize": 1000}
    search = call("tool_call", name="mcp__memory-calendar__memory_search", arguments={"query": "attic"})
    log = write(
        machine,
        message(
            "user", "<system-reminder>X</system-reminder>", "Read @a", "--- Content from referenced files ---", "A"
        ),
        message("assistant", {"text": "Hmm", "thought": True}, "Looking.", call("edit", file_path="a"), **usage),
        result("edit", "ok"),
        message("user", "WRAPPED", subtype="mid_turn_user_message", systemPayload={"displayText": "And b"}),
        message("assistant", search),
        message("user", "DONE", subtype="notification"),
        message("user", "TEAMMATE", provenance="system"),
        message("assistant", "SUBAGENT", isSidechain=True),
        system("chat_compression", compressedHistory=[{"parts": [{"text": "SUMMARY"}]}]),
        system("ui_telemetry", text="COPY"),
        system("custom_title", customTitle="Attic"),
        system("voice", text="Later"),
        message("assistant", "Done."),
    )
    assert said_texts(machine) == ["Read @a", "Looking.", "And b", "Done."]
    assert machine.exported()[0]["title"] == "Attic"
    edit, searching = events("qwen", log, "tool-call")
    assert tool_calls.actions(edit) == [("edit", "a")]
    assert tool_calls.searched_words(searching) == "attic"
    assert edit.id != searching.id
    assert [event.text for event in events("qwen", log, "reasoning", "tool-result")] == ["Hmm", "ok"]
    assert [event.name for event in events("qwen", log, "unknown", "turn-end")] == ["system/voice", ""]
    assert {point["reason"] for point in machine.ask("checkpoints", "--all")["checkpoints"]} == {"85", "compaction"}
    assert resume_line("qwen", "q1").endswith("qwen --resume q1")


def test_questions_answers_plans_and_goals_are_kept(machine):
    goal = {"goal": {"objective": "Make it green"}}
    write(
        machine,
        message("assistant", call("ask_user_question", questions=[{"header": "Port", "question": "Which port?"}])),
        result("ask_user_question", "User has provided the following answers:\n\n**Port**: 8080\nor 8081"),
        message("assistant", call("exit_plan_mode", plan="# Lock it")),
        system("slash_command", phase="invocation", rawCommand="/goal Make it green"),
        system("goal_state", cause="create", snapshot=goal),
        message("user", "KEEP GOING", subtype="goal_runtime"),
        system("goal_state", cause="turn_finished", snapshot=goal),
        system("goal_state", cause="edit", snapshot={"goal": {"objective": "Make it fast"}}),
    )
    assert [stored[1:] for stored in said(machine)] == [
        ("assistant", "Which port?"),
        ("user", "8080\nor 8081"),
        ("assistant", "# Lock it"),
        ("user", "/goal Make it green"),
        ("user", "Make it fast"),
    ]


def test_a_slash_command_is_kept_in_place_of_its_template(machine):
    write(
        machine,
        system("slash_command", phase="invocation", rawCommand="/review the attic"),
        system("slash_command", phase="result", outputHistoryItems=[]),
        message("user", "TEMPLATE"),
        system("slash_command", phase="invocation", rawCommand="/stats"),
        system("slash_command", phase="result", outputHistoryItems=[{"type": "stats"}]),
        message("user", "Typed"),
        system("slash_command", phase="invocation", rawCommand="/model big", sentToModel=False),
        system("slash_command", phase="invocation", rawCommand="/init", sentToModel=True),
        system("slash_command", phase="result", outputHistoryItems=[{"type": "info"}]),
        message("user", "TEMPLATE"),
        step_ms=50,
    )
    assert said_texts(machine) == ["/review the attic", "Typed", "/init"]


def test_a_fork_stores_only_its_own_turns(machine):
    write(machine, message("user", "Shared"), session="parent")
    write(machine, message("user", "Shared", forkedFrom={"sessionId": "parent"}), message("user", "Own"), session="a")
    assert said(machine) == [("parent", "user", "Shared"), ("a", "user", "Own")]


def test_talk_after_a_change_of_folder_goes_to_that_project(machine):
    other = str(machine.workspace("other"))
    write(machine, message("user", "Before"), message("user", "After", cwd=other), message("user", "Back"))
    machine.run("sync")
    first = str(machine.workspace())
    assert {row["text"]: row["workspace"] for row in machine.exported()} == {
        "Before": first,
        "After": other,
        "Back": first,
    }


def test_archived_logs_and_a_moved_runtime_folder_are_read(machine, monkeypatch):
    monkeypatch.setenv("QWEN_RUNTIME_DIR", str(machine.home / "runtime"))
    write(machine, message("user", "Old"), session="old", folder=".qwen/projects/p/chats/archive")
    write(machine, message("user", "New"), session="new", folder="runtime/projects/p/chats")
    write(machine, message("user", "LEDGER"), session="new.ledger", folder="runtime/projects/p/chats")
    assert sorted(said_texts(machine)) == ["New", "Old"]
