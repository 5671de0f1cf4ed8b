"""Cuts items into the passages that are indexed and ranked."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from app.core.records import ActionKind, Message, Pack, TextRange
from app.core.store.catalog.items import Item
from app.core.text import index_labels
from app.core.text.hidden import masked
from app.core.text.marks import find_marks
from app.core.text.terms import terms_of

MAX_PASSAGE_CHARS = 1500
# Where a long text may be divided, from the best place to the worst.
_SEPARATORS = ("\n\n", "\n", "。", " ", "，")

# A passage's key in the index is one integer. From its highest bits to its lowest, it holds the item's number, a flag
# that sorts actions after messages, the position, the chunk and the kind.
KIND_BITS = 3
CHUNK_BITS = 17
_POSITION_BITS = 15
_POSITION_SHIFT = KIND_BITS + CHUNK_BITS
_ACTION_FLAG_SHIFT = _POSITION_SHIFT + _POSITION_BITS
ITEM_SHIFT = _ACTION_FLAG_SHIFT + 1


class PassageKind(IntEnum):
    """Which part of an item a passage comes from."""

    USER = 0
    ASSISTANT = 1
    # The text of a pin or a note.
    TEXT = 2
    TITLE = 3
    COMMAND = 4
    EDIT = 5
    ERROR = 6
    COMMIT = 7


KINDS_OF_ACTIONS: dict[ActionKind, PassageKind] = {
    "command": PassageKind.COMMAND,
    "edit": PassageKind.EDIT,
    "error": PassageKind.ERROR,
    "commit": PassageKind.COMMIT,
}


class PassagePlace(NamedTuple):
    """Where a passage is in its item."""

    kind: int
    # Which of the pack's messages or actions it comes from.
    position: int = 0
    # Which of that text's `chunks` it is.
    chunk: int = 0

    @property
    def is_action(self) -> bool:
        return self.kind >= PassageKind.COMMAND

    def packed(self) -> int:
        """The low bits of the passage's key. Packed places sort in reading order."""
        bits = (self.position << _POSITION_SHIFT) | (self.chunk << KIND_BITS) | self.kind
        if self.is_action:
            bits |= 1 << _ACTION_FLAG_SHIFT
        return bits

    @classmethod
    def unpacked(cls, key: int) -> "PassagePlace":
        """The place that a passage's key holds."""
        kind = key % 2**KIND_BITS
        position = (key >> _POSITION_SHIFT) % 2**_POSITION_BITS
        chunk = (key >> KIND_BITS) % 2**CHUNK_BITS
        return cls(kind, position, chunk)


class Passage(Struct, gc=False):
    """A piece of text that is indexed as one document."""

    packed_place: int
    time: int
    text: str
    # What else it can be looked up by. See `text/index_labels.py`.
    labels: tuple[str, ...] = ()


def chunks(text: str) -> list[TextRange]:
    """Divide a text into ranges of similar length, which end at a paragraph, line or word where they can."""
    ranges = []
    start = 0
    while len(text) - start > MAX_PASSAGE_CHARS:
        end = _chunk_end(text, start)
        ranges.append((start, end))
        start = end
    ranges.append((start, len(text)))
    return ranges


def _chunk_end(text: str, start: int) -> int:
    earliest = start + MAX_PASSAGE_CHARS // 2
    latest = start + MAX_PASSAGE_CHARS
    for separator in _SEPARATORS:
        found_at = text.rfind(separator, earliest, latest)
        if found_at > 0:
            return found_at + 1
    return latest


def searchable_text(message: Message) -> str:
    """The message's text with spaces in place of its echoes, so that offsets stay the same.

    An echo is a part that only repeats what the same turn searched memory for.
    """
    return masked(message.text, message.echo, " ") if message.echo else message.text


def text_at(place: PassagePlace, pack: Pack | None, body: str) -> str:
    """The text of a passage in a pack's message or action, or in the `body` of a pin or note.

    It is empty for titles, and for a passage that no longer exists.
    """
    is_message = place.kind in (PassageKind.USER, PassageKind.ASSISTANT)
    if pack and is_message and place.position < len(pack.messages):
        text = searchable_text(pack.messages[place.position])
    elif pack and place.is_action and place.position < len(pack.actions):
        text = pack.actions[place.position].text
    elif place.kind == PassageKind.TEXT:
        text = body
    else:
        return ""
    ranges = chunks(text)
    if place.chunk >= len(ranges):
        return ""
    start, end = ranges[place.chunk]
    return text[start:end]


def time_at(place: PassagePlace, item: Item, pack: Pack | None) -> int:
    """The time of a passage. For one that no longer exists, it is the item's."""
    if pack and place.is_action and place.position < len(pack.actions):
        return pack.actions[place.position].time
    if pack and place.kind in (PassageKind.USER, PassageKind.ASSISTANT) and place.position < len(pack.messages):
        return pack.messages[place.position].time
    return pack.start if pack else item.start


def of_pack(pack: Pack, roots: Sequence[str] = ()) -> Iterator[Passage]:
    """The passages of a pack's messages, actions and title. Actions get labels only with the workspace's `roots`."""
    for position, message in enumerate(pack.messages):
        kind = PassageKind.USER if message.role == "user" else PassageKind.ASSISTANT
        yield from _chunked_passages(kind, position, message.time, searchable_text(message))
    for position, action in enumerate(pack.actions):
        if action.kind == "edit" and action.outcome == "failed":
            continue
        place = PassagePlace(KINDS_OF_ACTIONS[action.kind], position)
        yield Passage(place.packed(), action.time, action.text, index_labels.of_action(action, roots) if roots else ())
    # A session's later packs share the host's title, but may be about anything.
    if pack.titled_by_host and not pack.follows:
        yield Passage(PassagePlace(PassageKind.TITLE).packed(), pack.start, _searchable_title(pack))


def of_given_title(item: Item) -> list[Passage]:
    """The passage of the title that the person gave a pack's session. It is found by its words alone."""
    if not item.given_title:
        return []
    return [Passage(PassagePlace(PassageKind.TITLE, chunk=1).packed(), item.start, item.given_title)]


def of_text(title: str, text: str, time: int) -> Iterator[Passage]:
    """The passages of a pin or a note. `title` holds any further words that it should be found by."""
    yield from _chunked_passages(PassageKind.TEXT, 0, time, text)
    if title:
        yield Passage(PassagePlace(PassageKind.TITLE).packed(), time, title)


def _chunked_passages(kind: PassageKind, position: int, time: int, text: str) -> Iterator[Passage]:
    for chunk, (start, end) in enumerate(chunks(text)):
        yield Passage(PassagePlace(kind, position, chunk).packed(), time, text[start:end])


def _searchable_title(pack: Pack) -> str:
    """The title without the pack's echoed words. Hosts make it from the first prompt, so it shares those echoes."""
    echoed_terms: set[str] = set()
    for message in pack.messages:
        for start, end in message.echo:
            echoed_terms.update(terms_of(message.text[start:end]))
    return masked(pack.title, find_marks(pack.title, echoed_terms), " ")


def of_pin_or_note(item: Item) -> Iterable[Passage]:
    heading = " ".join(item.tags) if item.kind == "pin" else item.title
    return of_text(heading, item.body, item.start)
