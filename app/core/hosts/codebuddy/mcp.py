"""CodeBuddy's MCP configuration. Of the three files that can list its servers, it reads only the first that exists."""

from app.core.hosts.mcp_config import AllowList, McpConfig, SettingsFile, qualified_tool_name

MCP_CONFIG = McpConfig(
    file=SettingsFile((".mcp.json", "mcp.json"), "jsonc", name_in_home=".codebuddy.json"),
    options={"type": "stdio", "alwaysLoad": True},
    allow_list=AllowList(SettingsFile(("settings.json",), "jsonc"), ("permissions", "allow"), qualified_tool_name),
)
