"""Answers the questions of a host's caller rule: finds sessions' logs, and the workspaces that they belong to."""

import heapq
import os
from collections.abc import Collection, Iterable

from msgspec import Struct

from app.core.callers.open_calls import OpenCalls
from app.core.errors import UserError
from app.core.hosts.base import Host, LogHeader, UnreadableLog
from app.core.hosts.caller_rule import FILE_TIME_SLACK_MS, UNKNOWN, Log, Lookup, OpenCall, Request
from app.core.hosts.reading.moves import moved_parts, present_part
from app.core.recording.routing import SessionStart, find_destinations
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

# A call that was just made is looked for in this many of the most recently written logs.
NEWEST_LOG_COUNT = 16


class Caller(Struct):
    workspace: Workspace
    # The sessions that it may be: none if no log shows it, several if they made the same call at once.
    sessions: list[str]
    # Whether the user has left its workspace out of recording.
    is_left_out: bool


class HostLookup(Lookup[Caller]):
    """Serves one request, for one host. `Lookup` describes the methods."""

    def __init__(
        self,
        host: Host,
        request: Request,
        *,
        store: Store,
        all_logs: Collection[Log],
        open_calls: OpenCalls,
        waited: float,
        server_started: int,
    ) -> None:
        self.request = request
        self.waited = waited
        self.server_started = server_started
        self.folders = store.folders
        self._host = host
        self._store = store
        self._all_logs = all_logs
        self._open_calls = open_calls

    def logs(self) -> list[Log]:
        host = self._host
        return [log for log in self._all_logs if log.source is host]

    def newest_logs(self) -> list[Log]:
        return newest(self.logs())

    def session_log(self, session: str) -> Log | None:
        if not session:
            return None
        for log in self._all_logs:
            # Every host has the session's id in the path of its log, so few headers need to be read.
            if session in log.path and log.source is self._host:
                header = self._read_header(log)
                if header and header.session == session:
                    return log
        return None

    def open_calls(self, logs: list[Log], since: int) -> list[OpenCall]:
        return self._open_calls.find(logs, since)

    def logs_in_a_turn(self, logs: list[Log], since: int) -> list[Log]:
        return self._open_calls.logs_in_a_turn(logs, since)

    def logs_that_left(self, place: Caller) -> list[Log]:
        since_ns = (self.server_started - FILE_TIME_SLACK_MS) * 1_000_000
        return [log for log in self.newest_logs() if log.modified_ns >= since_ns and self._has_left(log, place)]

    def close_call(self, call: OpenCall) -> None:
        self._open_calls.close(call)

    def caller_of_log(self, log: Log) -> Caller | None:
        header = self._top_session_header(log)
        return self._caller(header, log.path) if header else None

    def caller_of_logs(self, logs: list[Log]) -> Caller | None:
        found = [self.caller_of_log(log) for log in logs]
        callers = [caller for caller in found if caller]
        if len(callers) < len(logs) or not _are_in_one_workspace(callers):
            return None
        sessions = {session for caller in callers for session in caller.sessions}
        is_left_out = any(caller.is_left_out for caller in callers)
        return Caller(callers[0].workspace, sorted(sessions), is_left_out)

    def caller_in_folders(self, folders: Collection[str]) -> Caller | None:
        if any("\0" in folder for folder in folders):
            raise UserError(UNKNOWN)
        headers = [LogHeader(session="", cwd=folder, started=0) for folder in folders if os.path.isabs(folder)]
        callers = [self._caller(header) for header in headers]
        return callers[0] if _are_in_one_workspace(callers) else None

    def share_workspace(self, one: Caller, other: Caller) -> bool:
        return one.workspace == other.workspace

    def _has_left(self, log: Log, place: Caller) -> bool:
        """Return whether the log's session was once in the workspace of `place`, and has moved out of it."""
        try:
            header = self._host.header(log.path)
            moved = moved_parts(self._host, log.path, header) if header else {}
        except (UnreadableLog, OSError):
            return False
        if not header or not moved:
            return False
        present = self.caller_of_log(log)
        if present and self.share_workspace(present, place):
            return False
        return any(self.share_workspace(self._caller(part), place) for part in [header, *moved.values()])

    def _top_session_header(self, log: Log) -> LogHeader | None:
        """Return the log's header or, for a subagent, that of the top session above it.

        A subagent calls on behalf of the session that started it, even if it works in another folder.
        """
        header = self._read_header(log)
        visited = {log.path}
        while header and header.subagent:
            parent_log = self.session_log(header.parent)
            if not parent_log or parent_log.path in visited:
                break
            visited.add(parent_log.path)
            header = self._read_header(parent_log)
        return header

    def _read_header(self, log: Log) -> LogHeader | None:
        try:
            header = self._host.header(log.path)
            return present_part(self._host, log.path, header) if header else None
        except (UnreadableLog, OSError):
            return None  # recording reports it

    def _caller(self, header: LogHeader, log_path: str = "") -> Caller:
        (destination,) = find_destinations(self._store, [SessionStart(self._host, header, log_path)])
        workspace = destination.workspace
        is_left_out = destination.is_left_out
        sessions = [header.session] if header.session else []
        # A folder that is not registered yet may already hold a brain.
        placement = self._store.placement
        if not workspace.is_registered and not is_left_out and placement.holds_memory(workspace.path):
            workspace = placement.ensure_registered(workspace)
        return Caller(workspace, sessions, is_left_out)


def newest(logs: Iterable[Log]) -> list[Log]:
    return heapq.nlargest(NEWEST_LOG_COUNT, logs, key=lambda log: log.modified_ns)


def _are_in_one_workspace(callers: list[Caller]) -> bool:
    return len({caller.workspace.path for caller in callers}) == 1
