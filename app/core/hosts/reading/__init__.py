"""Reads a log of any storage as events. `reader.LogReader` is the way in."""
