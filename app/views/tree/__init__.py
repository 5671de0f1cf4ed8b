"""The Tree page. The drawing itself is in `app.graph.tree`."""
