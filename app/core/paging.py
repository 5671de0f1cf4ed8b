"""Divides a list of entries into pages.

A cursor is `position` or `position:offset`: the index of an entry, and how many of its characters were already shown.
"""

import re
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from msgspec.structs import replace

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results import as_json


class HasText(Protocol):
    """An entry that can be paged. It must be a `Struct`, so that it can be copied with a shorter text."""

    text: str


T = TypeVar("T", bound=HasText)
UNLIMITED = 2**62
# An entry is divided only if this much of it fits on the page. Otherwise it reads better whole on the next page.
_MIN_PIECE_CHARS = 200
# A cursor such as "12" or "12:3400".
_CURSOR_PATTERN = r"(?P<position>[0-9]{1,9})(?::(?P<offset>[0-9]{1,10}))?"


def cursor_at(position: int, offset: int = 0) -> str:
    return f"{position}:{offset}" if offset else str(position)


def parse_cursor(cursor: str | None) -> tuple[int, int]:
    """The position and the offset in a cursor. No cursor means the very start."""
    match = re.fullmatch(_CURSOR_PATTERN, cursor or "0")
    if not match:
        raise UserError(_("That is not a cursor. Pass the `next` of the previous answer, or leave it out."))
    return int(match["position"]), int(match["offset"] or 0)


def page(
    entries: Iterable[T],
    cursor: tuple[int, int],
    chars: int | None = None,
    count: int | None = None,
    json_bytes: int | None = None,
) -> tuple[list[T], str | None]:
    """The entries that fit the limits, the last one cut if need be, and the cursor for the rest.

    `entries` start at the cursor's position.
    """
    first_position, offset = cursor
    chars_left = chars or UNLIMITED
    bytes_left = json_bytes or UNLIMITED
    taken: list[T] = []
    for position, entry in enumerate(entries, first_position):
        unread = entry.text[offset:]
        piece = _with_text(entry, unread[:chars_left])
        if json_bytes:
            piece = _cut_to_json_bytes(piece, bytes_left)
            bytes_left -= _json_bytes(piece)
        is_whole = len(piece.text) == len(unread)
        is_small_fragment = not is_whole and len(piece.text) < _MIN_PIECE_CHARS
        is_page_full = len(taken) == count or bytes_left < 0
        # The first entry is always taken, so that every page makes progress.
        if taken and (is_page_full or is_small_fragment):
            return taken, cursor_at(position)
        taken.append(piece)
        if not is_whole:
            return taken, cursor_at(position, offset + len(piece.text))
        chars_left -= len(unread)
        offset = 0
    return taken, None


def cut_to_fit(text: str, fits: Callable[[str], bool]) -> str:
    """The longest start of `text` that fits, found by bisection."""
    if fits(text):
        return text
    fitting_length = 0
    excessive_length = len(text)
    while excessive_length - fitting_length > 1:
        middle = (fitting_length + excessive_length) // 2
        if fits(text[:middle]):
            fitting_length = middle
        else:
            excessive_length = middle
    return text[:fitting_length]


def _cut_to_json_bytes(entry: T, max_bytes: int) -> T:
    def fits(text: str) -> bool:
        return _json_bytes(_with_text(entry, text)) <= max_bytes

    return _with_text(entry, cut_to_fit(entry.text, fits))


def _with_text(entry: T, text: str) -> T:
    return entry if text == entry.text else replace(entry, text=text)  # type: ignore[type-var]


def _json_bytes(entry: object) -> int:
    """The size of an entry in a JSON list, including its comma."""
    return len(as_json(entry).encode()) + 1
