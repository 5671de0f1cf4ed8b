"""The graph of brains, workspaces and sessions."""
