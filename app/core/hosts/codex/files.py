"""Codex's files: the logs at `sessions/YYYY/MM/DD/rollout-….jsonl[.zst]`, the archived ones, and the titles."""

import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core.hosts.reading.lines import all_lines

ARCHIVE_FOLDER = "archived_sessions"
SESSION_INDEX = "session_index.jsonl"
# A log's name holds its session's id, which is a UUID.
SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _IndexRow(Struct):
    id: str
    thread_name: str


def pick_logs(names: list[str]) -> list[str]:
    """A compressed log is passed over while its plain version is there too."""
    plain = {name for name in names if name.endswith(".jsonl")}
    compressed = [name for name in names if name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in plain]
    return [*plain, *compressed]


def session_titles(root: Path) -> dict[str, str]:
    """A session's last row in the index has its current title."""
    titles = {}
    for line in all_lines(str(root / SESSION_INDEX)):
        with suppress(ValueError, RecursionError):
            row = msgspec.json.decode(line, type=_IndexRow)
            titles[row.id] = row.thread_name
    return titles


def archived_sessions(root: Path) -> set[str]:
    folder = root / ARCHIVE_FOLDER
    if not folder.is_dir():
        return set()
    matches = [SESSION_ID.search(name) for name in os.listdir(folder)]
    return {match[0] for match in matches if match}
