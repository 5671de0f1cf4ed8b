"""Writes hosts' logs, and copies their real sample files into the scratch home."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard

from tests.support.clocks import DAY

SHARED = Path(__file__).resolve().parents[3] / "shared"
needs_samples = pytest.mark.skipif(not (SHARED / "samples").is_dir(), reason="the hosts' sample files are not here")


def frames_of(data):
    """Yield the decompressed frames of a zstd log."""
    while data:
        frame = zstandard.ZstdDecompressor().decompressobj()
        yield frame.decompress(data)
        data = frame.unused_data


def compressed(*frames):
    return b"".join(zstandard.ZstdCompressor(write_checksum=True).compress(frame) for frame in frames)


def lay_out_sample(source, target, moves):
    """Copy the files under `source` to `target`. `moves` maps the paths that they mention to new ones."""

    def with_moved_paths(data):
        for old, new in moves.items():
            data = data.replace(old.encode(), str(new).encode())
        return data

    files = [path for path in source.rglob("*") if path.is_file()]
    for path in files:
        data = path.read_bytes()
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in (".zst", ".zstd"):
            frames = [with_moved_paths(frame) for frame in frames_of(data)]
            copy.write_bytes(compressed(*frames))
        else:
            copy.write_bytes(with_moved_paths(data))


def append_records(path, *records):
    """Add each record to the file as a line of JSON, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


class ClaudeLog:
    """Writes the log of one Claude Code session. Without `start`, it began a day ago."""

    def __init__(self, machine, cwd, id="claude-1", start=None):
        self.path = machine.home / ".claude/projects/p" / f"{id}.jsonl"
        self.cwd = str(cwd)
        self.id = id
        self.time = start or machine.clock.now() - DAY
        self._count = 0

    def add(self, kind, content, **fields):
        self._count += 1
        self.time += 1000
        message = {"content": content, **fields.pop("message", {})}
        record = {
            "type": kind,
            "uuid": f"{self.id}-{self._count}",
            "cwd": self.cwd,
            "timestamp": datetime.fromtimestamp(self.time / 1000, UTC).isoformat(),
            "message": message,
        }
        append_records(self.path, record | fields)

    def turn(self, prompt, reply="OK."):
        self.add("user", prompt)
        self.add("assistant", [{"type": "text", "text": reply}])
        return self
