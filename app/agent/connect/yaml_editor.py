"""Edits a YAML config that is a list of rows, in which a row may hold a list of entries that have an `id`.

The text is read as nodes, which know their place in it and allow any tag, such as `!!js`. A list is either in block
style, with a dash before each item, or in flow style, between brackets.
"""

import json
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from app.agent.connect.editor import Editor, ParsedConfig
from app.agent.connect.splicing import Extent, line_start, next_line_start, with_lines, without_item
from app.core.hosts.mcp_config import ENTRY_NAME
from app.core.i18n import _


class YamlEditor(Editor):
    """Edits our entry, the one whose `id` is `ENTRY_NAME`."""

    parses_exactly = False  # every scalar is read as text, without its tag

    def __init__(self, servers_key: str) -> None:
        self._servers_key = servers_key

    def parse(self, text: str) -> ParsedConfig:
        ours = None
        other_rows = []
        for row in _plain_value(_read_rows(text)) or []:
            entries = row.get(self._servers_key) if isinstance(row, dict) else None
            if isinstance(entries, list) and any(_is_ours(entry) for entry in entries):
                ours = next(entry for entry in entries if _is_ours(entry))
                row[self._servers_key] = [entry for entry in entries if not _is_ours(entry)]
                if row == {self._servers_key: []}:
                    continue  # the row holds nothing else, so it is ours too
            other_rows.append(row)
        return ParsedConfig(value=ours, rest=other_rows)

    def with_value(self, text: str, value: Any) -> str:
        """Return the text with our entry in a new row, after all others."""
        rows = _read_rows(text)
        if not rows:
            return with_lines(text, len(text), self._block_row(value))
        if not rows.flow_style:
            return _append_to_block_list(text, rows, self._block_row(value))
        if not rows.value:
            return _replace_empty_list(text, rows, self._block_row(value))
        row = {self._servers_key: [{"id": ENTRY_NAME, **value}]}
        end_of_last_row = rows.value[-1].end_mark.index
        return f"{text[:end_of_last_row]}, {_flow_text(row)}{text[end_of_last_row:]}"

    def without_value(self, text: str) -> str:
        rows = _read_rows(text)
        assert rows
        for row_index, row in enumerate(rows.value):
            row_fields = {key.value: value for key, value in row.value} if isinstance(row, MappingNode) else {}
            entries = row_fields.get(self._servers_key)
            if not isinstance(entries, SequenceNode):
                continue
            for entry_index, entry in enumerate(entries.value):
                if not _is_ours(_plain_value(entry)):
                    continue
                is_alone_in_row = len(entries.value) == 1 and len(row_fields) == 1
                if is_alone_in_row:
                    return _without_list_item(text, rows, row_index)
                return _without_list_item(text, entries, entry_index)
        return text

    def _block_row(self, fields: dict[str, Any]) -> list[str]:
        """Return the lines of our row in block style."""
        lines = [f"- {self._servers_key}:", f"    - id: {ENTRY_NAME}"]
        for key, value in fields.items():
            if isinstance(value, dict) and value:
                lines.append(f"      {key}:")
                lines += [f"        {name}: {_flow_text(inner_value)}" for name, inner_value in value.items()]
            else:
                lines.append(f"      {key}: {_flow_text(value)}")
        return lines


def _read_rows(text: str) -> SequenceNode | None:
    """Return the file's list, or None if it has no content."""
    try:
        with warnings.catch_warnings(action="ignore"):
            root = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line_number = mark.line + 1 if mark else 1
        raise ValueError(_("bad YAML in line {line}").format(line=line_number)) from None
    is_empty_document = isinstance(root, ScalarNode) and root.start_mark.index == root.end_mark.index
    if root is None or is_empty_document:
        return None
    if not isinstance(root, SequenceNode):
        raise ValueError(_("it is not a YAML list"))
    return root


def _plain_value(node: Node | None) -> Any:
    """Return a node as dicts, lists and strings."""
    if node is None:
        return None
    if isinstance(node, MappingNode):
        return {str(key.value): _plain_value(value) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return [_plain_value(item) for item in node.value]
    # A block of text at the end of a file gains a line break when a row is added, which must not count as a change.
    return node.value.rstrip("\n")


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("id") == ENTRY_NAME


def _flow_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is valid YAML


def _append_to_block_list(text: str, items: SequenceNode, lines: list[str]) -> str:
    _start, indent = _item_opening(text, items.value[0])
    end = items.end_mark.index
    position = end if end == len(text) else line_start(text, end)
    return with_lines(text, position, [indent + line for line in lines])


def _replace_empty_list(text: str, empty_list: SequenceNode, lines: list[str]) -> str:
    """Put the lines in place of `[]`, which no row may follow. Its line stays if it has anything else on it."""
    position = empty_list.start_mark.index
    text = text[:position] + text[empty_list.end_mark.index :]
    start = line_start(text, position)
    end = next_line_start(text, position)
    if text[start:end].strip():
        return with_lines(text, end, lines)
    return with_lines(text[:start] + text[end:], start, lines)


def _without_list_item(text: str, items: SequenceNode, index: int) -> str:
    if items.flow_style:
        extents = [Extent(item.start_mark.index, item.end_mark.index) for item in items.value]
        between_brackets = Extent(items.start_mark.index + 1, items.end_mark.index - 1)
        return without_item(text, extents, index, between_brackets=between_brackets)
    item = items.value[index]
    start, indent = _item_opening(text, item)
    end = next_line_start(text, _last_character(item))
    shorter = text[:start] + text[end:]
    if len(items.value) > 1:
        return shorter
    # With no item, a block list would read as null, and a host may refuse to start on that.
    return with_lines(shorter, start, [indent + "[]"])


def _item_opening(text: str, item: Node) -> tuple[int, str]:
    """Return the start of the line that has the dash of a block list's item, and the indentation of that dash."""
    item_start = item.start_mark.index
    start = line_start(text, item_start)
    while start > 0 and not text[start:item_start].lstrip(" ").startswith("-"):
        start = line_start(text, start - 1)
    column = text.index("-", start) - start
    return start, " " * column


def _last_character(node: Node) -> int:
    """Return the position of a node's last character. A block's own end mark lies beyond the comments after it."""
    while not isinstance(node, ScalarNode) and not getattr(node, "flow_style", False):
        if isinstance(node, MappingNode):
            _key, node = node.value[-1]
        else:
            node = node.value[-1]
    return int(node.end_mark.index) - 1
