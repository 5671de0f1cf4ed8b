"""Lists by id what a workspace's logs hold when a silence starts, and what they have gained when it ends.

The first list is a `StartNote`. The second is a tombstone, so those events stay out of memory even if the clock is
changed or the cache is rebuilt.
"""

import os
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

import msgspec

from app.core.errors import Problem
from app.core.hosts import HOSTS, id_scope
from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.reading.reader import LogReader
from app.core.hosts.storage import log_file
from app.core.recording.consent import all_session_logs
from app.core.recording.log_import import LogState, is_listed
from app.core.recording.packing.event_filter import MESSAGE_KINDS
from app.core.recording.routing import read_sessions
from app.core.recording.scanner import LogFile, LogScanner
from app.core.recording.silences.coverage import covers, present_coverage
from app.core.recording.silences.subagent_calls import waiting_calls
from app.core.records import Tombstone
from app.core.store.catalog import Catalog
from app.core.store.catalog.logs import LogRow, LogStatus
from app.core.store.catalog.messages import message_key
from app.core.store.silences.notes import EndNote, StartNote, session_key
from app.core.store.store import Store
from app.core.store.tombstones import title_key
from app.core.store.workspaces import Silence, Workspace
from app.core.system import files

# Tells whether an event of a log is known to come from before the silence.
_IsEarlier = Callable[[LogRow, LogEvent], bool]


class FoundLogs(NamedTuple):
    """A workspace's logs."""

    logs: list[LogRow]
    # The files and folders that could not be read, and so may hold more of them.
    unread: list[str]


def routed_logs(catalog: Catalog, workspace: Workspace, scanner: LogScanner) -> FoundLogs | None:
    """Return the workspace's logs after a catch-up that has routed every log that `scanner` found.

    Returns None if a session has moved to another folder since it was routed, which only storing it would notice.
    """
    statuses = catalog.logs.statuses()
    for log in scanner.logs.values():
        status = statuses.get(log.path)
        if status and status.brain and not status.stamp.startswith(log.stamp) and _has_new_part(log, status):
            return None
    unread = [problem.path for problem in scanner.problems] + catalog.problems.paths_outside_brains()
    return FoundLogs(catalog.logs.of_brain(workspace.id), unread)


def _has_new_part(log: LogFile, status: LogStatus) -> bool:
    sessions = read_sessions(log)
    known_parts = status.parts.split("\n")
    return not isinstance(sessions, Problem) and any(part.log_path not in known_parts for part in sessions[1:])


def search_logs(store: Store, workspace: Workspace) -> FoundLogs:
    """Find the workspace's logs by reading the start of every log. This works while recording is off too."""
    problems: list[Problem] = []
    with store.pretending():
        session_logs = all_session_logs(store, problems)
    logs = {log.path: log for log in store.catalog.logs.of_brain(workspace.id)}
    for session, destination in session_logs:
        if destination.workspace.id == workspace.id:
            logs.setdefault(session.log_path, session.row_in(workspace.id))
    return FoundLogs(list(logs.values()), [problem.path for problem in problems])


def list_waiting(store: Store, workspace: Workspace, found: FoundLogs, *, start: int, start_ns: int) -> set[str]:
    """Save a note of what the logs held when the silence started, and return the keys in it.

    `start_ns` is that moment by the clock that dates files. Reading takes time, in which talk may go on.
    """

    def is_earlier(log: LogRow, event: LogEvent) -> bool:
        is_dated_since = start <= event.time <= store.clock.now() or not event.time
        return not (is_dated_since and _may_have_changed(log, start_ns))

    return _note_earlier_events(store, workspace, found, is_earlier)


def list_newly_visible(store: Store, workspace: Workspace, found: FoundLogs) -> None:
    """Add to the open silence's notes the logs in places that they do not cover, such as an added folder of logs."""
    notes = store.decisions.silences.of_start(workspace)
    home = store.folders.home
    logs = [log for log in found.logs if not any(covers(note.coverage, home, log.host, log.path) for note in notes)]
    if notes:
        list_by_dates(store, workspace, found._replace(logs=logs))


def list_by_dates(store: Store, workspace: Workspace, found: FoundLogs) -> None:
    """Add to the open silence's notes the earlier talk in logs that were out of sight when it started.

    Only their dates can tell which that is. While the clock is behind the start, none counts as earlier.
    """
    silence = workspace.open_silence
    if silence:
        start = silence.start if silence.start <= store.clock.now() else 0
        _note_earlier_events(store, workspace, found, lambda _log, event: event.time < start)


def _note_earlier_events(store: Store, workspace: Workspace, found: FoundLogs, is_earlier: _IsEarlier) -> set[str]:
    """Save a note with each log's events up to the first that is not earlier, and return their keys."""
    keys: set[str] = set()
    unread = list(found.unread)
    for log in found.logs:
        try:
            keys.update(_earlier_keys(log, is_earlier))
        except FileNotFoundError:
            continue
        except (OSError, UnreadableLog):
            unread.append(log.path)
    keys.update(key for key, log, call in waiting_calls(store.catalog, found.logs) if is_earlier(log, call))
    note = StartNote(workspace=workspace.id, ids=sorted(keys), coverage=present_coverage(store, unread))
    store.decisions.silences.keep(note)
    return keys


