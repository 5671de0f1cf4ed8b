"""Tells which Cline session made a tool call.

It names no roots, and the server inherits the folder of a process that may serve sessions in many folders.
"""

from app.core.hosts.caller_rule import server_folder
from app.core.hosts.folder_rule import FolderRule

CALLER_RULE = FolderRule(client="@cline/core", folders=server_folder, is_reliable=False)
