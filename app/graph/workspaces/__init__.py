"""The graph of brains, workspaces and sessions.

`layout` places the nodes, and `scene` holds the result. `item` paints it, through `detail` or `overview` depending
on the zoom. `canvas` is the widget that the Graph page shows.
"""
