"""Opens an export, which may be a JSON file, a folder or a zip, and streams the conversations and pins in it."""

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
from typing import IO, Any, NamedTuple

import msgspec

from app.core.errors import Problem, UserError
from app.core.hosts.exports import chatgpt, claude_ai, memory_calendar
from app.core.hosts.exports.json_stream import json_values
from app.core.hosts.exports.memory_calendar import PACK_KEY
from app.core.i18n import _
from app.core.records import Conversation, Pack, Pin

# The files that hold the conversations in a folder or zip. A large export has several, numbered.
CONVERSATIONS_FILE = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
READ_CHARS = 2**20

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

# A problem stands for a conversation that was skipped.
ExportEntry = Conversation | Pack | Pin | Problem


class _JsonFile(NamedTuple):
    """One of an export's files, on disk or in a zip."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]


class Export:
    """Iterating over it raises `UserError` if it is damaged or of no known kind."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # For showing progress through all of its files.
        self.total_bytes = 0
        self.read_bytes = 0

    def __iter__(self) -> Iterator[ExportEntry]:
        is_known_kind = False
        try:
            for entry in self._read_files():
                if not isinstance(entry, Problem):
                    is_known_kind = True
                yield entry
        except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            message = _("{path} is damaged or not UTF-8 JSON ({cause}). Nothing was imported; export it again.")
            raise UserError(message.format(path=self._path, cause=cause)) from None
        if not is_known_kind:
            message = _(
                "{path} is not a known export. Expected ChatGPT's or Claude.ai's conversations.json, its zip or "
                "folder, or the output of `memory-calendar export`."
            )
            raise UserError(message.format(path=self._path))

    def _read_files(self) -> Iterator[ExportEntry]:
        with ExitStack() as stack:
            json_files = _find_json_files(self._path, stack)
            self.total_bytes = sum(json_file.size for json_file in json_files)
            finished_bytes = 0
            for json_file in json_files:
                with json_file.open() as binary, io.TextIOWrapper(binary, "utf-8-sig") as text:
                    for entry in _entries(json_file.name, json_values(text, READ_CHARS)):
                        self.read_bytes = finished_bytes + binary.tell()
                        yield entry
                finished_bytes += json_file.size


def _find_json_files(path: Path, stack: ExitStack) -> list[_JsonFile]:
    """A zip stays open until `stack` is closed."""
    if not path.exists():
        raise UserError(_("{path} does not exist. Check the path.").format(path=path))
    if path.is_dir():
        candidates = sorted([*path.glob("*.json"), *path.glob("*/*.json")])
        return [_file_on_disk(candidate) for candidate in candidates if CONVERSATIONS_FILE.fullmatch(candidate.name)]
    if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        archive = stack.enter_context(zipfile.ZipFile(path))
        return [
            _JsonFile(f"{path}/{name}", archive.getinfo(name).file_size, partial(archive.open, name))
            for name in sorted(archive.namelist())
            if CONVERSATIONS_FILE.fullmatch(name)
        ]
    return [_file_on_disk(path)]


def _file_on_disk(path: Path) -> _JsonFile:
    return _JsonFile(str(path), path.stat().st_size, lambda: path.open("rb"))


def _entries(file_name: str, records: Iterator[Any]) -> Iterator[ExportEntry]:
    for _key, group in groupby(enumerate(records, 1), _entry_key):
        numbered_records = list(group)
        try:
            entry = _read_entry([record for _number, record in numbered_records])
            _replace_lone_surrogates(entry)
        except ValueError as error:
            first_number, _record = numbered_records[0]
            reason = _("Skipped conversation {number}: {cause}.").format(number=first_number, cause=error)
            yield Problem(file_name, reason, _("The rest is stored."))
        else:
            yield entry


def _entry_key(numbered_record: tuple[int, Any]) -> object:
    """In our own export, the lines of one pack make one entry. Every other record is an entry by itself."""
    number, record = numbered_record
    pack_id = record.get(PACK_KEY) if isinstance(record, dict) else None
    return pack_id or number


def _read_entry(records: list[Any]) -> Conversation | Pack | Pin:
    first = records[0]
    if isinstance(first, dict):
        if PACK_KEY in first:
            return memory_calendar.read_entry(records)
        if first.keys() & chatgpt.IDENTIFYING_KEYS:
            return chatgpt.read_conversation(first)
        if first.keys() & claude_ai.IDENTIFYING_KEYS:
            return claude_ai.read_conversation(first)
    raise ValueError(_("not a conversation"))


def _replace_lone_surrogates(entry: Conversation | Pack | Pin) -> None:
    """Web services cut titles and texts in the middle of an emoji, and the half that is left cannot be stored."""
    if isinstance(entry, Pin):
        entry.text = _without_lone_surrogates(entry.text)
    else:
        entry.title = _without_lone_surrogates(entry.title)
        for message in entry.messages:
            message.text = _without_lone_surrogates(message.text)
    # One in any other field, such as an id, raises `ValueError` here, before anything is stored.
    msgspec.json.encode(entry)


def _without_lone_surrogates(text: str) -> str:
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)
