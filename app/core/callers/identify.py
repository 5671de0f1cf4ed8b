"""Works out which workspace and session a tool call comes from. When that is not certain, the call is refused."""

import glob
import heapq
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from app.core.callers.open_calls import TAIL_BYTES, OpenCall, OpenCalls
from app.core.errors import UserError
from app.core.hosts import HOSTS
from app.core.hosts.base import Host, LogHeader
from app.core.recording.routing import Router, read_header
from app.core.recording.scanner import LogFile
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical

CALL_MS = 60_000
"""DSH gives up on a call after this long, so an older one was left open by a host that crashed."""
SCRIPT_MS = 600_000
FILE_TIME_SLACK_MS = 2000
FLUSH_SECONDS = 0.4
"""Hosts write their logs in batches, about 0.2 s apart."""
PATIENCE_SECONDS = 1.2
LIKELY_LOGS = 16
UNKNOWN = (
    "Memory was not used: the workspace that this call comes from could not be told. Try once more. If that fails too,"
    " the user can run `memory-calendar doctor`, or start the server as `memory-calendar mcp -w DIR`."
)
AMBIGUOUS = (
    "Memory was not used: another session made the very same call at the same time, so the caller could not be told."
    " Call again, with some argument changed if there is one."
)


class Request(Struct):
    """A tool call as it arrived."""

    tool: str
    arguments: dict[str, Any]
    meta: dict[str, Any]
    client: str
    time: int
    roots: list[str] | None
    """The client's folders; None until it has been asked."""


class Caller(Struct):
    workspace: Workspace
    sessions: list[str]
    """Those that it may be: none if no log shows it, several if they made the same call at once."""
    is_left_out: bool


class TooEarly(Exception):
    """The logs or the client's roots may still show who calls."""


