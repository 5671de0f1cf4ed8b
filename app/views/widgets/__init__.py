"""General-purpose widgets in the window's style. They know nothing about conversations or workspaces."""
