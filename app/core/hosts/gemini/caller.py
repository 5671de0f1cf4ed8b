"""Tells which Gemini CLI session made a tool call.

Its roots are the session's folder and any that the user has added. Under an editor, the server's folder is wrong.
"""

from app.core.hosts.folder_rule import FolderRule, client_roots

CALLER_RULE = FolderRule(client="gemini-cli-mcp-client", folders=client_roots, is_reliable=True)
