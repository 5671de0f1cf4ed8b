import json
import os
import zlib

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.core import limits
from app.core.hosts import zstd_lines
from app.core.hosts.lines import LineReader, ReadPosition
from tests.support import DAY, ClaudeLog, Machine, append_records, compressed, frames_of, now, remove_folder


def packs(machine):
    files = sorted(machine.home.glob("work/*/.memory-calendar/packs/*/*"))
    return {path.name: json.loads(next(frames_of(path.read_bytes()))) for path in files}


def eventful_dsh_log(machine):
    log = machine.session()
    log.turn("用哪个端口？ password=hunter2hunter2", "8188。", pressure=0.55)
    log.user("上次那个 nginx 配置呢")
    log.result(log.call("mcp__memory__memory_search", {"query": "nginx 配置"}), '{"found":false}')
    log.result(log.call("bash", {"command": "ls -la"}), "total 0")
    log.assistant("没找到 nginx。")
    log.event("compaction/end")
    log.time += DAY // 4
    log.turn("Next day", "Fine 🙂")
    log.event("session/title", title="端口")
    return log.path


def eventful_claude_log(machine):
    log = ClaudeLog(machine, machine.workspace()).turn("first 问题", "one")
    log.add("user", "second")
    for text in ("block one", "block two"):
        log.add("assistant", [{"type": "text", "text": text}], message={"id": "reply"})
    append_records(log.path, {"type": "custom-title", "customTitle": "Named"})
    return log.path


