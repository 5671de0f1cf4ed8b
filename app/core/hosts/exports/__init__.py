"""Reads exported conversations: ChatGPT's, Claude.ai's and our own."""

# The ids that stand in place of a host's for conversations from web services.
CHATGPT = "chatgpt"
CLAUDE_AI = "claude-ai"
SERVICE_LABELS = {CHATGPT: "ChatGPT", CLAUDE_AI: "Claude.ai"}
