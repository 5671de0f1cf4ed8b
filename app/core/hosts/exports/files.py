"""Conversations in exports: ChatGPT's, Claude.ai's and our own. Read as a stream, whatever their size."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Literal

import msgspec
from msgspec import Struct

from app.core import limits
from app.core.errors import Problem, UserError
from app.core.hosts.base import iso_time
from app.core.hosts.exports import chatgpt, claude_ai
from app.core.i18n import _
from app.core.records import PIN_FILE, Conversation, Message, Pin, TextRange

EXPORT_FILE = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
READ_CHARS = 2**20
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
ExportEntry = Conversation | Pin | Problem


class ExportLine(Struct, rename="camel", kw_only=True, omit_defaults=True):
    workspace: str
    host: str | None
    session_id: str | None
    package_id: str | None
    id: str
    title: str
    role: Literal["user", "assistant", "pin"]
    time: str
    text: str
    tags: list[str] = []
    joined: tuple[str, ...] = ()
    echo: tuple[TextRange, ...] = ()


class Export:
    """Iterating it raises `UserError` if it is damaged or of no known kind."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.size = self.done = 0

    def __iter__(self) -> Iterator[ExportEntry]:
        known = False
        before = 0
        try:
            with ExitStack() as stack:
                members = self._members(stack)
                self.size = sum(size for _name, size, _open in members)
                for name, size, open_member in members:
                    with open_member() as file, io.TextIOWrapper(file, "utf-8-sig") as text:
                        for entry in _entries(name, _json_values(text)):
                            known = known or not isinstance(entry, Problem)
                            self.done = before + file.tell()
                            yield entry
                    before += size
        except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            message = _("{path} is damaged or not UTF-8 JSON ({cause}). Nothing was imported; export it again.")
            raise UserError(message.format(path=self._path, cause=cause)) from None
        if not known:
            raise UserError(
                _(
                    "{path} is not a known export. Expected ChatGPT's or Claude.ai's conversations.json, its zip or "
                    "folder, or the output of `memory-calendar export`."
                ).format(path=self._path)
            )

    def _members(self, stack: ExitStack) -> list[tuple[str, int, Callable[[], IO[bytes]]]]:
        path = self._path
        if not path.exists():
            raise UserError(_("{path} does not exist. Check the path.").format(path=path))
        if path.is_dir():
            paths = sorted(p for p in (*path.glob("*.json"), *path.glob("*/*.json")) if EXPORT_FILE.fullmatch(p.name))
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            names = sorted(filter(EXPORT_FILE.fullmatch, archive.namelist()))
            return [(f"{path}/{n}", archive.getinfo(n).file_size, partial(archive.open, n)) for n in names]
        else:
            paths = [path]
        return [(str(p), p.stat().st_size, partial(_open_binary, p)) for p in paths]


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _json_values(file: IO[str]) -> Iterator[Any]:
    """The items of an array, or objects one after another, with one in memory at a time. Nothing if it is neither."""
    text = file.read(READ_CHARS).lstrip()
    decode = json.JSONDecoder().raw_decode
    if not text.startswith(("[", "{")):
        return
    at = in_array = int(text[0] == "[")
    while True:
        at = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
        if in_array and text.startswith("]", at):
            at = at + 1
            in_array = False
            continue
        try:
            value, at = decode(text, at)
        except json.JSONDecodeError as error:
            is_cut = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
            if len(text) - at > limits.CONVERSATION_CHARS:
                raise UserError(
                    _("One conversation is over the limit of {size:,} characters. Nothing was imported.").format(
                        size=limits.CONVERSATION_CHARS
                    )
                ) from None
            room = limits.CONVERSATION_CHARS + 1 - (len(text) - at)
            if is_cut and (more := file.read(min(max(READ_CHARS, len(text) - at), room))):
                text = text[at:] + more
                at = 0
            elif at == len(text) and not in_array:
                return
            else:
                raise
        else:
            yield value


def _entries(name: str, values: Iterator[Any]) -> Iterator[ExportEntry]:
    def pack_of(numbered: tuple[int, Any]) -> object:
        number, value = numbered
        return (value["packageId"] or number) if isinstance(value, dict) and "packageId" in value else number

    for _pack, group in groupby(enumerate(values, 1), pack_of):
        numbers, records = zip(*group, strict=True)
        try:
            yield _whole_characters(_entry(records))
        except ValueError as error:
            reason = _("Skipped conversation {number}: {cause}.").format(number=numbers[0], cause=error)
            yield Problem(name, reason, _("The rest is stored."))


def _entry(records: tuple[Any, ...]) -> Conversation | Pin:
    keys = records[0].keys() if isinstance(records[0], dict) else set()
    if "packageId" in keys:
        return _own_entry(msgspec.convert(records, list[ExportLine]))
    if not chatgpt.TELLING_KEYS.isdisjoint(keys):
        return chatgpt.conversation(records[0])
    if not claude_ai.TELLING_KEYS.isdisjoint(keys):
        return claude_ai.conversation(records[0])
    raise ValueError(_("not a conversation"))


def _own_entry(lines: list[ExportLine]) -> Conversation | Pin:
    first = lines[0]
    if first.host and first.session_id:
        said = (line for line in lines if line.role != "pin")
        messages = [
            Message(m.id, "user" if m.role == "user" else "assistant", iso_time(m.time), m.text, 0, m.joined, m.echo)
            for m in said
        ]
        return Conversation(first.host, first.session_id, first.title, messages)
    pin = Pin(id=first.id, time=iso_time(first.time), text=first.text, tags=first.tags)
    if first.role != "pin" or not PIN_FILE.fullmatch(pin.file):
        raise ValueError(_("not a conversation"))
    return pin


def _whole_characters(entry: Conversation | Pin) -> Conversation | Pin:
    """Web services cut titles and texts in the middle of an emoji."""
    for part in entry.messages if isinstance(entry, Conversation) else [entry]:
        part.text = part.text if part.text.isascii() else _HALF_CHARACTER.sub("\ufffd", part.text)
    if isinstance(entry, Conversation):
        entry.title = _HALF_CHARACTER.sub("\ufffd", entry.title)
    msgspec.json.encode(entry)  # an id with half a character raises here, before anything is stored
    return entry
