"""Reading OpenClaw's databases and its older logs."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from tests.core.hosts.pi.logs import START, call, entry, header, iso, message, text
from tests.core.hosts.stored import events, resume_line, said, said_texts
from tests.support import append_records

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS session_nodes (session_key PRIMARY KEY, current_session_id, entry_json, label, spawned_by);
CREATE TABLE IF NOT EXISTS session_windows (
    session_id PRIMARY KEY, session_key, updated_at, transcript_updated_at, spawned_by, display_name);
CREATE TABLE IF NOT EXISTS transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));
CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id PRIMARY KEY, generation);
"""
COMPRESSED_FROM_BYTES = 1024


def write(machine, *entries, session="c1", key="agent:main:main", label=None, parent=None, generation="g1"):
    """Write a whole session, and return its log."""
    path = machine.home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        node = [key, session, '{"contextTokens": 1000}', label, parent]
        database.execute("REPLACE INTO session_nodes VALUES (?, ?, ?, ?, ?)", node)
        database.execute("REPLACE INTO session_windows VALUES (?, ?, ?, NULL, NULL, NULL)", [session, key, START])
        database.execute("REPLACE INTO transcript_rewrite_watermarks VALUES (?, ?)", [session, generation])
        for seq, one in enumerate([header(machine.workspace(), session), *entries]):
            data = json.dumps(one)
            stored = [data, None] if len(data) < COMPRESSED_FROM_BYTES else [None, zstandard.compress(data.encode())]
            database.execute("REPLACE INTO transcript_events VALUES (?, ?, ?, ?)", [session, seq, *stored])
    return f"{path}#{session}"


def test_a_session_is_followed_through_growth_and_rewrites(machine):
    long_reply = "month " * 400 + "end"
    entries = [message(1, "user", "totals?"), message(2, "assistant", [text(long_reply)], usage={"input": 600})]
    log = write(machine, *entries)
    assert said_texts(machine) == ["totals?", long_reply]
    assert [(event.tokens, event.window) for event in events("openclaw", log, "pressure")] == [(600, 1000)]

    write(machine, *entries, message(3, "user", "more"), label="Ledger")
    assert said_texts(machine)[2:] == ["more"]
    assert machine.exported()[0]["title"] == "Ledger"
    write(machine, *entries, message(4, "user", "in its place"), generation="g2")
    assert said_texts(machine)[2:] == ["more", "in its place"]


def test_a_rewind_and_a_subagent_double_nothing_and_the_key_resumes_the_latest(machine):
    first = message(1, "user", "first")
    write(machine, first)
    write(machine, first, message(2, "user", "after the rewind"), session="c2")
    write(machine, message(3, "user", "a task"), session="c3", key="agent:main:subagent:x", parent="agent:main:main")
    assert said(machine) == [("c1", "user", "first"), ("c2", "user", "after the rewind")]
    assert resume_line("openclaw", "c1") is None
    assert "agent:main:main" in resume_line("openclaw", "c2")


def test_entries_written_again_on_a_new_branch_are_stored_once(machine):
    talk = [
        message(1, "user", "a"),
        message(2, "assistant", "b"),
        message(3, "user", "c"),
        message(4, "assistant", "d"),
    ]
    copies = [entry(5 + index, "message", message=one["message"]) for index, one in enumerate(talk[1:])]
    copies[0]["parentId"] = talk[0]["id"]
    write(machine, *talk, *copies, message(8, "user", "c"))
    assert said_texts(machine) == ["a", "b", "c", "d", "c"]


