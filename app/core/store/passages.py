"""Cuts items into the passages that are indexed and ranked."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from app.core.records import Message, Pack, TextRange
from app.core.store.tombstones import masked
from app.core.text.marks import find_marks
from app.core.text.terms import terms_of

PASSAGE_CHARS = 1500
KIND_BITS = 3
CHUNK_BITS = 17
POSITION_BITS = 16
ITEM_SHIFT = KIND_BITS + CHUNK_BITS + POSITION_BITS


class PassageKind(IntEnum):
    USER = 0
    ASSISTANT = 1
    TEXT = 2
    """Of a pin or a note."""
    TITLE = 3
    ACTION = 4


class PassagePlace(NamedTuple):
    """Where a passage stands in its item. Packed, it sorts in reading order."""

    kind: int
    position: int = 0
    chunk: int = 0

    def packed(self) -> int:
        return (self.kind == PassageKind.ACTION) << (ITEM_SHIFT - 1) | (
            (self.position << CHUNK_BITS | self.chunk) << KIND_BITS | self.kind
        )

    @classmethod
    def unpacked(cls, key: int) -> "PassagePlace":
        chunk = key >> KIND_BITS
        position = key >> (KIND_BITS + CHUNK_BITS)
        return cls(key % 2**KIND_BITS, position % 2 ** (POSITION_BITS - 1), chunk % 2**CHUNK_BITS)


Passage = tuple[int, int, str]
"""A packed place, a time and the text."""


def chunks(text: str) -> list[TextRange]:
    """Stretches of similar length that end at a paragraph, line or word where they can."""
    spans = []
    start = 0
    while len(text) - start > PASSAGE_CHARS:
        earliest = start + PASSAGE_CHARS // 2
        latest = start + PASSAGE_CHARS
        breaks = (text.rfind(mark, earliest, latest) for mark in ("\n\n", "\n", "。", " ", "，"))
        end = next((at + 1 for at in breaks if at > 0), latest)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def searchable_text(message: Message) -> str:
    """As long as the message, with its echoes blanked."""
    return masked(message.text, message.echo, " ") if message.echo else message.text


def text_at(place: PassagePlace, pack: Pack | None, body: str) -> str:
    """A passage of a pack's message or of a pin's or note's `body`; empty for other kinds, and if it is gone."""
    if pack and place.kind in (PassageKind.USER, PassageKind.ASSISTANT) and place.position < len(pack.messages):
        body = searchable_text(pack.messages[place.position])
    elif place.kind != PassageKind.TEXT:
        return ""
    return next((body[start:end] for start, end in chunks(body)[place.chunk :]), "")


def _passages(kind: PassageKind, position: int, time: int, text: str) -> Iterator[Passage]:
    for chunk, (start, end) in enumerate(chunks(text)):
        yield PassagePlace(kind, position, chunk).packed(), time, text[start:end]


def of_pack(pack: Pack) -> Iterator[Passage]:
    for position, message in enumerate(pack.messages):
        kind = PassageKind.USER if message.role == "user" else PassageKind.ASSISTANT
        yield from _passages(kind, position, message.time, searchable_text(message))
    for position, action in enumerate(pack.actions):
        yield PassagePlace(PassageKind.ACTION, position).packed(), action.time, action.text
    if pack.titled_by_host and not pack.follows:  # later packs share the title but may be about anything
        # Hosts make a title from the first prompt, so it echoes whatever that does.
        echoed = {term for m in pack.messages for start, end in m.echo for term in terms_of(m.text[start:end])}
        yield (
            PassagePlace(PassageKind.TITLE).packed(),
            pack.start,
            masked(pack.title, find_marks(pack.title, echoed), " "),
        )


def of_text(title: str, text: str, time: int) -> Iterator[Passage]:
    """For a pin or a note. `title` holds what else it should be found by."""
    yield from _passages(PassageKind.TEXT, 0, time, text)
    if title:
        yield PassagePlace(PassageKind.TITLE).packed(), time, title
