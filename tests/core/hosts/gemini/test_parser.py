"""Reading Gemini CLI's logs."""

import hashlib
import json

import pytest

from app.core.hosts import tool_calls
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records

CONTEXT = "<session_context>\nRULES\n</session_context>"
SNAPSHOT = "<state_snapshot>SUMMARY</state_snapshot>"


def at(second):
    return f"2026-03-01T10:{second // 60:02}:{second % 60:02}.000Z"


def header(session="aaaaaaaa-1", second=0, **fields):
    return {"sessionId": session, "projectHash": "h", "startTime": at(second), **fields}


def user(second, *texts, **fields):
    content = [{"text": text} for text in texts]
    return {"id": f"u{second}", "timestamp": at(second), "type": "user", "content": content, **fields}


def reply(second, text, *calls, **fields):
    record = {"id": f"r{second}", "timestamp": at(second), "type": "gemini", "content": text, "model": "gemini-x"}
    return record | {"toolCalls": list(calls)} | fields


def copied_reply(second, text):
    return {"id": f"copy-{text}", "timestamp": at(second), "type": "gemini", "content": [{"text": text}]}


def call(name, output=None, **arguments):
    if output is None:
        return {"id": name, "name": name, "args": arguments, "status": "scheduled"}
    result = [{"functionResponse": {"id": name, "name": name, "response": {"output": output}}}]
    return {"id": name, "name": name, "args": arguments, "status": "success", "result": result}


def write(machine, *records, name="session-1-aaaaaaaa.jsonl", project="main"):
    folder = machine.home / ".gemini/tmp" / project
    log = append_records(folder / "chats" / name, *records)
    (folder / ".project_root").write_text(str(machine.workspace(project)), "utf-8")
    return log


def write_older(machine, *messages, name="session-1-aaaaaaaa.json", **fields):
    folder_hash = hashlib.sha256(str(machine.workspace()).encode()).hexdigest()
    log = machine.home / ".gemini/tmp" / folder_hash / "chats" / name
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(
        json.dumps(header(projectHash=folder_hash, messages=messages, **fields), indent=2, ensure_ascii=False), "utf-8"
    )
    return log


def test_a_reply_that_is_logged_as_its_calls_progress_gives_each_event_once(machine):
    fields = {"thoughts": [{"subject": "", "description": "Hmm"}], "tokens": {"input": 600_000}}
    log = write(
        machine,
        header(),
        user(1, CONTEXT),
        user(2, "List it"),
        reply(3, "Looking.", **fields),
        reply(3, "Looking.", call("run_shell_command", command="ls"), **fields),
    )
    assert said_texts(machine) == ["List it", "Looking."]
    write(
        machine,
        reply(3, "Looking.", call("run_shell_command", "a.txt", command="ls"), **fields),
        {"$patch": {"updates": [{"id": "r3", "content": [{"text": "Hmm", "thought": True}]}]}},
        {"$rewindTo": "u2"},
        reply(4, "", call("mcp_memory-calendar_memory_search", "{}", query="attic")),
        {"$set": {"summary": "Listing"}},
        user(5, "Thanks"),
        {"id": "x", "type": "voice", "content": "Later"},
    )
    assert said_texts(machine) == ["List it", "Looking.", "Thanks"]
    assert machine.exported()[0]["title"] == "Listing"
    shell, search = events("gemini", log, "tool-call")
    assert tool_calls.actions(shell) == [("command", "ls")]
    assert tool_calls.searched_words(search) == "attic"
    assert [event.text for event in events("gemini", log, "reasoning", "tool-result")] == ["Hmm", "a.txt", "{}"]
    assert [event.kind for event in events("gemini", log, "turn-end", "unknown")] == ["turn-end", "unknown"]
    assert [point["reason"] for point in machine.ask("checkpoints", "--all")["checkpoints"]] == ["50"]
    assert resume_line("gemini", "aaaaaaaa-1").endswith("gemini --resume aaaaaaaa-1")


def test_only_what_was_typed_is_a_prompt(machine):
    shown = {"displayContent": [{"text": "/review the attic"}]}
    steering = user(6, "User steering update:\n<user_input>\nSkip the loft\n</user_input>\nInternal instruction: X")
    steering["content"].append({"functionResponse": {"name": "glob", "response": {}}})
    write(
        machine,
        header(),
        user(1, "Read @a.txt", "\n--- Content from referenced files ---", "FILE", "<hook_context>X</hook_context>"),
        user(2, "TEMPLATE the attic", **shown),
        user(3, "Please continue.", **shown),
        user(4, "TEMPLATE the attic", **shown),
        user(5, "I ran the following shell command:\n```sh\nls\n```"),
        steering,
        user(7, "Fix this \nCurrent File Path:\n```python\n/a.py\n```\n\n PRIOR CHAT HISTORY: OLD"),
        user(8, "What is <state_snapshot>x</state_snapshot> for?"),
        copied_reply(9, "[The previous response was interrupted before it completed.]"),
    )
    assert said_texts(machine) == [
        "Read @a.txt",
        "/review the attic",
        "/review the attic",
        "Skip the loft",
        "Fix this",
        "What is <state_snapshot>x</state_snapshot> for?",
    ]


