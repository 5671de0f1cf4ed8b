"""The registry of hosts, the agent programs whose conversations are recorded.

To add one, write a package here that declares a `Host`, and list it below. Every command imports this module at
start-up, so a host's package must import its parser, and any large library, only when it is needed.
"""

from app.core.hosts import (
    claude_code,
    cline,
    codebuddy,
    codex,
    copilot,
    cursor,
    dsh,
    gemini,
    kimi,
    openclaw,
    opencode,
    pi,
    qwen,
)
from app.core.hosts.base import Host
from app.core.hosts.exports import SERVICE_LABELS

# In the order in which they are shown to the user.
_ALL_HOSTS = [
    dsh.HOST,
    claude_code.HOST,
    codex.HOST,
    opencode.HOST,
    gemini.HOST,
    qwen.HOST,
    kimi.HOST,
    pi.HOST,
    openclaw.HOST,
    copilot.HOST,
    codebuddy.HOST,
    cline.HOST,
    cursor.HOST,
]

# By id.
HOSTS: dict[str, Host] = {host.host: host for host in _ALL_HOSTS}
CONNECTABLE_HOSTS = {host.host: host for host in _ALL_HOSTS if host.mcp_config}
# The display names of all places that a stored conversation can come from, by id.
HOST_LABELS = {host.host: host.label for host in _ALL_HOSTS} | SERVICE_LABELS

# For an MCP client that no host's rule recognizes. Its roots, the folders that it says it works in, are mapped to
# workspaces as if they were the folders of this host's sessions.
HOST_FOR_OTHER_CLIENTS = claude_code.HOST
# If such a client names no roots, this host's rule identifies the caller.
HOST_FOR_CLIENTS_WITHOUT_ROOTS = dsh.HOST


def id_scope(host: str, session: str) -> str:
    """Return the prefix that makes a message's id unique: only the message and its copies in forks share the result."""
    if host in HOSTS and HOSTS[host].forks_share_ids:
        return f"{host}/"
    return f"{host}/{session}/"
