"""DSH's `cordis.patch.yml`: a YAML list of rows, which may hold `!!js` tags."""

import json
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from app.agent.connect.host_config import (
    ENTRY_NAME,
    HostConfig,
    ServerEntry,
    line_start,
    next_line_start,
    with_lines,
    without_item,
)
from app.core.i18n import _

CLIENT_PLUGIN = "@deepseek-ai/dsh-mcp-client"
SERVER_NAME = "memory"


class DshConfig(HostConfig):
    file_name = "cordis.patch.yml"
    program = "dsh"

    def parse(self, text: str) -> tuple[Any, Any]:
        ours = None
        rest = []
        for row in _plain(_rows(text)) or []:
            inserted = row.get("insert") if isinstance(row, dict) else None
            if isinstance(inserted, list) and (own := [p for p in inserted if _is_ours(p)]):
                ours = own[0].get("config") or {}
                row["insert"] = [plugin for plugin in inserted if not _is_ours(plugin)]
                if row == {"insert": []}:
                    continue
            rest.append(row)
        return ours, rest

    def added(self, text: str, entry: ServerEntry) -> str:
        is_taken = f'"serverName": "{SERVER_NAME}"' in json.dumps(self.parse(text)[1])
        config = {"serverName": ENTRY_NAME if is_taken else SERVER_NAME, "transport": "stdio"}
        config |= {"command": entry.command, "args": entry.args, "env": entry.env}  # type: ignore[dict-item]
        rows = _rows(text)
        if rows and rows.flow_style and rows.value:
            row = {"insert": [{"id": ENTRY_NAME, "name": CLIENT_PLUGIN, "config": config}]}
            at = rows.value[-1].end_mark.index
            return f"{text[:at]}, {_flow(row)}{text[at:]}"
        lines = ["- insert:", f"    - id: {ENTRY_NAME}", f"      name: {_flow(CLIENT_PLUGIN)}", "      config:"]
        lines += [f"        {key}: {_flow(value)}" for key, value in config.items()]
        if not rows:
            return with_lines(text, len(text), lines)
        if rows.flow_style:  # no row may follow `[]`
            start = rows.start_mark.index
            text = text[:start] + text[rows.end_mark.index :]
            after = next_line_start(text, start)
            if text[line_start(text, start) : after].strip():
                return with_lines(text, after, lines)
            return with_lines(text[: line_start(text, start)] + text[after:], line_start(text, start), lines)
        end = rows.end_mark.index
        indent = " " * _dash(text, rows.value[0])[1]
        return with_lines(text, end if end == len(text) else line_start(text, end), [indent + line for line in lines])

    def removed(self, text: str) -> str:
        rows = _rows(text)
        assert rows
        for number, row in enumerate(rows.value):
            inserted = {key.value: value for key, value in row.value} if isinstance(row, MappingNode) else {}
            if isinstance(plugins := inserted.get("insert"), SequenceNode):
                for index, plugin in enumerate(plugins.value):
                    if _is_ours(_plain(plugin)):
                        is_alone = len(plugins.value) == 1 and len(inserted) == 1
                        return _without(text, rows, number) if is_alone else _without(text, plugins, index)
        return text


def _rows(text: str) -> SequenceNode | None:
    """As nodes, which know their place in the text and need no meaning for a tag."""
    try:
        with warnings.catch_warnings(action="ignore"):
            root = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(_("bad YAML in line {line}").format(line=mark.line + 1 if mark else 1)) from None
    if root is None or (isinstance(root, ScalarNode) and root.start_mark.index == root.end_mark.index):
        return None
    if not isinstance(root, SequenceNode):
        raise ValueError(_("it is not a YAML list"))
    return root


def _plain(node: Node | None) -> Any:
    if isinstance(node, MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return [_plain(item) for item in node.value]
    # A block of text at the end of a file gains a line break when a row follows it.
    return node.value.rstrip("\n") if node else None


def _is_ours(plugin: Any) -> bool:
    return isinstance(plugin, dict) and plugin.get("id") == ENTRY_NAME


def _flow(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML


def _dash(text: str, item: Node) -> tuple[int, int]:
    """Where the line starts that opens a list's item, and the column of its dash."""
    start = line_start(text, item.start_mark.index)
    while start and not text[start : item.start_mark.index].lstrip(" ").startswith("-"):
        start = line_start(text, start - 1)
    return start, text.index("-", start) - start


def _last_character(node: Node) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    while not isinstance(node, ScalarNode) and not getattr(node, "flow_style", False):
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index) - 1


def _without(text: str, items: SequenceNode, index: int) -> str:
    if items.flow_style:
        spans = [(item.start_mark.index, item.end_mark.index) for item in items.value]
        return without_item(text, spans, index, (items.start_mark.index + 1, items.end_mark.index - 1))
    start, column = _dash(text, items.value[index])
    end = next_line_start(text, _last_character(items.value[index]))
    if len(items.value) > 1:
        return text[:start] + text[end:]
    # DSH does not start on a file that holds no list.
    return with_lines(text[:start] + text[end:], start, [" " * column + "[]"])
