"""Recognises a session that began after a silence, although a clock that was set back dates it before the end.

Its log was not there when the silence ended. Neither was a log that is copied or moved in later, which may hold talk
from the silence. The file system tells the two apart: only the new log was made in place at the time that it states.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from app.core.hosts.storage import log_file
from app.core.recording.routing import SessionStart
from app.core.recording.silences.coverage import covers
from app.core.store.silences.notes import EndNote, session_key
from app.core.store.store import Store
from app.core.store.workspaces import Silence, Workspace
from app.core.system.birth_time import birth_time_ns

# A host may create a log's file this long before the time of its first record.
MAX_HEAD_START_MS = 60_000

_NS_PER_MS = 10**6


def note_new_sessions(store: Store, sessions: list[tuple[SessionStart, Workspace]]) -> None:
    """Save which of these sessions began after which silences. Call this before they get their routes."""
    keys_by_end: dict[int, list[str]] = {}
    for session, workspace in sessions:
        for silence in silences_before(store, session, workspace):
            keys_by_end.setdefault(silence.end or 0, []).append(session_key(session.host.host, session.header))
    for end, keys in keys_by_end.items():
        store.decisions.silences.keep(EndNote(end=end, sessions=keys))


def silences_before(store: Store, session: SessionStart, workspace: Workspace) -> Iterator[Silence]:
    """Yield the silences that had ended when the session began, although its date says otherwise.

    This is decided once, when the session is first seen, so there are none for a session that has a route.
    """
    if not workspace.silences or store.decisions.routes.workspace_id(*session.route_to("").key):
        return
    if session.header.moved:  # Its log is older than it, and may have held it unnoticed.
        return
    host = session.host.host
    notes = store.decisions.silences
    for silence in notes.for_session(workspace, host, session.header).silences:
        if silence.end is None or not _is_made_before(store, session, silence.end):
            continue
        if any(covers(note.coverage, store.folders.home, host, session.log_path) for note in notes.of_end(silence)):
            yield silence


def _is_made_before(store: Store, session: SessionStart, end: int) -> bool:
    """Whether the log came to its place while the clock showed a time before `end`, and not before the session."""
    if store.clock.now() <= end:
        return True
    if log_file(session.log_path) != session.log_path:  # A database's file tells nothing about one session.
        return False
    arrival = arrival_time(session.log_path, store.folders.home)
    return arrival is not None and session.header.started - MAX_HEAD_START_MS <= arrival <= end


def arrival_time(file: str, home: Path) -> int | None:
    """When a file was created at its path, or it or a folder above it was moved there. None if it is gone."""
    folders = [folder for folder in Path(file).parents if not home.is_relative_to(folder)]
    try:
        return max(_arrival_ns(str(path)) for path in [file, *folders]) // _NS_PER_MS
    except OSError:
        return None


def _arrival_ns(path: str) -> int:
    status = os.stat(path)
    born_ns = birth_time_ns(path, status)
    # Writing sets both times, and moving only the first.
    may_have_moved = status.st_ctime_ns != status.st_mtime_ns
    return status.st_ctime_ns if may_have_moved or not born_ns else born_ns
