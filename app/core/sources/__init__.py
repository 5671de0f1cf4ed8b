"""Hosts' logs and exports, read as events. A new host is one file here and one entry in `SOURCES`."""

from app.core.sources.base import Source
from app.core.sources.claude_code import ClaudeCode
from app.core.sources.codex import Codex
from app.core.sources.dsh import Dsh

SOURCES: dict[str, Source] = {source.host: source for source in (Dsh(), ClaudeCode(), Codex())}
HOST_LABELS = {host: source.label for host, source in SOURCES.items()} | {
    "chatgpt": "ChatGPT",
    "claude-ai": "Claude.ai",
}


def id_scope(host: str, session: str) -> str:
    """What a message's id must be joined to, to name that message and its copies only."""
    source = SOURCES.get(host)
    return f"{host}/" if source and source.forks_share_ids else f"{host}/{session}/"
