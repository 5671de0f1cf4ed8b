"""Claude Code's MCP configuration. The same file holds its live state, so it may change at any time."""

from typing import Any

from app.core.hosts.mcp_config import McpConfig, ServerEntry


def _entry_fields(server: ServerEntry, _other_settings: Any) -> dict[str, Any]:
    return {"type": "stdio", **server.as_dict()}


MCP_CONFIG = McpConfig(
    file_name=".claude.json",
    in_home_by_default=True,
    syntax="json",
    servers_key="mcpServers",
    entry_fields=_entry_fields,
)
