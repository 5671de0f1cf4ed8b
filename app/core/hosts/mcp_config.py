"""How a host declares its MCP configuration. `app.agent.connect` does the editing, once for each syntax."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from app.core.hosts.locations import Location
from app.core.system.folders import Folders

# The name or id of our entry in every host's configuration.
ENTRY_NAME = "memory-calendar"

# "jsonc" is JSON with comments and trailing commas.
Syntax = Literal["json", "jsonc", "json5", "toml", "yaml"]
# The names that lead from the top of a file to one of its values.
Keys = tuple[str, ...]


class ServerEntry(Struct):
    """How a host starts our server."""

    command: str = ""
    args: list[str] = []
    env: dict[str, Any] = {}

    def as_dict(self) -> dict[str, Any]:
        return {"command": self.command, "args": self.args, "env": self.env}


class SettingsFile(Struct, frozen=True):
    """One of a host's files of settings."""

    # The paths that it may have below its folder. The first that exists is used, or the first if none exists.
    names: tuple[str, ...]
    syntax: Syntax
    # Its folder, if that is not the host's root.
    location: Location | None = None
    # A name that it may have in the home folder, tried after `names`. If a variable has moved the host's root, this
    # name is looked for in the root instead.
    name_in_home: str = ""
    # An environment variable that names the file itself.
    variable: str = ""
    # Whether the host makes a folder `<file>.lock` while it rewrites the file.
    is_locked: bool = False

    def possible_paths(self, folders: Folders, root: Location) -> list[Path]:
        if folders.environment.get(self.variable, "").strip():
            return [folders.host_root(self.variable, "")]
        folder = (self.location or root).path(folders)
        paths = [folder / name for name in self.names]
        if self.name_in_home:
            paths.append((folder if root.moved_by(folders) else folders.home) / self.name_in_home)
        return paths

    def path(self, folders: Folders, root: Location) -> Path:
        paths = self.possible_paths(folders, root)
        return next((path for path in paths if os.path.exists(path)), paths[0])


class Setting(Struct, frozen=True):
    """A value outside our entry that the tools need. It is set only if the user has not chosen one."""

    file: SettingsFile
    keys: Keys
    value: Any


class AllowList(Struct, frozen=True):
    """A list of the tools that need no approval. Our reading tools are added to it."""

    file: SettingsFile
    keys: Keys
    # Takes a tool's name, and returns its item in the list.
    rule: Callable[[str], Any]


class McpConfig(Struct, frozen=True, kw_only=True):
    """Where a host lists its MCP servers, what an entry looks like there, and what else the tools need."""

    file: SettingsFile
    # In JSON and TOML, the table that has the servers by name.
    # A YAML file is a list of rows, and this is the key under which a row has a list of entries, each with an `id`.
    servers_keys: Keys = ("mcpServers",)
    # Returns the fields of our entry that start the server. The second argument is the rest of the file.
    entry_fields: Callable[[ServerEntry, Any], dict[str, Any]] = lambda server, _rest: server.as_dict()
    # Takes the fields of our entry, and returns those of a `ServerEntry`.
    server_fields: Callable[[dict[str, Any]], Any] = lambda fields: fields
    # Further fields of our entry. The user may change their values.
    options: dict[str, Any] = {}
    settings: tuple[Setting, ...] = ()
    allow_list: AllowList | None = None


def qualified_tool_name(tool: str) -> str:
    """Return the name that most hosts give to one of our tools."""
    return f"mcp__{ENTRY_NAME}__{tool}"
