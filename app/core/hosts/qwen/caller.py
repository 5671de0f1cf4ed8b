"""Tells which Qwen Code session made a tool call.

It starts the server in the session's folder. Under an editor, its roots and its session variable are wrong.
"""

from app.core.hosts.caller_rule import server_folder
from app.core.hosts.folder_rule import FolderRule

CALLER_RULE = FolderRule(client="qwen-cli-mcp-client.*", folders=server_folder, is_reliable=True)
