"""DSH's MCP configuration. Each server is an instance of the MCP client plugin, inserted by a row of a patch file."""

import json
from typing import Any

from app.core.hosts.mcp_config import ENTRY_NAME, McpConfig, ServerEntry, SettingsFile

CLIENT_PLUGIN = "@deepseek-ai/dsh-mcp-client"
# DSH makes the server's name part of each tool's name, so a short one is used unless another server has it.
SHORT_SERVER_NAME = "memory"


def _plugin_fields(server: ServerEntry, other_rows: Any) -> dict[str, Any]:
    is_short_name_taken = f'"serverName": "{SHORT_SERVER_NAME}"' in json.dumps(other_rows)
    server_name = ENTRY_NAME if is_short_name_taken else SHORT_SERVER_NAME
    return {"name": CLIENT_PLUGIN, "config": {"serverName": server_name, "transport": "stdio", **server.as_dict()}}


def _server_fields(plugin: dict[str, Any]) -> Any:
    return plugin.get("config") or {}


MCP_CONFIG = McpConfig(
    file=SettingsFile(("cordis.patch.yml",), "yaml"),
    servers_keys=("insert",),
    entry_fields=_plugin_fields,
    server_fields=_server_fields,
)