def test_questions_answers_plans_and_feedback_are_kept(machine):
    questions = [{"header": "Store", "question": "Which store?"}, {"header": "Port", "question": "Which port?"}]
    refusal = "Plan rejected. User feedback: No locks\n\nThe plan is stored at: /p.md\nRevise the plan."
    write(
        machine,
        header(),
        reply(1, "", call("ask_user", questions=questions)),
        reply(1, "", call("ask_user", '{"answers":{"1":"8080"}}', questions=questions)),
        reply(2, "", call("write_file", "ok", file_path="/h/.gemini/tmp/main/s/plans/p.md", content="# Lock it")),
        reply(3, "", call("write_file", "ok", file_path="/work/plans/p.md", content="FILE")),
        reply(4, "", call("exit_plan_mode", refusal, plan_filename="p.md")),
    )
    assert [message[1:] for message in said(machine)] == [
        ("assistant", "Store: Which store?\n\nPort: Which port?"),
        ("user", "Port: 8080"),
        ("assistant", "# Lock it"),
        ("user", "No locks"),
    ]


@pytest.mark.parametrize("is_restated", [False, True])
@pytest.mark.parametrize("opening", [SNAPSHOT, CONTEXT])
def test_a_rebuilt_history_is_not_stored_again(machine, opening, is_restated):
    copies = [user(9, opening, id="c1"), copied_reply(9, "Got it."), user(9, "Two", id="c2"), copied_reply(9, "2")]
    rebuilding = [{"$set": {"messages": copies}}] if is_restated else [*copies, {"$patch": {"removeIds": ["u1", "r2"]}}]
    talk = [user(1, "One"), reply(2, "1"), user(3, "Two"), reply(4, "2")]
    log = write(machine, header(), *talk, *rebuilding, user(9, "Three"), reply(10, "3"))
    assert said_texts(machine) == ["One", "1", "Two", "2", "Three", "3"]
    assert len(events("gemini", log, "compaction")) == (1 if opening == SNAPSHOT else 0)


def test_restated_messages_add_only_the_new_ones(machine):
    messages = [user(1, "One"), reply(2, "1")]
    log = write(machine, header(), messages[0], {"$set": {"messages": messages}}, {"$set": {"messages": messages}})
    assert [event.text for event in events("gemini", log, "user", "assistant")] == ["One", "1"]


def test_a_second_file_without_a_header_continues_its_session(machine):
    write(machine, header(), user(1, "One"))
    write(machine, {"$set": {"lastUpdated": at(2)}}, user(2, "Two"), name="session-2-aaaaaaaa.jsonl")
    write(machine, {"$set": {"lastUpdated": at(3)}}, name="session-3-aaaaaaaa.jsonl")
    assert said(machine) == [("aaaaaaaa-1", "user", "One"), ("aaaaaaaa-1", "user", "Two")]


def test_an_imported_session_stores_only_its_own_turns(machine):
    write(machine, header("zzz"), user(1, "One"), name="session-2-zzz.jsonl")
    write(machine, header("copy", second=5), user(1, "One"), user(6, "Two"), name="session-1-copy.jsonl")
    assert said(machine) == [("zzz", "user", "One"), ("copy", "user", "Two")]


def test_sessions_that_share_an_editors_id_stay_in_their_projects(machine):
    write(machine, header("a2a-server"), user(1, "One"), project="first")
    write(machine, header("a2a-server"), user(2, "Two"), project="second")
    machine.run("sync")
    workspaces = {row["text"]: row["workspace"] for row in machine.exported()}
    assert workspaces == {"One": str(machine.workspace("first")), "Two": str(machine.workspace("second"))}


def test_an_older_log_is_followed_as_it_is_rewritten_and_then_copied(machine):
    messages = [user(1, content="One"), reply(2, "1", call("read_file", "", file_path=str(machine.workspace() / "a")))]
    write_older(machine, *messages)
    task = user(3, content="Your task is to do a deep investigation of the codebase to find it")
    write_older(machine, task, reply(4, "SUBAGENT"), name="session-2-aaaaaaaa.json")
    assert said_texts(machine) == ["One", "1"]
    assert machine.exported()[0]["workspace"] == str(machine.workspace())

    messages.append(user(5, content="Two"))
    log = write_older(machine, *messages, summary="Counting")
    assert said_texts(machine) == ["One", "1", "Two"]
    assert machine.exported()[0]["title"] == "Counting"
    append_records(log.with_suffix(".jsonl"), header(), *messages, user(6, "Three"))
    assert said_texts(machine) == ["One", "1", "Two", "Three"]


def test_the_list_of_projects_names_a_hashed_folder(machine):
    write_older(machine, user(1, "One"))
    (machine.home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(machine.workspace()): "main"}}))
    machine.run("sync")
    assert machine.exported()[0]["workspace"] == str(machine.workspace())


def test_an_earlier_reply_that_is_logged_again_gives_no_events(machine):
    earlier = reply(2, "Looking.", call("glob", "a.txt"))
    log = write(machine, header(), earlier, reply(3, "Done."), earlier, reply(1, "The clock was set back."))
    texts = [event.text for event in events("gemini", log, "assistant", "tool-result")]
    assert texts == ["Looking.", "a.txt", "Done.", "The clock was set back."]
