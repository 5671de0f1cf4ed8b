"""Reading OpenCode's database and its older files."""

from unittest.mock import patch

import pytest

from app.core.hosts import tool_calls
from app.core.hosts.opencode.database import OpenCodeDatabaseParser
from tests.core.hosts.opencode.logs import FileSession, Session, text, tool
from tests.core.hosts.stored import events, resume_line, said, said_texts

both_storages = pytest.mark.parametrize("new_session", [Session, FileSession])


@both_storages
def test_only_speech_is_stored_and_the_rest_is_detail(machine, new_session):
    session = new_session(machine)
    session.prompt(1, text("Fix it"), text("FILE CONTENT", synthetic=True))
    tokens = {"input": 100, "output": 9, "cache": {"read": 20, "write": 3}}
    command = tool("bash", input={"command": "ls"}, output="a.txt")
    session.reply(2, {"type": "reasoning", "text": "Hmm"}, text("On it."), command, tokens=tokens, modelID="m")
    search = tool("memory-calendar_memory_search", input={"query": "port"})
    session.reply(3, tool("edit", input={"filePath": "a.txt"}), search, {"type": "poem", "text": "Roses"})
    session.prompt(4, {"type": "compaction", "overflow": True})
    session.reply(5, text("SUMMARY"), summary=True)
    session.prompt(6, text("Fix it"))
    session.prompt(7, text("Fix it"))

    assert said_texts(machine) == ["Fix it", "On it.", "Fix it"]
    assert machine.exported()[0]["title"] == "Fix it"
    calls = events("opencode", session.log, "tool-call")
    assert [tool_calls.actions(call) for call in calls] == [[("command", "ls")], [("edit", "a.txt")], []]
    assert tool_calls.searched_words(calls[2]) == "port"
    details = events("opencode", session.log, "other", "reasoning", "compaction")
    assert [event.text for event in details] == ["FILE CONTENT", "Hmm", ""]
    signals = events("opencode", session.log, "pressure", "unknown")
    assert [(event.name, event.tokens) for event in signals] == [("m", 123), ("part/poem", 0)]
    assert resume_line("opencode", "ses_1").endswith("opencode -s ses_1")


@both_storages
def test_forks_and_subagents_double_nothing(machine, new_session):
    new_session(machine, title="Bees").prompt(1, text("shared"))
    fork = new_session(machine, "ses_2", second=5, title="Renamed fork")
    fork.prompt(1, text("shared"))
    fork.prompt(6, text("forked"))
    new_session(machine, "ses_3", parent="ses_1").prompt(7, text("a task"))
    assert said(machine) == [("ses_1", "user", "shared"), ("ses_2", "user", "forked")]
    assert [row["title"] for row in machine.exported()] == ["Bees", "Renamed fork"]


def test_answers_refusals_and_plans_are_kept(machine):
    session = Session(machine)
    question = tool("question", input={"questions": [{"question": "Which queue?"}]}, metadata={"answers": [["NATS"]]})
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Not there"
    plan = tool("write", input={"filePath": "/p/.opencode/plans/1.md", "content": "# Move to NATS"})
    session.reply(1, question, tool("bash", "error", error=refusal), tool("bash", "error", error="No such file"), plan)
    assert [row[1:] for row in said(machine)] == [
        ("assistant", "Which queue?"),
        ("user", "NATS"),
        ("user", "Not there"),
        ("assistant", "# Move to NATS"),
    ]


def test_a_reply_waits_until_it_is_complete_and_only_it_is_read_again(machine):
    session = Session(machine)
    session.prompt(1, text("Which port?"))
    session.reply(2, text("The port"), is_done=False)
    assert said_texts(machine) == ["Which port?"]
    session.reply(2, text("The port is 8188."))
    with patch.object(OpenCodeDatabaseParser, "query_record", wraps=OpenCodeDatabaseParser.query_record) as query:
        assert said_texts(machine) == ["Which port?", "The port is 8188."]
    assert query.call_count == 1


def test_a_reply_that_was_cut_off_is_stored_when_the_session_goes_on(machine):
    session = Session(machine)
    session.reply(1, text("The port"), is_done=False)
    assert said_texts(machine) == []
    session.prompt(2, text("Go on"))
    assert said_texts(machine) == ["The port", "Go on"]


def test_undoing_renaming_and_deleting(machine):
    session = Session(machine)
    session.prompt(1, text("first"))
    session.prompt(2, text("undone"))
    machine.run("sync")
    session.execute("DELETE FROM message WHERE id LIKE '%997'")
    session.prompt(3, text("instead"))
    session.execute("UPDATE session SET title = 'Named'")
    assert said_texts(machine) == ["first", "undone", "instead"]
    assert machine.exported()[0]["title"] == "Named"
    session.execute("DELETE FROM session")
    assert said_texts(machine) == ["first", "undone", "instead"]
    assert resume_line("opencode", "ses_1") is None


def test_migrating_the_files_into_the_database_doubles_nothing(machine):
    for new_session, title in [(FileSession, "Old"), (Session, "New")]:
        new_session(machine, title=title).prompt(1, text("once"))
        assert said_texts(machine) == ["once"]
        assert machine.exported()[0]["title"] == title


@pytest.mark.parametrize("is_followed", [False, True])
def test_talk_after_a_move_is_stored_where_it_took_place(machine, is_followed):
    session = Session(machine)
    stays = [(1, "main"), (3, "other"), (5, "main"), (7, "other")]
    for second, name in stays:
        session.folder = str(machine.workspace(name))
        session.execute("UPDATE session SET directory = ?", session.folder)
        for write, offset in [(session.prompt, 0), (session.reply, 1)]:
            write(second + offset, text(f"{name} {second + offset}"))
            if is_followed:
                machine.run("sync")
    machine.run("sync")
    session.reply(2, text("main 2"))  # so that all is read again
    machine.run("sync")
    stored = sorted((row["text"], row["workspace"]) for row in machine.exported())
    expected = [
        (f"{name} {second + offset}", str(machine.workspace(name))) for second, name in stays for offset in (0, 1)
    ]
    assert stored == sorted(expected)
    assert resume_line("opencode", "ses_1")


def test_a_bad_row_and_a_newer_format_are_reported(machine):
    session = Session(machine)
    session.prompt(1, text("damaged"))
    session.execute("UPDATE message SET data = '{oops'")
    session.prompt(2, text("kept"))
    newer = Session(machine, "ses_2")
    newer.execute("CREATE TABLE session_message AS SELECT 'ses_2' AS session_id, 'user' AS type")
    reasons = {problem["path"]: problem["reason"] for problem in machine.ask("sync")["problems"]}
    assert "1 bad record" in reasons[session.log]
    assert "newer format" in reasons[newer.log]
    assert machine.texts() == ["kept"]