@pytest.mark.parametrize("write", [eventful_dsh_log, eventful_claude_log])
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(cuts=st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_a_log_cut_anywhere_gives_the_same_packs(home, write, cuts):
    def start_afresh(*kept):
        for path in home.iterdir():
            if path.name not in kept:
                remove_folder(path)
        machine.workspace()

    machine = Machine(home)
    start_afresh()
    path = write(machine)
    machine.run("sync")
    whole = packs(machine)
    data = path.read_bytes()
    start_afresh(".dsh", ".claude")
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(data[: round(cut * len(data))])
        report = machine.ask("sync")
    assert (packs(machine), report["problems"]) == (whole, [])


def test_a_split_reply_is_one_message(machine):
    eventful_claude_log(machine)
    machine.run("sync")
    assert machine.texts() == ["first 问题", "one", "second", "block one\nblock two"]


def test_each_bad_log_is_named_and_the_rest_stored(machine):
    machine.talk("good")
    torn, corrupt, garbage, future, bad_line = (machine.talk(f"before {n}") for n in range(5))
    with torn.path.open("ab") as file:
        file.write(compressed(b'{"type":"user/message"}\n')[:-5])
    size = corrupt.path.stat().st_size
    corrupt.turn("lost", "after the damage")
    data = bytearray(corrupt.path.read_bytes())
    data[size + 30] ^= 0xFF
    corrupt.path.write_bytes(data)
    garbage.path.write_bytes(b"not zstd at all")
    future.path.with_name("session.v9.jsonl").write_text('{"type":"session","version":9,"id":"x"}\n')
    with bad_line.path.open("ab") as file:
        file.write(compressed(b"{oops\n" + b"[" * 100_000 + b"\n"))
    bad_line.turn("after the bad line", "fine")

    reasons = {problem["path"]: problem["reason"] for problem in machine.ask("sync")["problems"]}
    assert "incomplete" in reasons.pop(str(torn.path))
    assert "damaged data" in reasons.pop(str(corrupt.path))
    assert "not a DSH log" in reasons.pop(str(garbage.path))
    assert "format 9" in reasons.pop(str(future.path.with_name("session.v9.jsonl")))
    assert "2 bad records" in reasons.pop(str(bad_line.path))
    assert reasons == {}
    assert {"good", "before 0", "before 1", "after the damage", "after the bad line"} <= set(machine.texts())


def test_a_torn_frame_that_the_host_cuts_off_leaves_no_trace(machine):
    log = machine.talk("one")
    sound = log.path.read_bytes()
    log.user("abandoned")
    log.path.write_bytes(log.path.read_bytes()[:-2])
    machine.run("sync")
    log.path.write_bytes(sound)
    log.user("two")
    assert machine.ask("sync") == {"sessions": 1, "messages": 1, "problems": []}
    assert machine.texts() == ["one", "OK.", "two"]


def test_an_upgraded_log_is_read_once(machine):
    log = machine.talk("one")
    old = log.path.rename(log.path.with_name("session.v3.jsonl.zstd"))
    machine.run("sync")
    log.path.write_bytes(old.read_bytes())
    log.turn("two", "OK.")
    assert machine.ask("sync")["messages"] == 2
    assert machine.texts() == ["one", "OK.", "two", "OK."]


@pytest.mark.parametrize(
    "resave",
    [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n\r\n"), lambda data: data.rstrip()],
    ids=["bom", "crlf-and-blank-lines", "no-last-newline"],
)
def test_a_plain_log_as_editors_save_it(machine, resave):
    log = machine.session()
    log.user("line\u2028separator 中文")
    log.path.with_suffix("").write_bytes(resave(b"".join(frames_of(log.path.read_bytes()))))
    log.path.unlink()
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["line\u2028separator 中文"]


def test_half_an_emoji_loses_no_message(machine):
    log = ClaudeLog(machine, machine.workspace())
    log.add("user", "cut HALF here \\ud83d")
    log.path.write_bytes(log.path.read_bytes().replace(b"HALF", b"\\ud83d"))
    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["cut \ufffd here \\ud83d"]


def test_dsh_forks_and_subagents(machine):
    parent = machine.session(id="parent")
    parent.user("shared", id="m1")
    fork = machine.session(id="fork", parentSession="parent", isSeeded=True)
    for inherited in ("shared", "from the fork in between"):
        fork.user(inherited, id="m1")
        fork.event("session/end-seed", inherited=True)
    fork.user("own")
    fork.event("session/end-seed")
    machine.talk("delegated", origin="subagent", parentSession="parent")
    machine.run("sync")
    assert [(row["sessionId"], row["text"]) for row in machine.exported()] == [("parent", "shared"), ("fork", "own")]


def test_a_claude_fork_stores_only_its_own_turns(machine):
    parent = ClaudeLog(machine, machine.workspace(), "z-parent").turn("shared")
    fork = ClaudeLog(machine, machine.workspace(), "a-fork", start=now())
    append_records(fork.path, {"type": "queue-operation", "timestamp": "2999-01-01T00:00:00Z"})
    fork.path.write_bytes(fork.path.read_bytes() + parent.path.read_bytes())
    fork.add("user", "own")
    machine.run("sync")
    assert {row["text"]: row["sessionId"] for row in machine.exported()} == {
        "shared": "z-parent",
        "OK.": "z-parent",
        "own": "a-fork",
    }


def test_claude_injected_text_stays_out(machine):
    log = ClaudeLog(machine, machine.workspace())
    log.add(
        "user", [{"type": "text", "text": "<system-reminder>x</system-reminder>"}, {"type": "text", "text": "typed"}]
    )
    log.add("user", "meta", isMeta=True)
    log.add("user", "<command-name>/clear</command-name><command-args></command-args>")
    log.add("user", "<command-name>/review</command-name><command-args>a<b</command-args>")
    log.add("attachment", "", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "mid-turn"})
    log.add("assistant", "API Error", isApiErrorMessage=True)
    machine.run("sync")
    assert machine.texts() == ["typed", "/review a<b", "mid-turn"]


def test_a_record_over_the_limit_is_refused_alone(machine, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 50_000)
    log = machine.talk("before")
    log.turn(os.urandom(200_000).hex(), "after")
    assert "over the limit" in machine.ask("sync")["problems"][0]["reason"]
    assert machine.texts() == ["before", "OK.", "after"]


def test_a_decompression_bomb_is_refused(machine, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**20)
    log = machine.talk("before")
    with log.path.open("ab") as file:
        file.write(zstandard.ZstdCompressor().compress(bytes(2**26)))
    assert "far more" in machine.ask("sync")["problems"][0]["reason"]


def test_one_huge_frame_is_streamed_and_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(zstd_lines, "MAX_HELD_BYTES", 1000)
    expected = [b"%d %d" % (n, zlib.crc32(b"%d" % n)) for n in range(60_000)]
    (path := tmp_path / "log.zst").write_bytes(compressed(b"\n".join(expected) + b"\n", b"last\n"))
    got = []
    position = ReadPosition()
    readings = 0
    while batch := next(LineReader(str(path)).batches(position), None):
        got = got + batch[0]
        position = batch[1]
        readings = readings + 1
    assert (got, readings > 3) == ([*expected, b"last"], True)
