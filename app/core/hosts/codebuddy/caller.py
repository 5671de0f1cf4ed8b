"""Tells which CodeBuddy session made a tool call. CodeBuddy names it in each request.

A subagent names a session of its own, whose log is not among those that are read.
"""

from app.core.hosts.caller_rule import CallerT, Lookup, Request, server_folder
from app.core.hosts.folder_rule import FolderRule
from app.core.hosts.mcp_config import ENTRY_NAME

# A key of a request's metadata.
CONVERSATION_ID = "workbuddy.ai/conversationId"


class CodeBuddyCallerRule(FolderRule):
    def is_client(self, request: Request) -> bool:
        """Return whether the request has CodeBuddy's metadata, or comes from a client that looks like CodeBuddy's.

        That client calls itself by our server's name. Another program's might too, so it must also have no roots.
        """
        return CONVERSATION_ID in request.meta or (super().is_client(request) and request.roots == [])

    def named_session(self, lookup: Lookup[CallerT]) -> str:
        return str(lookup.request.meta.get(CONVERSATION_ID) or "")


CALLER_RULE = CodeBuddyCallerRule(client=ENTRY_NAME, folders=server_folder, is_reliable=False)
