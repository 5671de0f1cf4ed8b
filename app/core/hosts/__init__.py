"""Hosts' logs and exports, read as events. A new host is one file here and one entry in `SOURCES`."""

from app.core.hosts.base import Host
from app.core.hosts.claude_code import ClaudeCode
from app.core.hosts.codex import Codex
from app.core.hosts.dsh import Dsh

HOSTS: dict[str, Host] = {source.host: source for source in (Dsh(), ClaudeCode(), Codex())}
HOST_LABELS = {host: source.label for host, source in HOSTS.items()} | {
    "chatgpt": "ChatGPT",
    "claude-ai": "Claude.ai",
}


def id_scope(host: str, session: str) -> str:
    """What a message's id must be joined to, to name that message and its copies only."""
    source = HOSTS.get(host)
    return f"{host}/" if source and source.forks_share_ids else f"{host}/{session}/"
