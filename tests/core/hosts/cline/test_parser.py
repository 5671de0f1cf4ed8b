"""Reading the sessions of Cline's command line."""

import json

from app.core.hosts import tool_calls
from tests.core.hosts.pi.logs import START, iso, text
from tests.core.hosts.stored import events, resume_line, said, said_texts


def message(second, role, *blocks, **fields):
    return {"id": f"m{second}", "role": role, "content": blocks, "ts": START + second * 1000} | fields


def prompt(second, words):
    return message(second, "user", text(f'<user_input mode="act">{words}</user_input>'))


def call(name, **arguments):
    return {"type": "tool_use", "id": "call_0", "name": name, "input": arguments}


def result(content):
    return {"type": "tool_result", "tool_use_id": "call_0", "content": content}


def write(machine, *messages, session="c1", second=0, title=None):
    folder = machine.home / ".cline/data/sessions" / session
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"session_id": session, "cwd": str(machine.workspace()), "started_at": iso(second)}
    (folder / f"{session}.json").write_text(json.dumps(manifest | {"metadata": {"title": title}}))
    log = folder / f"{session}.messages.json"
    log.write_text(json.dumps({"updated_at": iso(len(messages)), "messages": messages}, indent=2))
    return log


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    commands = call("run_commands", commands=["ls", {"command": "git", "args": ["status"]}])
    thinking = {"type": "thinking", "thinking": "Hmm"}
    log = write(
        machine,
        prompt(1, "<mode_notice>Switched</mode_notice>\nExplain </user_input> tags"),
        message(2, "assistant", thinking, text("Looking."), commands, metrics={"inputTokens": 123}),
        message(3, "user", result([{"query": "ls", "result": "a.txt"}])),
        message(4, "user", text("REMINDER"), metadata={"kind": "completion_reminder"}),
        prompt(5, "The user approved switching to act mode. Continue with the approved plan now."),
        message(6, "assistant", call("ask_question", question="Which queue?", options=["A", "B"])),
        message(7, "user", result("NATS")),
        message(8, "user", text('<user_command slash="team">tidy up</user_command>')),
        message(9, "user", text("SUMMARY"), metadata={"kind": "compaction_summary"}),
    )
    assert said_texts(machine) == [
        "Explain </user_input> tags",
        "Looking.",
        "Which queue?\n- A\n- B",
        "NATS",
        "/team tidy up",
    ]
    assert tool_calls.actions(events("cline", log, "tool-call")[0]) == [("command", "ls\ngit status")]
    assert [event.text for event in events("cline", log, "reasoning", "tool-result")] == ["Hmm", "a.txt", "NATS"]
    assert [event.tokens for event in events("cline", log, "pressure", "compaction")] == [123, 0]
    assert resume_line("cline", "c1").endswith("cline --id c1")


def test_rewrites_forks_and_subagents_double_nothing(machine):
    log = write(machine, prompt(1, "first"))
    machine.run("sync")
    write(machine, prompt(1, "first"), prompt(2, "second"), title="Named")
    write(machine, prompt(1, "first"), prompt(6, "forked"), session="c2", second=5)
    log.with_name("agent_7.messages.json").write_text(json.dumps({"messages": [prompt(3, "a task")]}))
    assert said(machine) == [("c1", "user", "first"), ("c1", "user", "second"), ("c2", "user", "forked")]
    assert machine.exported()[0]["title"] == "Named"


def test_a_compaction_beside_the_log_takes_its_place_among_the_messages(machine):
    log = write(machine, prompt(1, "before"), prompt(3, "after"))
    compaction = {"updated_at": iso(2), "source_message_count": 1, "messages": []}
    log.with_name("c1.compaction.json").write_text(json.dumps(compaction))
    assert [event.kind for event in events("cline", log, "user", "compaction")] == ["user", "compaction", "user"]


def test_a_session_waits_for_its_manifest(machine):
    log = write(machine, prompt(1, "first"))
    log.with_name("c1.json").unlink()
    assert "c1.json" in machine.ask("sync")["problems"][0]["reason"]
    write(machine, prompt(1, "first"))
    assert said_texts(machine) == ["first"]


def test_in_an_added_folder_no_other_host_reads_clines_files(machine):
    write(machine, prompt(1, "first")).with_name("hooks.jsonl").write_text('{"hook": "start"}\n')
    machine.run("config", "log-folders", (machine.home / ".cline/data").rename(machine.home / "share"))
    assert said_texts(machine) == ["first"]
