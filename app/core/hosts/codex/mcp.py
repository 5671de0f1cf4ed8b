"""Codex's MCP configuration."""

from typing import Any

from app.core.hosts.mcp_config import McpConfig, ServerEntry

# Codex allows a server 10 seconds by default, which the first start after an install can exceed.
STARTUP_SECONDS = 30


def _entry_fields(server: ServerEntry, _other_settings: Any) -> dict[str, Any]:
    return {**server.as_dict(), "startup_timeout_sec": STARTUP_SECONDS}


MCP_CONFIG = McpConfig(file_name="config.toml", syntax="toml", servers_key="mcp_servers", entry_fields=_entry_fields)
