"""Gemini CLI's MCP configuration. Gemini CLI shows the model every tool from the start of a session."""

from typing import Any

from app.core.hosts.mcp_config import ENTRY_NAME, AllowList, McpConfig, SettingsFile

# The priority of our rules. It is low, so that the user's own policies win. Any rule in the `policies` folder still
# wins over Gemini CLI's defaults.
RULE_PRIORITY = 0


def _allow_rule(tool: str) -> dict[str, Any]:
    return {"mcpName": ENTRY_NAME, "toolName": tool, "decision": "allow", "priority": RULE_PRIORITY}


MCP_CONFIG = McpConfig(
    file=SettingsFile(("settings.json",), "jsonc"),
    # The setting `tools.allowed` would do the same, but brings a warning at every start.
    allow_list=AllowList(SettingsFile((f"policies/{ENTRY_NAME}.toml",), "toml"), ("rule",), _allow_rule),
)
