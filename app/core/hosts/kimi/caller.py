"""Tells which Kimi Code session made a tool call.

It names no roots, and starts a server in each workspace's folder, which the sessions there share.
"""

from app.core.hosts.caller_rule import server_folder
from app.core.hosts.folder_rule import FolderRule

CALLER_RULE = FolderRule(client="kimi-code", folders=server_folder, is_reliable=True)
