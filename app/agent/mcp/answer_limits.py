"""Keeps answers within what hosts pass on whole."""

import re
from bisect import bisect_right

from msgspec.structs import replace

from app.core.paging import cursor_at, parse_cursor
from app.core.records import TextRange
from app.core.results import ANSWERED, LATER, Hit, Period, SearchResult, as_json

ANSWER_BYTES = 9000
"""Codex cuts the middle out of an answer of 10,000 bytes."""
ENTRY_BYTES = 8000
"""For an answer's entries. The rest is for its ids, title and cursor."""
SEARCH_CHARS = 4000
SHORTEST_SNIPPET = 30
SHORTEST_TITLE = 16
JOINTS = re.compile(f"({re.escape(ANSWERED)}|{re.escape(LATER)})")


def size(value: object) -> int:
    return len(as_json(value).encode())


def fitted_search(result: SearchResult, chars: int, json_bytes: int) -> str:
    """Shortens snippets and titles evenly. Hits are dropped only if their ids and paths alone are too much."""

    def excess(text: str) -> int:
        return max(len(text) - chars, (len(text.encode()) - json_bytes + 2) // 3)

    hits = result.hits
    text = as_json(result)
    length = max((len(hit.snippet) for hit in hits), default=0)
    while (over := excess(text)) > 0 and hits:
        if length > SHORTEST_SNIPPET:
            length = max(length - over // len(hits) * 2 // 3 - 4, SHORTEST_SNIPPET)
        elif len(hits) > 1:
            hits = hits[:-1]
        else:
            break
        text = as_json(replace(result, hits=[_shortened(hit, length) for hit in hits]))
    return text


def _shortened(hit: Hit, length: int) -> Hit:
    """A snippet's question, answer and later passage each keep their share."""
    parts = JOINTS.split(hit.snippet, maxsplit=3 if length >= 3 * SHORTEST_SNIPPET else 1)
    lengths = [len(part) for part in parts[::2]]
    share = bisect_right(range(1, length + 1), length, key=lambda most: sum(min(n, most) for n in lengths))
    snippet = ""
    offset = 0
    for part in parts:
        snippet += _around(part, offset, hit.marks, share)
        offset += len(part)
    return replace(hit, snippet=snippet, title=_around(hit.title, 0, [], max(length // 3, SHORTEST_TITLE)))


def _around(text: str, offset: int, marks: list[TextRange], length: int) -> str:
    """The stretch that holds most matches. `text` stands at `offset` in the text that the `marks` refer to."""
    if len(text) <= length:
        return text
    spans = [(start - offset, end - offset) for start, end in marks if 0 <= start - offset < len(text)]
    starts = [0, *(min(max(start - length // 5, 0), len(text) - length) for start, _end in spans)]
    first = max(starts, key=lambda at: sum(end - start for start, end in spans if at <= start and end <= at + length))
    return ("…" if first else "") + text[first : first + length] + ("…" if first + length < len(text) else "")


def page_of_periods(periods: list[Period], cursor: str) -> tuple[list[Period], str | None]:
    """A period with more packs than fit one answer is repeated with the rest of them."""
    first, offset = parse_cursor(cursor)
    taken: list[Period] = []
    room = ENTRY_BYTES
    for position, period in enumerate(periods[first:], first):
        rest = replace(period, packs=period.packs[offset:])
        if (needed := size(rest) + 1) > room:
            if taken:
                return taken, cursor_at(position)
            count = _packs_that_fit(rest)
            return [replace(rest, packs=rest.packs[:count])], cursor_at(position, offset + count)
        taken.append(rest)
        room = room - needed
        offset = 0
    return taken, None


def _packs_that_fit(period: Period) -> int:
    counts = range(1, len(period.packs))
    return bisect_right(counts, ENTRY_BYTES, key=lambda n: size(replace(period, packs=period.packs[:n]))) or 1
