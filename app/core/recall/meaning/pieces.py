"""Says what text of an item is embedded.

A piece must be made only from the one message, title, pin or note that its place names, because its vector is erased
when that text changes, and at no other time. Actions are not embedded.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from app.core.records import Pack
from app.core.store import passages
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace
from app.core.text.hidden import masked
from app.core.text.terms import CJK_RUN

# Raise this when the pieces change. Everything is then embedded again.
VERSION = 1

# The start of a message mostly says what it is about. Pins and notes are few, and were written to be found.
PIECES_PER_MESSAGE = 2
PIECES_PER_PIN_OR_NOTE = 16
# Either length comes to about as many tokens as the model reads.
PIECE_CHARS = 330
CHINESE_PIECE_CHARS = 170
# A text counts as Chinese if this share of its start is.
CHINESE_SHARE = 0.2

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


class Piece(NamedTuple):
    """A text that gets one vector."""

    # Of the passage in which it starts.
    packed_place: int
    time: int
    text: str


def of_pack(pack: Pack) -> Iterator[Piece]:
    for position, message in enumerate(pack.messages):
        # What is left of a question to memory, without the words that it searched for, would still resemble it.
        if message.echo:
            continue
        kind = PassageKind.USER if message.role == "user" else PassageKind.ASSISTANT
        for chunk, text in islice(_cut(message.text), PIECES_PER_MESSAGE):
            yield Piece(PassagePlace(kind, position, chunk).packed(), message.time, text)
    for passage in passages.of_pack(pack):
        if PassagePlace.unpacked(passage.packed_place).kind == PassageKind.TITLE and passage.text.strip():
            yield Piece(passage.packed_place, passage.time, passage.text)


def of_pin_or_note(item: Item) -> Iterator[Piece]:
    for chunk, text in islice(_cut(item.body), PIECES_PER_PIN_OR_NOTE):
        yield Piece(PassagePlace(PassageKind.TEXT, 0, chunk).packed(), item.start, text)
    if item.kind == "note" and item.title and item.title != item.body:
        yield Piece(PassagePlace(PassageKind.TITLE).packed(), item.start, item.title)


def _cut(text: str) -> Iterator[tuple[int, str]]:
    """The pieces of a text without its code blocks, each after the number of the chunk in which it starts."""
    prose = masked(text, [block.span() for block in _CODE_BLOCK.finditer(text)], " ")
    chunk_starts = [start for start, _end in passages.chunks(text)]
    length = CHINESE_PIECE_CHARS if _is_chinese(prose) else PIECE_CHARS
    # A run of white space counts as one character, and an English word is finished.
    for piece in re.finditer(rf"\S(?:\S|\s+){{0,{length}}}[A-Za-z]{{0,20}}", prose):
        yield bisect_right(chunk_starts, piece.start()) - 1, " ".join(piece[0].split())


def _is_chinese(text: str) -> bool:
    start = " ".join(text.split())[: PIECE_CHARS * PIECES_PER_MESSAGE]
    return sum(map(len, CJK_RUN.findall(start))) > CHINESE_SHARE * len(start)
