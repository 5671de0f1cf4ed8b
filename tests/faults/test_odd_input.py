import json
import os
import sys
import tracemalloc

import pytest
import zstandard

from app.core import limits
from app.core.hosts.base import UnreadableLog
from app.core.hosts.exports import files
from app.core.hosts.lines import LineReader, ReadPosition, all_lines
from tests.support import ClaudeLog, compressed


def test_a_flood_of_tiny_lines_is_refused_before_it_is_held(tmp_path):
    (tmp_path / "log.zst").write_bytes(compressed(b"{}\n" * 2_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableLog, match="far more than any real log"):
            next(all_lines(str(tmp_path / "log.zst")))
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("size", "code"), [(4800, 0), (5100, 1)])
def test_the_limit_on_a_conversation_is_exact(machine, monkeypatch, size, code):
    monkeypatch.setattr(limits, "CONVERSATION_CHARS", 5000)
    monkeypatch.setattr(files, "READ_CHARS", 1024)
    chat = {"uuid": "c", "chat_messages": [{"uuid": "m", "sender": "human", "text": "x" * size}]}
    (machine.home / "chats.json").write_text(json.dumps([chat]))
    assert ("over the limit" in machine.run("import", "chats.json", code=code).err) == bool(code)
    assert len(machine.texts()) == 1 - code


def test_deep_nesting_in_a_hosts_side_file_stops_nothing(machine):
    machine.talk("kept")
    for name in (".dsh/storages/workspace.json", ".codex/session_index.jsonl"):
        (machine.home / name).parent.mkdir()
        (machine.home / name).write_text('{"a":' + "[" * 100_000 + "\n")
    assert machine.ask("sync")["messages"] == 2


def test_hundreds_of_subagent_logs_bury_nothing(machine):
    main = ClaudeLog(machine, machine.workspace()).turn("where is the quokka")
    for number in range(200):
        side = ClaudeLog(machine, machine.workspace(), f"agent-{number}")
        side.path = side.path if number % 2 else main.path.with_suffix("") / "subagents" / side.path.name
        side.add("user", "quokka quokka", isSidechain=True)
    machine.run("sync")
    assert machine.found("quokka") == ["claude-1"]


def test_a_broken_log_is_not_read_again_while_it_stays_the_same(machine, monkeypatch):
    machine.talk("kept")
    machine.talk("broken").path.write_bytes(b"no log at all")
    with machine.talk("torn").path.open("ab") as file:
        file.write(compressed(b'{"type": "turn/end"}\n')[:-5])
    assert len(machine.ask("sync")["problems"]) == 2
    monkeypatch.setattr("app.core.hosts.lines.LineReader.batches", lambda *_arguments: pytest.fail("read again"))
    assert len(machine.ask("status")["problems"]) == 2


def test_a_torn_frame_that_seems_to_hold_another_still_waits(tmp_path):
    line = b"before " + zstandard.FRAME_HEADER + b" after"
    path = tmp_path / "log.zst"
    path.write_bytes(compressed(line)[:-6])
    reader = LineReader(str(path))
    assert (list(reader.batches(ReadPosition())), reader.torn, reader.faults) == ([], True, [])


@pytest.mark.parametrize(("count", "reasons"), [(150_000.0, ["70"]), (None, []), ("n/a", [])])
def test_an_odd_token_count_costs_no_message(machine, count, reasons):
    ClaudeLog(machine, machine.workspace()).add("assistant", "one", message={"usage": {"input_tokens": count}})
    machine.session(days_ago=0.5).event("assistant/message", message={"content": "two"}, usage={"outputTokens": count})
    machine.session(days_ago=0.4).event("assistant/message", message={"content": "three"}, usage=count)
    assert (machine.ask("sync")["problems"], machine.texts()) == ([], ["one", "two", "three"])
    assert [made["reason"] for made in machine.ask("checkpoints", "--all")["checkpoints"]] == reasons


@pytest.mark.parametrize("name", [".claude/projects/p/s.jsonl", ".codex/archived_sessions/s.jsonl"])
def test_a_log_that_a_power_cut_filled_with_zeros_is_named(machine, name):
    (machine.home / name).parent.mkdir(parents=True)
    (machine.home / name).write_bytes(bytes(4096))
    assert [problem["path"] for problem in machine.ask("sync")["problems"]] == [str(machine.home / name)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_log_whose_name_is_not_utf8_stops_nothing(machine):
    machine.talk("kept")
    ClaudeLog(machine, machine.workspace(), "plain").turn("odd").path.rename(
        machine.home / ".claude/projects/p" / os.fsdecode("副本.jsonl".encode("gbk"))
    )
    assert (len(machine.ask("sync")["problems"]), machine.texts()) == (1, ["kept", "OK."])
