"""Opens an export (a JSON file, a folder, a zip or a manifest) and streams the conversations and pins in it."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from app.core.errors import Problem, UserError
from app.core.hosts.exports import chatgpt, claude_ai, deepseek, memory_calendar
from app.core.hosts.exports.finding import FileFinder
from app.core.hosts.exports.json_stream import json_values
from app.core.hosts.exports.memory_calendar import PACK_KEY
from app.core.i18n import _
from app.core.records import Conversation, Label, Pack, Pin

READ_CHARS = 2**20
# The fields in which the services keep the words of a message.
TEXT_KEYS = ("text", "content", "parts")

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

# A problem stands for a conversation that was skipped.
ExportEntry = Conversation | Pack | Label | Pin | Problem


class _NotAConversation(ValueError):
    """A record is of no known kind."""


class Export:
    """The entries of one export. Iterating raises `UserError` if it is damaged, of no known kind, or empty."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # For showing progress through all of its files.
        self.total_bytes = 0
        self.read_bytes = 0
        # What was wrong with the first conversation that had nothing to store.
        self._first_cause = ""

    def __iter__(self) -> Iterator[ExportEntry]:
        has_content = False
        try:
            for entry in self._read_files():
                has_content = has_content or not isinstance(entry, Problem)
                yield entry
        except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            message = _("{path} is damaged or not UTF-8 JSON ({cause}). Nothing was imported; export it again.")
            raise UserError(message.format(path=self._path, cause=cause)) from None
        if not has_content:
            raise UserError(self._why_empty())

    def _why_empty(self) -> str:
        if self._first_cause:
            message = _("No conversation in {path} could be imported. The first was skipped because: {cause}.")
            return message.format(path=self._path, cause=self._first_cause)
        message = _(
            "{path} is not a known export. Expected ChatGPT's, Claude.ai's or DeepSeek's conversations.json, its zip "
            "or folder, or the output of `memory-calendar export`."
        )
        return message.format(path=self._path)

    def _read_files(self) -> Iterator[ExportEntry]:
        with ExitStack() as stack:
            finder = FileFinder(self._path, stack)
            json_files = finder.find()
            yield from finder.problems
            self.total_bytes = sum(json_file.size for json_file in json_files)
            finished_bytes = 0
            for json_file in json_files:
                with json_file.open() as binary, io.TextIOWrapper(binary, "utf-8-sig") as text:
                    for entry in self._entries(json_file.path, json_values(text, READ_CHARS)):
                        self.read_bytes = finished_bytes + binary.tell()
                        yield entry
                finished_bytes += json_file.size

    def _entries(self, file_name: str, records: Iterator[Any]) -> Iterator[ExportEntry]:
        for _key, group in groupby(enumerate(records, 1), _entry_key):
            numbered_records = list(group)
            try:
                entry = _read_entry([record for _number, record in numbered_records])
                _replace_lone_surrogates(entry)
                labels = _read_labels(numbered_records[0][1]) if isinstance(entry, Pack) else []
            except ValueError as error:
                if not isinstance(error, _NotAConversation):
                    self._first_cause = self._first_cause or str(error)
                first_number, _record = numbered_records[0]
                reason = _("Skipped conversation {number}: {cause}.").format(number=first_number, cause=error)
                yield Problem(file_name, reason, _("The rest is stored."))
                continue
            if isinstance(entry, Conversation) and not entry.messages:
                self._first_cause = self._first_cause or _("it has no text")
            else:
                yield entry
                yield from labels


def _entry_key(numbered_record: tuple[int, Any]) -> object:
    """Return the key that groups records into entries.

    In Memory Calendar's export, the lines of one pack make one entry. Every other record is an entry by itself.
    """
    number, record = numbered_record
    pack_id = record.get(PACK_KEY) if isinstance(record, dict) else None
    return pack_id or number


def _read_entry(records: list[Any]) -> Conversation | Pack | Pin:
    first = records[0]
    if not isinstance(first, dict):
        raise _NotAConversation(_("not a conversation"))
    if PACK_KEY in first and "role" in first:
        return memory_calendar.read_entry(records)
    conversation = _read_conversation(first)
    if not conversation.messages and _holds_text(first):
        raise ValueError(_("none of its text is in a known kind of prompt or reply"))
    return conversation


def _read_labels(record: dict[str, Any]) -> list[Label]:
    labels = memory_calendar.read_labels(record)
    for label in labels:
        label.title = _without_lone_surrogates(label.title)
    return labels


def _read_conversation(record: dict[str, Any]) -> Conversation:
    """Read a record with the reader of the service that exported it.

    The form of the messages is checked first, because the services' other fields may have the same names.
    """
    if claude_ai.holds_messages(record):
        return claude_ai.read_conversation(record)
    if deepseek.holds_messages(record):
        return deepseek.read_conversation(record)
    if record.keys() & claude_ai.IDENTIFYING_KEYS and not record.get("mapping"):
        return claude_ai.read_conversation(record)
    if record.keys() & chatgpt.IDENTIFYING_KEYS:
        return chatgpt.read_conversation(record)
    raise _NotAConversation(_("not a conversation"))


def _holds_text(value: Any, key: str = "") -> bool:
    """Return whether there are words anywhere in a record where a message would have them."""
    if isinstance(value, dict):
        return any(_holds_text(field, name) for name, field in value.items())
    if isinstance(value, list):
        return any(_holds_text(entry, key) for entry in value)
    return key in TEXT_KEYS and isinstance(value, str) and bool(value.strip())


def _replace_lone_surrogates(entry: Conversation | Pack | Pin) -> None:
    """Replace each half of a surrogate pair in the entry's title and texts with U+FFFD.

    Web services cut titles and texts in the middle of an emoji, and the half that is left cannot be stored.
    """
    if isinstance(entry, Pin):
        entry.text = _without_lone_surrogates(entry.text)
    else:
        entry.title = _without_lone_surrogates(entry.title)
        for message in entry.messages:
            message.text = _without_lone_surrogates(message.text)
    # A lone surrogate in any other field, such as an id, raises `ValueError` here, before anything is stored.
    msgspec.json.encode(entry)


def _without_lone_surrogates(text: str) -> str:
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)
