"""The MCP server, and registering it with hosts."""