class Callers:
    def __init__(self, store: Store, folder: str | None, started: int) -> None:
        """With a `folder`, every call is that workspace's. `started` is when the server was."""
        self._store = store
        self.folder = folder
        self._started = started
        self._open_calls = OpenCalls()

    def identify(self, request: Request, logs: Collection[LogFile], waited: float) -> Caller:
        """`logs` are as they were `waited` seconds after the request came. Raises `TooEarly` or `UserError`."""
        if self.folder:
            return self._in_given_folder(self.folder, request, logs)
        if request.client.startswith("codex") or "threadId" in request.meta:
            return self._codex(request, logs, waited)
        if request.client == "claude-code" or "claudecode/toolUseId" in request.meta:
            return self._claude_code(request, logs, waited)
        if request.client.startswith("dsh") or request.roots == []:
            return self._dsh(request, logs, waited)
        if request.roots is None:
            raise TooEarly
        # Any other client says where it works. Its folders are taken as Claude Code's are.
        if not (caller := self._in_folders(HOSTS["claude-code"], request.roots)):
            raise UserError(UNKNOWN)
        return caller

    def _in_given_folder(self, folder: str, request: Request, logs: Collection[LogFile]) -> Caller:
        workspace = self._store.placement.find_workspace(folder)
        if log := _thread_log(request, logs) or self._tool_use_log(request, logs):
            askers = [log]
        else:
            calls = self._open_calls.of(_newest(logs), since := request.time - CALL_MS)
            same = [call for call in calls if call.is_call_of(request.tool, request.arguments)]
            latest = max((call.time for call in same), default=0)
            askers = [call.log for call in same if call.time >= min(latest, max(since, self._started))]
        sessions = {s for log in askers if (caller := self._of_log(log, logs)) for s in caller.sessions}
        is_left_out = self._store.exclusions().leaves_out(workspace.path, canonical(folder))
        return Caller(workspace, sorted(sessions), is_left_out)

    def _dsh(self, request: Request, logs: Collection[LogFile], waited: float) -> Caller:
        """DSH names no caller, but logs a call before it sends it. So the caller is among those with it open."""
        since, scripts_since = (max(self._started, request.time - age) for age in (CALL_MS, SCRIPT_MS))
        written = (scripts_since - FILE_TIME_SLACK_MS) * 10**6
        calls = self._open_calls.of([g for g in logs if g.modified_ns >= written and g.source.host == "dsh"], since)
        same = [call for call in calls if call.time >= since and call.is_call_of(request.tool, request.arguments)]
        if not same:
            raise TooEarly if waited < PATIENCE_SECONDS else UserError(UNKNOWN)
        # A script's calls are logged only after they are sent, so this one may be such a call.
        scripts = {call.log.path for call in calls if call.time >= scripts_since and call.may_call_memory}
        if waited < FLUSH_SECONDS and scripts - {call.log.path for call in same}:
            raise TooEarly
        if not (caller := self._common_caller(same, logs)):
            raise TooEarly if waited < PATIENCE_SECONDS else UserError(AMBIGUOUS)
        if len(same) == 1 and not scripts:
            self._open_calls.close(same[0])
        return caller

    def _claude_code(self, request: Request, logs: Collection[LogFile], waited: float) -> Caller:
        if (log := self._tool_use_log(request, logs)) and (caller := self._of_log(log, logs)):
            return caller
        if request.roots is None or (waited < FLUSH_SECONDS and "claudecode/toolUseId" in request.meta):
            raise TooEarly
        source = HOSTS["claude-code"]
        environment = self._store.folders.environment
        project = environment.get("CLAUDE_PROJECT_DIR", "")
        caller = self._in_folders(source, request.roots) or self._in_folders(source, [project])
        log = _unless_cleared(environment.get("CLAUDE_CODE_SESSION_ID", ""), logs)
        if log and (named := self._of_log(log, logs)) and (not caller or caller.workspace == named.workspace):
            return named
        if not caller:
            raise UserError(UNKNOWN)
        return caller

    def _codex(self, request: Request, logs: Collection[LogFile], waited: float) -> Caller:
        if (log := _thread_log(request, logs)) and (caller := self._of_log(log, logs)):
            return caller
        if waited < FLUSH_SECONDS and "threadId" in request.meta:
            raise TooEarly
        turn = request.meta.get("x-codex-turn-metadata")
        folders = turn.get("workspaces") if isinstance(turn, dict) else None
        if not isinstance(folders, dict) or not folders:
            here = Path.cwd()
            folders = [] if here in (self._store.folders.home.resolve(), here.parent) else [str(here)]
        if not (caller := self._in_folders(HOSTS["codex"], folders)):
            raise UserError(UNKNOWN)
        return caller

    def _tool_use_log(self, request: Request, logs: Collection[LogFile]) -> LogFile | None:
        """The log of the Claude Code session that made the call, itself or through a subagent."""
        if not (id := request.meta.get("claudecode/toolUseId")):
            return None
        likely = _newest(log for log in logs if log.source.host == "claude-code")
        holders = [call.log for call in self._open_calls.of(likely, request.time - CALL_MS) if call.id == id]
        holders = holders or [log for log in likely if _subagent_made(log, str(id), self._started)]
        return holders[0] if len(holders) == 1 else None

    def _common_caller(self, calls: list[OpenCall], logs: Collection[LogFile]) -> Caller | None:
        callers = [caller for call in calls if (caller := self._of_log(call.log, logs))]
        if len(callers) < len(calls) or len({caller.workspace.path for caller in callers}) > 1:
            return None
        sessions = sorted({session for caller in callers for session in caller.sessions})
        return Caller(callers[0].workspace, sessions, any(caller.is_left_out for caller in callers))

    def _of_log(self, log: LogFile, logs: Collection[LogFile]) -> Caller | None:
        """A subagent calls for the session that started it, wherever that has sent it."""
        header = read_header(log)
        seen = {log.path}
        while isinstance(header, LogHeader) and header.subagent:
            if not (parent := _session_log(log.source.host, header.parent, logs)) or parent.path in seen:
                break
            header = read_header(parent)
            seen.add(parent.path)
        return self._of_header(log.source, header) if isinstance(header, LogHeader) else None

    def _in_folders(self, source: Host, folders: Iterable[str]) -> Caller | None:
        """The one workspace that all the folders lie in."""
        callers = [self._of_header(source, LogHeader("", folder, 0)) for folder in folders if os.path.isabs(folder)]
        return callers[0] if len({caller.workspace.path for caller in callers}) == 1 else None

    def _of_header(self, source: Host, header: LogHeader) -> Caller:
        router = Router(self._store)
        workspace = router.home_of(source, header) if header.session else router.workspace(source, header)
        is_left_out = self._store.exclusions().leaves_out(workspace.path, header.cwd)
        if not workspace.id and not is_left_out and self._store.placement.holds_memory(workspace.path):
            workspace = self._store.placement.registered(workspace)
        return Caller(workspace, [header.session] if header.session else [], is_left_out)


def _newest(logs: Iterable[LogFile]) -> list[LogFile]:
    return heapq.nlargest(LIKELY_LOGS, logs, key=lambda log: log.modified_ns)


def _session_log(host: str, session: str, logs: Collection[LogFile]) -> LogFile | None:
    """Every host has a session's id in the path of its log."""
    for log in logs if session else ():
        if session in log.path and log.source.host == host:
            if isinstance(header := read_header(log), LogHeader) and header.session == session:
                return log
    return None


def _thread_log(request: Request, logs: Collection[LogFile]) -> LogFile | None:
    return _session_log("codex", str(request.meta.get("threadId") or ""), logs)


def _unless_cleared(session: str, logs: Collection[LogFile]) -> LogFile | None:
    """The log of the session that Claude Code started with. After `/clear` a newer one lies beside it."""
    if not (own := _session_log("claude-code", session, logs)):
        return None
    folder = os.path.dirname(own.path) + os.sep
    return None if any(log.modified_ns > own.modified_ns and log.path.startswith(folder) for log in logs) else own


def _subagent_made(log: LogFile, call_id: str, since: int) -> bool:
    for path in glob.glob(os.path.join(glob.escape(log.path.removesuffix(".jsonl")), "subagents", "*.jsonl")):
        with suppress(OSError):
            if (status := os.stat(path)).st_mtime * 1000 >= since - FILE_TIME_SLACK_MS:
                with open(path, "rb") as file:
                    file.seek(max(status.st_size - TAIL_BYTES[1], 0))
                    if f'"{call_id}"'.encode() in file.read():
                        return True
    return False
