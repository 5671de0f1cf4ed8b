"""Tells which Claude Code session made a tool call.

A request has the id of its tool call, which is looked for in the logs. Failing that, the client's roots and the
server's environment tell the workspace, and sometimes the session. After /cd they may name the former workspace.
"""

import glob
import os

from app.core.errors import UserError
from app.core.hosts.caller_rule import (
    CALL_TIMEOUT_MS,
    FILE_TIME_SLACK_MS,
    FLUSH_SECONDS,
    UNKNOWN,
    CallerRule,
    CallerT,
    Log,
    Lookup,
    Request,
    TooEarly,
    refuse_if_left,
)

# A key of a request's metadata.
TOOL_USE_ID = "claudecode/toolUseId"
# How much of the end of a subagent's log is searched for a call.
SUBAGENT_TAIL_BYTES = 2**18


class ClaudeCodeCallerRule(CallerRule):
    def is_client(self, request: Request) -> bool:
        return request.client == "claude-code"

    def is_like_client(self, request: Request) -> bool:
        return TOOL_USE_ID in request.meta

    def named_log(self, lookup: Lookup[CallerT]) -> Log | None:
        """Return the log of the one session that made the call, either itself or through a subagent."""
        call_id = lookup.request.meta.get(TOOL_USE_ID)
        if not call_id:
            return None
        candidates = lookup.newest_logs()
        open_calls = lookup.open_calls(candidates, since=lookup.request.time - CALL_TIMEOUT_MS)
        logs = [call.log for call in open_calls if call.id == call_id]
        if not logs:
            logs = [log for log in candidates if _subagent_made_call(log, str(call_id), lookup.server_started)]
        return logs[0] if len(logs) == 1 else None

    def identify(self, lookup: Lookup[CallerT]) -> CallerT:
        request = lookup.request
        log = self.named_log(lookup)
        if log and (caller := lookup.caller_of_log(log)):
            return caller
        may_still_be_logged = lookup.waited < FLUSH_SECONDS and TOOL_USE_ID in request.meta
        if request.roots is None or may_still_be_logged:
            raise TooEarly

        project_folder = lookup.folders.environment.get("CLAUDE_PROJECT_DIR", "")
        by_folder = lookup.caller_in_folders(request.roots) or lookup.caller_in_folders([project_folder])
        by_session = _session_that_started_server(lookup)
        if by_session and (not by_folder or lookup.share_workspace(by_folder, by_session)):
            return by_session
        if not by_folder:
            raise UserError(UNKNOWN)
        if by_session and _own_log(lookup) in lookup.logs_that_left(by_folder):
            return by_session
        refuse_if_left(lookup, by_folder)
        return by_folder


def _own_log(lookup: Lookup[CallerT]) -> Log | None:
    """Return the log of the session that started this server."""
    return lookup.session_log(lookup.folders.environment.get("CLAUDE_CODE_SESSION_ID", ""))


def _session_that_started_server(lookup: Lookup[CallerT]) -> CallerT | None:
    """Return the session that started this server, or None if its folder has a newer log.

    The newer log may be the caller's, because `/clear` starts a new session and keeps the server.
    """
    own_log = _own_log(lookup)
    if not own_log:
        return None
    folder = os.path.dirname(own_log.path) + os.sep
    if any(log.modified_ns > own_log.modified_ns and log.path.startswith(folder) for log in lookup.logs()):
        return None
    return lookup.caller_of_log(own_log)


def _subagent_made_call(parent_log: Log, call_id: str, since: int) -> bool:
    """Return whether a subagent of the session made the call. Their logs are `<session id>/subagents/*.jsonl`."""
    session_folder = parent_log.path.removesuffix(".jsonl")
    paths = glob.glob(os.path.join(glob.escape(session_folder), "subagents", "*.jsonl"))
    return any(_recently_logged(path, call_id, since) for path in paths)


def _recently_logged(path: str, call_id: str, since: int) -> bool:
    """Return whether the log has been written since that time, and has the call near its end."""
    try:
        status = os.stat(path)
        if status.st_mtime * 1000 < since - FILE_TIME_SLACK_MS:
            return False
        with open(path, "rb") as file:
            file.seek(max(status.st_size - SUBAGENT_TAIL_BYTES, 0))
            return f'"{call_id}"'.encode() in file.read()
    except OSError:
        return False
