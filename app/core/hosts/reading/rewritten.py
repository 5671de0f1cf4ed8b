"""Reads the records of a file that its host writes anew at every change."""

import codecs
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec

from app.core import limits
from app.core.hosts.base import Parser, UnreadableLog
from app.core.hosts.reading.lines import BATCH_BYTES
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.i18n import _

_T = TypeVar("_T")
_MEGABYTE = 2**20


class RewrittenFileParser(Parser):
    """The parser of a `RewrittenFile`."""

    @classmethod
    def read_records(cls, path: str) -> Sequence[bytes]:
        """Return all records in order, such as the JSON of each message. Raises `UnreadableLog` or `OSError`."""
        raise NotImplementedError


class FileRecords:
    """The `Records` of a rewritten file."""

    is_named_by_session = False

    def __init__(self, parser_type: type[RewrittenFileParser], path: str) -> None:
        # A record serves as its own version.
        self.versions = parser_type.read_records(path)

    def read_batch(self, start: int) -> Sequence[bytes]:
        end = start
        size = 0
        while end < len(self.versions) and size < BATCH_BYTES:
            size += len(self.versions[end])
            end += 1
        return self.versions[start:end]


def read_json(path: str, decode: Callable[[bytes], _T]) -> _T | None:
    """Decode a whole file, or return None if it is blank. Raises `UnreadableLog` or `OSError`."""
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > limits.REWRITTEN_LOG_BYTES:
            reason = _("It is over the limit of {size} MB.")
            raise UnreadableLog(reason.format(size=limits.REWRITTEN_LOG_BYTES // _MEGABYTE))
        data = file.read().removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        return None
    try:
        return decode(data)
    except (ValueError, RecursionError):
        data = replace_lone_surrogates(data)
    try:
        return decode(data)
    except (ValueError, RecursionError) as error:
        # msgspec's messages give a position in the JSON, never its content.
        cause = str(error) if isinstance(error, msgspec.DecodeError) else type(error).__name__
        raise UnreadableLog(
            _("It is damaged, or its host is still writing it ({cause}).").format(cause=cause)
        ) from None
