"""Tells which OpenCode session made a tool call.

It starts a server for each folder, which the sessions there share, and names that folder as its root.
"""

from app.core.hosts.folder_rule import FolderRule, client_roots

CALLER_RULE = FolderRule(client="opencode", folders=client_roots, is_reliable=True)
