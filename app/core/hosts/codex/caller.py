"""Tells which Codex session made a tool call. Codex names the session, which it calls a thread, in each request."""

from pathlib import Path

from app.core.errors import UserError
from app.core.hosts.caller_rule import FLUSH_SECONDS, UNKNOWN, CallerRule, CallerT, Log, Lookup, Request, TooEarly

# Keys of a request's metadata.
THREAD_ID = "threadId"
TURN_METADATA = "x-codex-turn-metadata"


class CodexCallerRule(CallerRule):
    def recognizes(self, request: Request) -> bool:
        return request.client.startswith("codex") or THREAD_ID in request.meta

    def named_log(self, lookup: Lookup[CallerT]) -> Log | None:
        thread_id = lookup.request.meta.get(THREAD_ID)
        return lookup.session_log(str(thread_id)) if thread_id else None

    def identify(self, lookup: Lookup[CallerT]) -> CallerT:
        request = lookup.request
        log = self.named_log(lookup)
        if log and (caller := lookup.caller_of_log(log)):
            return caller
        if lookup.waited < FLUSH_SECONDS and THREAD_ID in request.meta:
            raise TooEarly
        # With no log to go by, only the workspace can be told.
        folders = _folders_of_turn(request) or _server_folder(lookup.folders.home)
        caller = lookup.caller_in_folders(folders)
        if not caller:
            raise UserError(UNKNOWN)
        return caller


def _folders_of_turn(request: Request) -> list[str]:
    turn = request.meta.get(TURN_METADATA)
    workspaces = turn.get("workspaces") if isinstance(turn, dict) else None
    return list(workspaces) if isinstance(workspaces, dict) else []


def _server_folder(home: Path) -> list[str]:
    """Return the folder that Codex started the server in, unless it is the home or root folder, which tell nothing."""
    folder = Path.cwd()
    is_root = folder == folder.parent
    return [] if is_root or folder == home.resolve() else [str(folder)]
