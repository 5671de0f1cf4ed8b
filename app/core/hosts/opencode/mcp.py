"""OpenCode's MCP configuration. By default OpenCode shows the model every tool, and runs it without asking."""

from typing import Any

from app.core.hosts.locations import Location
from app.core.hosts.mcp_config import McpConfig, ServerEntry, SettingsFile


def _entry_fields(server: ServerEntry, _rest: Any) -> dict[str, Any]:
    return {"type": "local", "command": [server.command, *server.args], "environment": server.env}


def _server_fields(fields: dict[str, Any]) -> dict[str, Any]:
    words = fields.get("command")
    if not isinstance(words, list) or not words:
        return {}
    return {"command": words[0], "args": words[1:], "env": fields.get("environment", {})}


MCP_CONFIG = McpConfig(
    file=SettingsFile(
        ("opencode.json", "opencode.jsonc"),
        "jsonc",
        location=Location(".config/opencode", {"XDG_CONFIG_HOME": "opencode"}),
    ),
    servers_keys=("mcp",),
    entry_fields=_entry_fields,
    server_fields=_server_fields,
)
