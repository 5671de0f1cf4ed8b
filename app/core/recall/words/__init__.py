"""Retrieving and ranking by the words of a question."""
