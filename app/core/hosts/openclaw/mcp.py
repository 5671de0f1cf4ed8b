"""OpenClaw's MCP configuration. OpenClaw runs MCP tools without asking."""

from app.core.hosts.mcp_config import McpConfig, Setting, SettingsFile

_FILE = SettingsFile(("openclaw.json",), "json5", variable="OPENCLAW_CONFIG_PATH")

MCP_CONFIG = McpConfig(
    file=_FILE,
    servers_keys=("mcp", "servers"),
    # Tool search hides every MCP tool from the model, and cannot be turned off for one server alone.
    settings=(Setting(_FILE, ("tools", "toolSearch"), False),),
)
