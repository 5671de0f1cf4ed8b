"""Edits a TOML config that has a table of servers by name."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from app.agent.connect.editor import Editor, ParsedConfig, split_server_table
from app.agent.connect.splicing import with_lines
from app.core.hosts.mcp_config import ENTRY_NAME


class TomlEditor(Editor):
    def parse(self, text: str) -> ParsedConfig:
        return split_server_table(tomllib.loads(text), self.servers_key)

    def with_entry(self, text: str, fields: dict[str, Any]) -> str:
        values = {key: _inline_table(value) if isinstance(value, dict) else value for key, value in fields.items()}
        document = tomlkit.parse(text)
        servers = document.get(self.servers_key)
        if isinstance(servers, InlineTable):  # TOML does not allow adding to one from elsewhere in the file
            servers[ENTRY_NAME] = _inline_table(values)
            return document.as_string()

        lines = [""] if text else []
        lines.append(f"[{self.servers_key}.{ENTRY_NAME}]")
        for key, value in values.items():
            lines.append(f"{key} = {tomlkit.item(value).as_string()}")
        return with_lines(text, len(text), lines)

    def without_entry(self, text: str) -> str:
        # A table with a header is cut out by hand, because tomlkit would also remove the comments that follow it,
        # which are about the next table.
        shorter = self._our_table_pattern().sub("", text)
        if shorter != text:
            return shorter
        document: Any = tomlkit.parse(text)
        del document[self.servers_key][ENTRY_NAME]
        return str(document.as_string())

    def _our_table_pattern(self) -> re.Pattern[str]:
        """Match our table, or one of its subtables, from its header to its last value."""
        return re.compile(
            rf"""
            (?: ^ \r?\n )?                              # a blank line before the header
            ^ [ \t]* \[ \s* {re.escape(self.servers_key)} \s* \. \s*
            ["']? {re.escape(ENTRY_NAME)} ["']? \s*
            [.\]] .* \n?                                # the rest of the header's line
            (?:
                (?: [ \t]* (?:\#.*)? \r?\n )*           # blank lines and comments, if a value follows them
                [ \t]* [^\s\[\#] .* \n?                 # a line of a value
            )*
            """,
            re.MULTILINE | re.VERBOSE,
        )


def _inline_table(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table
