"""What is stored from Codex's logs."""

import json

import pytest

from app.core.hosts import tool_calls
from tests.core.hosts.codex.rollout import Rollout
from tests.core.hosts.parsed import events_of, said
from tests.support import append_records

QUESTION = {"id": "tea", "question": "Which tea?", "options": [{"label": "Green", "description": "mild"}]}


def actions_of(log):
    return [action for call in events_of("codex", log, "tool-call") for action in tool_calls.actions(call)]


def set_goal(log, objective, status="active"):
    log.event("thread_goal_updated", goal={"objective": objective, "status": status, "createdAt": 1})


@pytest.mark.parametrize("is_verified", [False, True])
def test_an_answer_follows_its_question_once(machine, is_verified):
    log = Rollout(machine).turn("Plan it")
    log.call("c1", "request_user_input", questions=[QUESTION])
    machine.run("sync")
    if is_verified:
        answers = [{"question": "Which tea?", "answer": "Green\nuser_note: loose leaf"}]
        log.add("retained_context", type="verified_answer", call_id="c1", questions=answers)
    log.output("c1", json.dumps({"answers": {"tea": {"answers": ["Green", "user_note: loose leaf"]}}}))

    assert said(machine)[2:] == [("assistant", "Which tea?\n- Green: mild"), ("user", "Green\nloose leaf")]


def test_a_plan_is_kept_once(machine):
    log = Rollout(machine)
    log.item("Plan", text="# Dig a pond\n")
    log.say("agent", "Here it is.\n<proposed_plan>\n# Dig a pond\n</proposed_plan>")
    log.say("user", "DO THIS:\n# Dig a pond")

    assert said(machine) == [("assistant", "# Dig a pond"), ("assistant", "Here it is."), ("user", "DO THIS:")]


def test_a_goal_is_kept_once_with_who_set_it(machine):
    log = Rollout(machine)
    set_goal(log, "Green tests")
    log.say("user", "/goal Green tests")
    set_goal(log, "Green tests", "paused")
    log.call("c1", "create_goal", objective="Quick tests")
    set_goal(log, "Quick tests")

    assert said(machine) == [("user", "Green tests"), ("assistant", "Quick tests")]


def test_a_voice_chat_is_kept_once(machine):
    log = Rollout(machine)
    log.add("realtime_item", type="transcript_segment", id="v1", role="user", text="Feed the fish")
    log.say("user", "<realtime_delegation><input>Feed the fish</input></realtime_delegation>")
    log.add("realtime_item", type="frame", id="v2", channels={"voice_transcript": {"role": "assistant", "text": "Fed"}})

    assert said(machine) == [("user", "Feed the fish"), ("assistant", "Fed")]


def test_wrappers_and_notices_are_not_speech(machine):
    log = Rollout(machine)
    log.say("user", "<environment_context>x</environment_context>")
    log.say("user", "<subagent_notification>done</subagent_notification>")
    log.say("agent", "Compact task completed")
    reply = json.dumps([{"question": "Which tea?", "answer": "Green"}])
    log.say("user", f"<send_user_message_question_reply>{reply}</send_user_message_question_reply>")

    assert said(machine) == [("user", "Green")]


def test_calls_from_a_script_are_taken_from_their_items(machine):
    log = Rollout(machine, paginated=True).turn("Build it")
    log.script("c1", 'if (false) await tools.exec_command({cmd: "never"}); await tools.exec_command({cmd: target})')
    log.item("FileChange", id="exec-1", changes={"a.py": {"type": "add"}})
    log.output("c1", "Script completed")
    log.item("CommandExecution", id="exec-2", command=["bash", "-lc", "make"])
    log.call("c2", "exec_command", cmd="make check")
    log.item("CommandExecution", id="c2", command=["bash", "-lc", "make check"])

    assert actions_of(log) == [("edit", "a.py"), ("command", "make"), ("command", "make check")]


def test_commands_are_read_from_the_script_in_the_legacy_format(machine):
    log = Rollout(machine).turn("Build it")
    log.script(
        "c1", r"""tools.exec_command({workdir: "a", cmd: "echo \"\u8336\""}); tools.exec_command({"cmd":`ls`})"""
    )
    log.event("exec_command_end", call_id="exec-1", command=["bash", "-lc", "ls"])
    log.event("patch_apply_end", call_id="exec-2", changes={"a.py": {"type": "update"}})

    assert actions_of(log) == [("command", 'echo "茶"'), ("command", "ls"), ("edit", "a.py")]


@pytest.mark.parametrize("paginated", [False, True])
def test_a_question_that_a_script_put_to_memory_is_no_hit(machine, paginated):
    log = Rollout(machine, paginated=paginated)
    log.say("user", "Did we buy a gondola?")
    log.script("c1", "text(await tools.mcp__memory_calendar__memory_search(question))")
    call = {"server": "memory-calendar", "tool": "memory_search", "arguments": {"query": "gondola"}}
    result = {"content": [{"type": "text", "text": '{"found":false,"note":"RECALLED"}'}]}
    if paginated:
        log.item("McpToolCall", id="exec-1", result=result, **call)
    else:
        log.event("mcp_tool_call_end", call_id="exec-1", invocation=call, result={"Ok": result})
    log.output("c1", json.dumps(result))
    log.say("agent", "I found no gondola.")
    machine.run("sync")

    assert machine.found("gondola") == []
    assert "RECALLED" not in machine.run("expand", machine.exported()[0]["packageId"]).out


@pytest.mark.parametrize("folder", ["sessions", "sessions/2025/08/01"])
@pytest.mark.parametrize("context", ["<cwd>{}</cwd>", "Current working directory: {}\n"])
def test_a_log_of_2025_is_read(machine, folder, context):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "text", "text": text}]}

    path = machine.home / ".codex" / folder / "rollout-old.jsonl"
    append_records(path, {"id": "old", "timestamp": "2025-08-01T12:00:00Z"}, {"record_type": "state"})
    assert machine.ask("sync")["problems"] == []
    append_records(
        path,
        message("user", f"<environment_context>\n{context.format(machine.workspace())}</environment_context>"),
        message("user", "Again"),
        {"type": "function_call", "name": "shell", "call_id": "c1", "arguments": '{"command": ["ls", "walrus"]}'},
        message("assistant", "Done."),
        message("user", "Again"),
    )

    assert said(machine) == [("user", "Again"), ("assistant", "Done."), ("user", "Again")]
    assert machine.found("walrus") == ["old"]


def test_only_an_unknown_record_with_text_is_signalled(machine):
    log = Rollout(machine)
    log.add("whisper", text="Hello")
    log.event("murmur", message="Hello")
    log.item("Aside", text="Hello")
    log.add("response_item", type="shout", content="Hello")
    log.event("heartbeat", count=1)
    log.event("agent_reasoning", text="Hello")

    names = [event.name for event in events_of("codex", log, "unknown")]
    assert names == ["whisper", "event_msg/murmur", "event_msg/Aside", "response_item/shout"]
