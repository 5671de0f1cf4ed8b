"""The interface of the editors of config files, one for each syntax."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from app.core.hosts.mcp_config import ENTRY_NAME
from app.core.i18n import _


class ParsedConfig(NamedTuple):
    """A config file's contents as plain values."""

    # The fields of our entry, or None if the file has no entry of ours.
    ours: Any
    # Everything else.
    rest: Any


class Editor(ABC):
    """Adds and removes our entry by splicing text, so that every other byte stays as the user wrote it.

    The methods raise `ValueError` for text that the host could not use either.
    """

    def __init__(self, servers_key: str) -> None:
        """`McpConfig` describes `servers_key`."""
        self.servers_key = servers_key

    @abstractmethod
    def parse(self, text: str) -> ParsedConfig: ...

    @abstractmethod
    def with_entry(self, text: str, fields: dict[str, Any]) -> str:
        """Return the text, which must have no entry of ours, with one added."""

    @abstractmethod
    def without_entry(self, text: str) -> str:
        """Return the text, which must have an entry of ours, with that removed."""


def split_server_table(settings: Any, servers_key: str) -> ParsedConfig:
    """Take our entry out of settings that have a table of servers by name. A missing table counts as an empty one."""
    servers = settings.setdefault(servers_key, {}) if isinstance(settings, dict) else None
    if not isinstance(servers, dict):
        raise ValueError(_("{name} is not a table of servers").format(name=servers_key))
    ours = servers.pop(ENTRY_NAME, None)
    return ParsedConfig(ours=ours, rest=settings)
