"""Sorts notes onto the tree's boughs: by their main #tag, else by the keyword that most of them share."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from app.core.results.tree import NoteInfo
from app.core.text.tags import choose_tags

MOST_TOPICS = 7
SAMPLED_NOTES = 200
SAMPLED_CHARS = 400
CANDIDATES = 24


class Topic(Struct):
    name: str
    """Empty for the notes that fit no other."""
    notes: list[NoteInfo]


def topics_of(notes: Sequence[NoteInfo]) -> list[Topic]:
    """Largest first, and the nameless one last."""
    tags = [note.tags[0] for note in notes if note.tags]
    untagged = [note for note in notes if not note.tags]
    sample = untagged[:: len(untagged) // SAMPLED_NOTES + 1]
    words = [word for note in sample for word in choose_tags(note.title, [note.text[:SAMPLED_CHARS]], [])]
    shared = [word for word, count in Counter(map(str.lower, words)).most_common(CANDIDATES) if count > 1]
    spelling = {word.lower(): word for word in reversed([*tags, *words])}
    candidates = [tag for tag, _count in Counter(map(str.lower, tags)).most_common(CANDIDATES)] + shared

    def topic(note: NoteInfo) -> str:
        if note.tags:
            return note.tags[0].lower()
        text = f"{note.title} {note.text[:SAMPLED_CHARS]}".lower()
        return next((word for word in candidates if word in text), "")

    topics = [topic(note) for note in notes]
    kept = Counter(filter(None, topics)).most_common(MOST_TOPICS)
    boughs = {name: Topic(spelling[name], []) for name, _count in kept} | {"": Topic("", [])}
    for note, name in zip(notes, topics, strict=True):
        boughs.get(name, boughs[""]).notes.append(note)
    return [bough for bough in boughs.values() if bough.notes]
