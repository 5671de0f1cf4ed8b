"""Conversations in exports: ChatGPT's, Claude.ai's and our own. Read as a stream, whatever their size."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Literal

import ijson
import msgspec
from msgspec import Struct

from app.core import limits
from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.results import Span
from app.core.sources import chatgpt, claude_ai
from app.core.sources.base import iso_time
from app.core.store.records import PIN_FILE, Conversation, Message, Pin

EXPORT_FILE = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
CONVERSATION_BYTES = 4 * limits.RECORD_BYTES
OWN_OPENING = re.compile(rb'\{[^\n]*"packageId"')
Entry = Conversation | Pin | Problem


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
    echo: tuple[Span, ...] = ()


class Export:
    """Iterating it raises `UserError` if it is damaged or of no known kind."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.size = self.done = 0

    def __iter__(self) -> Iterator[Entry]:
        known, self.done = False, 0
        try:
            with ExitStack() as stack:
                members = self._members(stack)
                self.size = sum(size for _name, size, _open in members)
                for name, _size, open_member in members:
                    with open_member() as file:
                        for entry in self._entries(name, _Meter(file, self)):
                            known = known or not isinstance(entry, Problem)
                            yield entry
        except (ValueError, EOFError, RuntimeError, ijson.JSONError, zipfile.BadZipFile, zlib.error) as error:
            cause = str(error).partition("\n")[0][:120]  # the rest quotes the file
            text = _("{path} is damaged or not UTF-8 JSON ({cause}). Nothing was imported; export it again.")
            raise UserError(text.format(path=self._path, cause=cause)) from None
        if not known:
            raise self._unknown()

    def _unknown(self) -> UserError:
        return UserError(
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
            infos = sorted(
                (i for i in archive.infolist() if EXPORT_FILE.fullmatch(i.filename)), key=lambda i: i.filename
            )
            return [(f"{path}/{info.filename}", info.file_size, partial(archive.open, info)) for info in infos]
        else:
            paths = [path]
        return [(str(p), p.stat().st_size, partial(_open_binary, p)) for p in paths]

    def _entries(self, name: str, file: "_Meter") -> Iterator[Entry]:
        if OWN_OPENING.match(file.opening):
            yield from _own_entries(file)
            return
        if not file.opening.startswith((b"[", b"{")):
            raise self._unknown()
        prefix = "item" if file.opening.startswith(b"[") else ""
        for number, record in enumerate(ijson.items(file, prefix, use_float=True, multiple_values=True), 1):
            file.since_entry = 0
            try:
                yield _conversation(record)
            except ValueError as error:
                reason = _("Skipped conversation {number}: {cause}.").format(number=number, cause=error)
                yield Problem(name, reason, _("The rest is stored."))


class _Meter:
    """A file without its byte order mark, that counts progress and refuses an endless conversation."""

    def __init__(self, file: IO[bytes], export: Export) -> None:
        self._file, self._export = file, export
        self.opening = self._unread = file.read(65536).removeprefix(codecs.BOM_UTF8).lstrip()
        self.since_entry = 0

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size] or self._file.read(size), self._unread[size:]
        return self._counted(data)

    def lines(self) -> Iterator[bytes]:
        yield from self._counted(self._unread + self._file.readline(CONVERSATION_BYTES + 1)).split(b"\n")
        while line := self._file.readline(CONVERSATION_BYTES + 1):
            self.since_entry = 0
            yield self._counted(line)

    def _counted(self, data: bytes) -> bytes:
        self._export.done += len(data)
        self.since_entry += len(data)
        if self.since_entry > CONVERSATION_BYTES:
            limit = CONVERSATION_BYTES >> 20
            raise UserError(
                _("One conversation is over the limit of {size} MB. Nothing was imported.").format(size=limit)
            )
        return data


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _conversation(record: Any) -> Conversation:
    for host in (chatgpt, claude_ai):
        if isinstance(record, dict) and not host.TELLING_KEYS.isdisjoint(record):
            conversation: Conversation = host.conversation(record)
            return conversation
    raise ValueError(_("not a conversation"))


def _own_entries(file: _Meter) -> Iterator[Entry]:
    decode = msgspec.json.Decoder(ExportLine).decode
    lines = (decode(line) for line in file.lines() if line.strip())
    for (host, session, pack), group in groupby(lines, lambda line: (line.host, line.session_id, line.package_id)):
        listed = list(group)
        for line in (line for line in listed if line.role == "pin"):
            pin = Pin(id=line.id, time=iso_time(line.time), text=line.text, tags=line.tags)
            if not PIN_FILE.fullmatch(pin.file):
                raise ValueError("a pin's id is not one of ours")
            yield pin
        messages = [
            Message(line.id, line.role, iso_time(line.time), line.text, 0, line.joined, line.echo)
            for line in listed
            if line.role != "pin"
        ]
        if messages and not (host and session and pack):
            raise ValueError("a message names no session")
        if messages and host and session:
            yield Conversation(host, session, listed[0].title, messages)