@pytest.mark.parametrize(
    ("logged", "fields", "stored"),
    [
        ("[Mon 2026-03-02 10:00 GMT+8] Water the fern", {}, ["Water the fern"]),
        ("[Telegram Ann id:7 2026-03-02T10:00Z] Hi\n[message_id: 9]", {}, ["Hi"]),
        ('Sender (untrusted metadata):\n```json\n{"id": 7}\n```\n\nHi', {}, ["Hi"]),
        ('Sender: ⟦openclaw:ctx⟧\n```json\n{"id": 7}\n```\n\nHi\n\nContext: ⟦openclaw:ctx⟧\nTopic', {}, ["Hi"]),
        ("[2026-03-02 10:00] error in my log", {}, ["[2026-03-02 10:00] error in my log"]),
        ("[Queued messages while agent was busy]\n\n---\nQueued #1\nOne\n\n---\nQueued #2\nTwo", {}, ["One\n\nTwo"]),
        ("[Bootstrap pending]\nRules\n\n[Mon 2026-03-02 10:00 UTC] Hello", {}, ["Hello"]),
        ("System: [2026-03-02 10:00:00 UTC] Exec failed\n\nHi\n\n[System: A permission is missing]", {}, ["Hi"]),
        ("[OpenClaw heartbeat poll]", {}, []),
        ("[cron:7 daily] Check the mail", {}, []),
        ("From a stranger", {"__openclaw": {"senderIsOwner": False}}, []),
        ("From an agent", {"provenance": {"kind": "inter_session"}}, []),
    ],
)
def test_only_what_the_owner_typed_is_a_prompt(machine, logged, fields, stored):
    write(machine, message(1, "user", logged, **fields))
    assert said_texts(machine) == stored


def test_replies_are_stored_once_and_questions_with_their_answers(machine):
    answered = {"status": "answered", "answers": {"answers": {"where": ["Staging"]}}}
    write(
        machine,
        message(0, "assistant", "HEARTBEAT_OK\n\nAll is quiet."),
        message(1, "assistant", "NO_REPLY"),
        message(2, "assistant", "[[reply_to_current]] Ready."),
        message(3, "assistant", "*Ready.*", model="delivery-mirror"),
        message(4, "assistant", "Sent with a tool.", model="delivery-mirror"),
        message(5, "assistant", [call("ask_user", questions=[{"id": "where", "question": "Where to?"}])]),
        message(6, "toolResult", [], toolCallId="call_0", toolName="ask_user", details=answered),
    )
    assert said_texts(machine) == ["Ready.", "Sent with a tool.", "Where to?", "Staging"]


def test_older_logs_are_read_and_importing_them_into_the_database_doubles_nothing(machine):
    folder = machine.home / ".openclaw/agents/main/sessions"
    first = message(1, "user", "first")
    append_records(folder / "c1.jsonl", header(machine.workspace(), "c1"), first)
    for second, (name, words) in enumerate(
        [
            ("c2.jsonl.reset.2026-03-02T10-00-00.000Z", "before a reset"),
            ("c3.jsonl", "a listed subagent"),
            ("c4.jsonl.deleted.2026-03-02T10-00-00.000Z", "[Subagent Context] an archived one"),
            ("c5.checkpoint.7.jsonl", "a checkpoint"),
            ("c6.trajectory.jsonl", "a trace"),
        ],
        start=2,
    ):
        talk = [message(second, "user", words), message(second + 10, "assistant", f"reply {second}")]
        append_records(folder / name, header(machine.workspace(), name[:2], timestamp=iso(second)), *talk)
    index = {"agent:main:main": {"sessionId": "c1", "label": "Main"}, "agent:main:subagent:x": {"sessionId": "c3"}}
    (folder / "sessions.json").write_text(json.dumps(index))
    assert said_texts(machine) == ["first", "before a reset", "reply 2"]
    assert machine.exported()[0]["title"] == "Main"
    assert "agent:main:main" in resume_line("openclaw", "c1")

    write(machine, first)
    assert said_texts(machine) == ["first", "before a reset", "reply 2"]


def test_a_log_without_a_header_belongs_where_the_agents_other_logs_do(machine):
    folder = machine.home / ".openclaw/agents/main/sessions"
    append_records(folder / "c1.jsonl", header(machine.workspace(), "c1"))
    append_records(folder / "c2.jsonl", message(1, "user", "walrus"))
    assert said(machine) == [("c2", "user", "walrus")]
    assert machine.found("walrus") == ["c2"]
