"""Pages through texts. A cursor is `position` or `position:offset`."""

import re
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from msgspec.structs import replace

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results import as_json


class HasText(Protocol):
    text: str


T = TypeVar("T", bound=HasText)
UNLIMITED = 2**62


def cursor_at(position: int, offset: int = 0) -> str:
    return f"{position}:{offset}" if offset else str(position)


def parse_cursor(cursor: str | None) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})(?::([0-9]{1,10}))?", cursor or "0")):
        raise UserError(_("That is not a cursor. Pass the `next` of the previous answer, or leave it out."))
    return int(match[1]), int(match[2] or 0)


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
    first, offset = cursor
    room = chars or UNLIMITED
    byte_room = json_bytes or UNLIMITED
    taken: list[T] = []
    for position, entry in enumerate(entries, first):
        rest = entry.text[offset:]
        piece = _with_text(entry, rest[:room])
        if json_bytes:
            piece = _with_text(entry, cut_to_fit(piece.text, lambda text: _size(_with_text(entry, text)) <= byte_room))  # noqa: B023
            byte_room -= _size(piece)
        is_whole = len(piece.text) == len(rest)
        # An entry is cut only if it is long: a short one reads better whole on the next page.
        if taken and (len(taken) == count or byte_room < 0 or (not is_whole and len(piece.text) < 200)):
            return taken, cursor_at(position)
        taken.append(piece)
        if not is_whole:
            return taken, cursor_at(position, offset + len(piece.text))
        room = room - len(rest)
        offset = 0
    return taken, None


def cut_to_fit(text: str, fits: Callable[[str], bool]) -> str:
    """The longest start of `text` that fits."""
    if fits(text):
        return text
    low = 0
    high = len(text)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(text[:middle]) else (low, middle)
    return text[:low]


def _with_text(entry: T, text: str) -> T:
    return entry if text == entry.text else replace(entry, text=text)  # type: ignore[type-var]


def _size(entry: object) -> int:
    return len(as_json(entry).encode()) + 1
