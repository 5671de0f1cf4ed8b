"""Pi's MCP configuration. Pi runs tools without asking."""

from app.core.hosts.mcp_config import McpConfig, SettingsFile

# The first request waits only for servers whose tools are direct.
MCP_CONFIG = McpConfig(file=SettingsFile(("mcp.json",), "json"), options={"exposure": "direct"})
