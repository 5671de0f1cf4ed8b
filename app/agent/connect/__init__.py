"""Adds the MCP server to hosts' config files, and removes it again."""
