"""Turns a session's events into packs."""
