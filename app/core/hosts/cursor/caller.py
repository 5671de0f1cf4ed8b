"""Tells which Cursor session made a tool call.

Its windows may share a server, so the roots may be another window's.
"""

from app.core.hosts.folder_rule import FolderRule, client_roots

CALLER_RULE = FolderRule(client="(?i)cursor(-.*)?", folders=client_roots, is_reliable=False)
