"""Brains on disk, and the cache that makes them quick to search."""
