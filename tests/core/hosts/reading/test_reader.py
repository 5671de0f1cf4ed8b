"""Reading logs that grow, are damaged, or were saved in odd ways."""

import codecs
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import DAY, ClaudeLog, Machine, append_records, compressed, frames_of, remove_folder

HOST_FOLDERS = (".dsh", ".claude")


def stored_packs(machine):
    paths = sorted(machine.home.rglob("packs/*/*"))
    return {path.name: json.loads(next(frames_of(path.read_bytes()))) for path in paths}


def empty_home(machine, keep=()):
    for path in machine.home.iterdir():
        if path.name not in keep:
            remove_folder(path)
    machine.workspace()


def append_bytes(path, data):
    with path.open("ab") as file:
        file.write(data)


def write_varied_dsh_log(machine):
    log = machine.session()
    log.turn("用哪个端口？ password=hunter2hunter2", "8188。", pressure=0.55)
    log.user("上次那个 nginx 配置呢")
    search = log.call("mcp__memory__memory_search", {"query": "nginx 配置"})
    log.result(search, '{"found":false}')
    command = log.call("bash", {"command": "ls -la"})
    log.result(command, "total 0")
    log.assistant("没找到 nginx。")
    log.event("compaction/end")
    log.time += DAY // 4
    log.turn("Next day", "Fine 🙂")
    log.event("session/title", title="端口")
    return log.path


def write_varied_claude_log(machine):
    log = ClaudeLog(machine, machine.workspace())
    log.turn("first 问题", "one")
    log.add("user", "second")
    for text in ("block one", "block two"):
        log.add("assistant", [{"type": "text", "text": text}], message={"id": "reply"})
    append_records(log.path, {"type": "custom-title", "customTitle": "Named"})
    return log.path


@pytest.mark.parametrize("write_log", [write_varied_dsh_log, write_varied_claude_log])
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(fractions=st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_a_log_read_in_parts_gives_the_same_packs_as_read_at_once(home, write_log, fractions):
    machine = Machine(home)
    empty_home(machine)  # Hypothesis runs all examples in the same home.
    path = write_log(machine)
    data = path.read_bytes()
    machine.run("sync")
    packs_read_at_once = stored_packs(machine)
    assert packs_read_at_once

    empty_home(machine, keep=HOST_FOLDERS)
    for fraction in [*sorted(fractions), 1]:
        path.write_bytes(data[: round(fraction * len(data))])
        report = machine.ask("sync")

    assert stored_packs(machine) == packs_read_at_once
    assert report["problems"] == []


def test_each_bad_log_is_named_and_the_rest_is_stored(machine):
    machine.talk("good")

    torn = machine.talk("before the torn frame")
    append_bytes(torn.path, compressed(b'{"type":"user/message"}\n')[:-5])

    corrupt = machine.talk("before the damage")
    sound_size = corrupt.path.stat().st_size
    corrupt.turn("lost", "after the damage")
    data = bytearray(corrupt.path.read_bytes())
    data[sound_size + 30] ^= 0xFF
    corrupt.path.write_bytes(data)

    garbage = machine.talk("overwritten")
    garbage.path.write_bytes(b"not zstd at all")

    too_new_path = machine.talk("before the upgrade").path.with_name("session.v9.jsonl")
    too_new_path.write_text('{"type":"session","version":9,"id":"x"}\n')

    bad_lines = machine.talk("before the bad lines")
    append_bytes(bad_lines.path, compressed(b"{oops\n" + b"[" * 100_000 + b"\n"))
    bad_lines.turn("after the bad lines", "fine")

    reasons = {problem["path"]: problem["reason"] for problem in machine.ask("sync")["problems"]}
    assert "incomplete" in reasons.pop(str(torn.path))
    assert "damaged data" in reasons.pop(str(corrupt.path))
    assert "not a DSH log" in reasons.pop(str(garbage.path))
    assert "format 9" in reasons.pop(str(too_new_path))
    assert "2 bad records" in reasons.pop(str(bad_lines.path))
    assert reasons == {}
    readable = {"good", "before the torn frame", "before the damage", "after the damage", "after the bad lines"}
    assert readable <= set(machine.texts())


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda data: codecs.BOM_UTF8 + data, id="bom"),
        pytest.param(lambda data: data.replace(b"\n", b"\r\n\r\n"), id="crlf-and-blank-lines"),
        pytest.param(lambda data: data.rstrip(), id="no-last-newline"),
    ],
)
def test_a_plain_log_is_read_however_an_editor_saved_it(machine, resave):
    log = machine.session()
    log.user("line\u2028separator 中文")
    plain_text = b"".join(frames_of(log.path.read_bytes()))
    log.path.with_suffix("").write_bytes(resave(plain_text))
    log.path.unlink()

    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["line\u2028separator 中文"]


def test_half_an_emoji_loses_no_message(machine):
    log = ClaudeLog(machine, machine.workspace())
    # The message also has the escape as literal text, which must stay.
    log.add("user", "cut HALF here \\ud83d")
    log.path.write_bytes(log.path.read_bytes().replace(b"HALF", b"\\ud83d"))

    assert machine.ask("sync")["problems"] == []
    assert machine.texts() == ["cut \ufffd here \\ud83d"]
