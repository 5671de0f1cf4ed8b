"""Tells which known note each section of a file is, so that a note keeps its id when it is edited or moved."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from zlib import crc32

from msgspec import Struct

from app.core.text.terms import CJK
from app.core.tree.events import Fingerprint, NoteEvent
from app.core.tree.markdown.sections import NEVER, Section

# A sketch is a sample of the hashes of a note's words, used to tell how similar two notes are. It holds this many,
# taken from the title and the start of the body.
SKETCH_WORDS = 12
MAX_SKETCHED_BODY_CHARS = 4000
# The share of their words that two texts must have in common to be the same note.
MIN_SIMILARITY = 0.5
MIN_SIMILARITY_WITH_SAME_TITLE = 0.25
# Matching by similarity is skipped if it would have to compare more pairs than this.
MAX_COMPARISONS = 250_000
# A note that left its file may come back changed within this time, as by cut and paste. Later it must be unchanged.
CHANGED_RETURN_MS = 3_600_000

_HASH_DIGITS = 4
# One Chinese, Japanese or Korean character, or a run of other letters and digits.
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")


class KnownNote(Struct):
    """A note as the event logs last recorded it."""

    fingerprint: Fingerprint
    archived: bool
    # The time since which the note is in no file, or None while it is in one.
    gone_since: int | None = None


def digest(text: str) -> str:
    """Return a hash of twelve hexadecimal digits."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


@lru_cache(maxsize=64)
def file_digest(name: str) -> str:
    """Return the digest of a file's name. It is cached because every note of the file needs it."""
    return digest(name)


def body_digest(body: str) -> str:
    """Return a digest that does not depend on the spacing between words."""
    return digest(" ".join(body.split()))


_EMPTY_DIGEST = digest("")


def fingerprint(file: str, section: Section) -> Fingerprint:
    """Return the section's fingerprint with an empty sketch, because a sketch is slow to make and seldom needed."""
    ttl = section.ttl
    return Fingerprint(
        file=file_digest(file),
        title=digest(section.title),
        body=body_digest(section.body),
        sketch="",
        priority=section.priority,
        ttl=NEVER if ttl is None else ttl,  # a note whose TTL cannot be read does not decay
    )


def sketch(section: Section) -> str:
    """Return the smallest 16-bit hashes of the section's words, in hexadecimal.

    Similar texts share most of these hashes, and the words cannot be read from them.
    """
    text = f"{section.title} {section.body[:MAX_SKETCHED_BODY_CHARS]}".lower()
    hashes = {crc32(word.encode()) >> 16 for word in _WORD.findall(text)}
    smallest = sorted(hashes)[:SKETCH_WORDS]
    return "".join([f"{word_hash:04x}" for word_hash in smallest])


def known_notes(histories: Mapping[str, Sequence[NoteEvent]]) -> dict[str, KnownNote]:
    """Return the last recorded state of each note, by id."""
    known: dict[str, KnownNote] = {}
    for id, history in histories.items():
        for event in history:
            if event.note:
                known[id] = KnownNote(event.note, event.archived)
            elif event.event == "gone" and id in known:
                known[id].gone_since = event.time
    return known


def new_id(salt: str, note: Fingerprint, taken: Container[str]) -> str:
    """Return an unused id. It is made from the text, so two machines give the same new note the same id."""
    id = derived_id(f"{salt}/{note.title}/{note.body}")
    while id in taken:
        id = derived_id(id)
    return id


def derived_id(text: str) -> str:
    """Return a note id that depends only on `text`."""
    return f"note-{digest(text)}"


def recognise(
    notes: Sequence[tuple[Fingerprint, Section]], known: Mapping[str, KnownNote], archived: Container[str], now: int
) -> list[str]:
    """Return the id of each of `notes`, or an empty string for a new one.

    `archived` holds the ids that have a file in the archive. The most certain kinds of match are tried first.
    """
    present = {}
    absent = {}
    for id, note in known.items():
        if id in archived or note.gone_since is not None:
            absent[id] = note.fingerprint
        else:
            present[id] = note.fingerprint

    matcher = _Matcher(notes)
    for candidates in (present, absent):
        matcher.match_equal(candidates, key=attrgetter("file", "title", "body"))
        matcher.match_equal(candidates, key=attrgetter("title", "body"))

    # The remaining sections are new or edited. Only a note that was present, or left recently, can have been edited.
    maybe_edited = present
    for id, absent_note in absent.items():
        gone_since = known[id].gone_since or 0
        if id not in archived and now - gone_since < CHANGED_RETURN_MS:
            maybe_edited[id] = absent_note
    if maybe_edited and not all(matcher.ids):
        matcher.match_equal(maybe_edited, key=_body_unless_empty)
        matcher.match_similar(maybe_edited, same_title=True)
        matcher.match_equal(maybe_edited, key=attrgetter("file", "title"))
        matcher.match_similar(maybe_edited, same_title=False)
    return matcher.ids


def _body_unless_empty(note: Fingerprint) -> str | None:
    return None if note.body == _EMPTY_DIGEST else note.body


class _Matcher:
    """Assigns the ids of known notes to sections. Each method removes the ids that it assigns from `candidates`."""

    def __init__(self, notes: Sequence[tuple[Fingerprint, Section]]) -> None:
        self._fingerprints = [note for note, _section in notes]
        self._sections = [section for _note, section in notes]
        # The id of each section, which is empty until the section is matched.
        self.ids = [""] * len(notes)

    def match_equal(self, candidates: dict[str, Fingerprint], key: Callable[[Fingerprint], Hashable]) -> None:
        """Match the sections and candidates that have the same key, in their order. A key of None matches nothing."""
        ids_by_key = defaultdict(list)
        for id in reversed(candidates):  # so that `pop` returns the first one
            ids_by_key[key(candidates[id])].append(id)
        ids_by_key.pop(None, None)
        for index in self._unmatched():
            if equal_ids := ids_by_key.get(key(self._fingerprints[index])):
                id = equal_ids.pop()
                self.ids[index] = id
                del candidates[id]

    def match_similar(self, candidates: dict[str, Fingerprint], *, same_title: bool) -> None:
        """Match the sections and candidates that share enough of their words, the most similar pair first."""
        unmatched = self._unmatched()
        if len(unmatched) * len(candidates) > MAX_COMPARISONS:
            return
        hashes_by_index = {index: _hashes_in(sketch(self._sections[index])) for index in unmatched}
        min_similarity = MIN_SIMILARITY_WITH_SAME_TITLE if same_title else MIN_SIMILARITY
        pairs = []
        for id, candidate in candidates.items():
            candidate_hashes = _hashes_in(candidate.sketch)
            for index, hashes in hashes_by_index.items():
                if same_title and candidate.title != self._fingerprints[index].title:
                    continue
                similarity = _similarity(hashes, candidate_hashes)
                if similarity >= min_similarity:
                    pairs.append((-similarity, index, id))
        for _negated_similarity, index, id in sorted(pairs):
            if not self.ids[index] and id in candidates:
                self.ids[index] = id
                del candidates[id]

    def _unmatched(self) -> list[int]:
        return [index for index, id in enumerate(self.ids) if not id]


def _hashes_in(sketch: str) -> set[str]:
    return {sketch[start : start + _HASH_DIGITS] for start in range(0, len(sketch), _HASH_DIGITS)}


def _similarity(first: set[str], second: set[str]) -> float:
    """Estimate from the hashes in their sketches the share of their words that two texts have in common."""
    shared = first & second
    if not shared:
        return 0.0
    sample = sorted(first | second)[:SKETCH_WORDS]
    return len(shared.intersection(sample)) / len(sample)
