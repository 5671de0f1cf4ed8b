"""Claude Code's `.claude.json`, which also holds its live state."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from app.agent.connect.host_config import ENTRY_NAME, HostConfig, ServerEntry, line_ending, line_start, without_item
from app.core.i18n import _
from app.core.system.folders import Folders

SERVERS = "mcpServers"
PUNCTUATION = re.compile(r"[\s,:]*")


class ClaudeCodeConfig(HostConfig):
    file_name = ".claude.json"
    program = "claude"

    def path(self, folders: Folders) -> Path:
        is_moved = folders.environment.get(self.source.root_variable, "").strip()
        return (self.root(folders) if is_moved else folders.home) / self.file_name

    def parse(self, text: str) -> tuple[Any, Any]:
        settings = json.loads(text.strip() or "{}")
        if not isinstance(settings, dict) or not isinstance(servers := settings.setdefault(SERVERS, {}), dict):
            raise ValueError(_("{name} is not a table of servers").format(name=SERVERS))
        return servers.pop(ENTRY_NAME, None), settings

    def added(self, text: str, entry: ServerEntry) -> str:
        text = text if text.strip() else "{}\n"
        server = {"type": "stdio", **msgspec.structs.asdict(entry)}
        top = _Object(text, text.index("{"))
        if SERVERS in top.names:
            return top.child(SERVERS).with_member(ENTRY_NAME, server)
        return top.with_member(SERVERS, {ENTRY_NAME: server})

    def removed(self, text: str) -> str:
        servers = _Object(text, text.index("{")).child(SERVERS)
        return without_item(text, servers.spans, servers.names.index(ENTRY_NAME), servers.inside)


class _Object:
    """Where the members of an object stand in valid JSON."""

    def __init__(self, text: str, brace: int) -> None:
        self._text = text
        decode = json.JSONDecoder().raw_decode
        self.names: list[str] = []
        self.spans: list[tuple[int, int]] = []
        self._values: dict[str, int] = {}
        start = self._skip(brace + 1)
        while text[start] != "}":
            name, end = decode(text, start)
            self._values[name] = self._skip(end)
            end = decode(text, self._values[name])[1]
            self.names.append(name)
            self.spans.append((start, end))
            start = self._skip(end)
        self.inside = brace + 1, start

    def child(self, name: str) -> "_Object":
        return _Object(self._text, self._values[name])

    def with_member(self, name: str, value: object) -> str:
        text = self._text
        ending = line_ending(self._text)
        indent = self._indent(self.spans[-1][0]) if self.spans else self._indent(self.inside[0]) + "  "
        lines = f'"{name}": {json.dumps(value, ensure_ascii=False, indent=2)}'.split("\n")
        member = "".join(ending + indent + line for line in lines)
        if self.spans:
            return f"{text[: self.spans[-1][1]]},{member}{text[self.spans[-1][1] :]}"
        return text[: self.inside[0]] + member + ending + indent[:-2] + text[self.inside[1] :]

    def _indent(self, at: int) -> str:
        line = self._text[line_start(self._text, at) : at]
        return line[: len(line) - len(line.lstrip())]

    def _skip(self, at: int) -> int:
        match = PUNCTUATION.match(self._text, at)
        return match.end() if match else at
