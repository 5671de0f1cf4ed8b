"""Reading compressed logs: torn frames, huge frames, and the limits on size."""

import os
import zlib

import zstandard

from app.core import limits
from app.core.hosts.reading import zstd_lines
from app.core.hosts.reading.lines import LineReader, ReadPosition
from tests.support import compressed


def test_a_torn_frame_that_the_host_cuts_off_leaves_no_trace(machine):
    log = machine.talk("one")
    sound_data = log.path.read_bytes()
    log.user("abandoned")
    log.path.write_bytes(log.path.read_bytes()[:-2])
    machine.run("sync")

    log.path.write_bytes(sound_data)
    log.user("two")

    assert machine.ask("sync") == {"sessions": 1, "messages": 1, "problems": []}
    assert machine.texts() == ["one", "OK.", "two"]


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
    # The checksums keep the lines from compressing to almost nothing.
    frame_lines = [b"%d %d" % (number, zlib.crc32(b"%d" % number)) for number in range(60_000)]
    path = tmp_path / "log.zst"
    path.write_bytes(compressed(b"\n".join(frame_lines) + b"\n", b"last\n"))

    lines_read = []
    batch_count = 0
    position = ReadPosition()
    # Each batch is read by a new reader, which knows only the position.
    while batch := next(LineReader(str(path)).batches(position), None):
        lines, position = batch
        lines_read += lines
        batch_count += 1

    assert lines_read == [*frame_lines, b"last"]
    assert batch_count > 3
