"""Tells from tool calls and their results what was done: outcomes, errors, edited lines and commits."""