def _earlier_keys(log: LogRow, is_earlier: _IsEarlier) -> Iterator[str]:
    scope = id_scope(log.host, log.session)
    if last_id := _state_of(log).last_id:
        yield scope + last_id
    if _is_stored_whole(log):
        return
    for event in _reader_of(log).events():
        if not is_listed(event):
            continue
        if not is_earlier(log, event):
            return
        yield scope + event.id


def list_passed_over(store: Store, workspace: Workspace, found: FoundLogs, end: int) -> bool:
    """Save a tombstone for the events of the silence that ends now, and a note of the sessions that it accounts for.

    Returns whether every log could be read. The caller holds the writing lock.
    """
    silence = workspace.open_silence
    if not silence:
        return False
    list_newly_visible(store, workspace, found)
    start_keys = {key for note in store.decisions.silences.of_start(workspace) for key in note.ids}
    keys: list[str] = []
    sessions = set()
    unread = []
    for log in found.logs:
        try:
            if not _is_stored_whole(log):
                keys += _LogInSilence(store.catalog, log, silence, start_keys, end).keys()
            sessions.add(session_key(log.host, log.header))
        except FileNotFoundError:
            continue
        except (OSError, UnreadableLog):
            unread.append(log)
    for key, _log, call in waiting_calls(store.catalog, found.logs):
        if key not in start_keys and (_ignores_times(silence, end) or call.time >= silence.start):
            keys.append(key)
    if keys:
        tombstone = Tombstone(time=end, ids=list(dict.fromkeys(keys)))
        store.decisions.keep(tombstone.file, tombstone)
    sessions -= {session_key(log.host, log.header) for log in unread}
    coverage = present_coverage(store, found.unread + [log.path for log in unread])
    store.decisions.silences.keep(EndNote(end=end, sessions=sorted(sessions), coverage=coverage))
    return not unread


class _LogInSilence:
    """Tells which events one log has gained during a silence."""

    def __init__(self, catalog: Catalog, log: LogRow, silence: Silence, start_keys: Set[str], end: int) -> None:
        self._catalog = catalog
        self._log = log
        self._scope = id_scope(log.host, log.session)
        self._start = silence.start
        self._start_keys = start_keys
        self._ignores_times = _ignores_times(silence, end)

    def keys(self) -> list[str]:
        reader = _reader_of(self._log)
        keys: list[str] = []
        # The keys of the events since the latest message. They are from the silence unless an earlier event follows.
        trailing_keys: list[str] = []
        # Whether the reading is known to have passed all that the log held at the start.
        is_past_start = self._ignores_times and reader.resumed
        follows_silent_message = False
        for event in reader.events():
            if event.kind == "usage":
                continue
            is_message = event.kind in MESSAGE_KINDS
            is_noted = self._scope + event.id in self._start_keys
            if is_noted or (is_message and self._is_earlier(event)):
                trailing_keys = []
                is_past_start = is_noted and self._ignores_times
                follows_silent_message = False
            elif is_message or follows_silent_message:
                keys += trailing_keys + self._keys_of(event)
                trailing_keys = []
                follows_silent_message = True
            elif (is_past_start and event.id) or event.time >= self._start:
                trailing_keys += self._keys_of(event)
        return keys + trailing_keys

    def _is_earlier(self, message: LogEvent) -> bool:
        if not self._ignores_times and message.time < self._start:
            return True
        keys = [message_key(self._log.brain, self._scope + id) for id in (message.id, message.alias) if id]
        return bool(self._catalog.messages.packs_holding(keys))

    def _keys_of(self, event: LogEvent) -> list[str]:
        keys = [self._scope + event.id] if event.id else []
        if event.kind == "title" or event.kind in MESSAGE_KINDS:  # Any later title may retell what was said.
            keys.append(title_key(self._log.host, self._log.session))
        return keys


def _ignores_times(silence: Silence, end: int) -> bool:
    """Whether every message that is neither stored nor in a start note counts as said in the silence.

    That is also assumed if the clock was set back, because times then cannot tell.
    """
    return silence.caught_up or end < silence.start


def _state_of(log: LogRow) -> LogState:
    return msgspec.json.decode(log.state, type=LogState) if log.state else LogState()


def _reader_of(log: LogRow) -> LogReader:
    """Return a reader for what is not stored yet, or for the whole log if the cache does not tell what that is."""
    return LogReader(HOSTS[log.host], log.path, log.header, _state_of(log).bookmark, detail=True)


def _is_stored_whole(log: LogRow) -> bool:
    """Whether the log has not changed since it was read to its end. Raises `OSError` if it is missing.

    Only a log that is a single file has that file's stamp, so this is false for any other.
    """
    return files.stamp_of(os.stat(log_file(log.path))) == log.stamp


def _may_have_changed(log: LogRow, since_ns: int) -> bool:
    file = log_file(log.path)
    if file == log.path:  # A database's changes may be in another file.
        with suppress(OSError):
            return os.stat(file).st_mtime_ns >= since_ns
    return True
