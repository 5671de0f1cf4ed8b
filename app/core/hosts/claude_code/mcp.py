"""Claude Code's MCP configuration. The file with the servers also holds its live state, and may change at any time."""

from app.core.hosts.mcp_config import AllowList, McpConfig, SettingsFile, qualified_tool_name

MCP_CONFIG = McpConfig(
    file=SettingsFile((), "json", name_in_home=".claude.json", is_locked=True),
    # Without `alwaysLoad`, the first request does not wait for the server, and the model must look the tools up.
    options={"type": "stdio", "alwaysLoad": True},
    allow_list=AllowList(SettingsFile(("settings.json",), "json"), ("permissions", "allow"), qualified_tool_name),
)
