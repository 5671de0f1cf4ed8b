"""The Graph page. The drawing itself is in `app.graph.workspaces`."""
