"""Reads exported conversations: ChatGPT's, Claude.ai's and our own."""
