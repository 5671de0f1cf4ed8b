"""Tells which Codex session made a tool call. Codex names the session, which it calls a thread, in each request."""

from app.core.errors import UserError
from app.core.hosts.caller_rule import (
    FLUSH_SECONDS,
    UNKNOWN,
    CallerRule,
    CallerT,
    Log,
    Lookup,
    Request,
    TooEarly,
    server_folder,
)

# Keys of a request's metadata.
THREAD_ID = "threadId"
TURN_METADATA = "x-codex-turn-metadata"


class CodexCallerRule(CallerRule):
    def is_client(self, request: Request) -> bool:
        return request.client.startswith("codex")

    def is_like_client(self, request: Request) -> bool:
        return THREAD_ID in request.meta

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
        folders = _folders_of_turn(request) or server_folder(lookup)
        caller = lookup.caller_in_folders(folders)
        if not caller:
            raise UserError(UNKNOWN)
        return caller


def _folders_of_turn(request: Request) -> list[str]:
    turn = request.meta.get(TURN_METADATA)
    workspaces = turn.get("workspaces") if isinstance(turn, dict) else None
    return list(workspaces) if isinstance(workspaces, dict) else []
