"""Reads a host's config file, works out its text with and without our entry, and writes it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from app.agent.connect.editor import Editor
from app.agent.connect.json_editor import JsonEditor
from app.agent.connect.toml_editor import TomlEditor
from app.agent.connect.undo import Undo
from app.agent.connect.yaml_editor import YamlEditor
from app.core.errors import UserError
from app.core.hosts import HOSTS
from app.core.hosts.base import Host
from app.core.hosts.mcp_config import ServerEntry, Syntax
from app.core.i18n import _
from app.core.system import files, platform
from app.core.system.folders import Folders

EDITORS: dict[Syntax, type[Editor]] = {"json": JsonEditor, "toml": TomlEditor, "yaml": YamlEditor}
# The environment variables that move our own folders.
STORE_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
BOM = "\ufeff"
# A parser's error message is cut to this length.
MAX_CAUSE_CHARS = 120


class ConfigFile:
    """One host's config as it was when it was read. Wherever this has a text, None stands for no file.

    Raises `UserError` for a file that cannot be read, or cannot be edited without changing anything else in it.
    """

    def __init__(self, folders: Folders, host: Host) -> None:
        assert host.mcp_config, "only a host that can be connected has a config"
        self.path = host.mcp_config_path(folders)
        self._folders = folders
        self._host = host
        self._config = host.mcp_config
        self._editor = EDITORS[self._config.syntax](self._config.servers_key)
        self._undo = Undo(folders, self.path)

        self.text: str | None = None
        self._bom = ""
        # Our entry, if the file has one.
        self.entry: ServerEntry | None = None
        with self._as_user_error():
            if self.path.exists():
                text = self.path.read_bytes().decode()
                self._bom = BOM if text.startswith(BOM) else ""
                self.text = text.removeprefix(BOM)
            ours, self._other_settings = self._editor.parse(self.text or "")
            if ours is not None:
                self.entry = msgspec.convert(self._config.server_fields(ours), ServerEntry)

    def connected_text(self) -> str | None:
        """Return the text with an entry that starts this installation."""
        wanted = self._new_entry()
        wanted.env |= self._users_own_variables()
        if self.entry == wanted:
            return self.text
        if not os.path.isfile(wanted.command):
            raise UserError(_("{path} is missing. Install Memory Calendar again.").format(path=wanted.command))
        with self._as_user_error():
            fields = self._config.entry_fields(wanted, self._other_settings)
            text = self._editor.with_entry(self._text_without_our_entries(), fields)
            self._check_other_settings(text)
        return text

    def disconnected_text(self) -> str | None:
        """Return the text with no entry of ours."""
        if not self.entry:
            return self.text
        with self._as_user_error():
            text = self._text_without_our_entries()
            self._check_other_settings(text)
            return self._undo.original(text)

    def entry_preview(self) -> str:
        """Return our entry as it would stand in an empty file. It has nothing from the real file, such as keys."""
        fields = self._config.entry_fields(self._new_entry(), self._editor.parse("").rest)
        return self._editor.with_entry("", fields).rstrip()

    def connect(self) -> None:
        text = self.connected_text()
        if text and not self.entry:
            self._undo.remember(original=self.text, after_removal=self._editor.without_entry(text))
        self._write(text)

    def disconnect(self) -> None:
        self._write(self.disconnected_text())

    def _write(self, text: str | None) -> None:
        if text == self.text:
            return
        target = self.path.resolve()  # keeps a symlink
        if text is None:
            target.unlink()
        elif self.text is None:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(target, text.encode())  # it makes the file private, as hosts keep keys in it
        else:
            files.rewrite_users_file(target, (self._bom + text).encode())

    def _new_entry(self) -> ServerEntry:
        """Hosts do not pass on their environment, so the entry has the variables that lead to the logs and store."""
        folders = self._folders
        variables: dict[str, str] = {}
        for host in HOSTS.values():
            variables |= host.variables(folders)
            if host is self._host:
                root_names = [name for name, below in host.root_location.variables.items() if not below]
                variables |= dict.fromkeys(root_names[:1], str(host.root(folders)))
        for name in STORE_VARIABLES:
            if value := folders.environment.get(name):
                variables[name] = value
        return ServerEntry(command=str(platform.own_command()), args=["mcp"], env=variables)

    def _users_own_variables(self) -> dict[str, object]:
        """Return the variables that the user has added to our entry."""
        if not self.entry:
            return {}
        managed_names = set(STORE_VARIABLES) | {name for host in HOSTS.values() for name in host.variable_names()}
        return {name: value for name, value in self.entry.env.items() if name not in managed_names}

    def _text_without_our_entries(self) -> str:
        text = self.text or ""
        while self._editor.parse(text).ours is not None:
            shorter = self._editor.without_entry(text)
            if shorter == text:
                raise ValueError(_("its layout is unusual"))
            text = shorter
        return text

    def _check_other_settings(self, edited_text: str) -> None:
        """Raise `ValueError` if an edit has changed more than our entry."""
        if _comparable(self._other_settings) != _comparable(self._editor.parse(edited_text).rest):
            raise ValueError(_("its layout is unusual"))

    @contextmanager
    def _as_user_error(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())[:MAX_CAUSE_CHARS]
            message = _("{path} cannot be edited ({cause}), and was left as it is. Correct it, then try again.")
            raise UserError(message.format(path=self.path, cause=cause)) from None


def _comparable(settings: object) -> str:
    """Settings are compared as text, because they may hold NaN, which does not equal itself."""
    return json.dumps(settings, sort_keys=True, default=str)
