"""The command that continues a session in its host."""

import os

from app.core.hosts import HOSTS
from app.core.memory import Memory
from app.core.system.platform import shell_line_in


def resume_command(memory: Memory, host: str, session: str) -> str | None:
    """None where the host has no such command, or no longer has the session."""
    arguments = HOSTS[host].resume_arguments(session) if host in HOSTS else None
    logs = [log for log in memory.catalog.logs("host = ? AND session = ?", host, session) if os.path.exists(log.path)]
    if not arguments or not logs or session.startswith("-") or not (workspace := memory.registry.by_id(logs[0].brain)):
        return None
    return shell_line_in(logs[0].cwd if os.path.isdir(logs[0].cwd) else workspace.path, arguments)
