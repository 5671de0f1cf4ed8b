"""Cursor's MCP configuration. What may run without asking is chosen in the editor."""

from app.core.hosts.mcp_config import McpConfig, SettingsFile

MCP_CONFIG = McpConfig(file=SettingsFile(("mcp.json",), "jsonc"), options={"type": "stdio"})
