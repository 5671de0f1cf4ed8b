"""Codex's `config.toml`."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from app.agent.connect.host_config import ENTRY_NAME, HostConfig, ServerEntry, with_lines
from app.core.i18n import _

SERVERS = "mcp_servers"
STARTUP_SECONDS = 30
"""Codex allows 10, which the first start after an install can exceed."""
# The header, with the blank line before it, and all up to the table's last value. Comments after that stay.
OWN_TABLE = re.compile(
    rf"""(?:^\r?\n)?^[ \t]*\[\s*{SERVERS}\s*\.\s*["']?{ENTRY_NAME}["']?\s*[.\]].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s\[#].*\n?)*",
    re.MULTILINE,
)


class CodexConfig(HostConfig):
    file_name = "config.toml"
    program = "codex"

    def parse(self, text: str) -> tuple[Any, Any]:
        settings = tomllib.loads(text)
        if not isinstance(servers := settings.setdefault(SERVERS, {}), dict):
            raise ValueError(_("{name} is not a table of servers").format(name=SERVERS))
        return servers.pop(ENTRY_NAME, None), settings

    def added(self, text: str, entry: ServerEntry) -> str:
        server = _inline(
            {"command": entry.command, "args": entry.args, "env": _inline(entry.env)}
            | {"startup_timeout_sec": STARTUP_SECONDS}
        )
        document = tomlkit.parse(text)
        if isinstance(servers := document.get(SERVERS), InlineTable):  # it cannot be continued elsewhere
            servers[ENTRY_NAME] = server
            return document.as_string()
        values = [f"{key} = {tomlkit.item(value).as_string()}" for key, value in server.items()]
        return with_lines(text, len(text), [*([""] if text else []), f"[{SERVERS}.{ENTRY_NAME}]", *values])

    def removed(self, text: str) -> str:
        # tomlkit would take along the comments that follow a table, which are about the next one.
        if (rest := OWN_TABLE.sub("", text)) != text:
            return rest
        document: Any = tomlkit.parse(text)
        del document[SERVERS][ENTRY_NAME]
        return str(document.as_string())


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table
