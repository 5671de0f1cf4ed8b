"""Logs and exports that are huge, malformed or damaged."""

import json
import os
import sys
import tracemalloc

import pytest
import zstandard

from app.core import limits
from app.core.hosts.base import UnreadableLog
from app.core.hosts.exports import files
from app.core.hosts.reading.lines import LineReader, ReadPosition, all_lines
from tests.support import ClaudeLog, compressed


def test_a_flood_of_tiny_lines_is_refused_before_it_fills_memory(tmp_path):
    path = tmp_path / "log.zst"
    path.write_bytes(compressed(b"{}\n" * 2_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableLog, match="far more than any real log"):
            next(all_lines(str(path)))
        _current_bytes, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 30 * 2**20


@pytest.fixture
def limit_of_5000_chars(monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATION_CHARS", 5000)
    monkeypatch.setattr(files, "READ_CHARS", 1024)


def write_export(machine, chars):
    """An export of one conversation, whose only message has this length."""
    message = {"uuid": "m", "sender": "human", "text": "x" * chars}
    path = machine.home / "chats.json"
    path.write_text(json.dumps([{"uuid": "c", "chat_messages": [message]}]))
    return path


def test_a_conversation_just_under_the_limit_is_imported(machine, limit_of_5000_chars):
    export = write_export(machine, chars=4800)
    assert "over the limit" not in machine.run("import", export).err
    assert len(machine.texts()) == 1


def test_a_conversation_just_over_the_limit_is_refused(machine, limit_of_5000_chars):
    export = write_export(machine, chars=5100)
    assert "over the limit" in machine.run("import", export, code=1).err
    assert machine.texts() == []


def test_deep_nesting_in_a_hosts_side_file_stops_nothing(machine):
    machine.talk("kept")
    for name in (".dsh/storages/workspace.json", ".codex/session_index.jsonl"):
        path = machine.home / name
        path.parent.mkdir()
        path.write_text('{"a":' + "[" * 100_000 + "\n")
    assert machine.ask("sync")["messages"] == 2


def test_hundreds_of_subagent_logs_do_not_hide_the_main_session(machine):
    main_log = ClaudeLog(machine, machine.workspace()).turn("where is the quokka")
    subagents_folder = main_log.path.with_suffix("") / "subagents"
    for number in range(200):
        subagent_log = ClaudeLog(machine, machine.workspace(), id=f"agent-{number}")
        # Half of the logs lie in the session's own folder, and the others beside its log.
        if number % 2 == 0:
            subagent_log.path = subagents_folder / subagent_log.path.name
        subagent_log.add("user", "quokka quokka", isSidechain=True)
    machine.run("sync")
    assert machine.found("quokka") == ["claude-1"]


def test_a_broken_log_is_not_read_again_while_it_stays_the_same(machine, monkeypatch):
    machine.talk("kept")
    machine.talk("broken").path.write_bytes(b"no log at all")
    torn_frame = compressed(b'{"type": "turn/end"}\n')[:-5]
    with machine.talk("torn").path.open("ab") as file:
        file.write(torn_frame)
    assert len(machine.ask("sync")["problems"]) == 2

    monkeypatch.setattr(LineReader, "batches", lambda *_arguments: pytest.fail("read again"))
    assert len(machine.ask("status")["problems"]) == 2


def test_a_torn_frame_that_seems_to_hold_another_still_waits(tmp_path):
    line = b"before " + zstandard.FRAME_HEADER + b" after"
    path = tmp_path / "log.zst"
    path.write_bytes(compressed(line)[:-6])
    reader = LineReader(str(path))
    assert list(reader.batches(ReadPosition())) == []
    assert reader.torn is True
    assert reader.faults == []


@pytest.mark.parametrize(("count", "reasons"), [(150_000.0, ["70"]), (None, []), ("n/a", [])])
def test_an_odd_token_count_costs_no_message(machine, count, reasons):
    ClaudeLog(machine, machine.workspace()).add("assistant", "one", message={"usage": {"input_tokens": count}})
    machine.session(days_ago=0.5).event("assistant/message", message={"content": "two"}, usage={"outputTokens": count})
    machine.session(days_ago=0.4).event("assistant/message", message={"content": "three"}, usage=count)
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["one", "two", "three"]
    checkpoints = machine.ask("checkpoints", "--all")["checkpoints"]
    assert [checkpoint["reason"] for checkpoint in checkpoints] == reasons


@pytest.mark.parametrize("name", [".claude/projects/p/s.jsonl", ".codex/archived_sessions/s.jsonl"])
def test_a_log_that_a_power_cut_filled_with_zeros_is_named(machine, name):
    path = machine.home / name
    path.parent.mkdir(parents=True)
    path.write_bytes(bytes(4096))
    problems = machine.ask("sync")["problems"]
    assert [problem["path"] for problem in problems] == [str(path)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_log_whose_name_is_not_utf8_stops_nothing(machine):
    machine.talk("kept")
    log = ClaudeLog(machine, machine.workspace(), id="plain").turn("odd")
    gbk_name = os.fsdecode("副本.jsonl".encode("gbk"))
    log.path.rename(log.path.with_name(gbk_name))
    assert len(machine.ask("sync")["problems"]) == 1
    assert machine.texts() == ["kept", "OK."]
