"""Codex's MCP configuration. Codex does not ask before it runs a tool that is marked as read-only."""

from app.core.hosts.mcp_config import McpConfig, Setting, SettingsFile

# Codex allows a server 10 seconds by default, which the first start after an install can exceed.
STARTUP_SECONDS = 30
_FILE = SettingsFile(("config.toml",), "toml")

MCP_CONFIG = McpConfig(
    file=_FILE,
    servers_keys=("mcp_servers",),
    # Keeps our tools from being deferred. That would hide them, and all but the instructions' first line, from the
    # model.
    options={"startup_timeout_sec": STARTUP_SECONDS, "omit_tools_from": ["deferred"]},
    # By default the first request waits one second for servers. `required = true` in our entry would also make it
    # wait, but Codex would then refuse to start once our command is gone.
    settings=(Setting(_FILE, ("mcp_optional_startup_grace_ms",), STARTUP_SECONDS * 1000),),
)
