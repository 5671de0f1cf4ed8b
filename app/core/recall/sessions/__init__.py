"""Whole sessions: finding one by its id, and reading its packs a page at a time."""
