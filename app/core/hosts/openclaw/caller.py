"""Tells which OpenClaw session made a tool call.

It names no roots, and the server inherits the folder of the gateway, which serves all agents.
"""

from app.core.hosts.caller_rule import server_folder
from app.core.hosts.folder_rule import FolderRule

CALLER_RULE = FolderRule(client="openclaw.*", folders=server_folder, is_reliable=False)
