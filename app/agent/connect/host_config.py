"""A host's config file as text. Edits are splices, so every other byte stays as the person wrote it."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from msgspec import Struct

from app.core.hosts.base import Host
from app.core.system.folders import Folders

ENTRY_NAME = "memory-calendar"


class ServerEntry(Struct):
    """How a host starts our server."""

    command: str = ""
    args: list[str] = []
    env: dict[str, Any] = {}


class HostConfig(ABC):
    """Methods raise `ValueError` for text that the host could not use either."""

    file_name: str
    program: str

    def __init__(self, source: Host) -> None:
        self.source = source

    def root(self, folders: Folders) -> Path:
        return folders.host_root(self.source.root_variable, self.source.root_name)

    def path(self, folders: Folders) -> Path:
        return self.root(folders) / self.file_name

    @abstractmethod
    def parse(self, text: str) -> tuple[Any, Any]:
        """Our entry or None, and everything else, as plain values."""

    @abstractmethod
    def added(self, text: str, entry: ServerEntry) -> str:
        """For text that has no entry of ours."""

    @abstractmethod
    def removed(self, text: str) -> str:
        """For text that has one."""


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def next_line_start(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def with_lines(text: str, at: int, lines: list[str]) -> str:
    """`lines` put in at the start of a line, or at the end of the text."""
    ending = line_ending(text)
    before = text[:at]
    opening = ending if before and not before.endswith("\n") else ""
    return before + opening + "".join(line + ending for line in lines) + text[at:]


def without_item(text: str, spans: list[tuple[int, int]], index: int, inside: tuple[int, int]) -> str:
    """Takes one item and its comma out of a list in brackets. `inside` is what the brackets enclose."""
    if index:
        start = spans[index - 1][1]
        end = spans[index][1]
    else:
        start, end = (spans[0][0], spans[1][0]) if len(spans) > 1 else inside
    return text[:start] + text[end:]
