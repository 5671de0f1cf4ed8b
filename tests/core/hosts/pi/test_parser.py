"""Reading Pi's logs."""

from app.core.hosts import tool_calls
from tests.core.hosts.pi.logs import call, entry, header, message, text
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records


def write(machine, name, *entries):
    return append_records(machine.home / f".pi/agent/sessions/--C#--/{name}.jsonl", *entries)


def test_only_speech_is_stored_and_the_rest_is_detail(machine):
    skill = '<skill name="tidy" location="/s/SKILL.md">\nSKILL TEXT\n</skill>\n\nthe attic'
    usage = {"input": 100, "cacheRead": 20, "cacheWrite": 3, "output": 9}
    reply = [{"type": "thinking", "thinking": "Hmm"}, text("Looking."), call("bash", command="ls")]
    log = write(
        machine,
        "p1",
        header(machine.workspace()),
        message(1, "system", "RULES"),
        message(2, "user", [text('<file name="/a.txt">\nFILE\n</file>\nSum this up')]),
        message(3, "assistant", reply, usage=usage, model="m"),
        message(4, "toolResult", [text("a.txt")], toolCallId="call_0"),
        message(5, "assistant", [call("write", path="b.txt")]),
        message(6, "bashExecution", None, command="make", output="ok"),
        entry(7, "custom_message", content="HINT"),
        entry(8, "compaction", summary="SUMMARY"),
        message(9, "user", skill),
        entry(10, "session_info", name="Attic"),
        entry(11, "voice_note", text="Later"),
    )
    assert said_texts(machine) == ["Sum this up", "Looking.", "/skill:tidy the attic"]
    assert machine.exported()[0]["title"] == "Attic"
    calls = events("pi", log, "tool-call")
    assert [tool_calls.actions(one) for one in calls] == [
        [("command", "ls")],
        [("edit", "b.txt")],
        [("command", "make")],
    ]
    assert len({one.id for one in calls}) == 3
    assert events("pi", log, "tool-result")[0].call_id == calls[0].call_id
    assert [event.text for event in events("pi", log, "reasoning", "other", "compaction")] == ["Hmm", "HINT", ""]
    assert [(event.name, event.tokens) for event in events("pi", log, "pressure", "unknown")] == [
        ("m", 123),
        ("voice_note", 0),
    ]
    assert resume_line("pi", "p1").endswith("pi --session p1")


def test_a_fork_adds_only_its_own_talk_and_equal_ids_lose_nothing(machine):
    first = message(1, "user", "shared")
    parent = write(machine, "p1", header(machine.workspace()), first)
    fork = header(machine.workspace(), "p2", second=5, parentSession=str(parent))
    write(machine, "p2", fork, first, message(6, "user", "forked"))
    write(machine, "p3", header(machine.workspace(), "p3"), message(1, "user", "unrelated"))
    assert sorted(said(machine)) == [("p1", "user", "shared"), ("p2", "user", "forked"), ("p3", "user", "unrelated")]


def test_migrating_a_log_of_version_1_doubles_nothing(machine):
    entries = [message(1, "user", "first"), message(1, "assistant", [text("at once")])]
    without_ids = [{name: value for name, value in one.items() if name not in ("id", "parentId")} for one in entries]
    log = write(machine, "p1", header(machine.workspace(), version=1), *without_ids)
    assert said_texts(machine) == ["first", "at once"]
    log.unlink()
    write(machine, "p1", header(machine.workspace()), *entries, message(2, "user", "later"))
    assert said_texts(machine) == ["first", "at once", "later"]


def test_a_variable_names_a_flat_folder_of_sessions(machine, monkeypatch):
    append_records(machine.home / "flat/p1.jsonl", header(machine.workspace()), message(1, "user", "found"))
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", "~/flat")
    assert said_texts(machine) == ["found"]


def test_a_fork_whose_parent_is_gone_keeps_the_history(machine):
    write(
        machine, "p2", header(machine.workspace(), "p2", second=5, parentSession="/gone"), message(1, "user", "shared")
    )
    assert said_texts(machine) == ["shared"]
