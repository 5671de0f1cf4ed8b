"""Gemini CLI's MCP configuration. It shows every tool from the start."""

from typing import Any

from app.core.hosts.mcp_config import ENTRY_NAME, AllowList, McpConfig, SettingsFile

# It is low, so that the user's own policies win. Any in this folder wins over Gemini's defaults.
RULE_PRIORITY = 0


def _allow_rule(tool: str) -> dict[str, Any]:
    return {"mcpName": ENTRY_NAME, "toolName": tool, "decision": "allow", "priority": RULE_PRIORITY}


MCP_CONFIG = McpConfig(
    file=SettingsFile(("settings.json",), "jsonc"),
    # The setting `tools.allowed` would do the same, but brings a warning at every start.
    allow_list=AllowList(SettingsFile((f"policies/{ENTRY_NAME}.toml",), "toml"), ("rule",), _allow_rule),
)
