"""Edits a config in JSON, JSONC or JSON5. What it adds is plain JSON, which is valid in all three."""

import json
from typing import Any

from app.agent.connect.editor import Editor, ParsedConfig, is_item, split_item, split_value
from app.agent.connect.json_reader import Container, JsonReader, Member
from app.agent.connect.splicing import line_ending, line_start, with_lines
from app.core.hosts.mcp_config import Keys, Syntax

INDENT_STEP = "  "


class JsonEditor(Editor):
    """Edits a member of nested objects."""

    def __init__(self, syntax: Syntax, keys: Keys) -> None:
        self._syntax = syntax
        self._keys = keys

    def parse(self, text: str) -> ParsedConfig:
        return split_value(JsonReader(text, self._syntax).document(), self._keys)

    def with_value(self, text: str, value: Any) -> str:
        if JsonReader(text, self._syntax).is_empty():
            text = with_lines(text, len(text), ["{}"])
        container, missing_keys = _descend(JsonReader(text, self._syntax), self._keys[:-1])
        name, *inner_keys = [*missing_keys, self._keys[-1]]
        for key in reversed(inner_keys):
            value = {key: value}
        return _with_member(text, container, f"{_json_text(name)}: {_json_text(value)}")

    def without_value(self, text: str) -> str:
        container, _missing_keys = _descend(JsonReader(text, self._syntax), self._keys[:-1])
        member = container.member(self._keys[-1])
        return _without_member(text, container, member) if member else text

    def parents(self) -> list[Editor]:
        return [JsonEditor(self._syntax, self._keys[:length]) for length in range(len(self._keys) - 1, 0, -1)]


class JsonItemEditor(Editor):
    """Edits one item of a list in nested objects."""

    def __init__(self, syntax: Syntax, keys: Keys, item: Any) -> None:
        self._syntax = syntax
        self._keys = keys
        self._item = item
        self._list_editor = JsonEditor(syntax, keys)

    def parse(self, text: str) -> ParsedConfig:
        return split_item(JsonReader(text, self._syntax).document(), self._keys, self._item)

    def with_value(self, text: str, value: Any) -> str:
        if self._list_editor.parse(text).value is None:
            return self._list_editor.with_value(text, [value])
        return _with_member(text, self._list(text), _json_text(value))

    def without_value(self, text: str) -> str:
        items = self._list(text)
        matching = [member for member in items.members if is_item(member.value, self._item)]
        return _without_member(text, items, matching[-1])

    def parents(self) -> list[Editor]:
        return [self._list_editor, *self._list_editor.parents()]

    def _list(self, text: str) -> Container:
        items, _missing_keys = _descend(JsonReader(text, self._syntax), self._keys)
        return items


def _descend(reader: JsonReader, keys: Keys) -> tuple[Container, Keys]:
    """Follow the keys as far as they exist. Return the container that is reached, and the keys that are left."""
    container = reader.container(reader.start)
    for index, key in enumerate(keys):
        member = container.member(key)
        if not member:
            return container, keys[index:]
        container = reader.container(member.value_start)
    return container, ()


def _with_member(text: str, container: Container, member: str) -> str:
    """Add a last member, after any comments. It is indented like the one before it, or one step deeper."""
    ending = line_ending(text)
    last = container.members[-1] if container.members else None
    outer_indent = _indent_at(text, container.opening)
    indent = _indent_at(text, last.start) if last else outer_indent + INDENT_STEP
    lines = "".join(ending + indent + line for line in member.split("\n"))

    before = text[: container.closing].rstrip()
    after = text[len(before) :]
    if not last:
        line_break = "" if "\n" in text[len(before) : container.closing] else ending + outer_indent
        return before + lines + line_break + after
    if last.comma is not None:
        return f"{before}{lines},{after}"
    return f"{before[: last.end]},{before[last.end :]}{lines}{after}"


def _without_member(text: str, container: Container, member: Member) -> str:
    """Remove a member with its comma and the space before it. Comments around it stay."""
    index = container.members.index(member)
    before = text[: member.start]
    after = text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif index > 0 and (comma := container.members[index - 1].comma):
        before = before[:comma] + before[comma + 1 :]

    trimmed = before.rstrip()
    # If only white space is left between the brackets, close them up to `{}` or `[]`.
    if len(trimmed) == container.opening + 1 and after.lstrip().startswith(text[container.closing]):
        return trimmed + after.lstrip()

    gap_start = container.members[index - 1].end if index > 0 else container.opening
    follows_line_comment = "//" in text[gap_start : member.start]
    if follows_line_comment and after.partition("\n")[0].strip():
        return before + after  # without the line break, the rest of the line would become part of that comment
    return trimmed + after


def _json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=INDENT_STEP)


def _indent_at(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line.removesuffix(line.lstrip())
