"""Kimi Code's MCP configuration."""

from app.core.hosts.mcp_config import AllowList, McpConfig, SettingsFile, qualified_tool_name


def _allow_rule(tool: str) -> dict[str, str]:
    return {"decision": "allow", "pattern": qualified_tool_name(tool)}


MCP_CONFIG = McpConfig(
    file=SettingsFile(("mcp.json",), "json"),
    options={"deferred": False},
    allow_list=AllowList(SettingsFile(("config.toml",), "toml"), ("permission", "rules"), _allow_rule),
)
