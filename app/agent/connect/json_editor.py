"""Edits a JSON config that has an object of servers by name."""

import json
import re
from typing import Any

from app.agent.connect.editor import Editor, ParsedConfig, split_server_table
from app.agent.connect.splicing import Extent, line_ending, line_start, without_item
from app.core.hosts.mcp_config import ENTRY_NAME

INDENT_STEP = "  "
# What may stand before, between and after the names and values of an object.
_SEPARATORS = re.compile(r"[\s,:]+")


class JsonEditor(Editor):
    def parse(self, text: str) -> ParsedConfig:
        return split_server_table(json.loads(text.strip() or "{}"), self.servers_key)

    def with_entry(self, text: str, fields: dict[str, Any]) -> str:
        if not text.strip():
            text = "{}\n"
        settings = _JsonObject(text, text.index("{"))
        if self.servers_key in settings.names:
            return settings.child(self.servers_key).with_member(ENTRY_NAME, fields)
        return settings.with_member(self.servers_key, {ENTRY_NAME: fields})

    def without_entry(self, text: str) -> str:
        settings = _JsonObject(text, text.index("{"))
        return settings.child(self.servers_key).without_member(ENTRY_NAME)


class _JsonObject:
    """Knows where the members of one object stand in a text of valid JSON. Its edits return the whole text."""

    def __init__(self, text: str, opening_brace: int) -> None:
        self._text = text
        self.names: list[str] = []
        # From the start of each member's name to the end of its value.
        self._members: list[Extent] = []
        self._value_starts: dict[str, int] = {}

        decoder = json.JSONDecoder()
        position = self._skip_separators(opening_brace + 1)
        while text[position] != "}":
            name, name_end = decoder.raw_decode(text, position)
            value_start = self._skip_separators(name_end)
            _value, value_end = decoder.raw_decode(text, value_start)
            self.names.append(name)
            self._members.append(Extent(position, value_end))
            self._value_starts[name] = value_start
            position = self._skip_separators(value_end)
        self._between_braces = Extent(opening_brace + 1, position)

    def child(self, name: str) -> "_JsonObject":
        return _JsonObject(self._text, self._value_starts[name])

    def with_member(self, name: str, value: object) -> str:
        """Add a last member, indented like the one before it or one step deeper than the object."""
        text = self._text
        if self._members:
            last = self._members[-1]
            member = self._format_member(name, value, indent=self._indent_at(last.start))
            return text[: last.end] + "," + member + text[last.end :]
        start, end = self._between_braces
        indent = self._indent_at(start)
        member = self._format_member(name, value, indent=indent + INDENT_STEP)
        return text[:start] + member + line_ending(text) + indent + text[end:]

    def without_member(self, name: str) -> str:
        return without_item(self._text, self._members, self.names.index(name), between_brackets=self._between_braces)

    def _format_member(self, name: str, value: object, *, indent: str) -> str:
        """Each line of the result starts with a line break."""
        member = f'"{name}": {json.dumps(value, ensure_ascii=False, indent=INDENT_STEP)}'
        ending = line_ending(self._text)
        return "".join(ending + indent + line for line in member.split("\n"))

    def _indent_at(self, position: int) -> str:
        line = self._text[line_start(self._text, position) : position]
        return line.removesuffix(line.lstrip())

    def _skip_separators(self, position: int) -> int:
        match = _SEPARATORS.match(self._text, position)
        return match.end() if match else position
