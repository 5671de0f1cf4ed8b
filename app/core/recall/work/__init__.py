"""Searching what was done: filters, and what followed an error."""
