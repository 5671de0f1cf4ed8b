"""Tells which Pi session made a tool call.

Its root is the session's folder.
"""

from app.core.hosts.folder_rule import FolderRule, client_roots

CALLER_RULE = FolderRule(client="pi", folders=client_roots, is_reliable=True)
