"""Groups notes into topics: by their first #tag, or else by a keyword that several of them share."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from app.core.results.tree import NoteInfo
from app.core.text.tags import choose_tags

MAX_TOPICS = 7
# Choosing keywords is slow, so it looks at only this many notes, and at only the start of each.
_SAMPLED_NOTES = 200
_SAMPLED_CHARS = 400
# How many of the commonest tags, and how many of the commonest keywords, are looked for in untagged notes.
_MAX_CANDIDATES = 24


class Topic(Struct):
    """A group of notes on one subject."""

    # Empty for the notes that fit no other topic.
    name: str
    notes: list[NoteInfo]


def topics_of(notes: Sequence[NoteInfo]) -> list[Topic]:
    """The notes' topics, with the largest first and the nameless one last."""
    tags = [note.tags[0] for note in notes if note.tags]
    keywords = _sample_keywords([note for note in notes if not note.tags])
    candidates = [tag for tag, _count in _commonest(tags)]
    candidates += [keyword for keyword, count in _commonest(keywords) if count > 1]
    keys = [_topic_key(note, candidates) for note in notes]

    spellings = _first_spellings(tags + keywords)
    largest = Counter(key for key in keys if key).most_common(MAX_TOPICS)
    topics = {key: Topic(name=spellings[key], notes=[]) for key, _count in largest}
    nameless = Topic(name="", notes=[])
    topics[""] = nameless
    for note, key in zip(notes, keys, strict=True):
        topics.get(key, nameless).notes.append(note)
    return [topic for topic in topics.values() if topic.notes]


def _sample_keywords(notes: list[NoteInfo]) -> list[str]:
    """The keywords of evenly spaced notes. A keyword is listed once for each note that has it."""
    step = len(notes) // _SAMPLED_NOTES + 1
    keywords: list[str] = []
    for note in notes[::step]:
        keywords += choose_tags(note.title, [note.text[:_SAMPLED_CHARS]], [])
    return keywords


def _commonest(words: list[str]) -> list[tuple[str, int]]:
    """The commonest words in lower case, with their counts."""
    return Counter(word.lower() for word in words).most_common(_MAX_CANDIDATES)


def _first_spellings(words: list[str]) -> dict[str, str]:
    """Maps each word in lower case to the way in which it is first written."""
    spellings: dict[str, str] = {}
    for word in words:
        spellings.setdefault(word.lower(), word)
    return spellings


def _topic_key(note: NoteInfo, candidates: list[str]) -> str:
    """The note's first tag in lower case, or else the first candidate that it contains. It is empty without either."""
    if note.tags:
        return note.tags[0].lower()
    text = f"{note.title} {note.text[:_SAMPLED_CHARS]}".lower()
    for candidate in candidates:
        if candidate in text:
            return candidate
    return ""
