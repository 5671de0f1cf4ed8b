"""Gemini CLI's MCP configuration. It shows every tool from the start."""

from app.core.hosts.mcp_config import ENTRY_NAME, AllowList, McpConfig, SettingsFile

_FILE = SettingsFile(("settings.json",), "jsonc")

MCP_CONFIG = McpConfig(
    file=_FILE,
    allow_list=AllowList(_FILE, ("tools", "allowed"), lambda tool: f"mcp_{ENTRY_NAME}_{tool}"),
)
