"""The caller rule that most hosts share.

Each host declares where to get the caller's folders (the client's roots or the server's working folder), and whether
they are reliable. The host's logs confirm the folders and identify the session.

Another process of the same host may make the very same call in another project, so a call that is logged only outside
the reliable folders is refused.
"""

import re
from collections.abc import Callable
from typing import Any

from app.core.errors import UserError
from app.core.hosts.caller_rule import (
    AMBIGUOUS,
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
    wait_or_refuse,
)

# A turn in which nothing has happened for this long is taken to be over.
TURN_TIMEOUT_MS = 600_000


def client_roots(lookup: Lookup[CallerT]) -> list[str]:
    """Return the folders that the MCP client says it works in. Raises `TooEarly` until it has been asked."""
    if lookup.request.roots is None:
        raise TooEarly
    return lookup.request.roots


class FolderRule(CallerRule):
    """Identifies a caller by the session that the host names, or else by its folders and the logs."""

    def __init__(
        self,
        *,
        client: str,
        folders: Callable[[Lookup[Any]], list[str]],
        is_reliable: bool,
    ) -> None:
        """`client` is a pattern for the client's whole name. `folders` is `client_roots` or `server_folder`."""
        self._client = client
        self._folders = folders
        self._is_reliable = is_reliable

    def is_client(self, request: Request) -> bool:
        return re.fullmatch(self._client, request.client) is not None

    def named_session(self, lookup: Lookup[CallerT]) -> str:
        """Return the id of the calling session, if the host tells it."""
        return ""

    def named_log(self, lookup: Lookup[CallerT]) -> Log | None:
        return lookup.session_log(self.named_session(lookup))

    def identify(self, lookup: Lookup[CallerT]) -> CallerT:
        log = self.named_log(lookup)
        if log and (caller := lookup.caller_of_log(log)):
            return caller
        folders = self._folders(lookup)
        by_folder = lookup.caller_in_folders(folders)
        # If the named session has no log, a call in any log is another session's.
        calling_logs = [] if self.named_session(lookup) else _logs_with_call(lookup)
        if self._is_reliable and folders:
            return _caller_in_reliable_folders(lookup, folders, by_folder, calling_logs)
        return _caller_by_logs(lookup, by_folder, calling_logs)


def _caller_in_reliable_folders(
    lookup: Lookup[CallerT], folders: list[str], by_folder: CallerT | None, calling_logs: list[Log]
) -> CallerT:
    """Return the session in these folders that logged the call, or else a caller in the folders' workspace.

    `by_folder` is None if the folders lie in several workspaces. The logs then choose between them.
    """
    # A place is a caller without a session, and stands for a folder's workspace.
    folder_callers = [lookup.caller_in_folders([folder]) for folder in folders]
    places = [place for place in folder_callers if place]
    own_logs = [log for log in calling_logs if _is_in_any(lookup, log, places) or _has_left_any(lookup, log, places)]
    if own_logs:
        return lookup.caller_of_logs(own_logs) or wait_or_refuse(lookup.waited, AMBIGUOUS)
    _wait_for_logs(lookup)
    if calling_logs:
        # Only sessions of other workspaces have logged the call.
        raise UserError(AMBIGUOUS)
    if not by_folder:
        raise UserError(UNKNOWN)
    refuse_if_left(lookup, by_folder)
    busy_logs = [log for log in _busy_logs(lookup) if _is_in_any(lookup, log, [by_folder])]
    return lookup.caller_of_logs(busy_logs) or by_folder


def _caller_by_logs(lookup: Lookup[CallerT], by_folder: CallerT | None, calling_logs: list[Log]) -> CallerT:
    """Return the caller that the logs show. `by_folder` may be wrong, so it only serves to confirm them."""
    by_call = lookup.caller_of_logs(calling_logs)
    if by_call and by_folder and lookup.share_workspace(by_call, by_folder):
        return by_call
    _wait_for_logs(lookup)
    busy_logs = _busy_logs(lookup)
    if calling_logs:
        # The call may also be that of a session in the folder, which has not logged it.
        has_rival = by_folder and any(_is_in_any(lookup, log, [by_folder]) for log in busy_logs)
        if not by_call or has_rival:
            wait_or_refuse(lookup.waited, AMBIGUOUS)
        return by_call

    # The call is not logged, as when a subagent makes it. Its session is one of those that are in the middle of a turn.
    by_turn = lookup.caller_of_logs(busy_logs)
    if not (by_turn and by_folder and lookup.share_workspace(by_turn, by_folder)):
        wait_or_refuse(lookup.waited, UNKNOWN)
    return by_turn


def _logs_with_call(lookup: Lookup[CallerT]) -> list[Log]:
    """Return the logs that have a recent, unanswered call with this request's tool and arguments."""
    request = lookup.request
    since = max(lookup.server_started, request.time - CALL_TIMEOUT_MS)
    open_calls = lookup.open_calls(_recent_logs(lookup), since)
    return [call.log for call in open_calls if call.time >= since and call.matches(request)]


def _busy_logs(lookup: Lookup[CallerT]) -> list[Log]:
    """Return the logs of the sessions that are in the middle of a turn."""
    return lookup.logs_in_a_turn(_recent_logs(lookup), since=lookup.request.time - TURN_TIMEOUT_MS)


def _recent_logs(lookup: Lookup[CallerT]) -> list[Log]:
    since_ns = (lookup.request.time - TURN_TIMEOUT_MS - FILE_TIME_SLACK_MS) * 1_000_000
    return [log for log in lookup.logs() if log.modified_ns >= since_ns]


def _is_in_any(lookup: Lookup[CallerT], log: Log, places: list[CallerT]) -> bool:
    caller = lookup.caller_of_log(log)
    return caller is not None and any(lookup.share_workspace(caller, place) for place in places)


def _has_left_any(lookup: Lookup[CallerT], log: Log, places: list[CallerT]) -> bool:
    return any(log in lookup.logs_that_left(place) for place in places)


def _wait_for_logs(lookup: Lookup[CallerT]) -> None:
    """Raise `TooEarly`, to be asked again, until the host has had time to write the call to its log."""
    if lookup.waited < FLUSH_SECONDS:
        raise TooEarly
