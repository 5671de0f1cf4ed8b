"""The memory tree: notes that strengthen with use and fade without it."""
