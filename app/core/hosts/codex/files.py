"""Codex's files: the logs at `sessions/YYYY/MM/DD/rollout-….jsonl[.zst]`, the archived ones, and the titles."""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core.hosts.reading.lines import all_lines

ARCHIVE_FOLDER = "archived_sessions"
# The first versions keep their logs directly in `sessions`.
LOG_FOLDERS = ("sessions/*/*/*", "sessions", ARCHIVE_FOLDER)
CONFIG_FILE = "config.toml"
SESSION_INDEX = "session_index.jsonl"
# A log's name holds its session's id, which is a UUID.
SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _IndexRow(Struct):
    id: str
    thread_name: str


def pick_logs(names: list[str]) -> list[str]:
    """Return the names that are logs. A compressed log is left out while its plain version is there too."""
    plain = {name for name in names if name.endswith(".jsonl")}
    compressed = [name for name in names if name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in plain]
    return [*plain, *compressed]


def root_of(log: str) -> Path:
    """Return Codex's root folder for a log: the parent of `sessions` or of the archive, or else the log's folder."""
    folders = Path(log).parents
    # Look no further up than the deepest layout, `sessions/YYYY/MM/DD`, reaches.
    for folder in folders[: len(LOG_FOLDERS[0].split("/"))]:
        if folder.name in ("sessions", ARCHIVE_FOLDER):
            return folder.parent
    return folders[0]


def find_logs(root: Path, session: str = "") -> list[str]:
    """Return the paths of one session's logs, or of all, with the oldest first."""
    pattern = f"*{glob.escape(session)}*.jsonl*" if session else "*.jsonl*"
    paths = []
    for folder in LOG_FOLDERS:
        paths += glob.glob(os.path.join(glob.escape(str(root)), folder, pattern))
    return sorted(paths, key=os.path.basename)


def configured_projects(root: Path) -> set[str]:
    """Return the project folders in Codex's configuration, which lists those marked as trusted or untrusted."""
    import tomllib  # slow to import, and rarely needed

    try:
        projects = tomllib.loads((root / CONFIG_FILE).read_text("utf-8")).get("projects")
    except (OSError, ValueError):
        return set()
    return set(projects) if isinstance(projects, dict) else set()


def session_titles(root: Path) -> dict[str, str]:
    """Return the titles by session id. A session's last row in the index has its current title."""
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
