"""Copilot CLI's MCP configuration. It does not ask before it runs a tool that is marked as read-only."""

from app.core.hosts.mcp_config import McpConfig, SettingsFile

MCP_CONFIG = McpConfig(
    file=SettingsFile(("mcp-config.json",), "json"),
    options={"type": "local", "tools": ["*"], "deferTools": "never"},
)
