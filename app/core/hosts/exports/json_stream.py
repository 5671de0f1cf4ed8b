"""Reads the values of a large JSON file one at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _

# An error this close to the end of the text read so far may be a literal or an escape that is only partly read.
MAX_CUT_TOKEN_CHARS = 16

_SEPARATORS = re.compile(r"[\s,]+")


def json_values(file: IO[str], read_chars: int) -> Iterator[Any]:
    """Yield the items of an array, or objects that follow one another. Yield nothing if the file starts as neither.

    The file is read `read_chars` at a time, or more for a large value. Raises `json.JSONDecodeError` for bad JSON,
    and `UserError` for a value over the size limit.
    """
    text = file.read(read_chars).lstrip()
    if not text.startswith(("[", "{")):
        return
    decoder = json.JSONDecoder()
    is_in_array = text.startswith("[")
    position = 1 if is_in_array else 0
    while True:
        if separators := _SEPARATORS.match(text, position):
            position = separators.end()
        if is_in_array and text.startswith("]", position):
            position += 1
            is_in_array = False
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            unread = text[position:]
            _check_size(unread)
            more = _read_more(file, len(unread), read_chars) if _may_be_partly_read(error) else ""
            if more:
                text = unread + more
                position = 0
            elif not unread and not is_in_array:
                return
            else:
                raise
        else:
            yield value


def _may_be_partly_read(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos > len(error.doc) - MAX_CUT_TOKEN_CHARS


def _check_size(value_text: str) -> None:
    if len(value_text) > limits.CONVERSATION_CHARS:
        message = _("One conversation is over the limit of {size:,} characters. Nothing was imported.")
        raise UserError(message.format(size=limits.CONVERSATION_CHARS)) from None


def _read_more(file: IO[str], held_chars: int, read_chars: int) -> str:
    """Read at least as much as is held, so that a large value is decoded only a few times, but stop at the limit."""
    wanted = max(read_chars, held_chars)
    enough_to_pass_limit = limits.CONVERSATION_CHARS + 1 - held_chars
    return file.read(min(wanted, enough_to_pass_limit))
