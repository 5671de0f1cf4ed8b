"""How a host declares its MCP configuration. `app.agent.connect` does the editing, once for each syntax."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

# The name or id of our entry in every host's configuration.
ENTRY_NAME = "memory-calendar"

Syntax = Literal["json", "toml", "yaml"]


class ServerEntry(Struct):
    """How a host starts our server."""

    command: str = ""
    args: list[str] = []
    env: dict[str, Any] = {}

    def as_dict(self) -> dict[str, Any]:
        return {"command": self.command, "args": self.args, "env": self.env}


class McpConfig(Struct, frozen=True, kw_only=True):
    """Where a host lists its MCP servers, and what an entry looks like there."""

    # The file is in the host's root folder. With `in_home_by_default` it is in the home folder instead, unless the
    # user has moved the root.
    file_name: str
    in_home_by_default: bool = False
    syntax: Syntax
    # In JSON and TOML, the key of the top-level table that has the servers by name.
    # A YAML file is a list of rows, and this is the key under which a row has a list of entries, each with an `id`.
    servers_key: str
    # Returns the fields of our entry. The second argument is the rest of the file, as plain values.
    entry_fields: Callable[[ServerEntry, Any], dict[str, Any]]
    # Takes the fields of our entry, and returns the part that has those of a `ServerEntry`.
    server_fields: Callable[[Any], Any] = lambda fields: fields
