"""Shared by tests: a user's machine in a scratch home folder."""

import contextlib
import io
import json
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import zstandard

from app.cli.main import run
from app.core.hosts.dsh.writer import DshWriter

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_samples = pytest.mark.skipif(not (SHARED / "samples").is_dir(), reason="the hosts' sample files are not here")
DAY = 86_400_000


def now():
    return int(time.time() * 1000)


def use_home(monkeypatch, folder):
    """Points every system's idea of the user's folders into `folder`."""
    places = {"HOME": "", "USERPROFILE": ""}
    if sys.platform == "darwin":
        places |= {"XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_CACHE_HOME": ".cache"}
    if sys.platform == "win32":
        places |= dict.fromkeys(
            ("APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), "AppData"
        )
    for name, place in places.items():
        monkeypatch.setenv(name, str(folder / place))


def remove_folder(path):
    """Just after an index is opened, a thread of tantivy's may put a lock file into a folder that is being emptied."""
    try:
        shutil.rmtree(path)
    except OSError:
        shutil.rmtree(path)


class Machine:
    """Writes logs and runs commands, in this process, in the scratch home."""

    def __init__(self, home):
        self.home = home
        # Where commands run.
        self.current_folder = home
        self._sessions = 0

    def workspace(self, name="main"):
        path = self.home / "work" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def keep_brains_in_projects(self):
        self.run("config", "brains-in-data-folder", "false")

    def session(self, workspace="main", days_ago=1.0, id=None, start=None, **header):
        """A new DSH log. With days_ago=0 its clock stands at now, and moves a millisecond a message."""
        self._sessions += 1
        folder = self.workspace(workspace) if isinstance(workspace, str) else workspace
        start = start or now() - int(days_ago * DAY)
        log = DshWriter(self.home / ".dsh", folder, id or f"s{self._sessions}", start, **header)
        log.step = 20_000 if days_ago else 1
        return log

    def talk(self, prompt, reply="OK.", workspace="main", **options):
        log = self.session(workspace, **options)
        log.turn(prompt, reply)
        return log

    def run(self, *arguments, stdin=b"", code=0):
        """Runs the command line with no terminal; checks its exit code."""
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8")),
            contextlib.chdir(self.current_folder),
        ):
            actual = run([str(argument) for argument in arguments], lambda tray, demo: 0)
        done = SimpleNamespace(out=out.buffer.getvalue().decode(), err=err.buffer.getvalue().decode())
        assert actual == code, done.err or done.out
        return done

    def ask(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)

    def search(self, query, *arguments, workspace="main"):
        return json.loads(self.run("search", "-w", self.workspace(workspace), *arguments, "--json", "--", query).out)

    def found(self, query, *arguments, **options):
        """The sessions of a search's hits, in order; a pin's or note's id in place of one."""
        return [hit.get("sessionId") or hit["id"] for hit in self.search(query, *arguments, **options)["hits"]]

    def exported(self):
        return [json.loads(line) for line in self.run("export", "--all").out.split("\n") if line]

    def texts(self):
        return [row["text"] for row in self.exported()]

    def files_holding(self, text, exact=False):
        """Our files that hold the text, compressed or not. Hosts' logs are left out."""
        holding = []
        for path in self.home.rglob("*"):
            if path.is_file() and "memory-calendar" in str(path.relative_to(self.home)):
                data = path.read_bytes()
                if path.suffix == ".zst":
                    with contextlib.suppress(zstandard.ZstdError):
                        data = zstandard.ZstdDecompressor().decompress(data)
                if text.encode() in data or (not exact and text.lower().encode() in data.lower()):
                    holding.append(path)
        return holding


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def frames_of(data):
    """The decompressed frames of a zstd log."""
    while data:
        frame = zstandard.ZstdDecompressor().decompressobj()
        yield frame.decompress(data)
        data = frame.unused_data


def compressed(*frames):
    return b"".join(zstandard.ZstdCompressor(write_checksum=True).compress(frame) for frame in frames)


def lay_out_sample(source, target, moves):
    """Puts real files into the scratch home, with the paths in them changed by `moves`."""

    def moved(data):
        for old, new in moves.items():
            data = data.replace(old.encode(), str(new).encode())
        return data

    for path in (path for path in source.rglob("*") if path.is_file()):
        data = path.read_bytes()
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        is_zstd = path.suffix in (".zst", ".zstd")
        copy.write_bytes(compressed(*map(moved, frames_of(data))) if is_zstd else moved(data))


def append_records(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


class ClaudeLog:
    def __init__(self, machine, cwd, id="claude-1", start=None):
        self.path = machine.home / ".claude/projects/p" / f"{id}.jsonl"
        self.cwd = str(cwd)
        self.id = id
        self.time = start or now() - DAY
        self._count = 0

    def add(self, kind, content, **fields):
        self._count += 1
        self.time += 1000
        stamp = datetime.fromtimestamp(self.time / 1000, UTC).isoformat()
        message = {"content": content, **fields.pop("message", {})}
        record = {
            "type": kind,
            "uuid": f"{self.id}-{self._count}",
            "cwd": self.cwd,
            "timestamp": stamp,
            "message": message,
        }
        append_records(self.path, record | fields)

    def turn(self, prompt, reply="OK."):
        self.add("user", prompt)
        self.add("assistant", [{"type": "text", "text": reply}])
        return self
