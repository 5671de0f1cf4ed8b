"""Finds a phrase that names an edited file by its absolute path, in the relative path that is stored."""

from collections.abc import Sequence

from app.core.records import TextRange
from app.core.text.phrase import Phrase


def ranges_in_full_path(phrase: Phrase, stored: str, roots: Sequence[str], logged: str | None) -> set[TextRange]:
    """Return the parts of a stored path that the phrase covers when the path is written out.

    `roots` are the folders that it may be relative to, and `logged` is the path as the host wrote it, if that is known.
    """
    prefixes = {root.rstrip("/\\") + "/" for root in roots}
    if logged:
        prefixes.add(logged[: -len(stored)])
    ranges = set()
    for prefix in prefixes:
        path = prefix + stored
        for spelling in (path.replace("\\", "/"), path.replace("/", "\\")):
            for start, end in phrase.ranges_in(spelling):
                if end > len(prefix):
                    ranges.add((max(start - len(prefix), 0), end - len(prefix)))
    return ranges
