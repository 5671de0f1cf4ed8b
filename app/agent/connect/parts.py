"""Works out from a host's declaration what `connect` puts into its files: our entry, and additions outside it."""

import os
from abc import ABC, abstractmethod
from typing import Any

import msgspec

from app.agent.connect.editor import Editor, ParsedConfig
from app.agent.connect.json_editor import JsonEditor, JsonItemEditor
from app.agent.connect.toml_editor import TomlItemEditor, TomlSettingEditor, TomlTableEditor
from app.agent.connect.yaml_editor import YamlEditor
from app.agent.mcp.tools import TOOLS
from app.core.errors import UserError
from app.core.hosts import HOSTS
from app.core.hosts.base import Host
from app.core.hosts.mcp_config import ENTRY_NAME, Keys, McpConfig, ServerEntry, SettingsFile, Syntax
from app.core.i18n import _
from app.core.system import platform
from app.core.system.folders import Folders

# The environment variables that move our own folders.
STORE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


class Part(ABC):
    """One value that `connect` puts into a file."""

    file: SettingsFile
    editor: Editor
    # The key under which `Undo` saves how to remove this part. It is empty for our entry.
    name: str

    @abstractmethod
    def wanted(self, found: ParsedConfig) -> Any:
        """Return the value that the file should have. It is `found.value` if that will do."""

    @abstractmethod
    def is_ours(self, value: Any, *, was_added: bool) -> bool:
        """Return whether disconnecting removes this value."""


class Addition(Part):
    """A setting, or an item of a list. What the user had before connecting, or has changed since, is left alone."""

    def __init__(self, file: SettingsFile, editor: Editor, name: str, value: Any) -> None:
        self.file = file
        self.editor = editor
        self.name = name
        self._value = value

    def wanted(self, found: ParsedConfig) -> Any:
        return self._value if found.value is None else found.value

    def is_ours(self, value: Any, *, was_added: bool) -> bool:
        return was_added and bool(value == self._value)


class Entry(Part):
    """Our entry among the host's servers. Fields and variables that the user has added to it are kept."""

    def __init__(self, folders: Folders, host: Host) -> None:
        assert host.mcp_config, "only a host that can be connected has an entry"
        self._folders = folders
        self._host = host
        self._config = host.mcp_config
        self.file = self._config.file
        self.editor = _value_editor(self.file.syntax, (*self._config.servers_keys, ENTRY_NAME))
        self.name = ""

    def server(self, fields: Any) -> ServerEntry:
        """Return what an entry with these fields starts. Raises `ValueError`."""
        table = msgspec.convert(fields, dict[str, Any])
        return msgspec.convert(self._config.server_fields(table), ServerEntry)

    def lacks_options(self, fields: dict[str, Any]) -> bool:
        return not fields.keys() >= self._config.options.keys()

    def wanted(self, found: ParsedConfig) -> Any:
        server = ServerEntry(command=str(platform.own_command()), args=["mcp"], env=self._variables())
        if found.value is not None:
            old_server = self.server(found.value)
            server.env |= _users_own_variables(old_server)
            if server == old_server and not self.lacks_options(found.value):
                return found.value
        if not os.path.isfile(server.command):
            raise UserError(_("{path} is missing. Install Memory Calendar again.").format(path=server.command))
        fields = self._config.entry_fields(server, found.rest)
        kept = {name: value for name, value in self._other_fields(found.value).items() if name not in fields}
        return fields | self._config.options | kept

    def is_ours(self, value: Any, *, was_added: bool) -> bool:
        return value is not None

    def _other_fields(self, fields: dict[str, Any] | None) -> dict[str, Any]:
        """Return the fields of an existing entry that can be carried over to the new one.

        If the host has saved the entry in a nested form, the field that holds the server is left out.
        """
        if not fields or not self.editor.parses_exactly:
            return {}
        server_fields = self._config.server_fields(fields)
        return {name: value for name, value in fields.items() if value is not server_fields}

    def _variables(self) -> dict[str, Any]:
        """Return the environment variables that lead to the logs and the store.

        The entry must set them, because not all hosts pass on their environment.
        """
        folders = self._folders
        variables: dict[str, str] = {}
        for host in HOSTS.values():
            variables |= host.variables(folders)
            if host is self._host:
                # The connected host's root is always set, through the first variable that names the root itself.
                root_names = [name for name, below in host.root_location.variables.items() if not below]
                variables |= dict.fromkeys(root_names[:1], str(host.root(folders)))
        for name in STORE_VARIABLES:
            if value := folders.environment.get(name):
                variables[name] = value
        return variables


def additions(config: McpConfig) -> list[Addition]:
    """Return the host's extra settings, and a rule for each read-only tool that lets it run without asking."""
    parts = []
    for setting in config.settings:
        editor = _value_editor(setting.file.syntax, setting.keys)
        parts.append(Addition(setting.file, editor, name=".".join(setting.keys), value=setting.value))
    if allow_list := config.allow_list:
        for name, tool in TOOLS.items():
            if tool.effect == "reads":
                rule = allow_list.rule(name)
                editor = _item_editor(allow_list.file.syntax, allow_list.keys, rule)
                parts.append(Addition(allow_list.file, editor, name=name, value=rule))
    return parts


def _value_editor(syntax: Syntax, keys: Keys) -> Editor:
    if syntax == "yaml":
        return YamlEditor(keys[0])
    if syntax == "toml":
        return TomlTableEditor(keys) if len(keys) > 1 else TomlSettingEditor(keys[0])
    return JsonEditor(syntax, keys)


def _item_editor(syntax: Syntax, keys: Keys, item: Any) -> Editor:
    return TomlItemEditor(keys, item) if syntax == "toml" else JsonItemEditor(syntax, keys, item)


def _users_own_variables(server: ServerEntry) -> dict[str, Any]:
    managed_names = set(STORE_VARIABLES) | {name for host in HOSTS.values() for name in host.variable_names()}
    return {name: value for name, value in server.env.items() if name not in managed_names}
