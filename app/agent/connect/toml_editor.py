"""Edits a TOML config.

Tables with a header are cut out by hand, because tomlkit would also remove the comments that follow one, which are
about the next table. tomlkit edits inline tables and arrays, which a table with a header cannot extend.
"""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from app.agent.connect.editor import Editor, ParsedConfig, is_item, split_item, split_value
from app.agent.connect.splicing import with_lines
from app.core.hosts.mcp_config import Keys

# Lines such as "#:schema", which must stay at the top of the file.
_DIRECTIVES = re.compile(r"(?:#:.*\n)*")


class TomlSettingEditor(Editor):
    """Edits a value that is outside all tables."""

    def __init__(self, key: str) -> None:
        self._key = key

    def parse(self, text: str) -> ParsedConfig:
        return split_value(tomllib.loads(text), (self._key,))

    def with_value(self, text: str, value: Any) -> str:
        directives = _DIRECTIVES.match(text)
        return with_lines(text, directives.end() if directives else 0, _value_lines({self._key: value}))

    def without_value(self, text: str) -> str:
        line = rf"^{_keys_pattern((self._key,))}=.*\n?"
        return re.sub(line, "", text, count=1, flags=re.MULTILINE)


class TomlTableEditor(Editor):
    """Edits a table that is inside another."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys

    def parse(self, text: str) -> ParsedConfig:
        return split_value(tomllib.loads(text), self._keys)

    def with_value(self, text: str, value: Any) -> str:
        document = tomlkit.parse(text)
        parent = _find(document, self._keys[:-1])
        if isinstance(parent, InlineTable):
            parent[self._keys[-1]] = _inline(value)
            return document.as_string()
        return _with_table(text, f"[{'.'.join(self._keys)}]", value)

    def without_value(self, text: str) -> str:
        table_or_subtable = _table_pattern(rf"\[ {_keys_pattern(self._keys)} [.\]]")
        shorter = table_or_subtable.sub("", text)
        if shorter != text:
            return shorter
        document = tomlkit.parse(text)
        del _find(document, self._keys[:-1])[self._keys[-1]]
        return document.as_string()


class TomlItemEditor(Editor):
    """Edits one table in a list of tables."""

    def __init__(self, keys: Keys, item: dict[str, Any]) -> None:
        self._keys = keys
        self._item = item

    def parse(self, text: str) -> ParsedConfig:
        return split_item(tomllib.loads(text), self._keys, self._item)

    def with_value(self, text: str, value: Any) -> str:
        document = tomlkit.parse(text)
        items = _find(document, self._keys)
        if isinstance(items, Array):
            items.append(_inline(value))
            return document.as_string()
        return _with_table(text, f"[[{'.'.join(self._keys)}]]", value)

    def without_value(self, text: str) -> str:
        for table in _table_pattern(rf"\[\[ {_keys_pattern(self._keys)} \]\]").finditer(text):
            if self.parse(table.group()).value:
                return text[: table.start()] + text[table.end() :]
        document = tomlkit.parse(text)
        items = _find(document, self._keys)
        del items[next(index for index, item in enumerate(items) if is_item(item, self._item))]
        return document.as_string()


def _find(document: Any, keys: Keys) -> Any:
    for key in keys:
        document = document.get(key, {})
    return document


def _with_table(text: str, header: str, values: dict[str, Any]) -> str:
    lines = ["", header] if text else [header]
    return with_lines(text, len(text), lines + _value_lines(values))


def _value_lines(values: dict[str, Any]) -> list[str]:
    return [f"{tomlkit.key(key).as_string()} = {_inline(value).as_string()}" for key, value in values.items()]


def _inline(value: Any) -> Any:
    """Return a tomlkit item that is written on one line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_inline(inner) for inner in value)
        return array
    return tomlkit.item(value)


def _keys_pattern(keys: Keys) -> str:
    """Return a regular expression for the dotted key, in which each name may have quotes and spaces around it."""
    return r"\.".join(rf"""[ \t]*["']?{re.escape(key)}["']?[ \t]*""" for key in keys)


def _table_pattern(header_start: str) -> re.Pattern[str]:
    """Match a table from its header to its last value."""
    return re.compile(
        rf"""
        (?: ^ \r?\n )?                              # a blank line before the header
        ^ [ \t]* {header_start} .* \n?
        (?:
            (?: [ \t]* (?:\#.*)? \r?\n )*           # blank lines and comments, if a value follows them
            [ \t]* [^\s\[\#] .* \n?                 # a line of a value
        )*
        """,
        re.MULTILINE | re.VERBOSE,
    )
