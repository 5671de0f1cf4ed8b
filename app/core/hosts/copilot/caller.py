"""Tells which Copilot CLI session made a tool call.

Copilot starts a server for each session, and puts the session's id in an environment variable.
"""

from app.core.hosts.caller_rule import CallerT, Lookup, server_folder
from app.core.hosts.folder_rule import FolderRule

SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"


class CopilotCallerRule(FolderRule):
    def named_session(self, lookup: Lookup[CallerT]) -> str:
        if not self.is_client(lookup.request):
            return ""  # another program that is run from a Copilot session inherits the variable
        return lookup.folders.environment.get(SESSION_VARIABLE, "")


CALLER_RULE = CopilotCallerRule(client="copilot-cli", folders=server_folder, is_reliable=False)
