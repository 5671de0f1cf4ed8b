"""Cline's MCP configuration. By default Cline shows every tool to the model, and runs tools without asking."""

from app.core.hosts.mcp_config import McpConfig, SettingsFile

# Without a `timeout`, Cline allows a server 10 seconds to start, which the first start after an install can exceed.
TIMEOUT_SECONDS = 60

MCP_CONFIG = McpConfig(
    file=SettingsFile(("settings/cline_mcp_settings.json",), "json", variable="CLINE_MCP_SETTINGS_PATH"),
    # Cline may save an entry in this nested form.
    server_fields=lambda fields: fields.get("transport", fields),
    options={"timeout": TIMEOUT_SECONDS},
)
