"""Reads exported conversations: ChatGPT's, Claude.ai's, DeepSeek's and our own."""

# The ids that stand in place of a host's for conversations from web services.
CHATGPT = "chatgpt"
CLAUDE_AI = "claude-ai"
DEEPSEEK = "deepseek"
SERVICE_LABELS = {CHATGPT: "ChatGPT", CLAUDE_AI: "Claude.ai", DEEPSEEK: "DeepSeek"}
