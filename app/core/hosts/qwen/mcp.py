"""Qwen Code's MCP configuration."""

from app.core.hosts.mcp_config import AllowList, McpConfig, SettingsFile, qualified_tool_name

_FILE = SettingsFile(("settings.json",), "jsonc")

MCP_CONFIG = McpConfig(
    file=_FILE,
    options={"alwaysLoadTools": True},
    allow_list=AllowList(_FILE, ("permissions", "allow"), qualified_tool_name),
)
