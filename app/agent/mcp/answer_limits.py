"""Keeps answers small enough that hosts pass them to the model without cutting them."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from app.core.paging import cursor_at, parse_cursor
from app.core.records import TextRange
from app.core.results import ANSWER_SEPARATOR, LATER_SEPARATOR, Hit, Period, SearchResult, as_json

# Codex cuts the middle out of an answer of 10,000 bytes.
ANSWER_BYTES = 9000
# The share of an answer that its entries may take. The rest is for its ids, title and cursor.
ENTRY_BYTES = 8000
# The size of a search's answer, unless the agent asks for more.
SEARCH_CHARS = 4000
MIN_SNIPPET_CHARS = 30
MIN_TITLE_CHARS = 16
# A Chinese character takes three bytes in UTF-8.
BYTES_PER_CHAR = 3
# The signs between a snippet's passages: its question, its answer and a later passage. Splitting keeps the signs.
_PASSAGE_SEPARATOR = re.compile(f"({re.escape(ANSWER_SEPARATOR)}|{re.escape(LATER_SEPARATOR)})")


def fitted_search(result: SearchResult, cursor: str, chars: int, json_bytes: int) -> str:
    """Return the result as JSON within both limits, by shortening snippets and titles evenly.

    Hits and guesses are dropped only if their ids and paths alone are too much. `cursor` is where the hits began.
    """
    hits: Sequence[Hit] = result.hits or result.nearest
    text = as_json(result)
    snippet_chars = max((len(hit.snippet) for hit in hits), default=0)
    while hits:
        excess = _excess_chars(text, chars, json_bytes)
        if excess <= 0:
            break
        if snippet_chars > MIN_SNIPPET_CHARS:
            # Titles shrink too, so snippets give up two thirds of the excess, and a little more to ensure progress.
            cut = excess // len(hits) * 2 // 3 + 4
            snippet_chars = max(snippet_chars - cut, MIN_SNIPPET_CHARS)
        elif len(hits) > 1:
            hits = hits[:-1]
            if result.found:
                first, _last_item = parse_cursor(cursor)
                _end, last_item = parse_cursor(result.next or cursor)
                result = replace(result, next=cursor_at(first + len(hits), last_item))
        else:
            break
        shortened_hits = [_shortened(hit, snippet_chars) for hit in hits]
        text = as_json(replace(result, **{"hits" if result.found else "nearest": shortened_hits}))
    return text


def _excess_chars(text: str, max_chars: int, max_bytes: int) -> int:
    """Estimate how many characters the text must lose to be within both limits."""
    excess_bytes = len(text.encode()) - max_bytes
    return max(len(text) - max_chars, math.ceil(excess_bytes / BYTES_PER_CHAR))


def _shortened(hit: Hit, snippet_chars: int) -> Hit:
    """Return the hit with a shorter title and snippet. Each passage of the snippet keeps its share."""
    # A short snippet is split only once, so that its passages do not become too short to read.
    max_separators = 3 if snippet_chars >= 3 * MIN_SNIPPET_CHARS else 1
    parts = _PASSAGE_SEPARATOR.split(hit.snippet, maxsplit=max_separators)
    passages = parts[::2]  # Every other part is a separator.
    passage_chars = _passage_limit(passages, snippet_chars)
    snippet = ""
    offset = 0
    for part in parts:
        snippet += _excerpt(part, _marks_within(hit.marks, offset, len(part)), passage_chars)
        offset += len(part)
    title_chars = max(snippet_chars // 3, MIN_TITLE_CHARS)
    return replace(hit, snippet=snippet, title=_excerpt(hit.title, [], title_chars))


def _passage_limit(passages: list[str], total_chars: int) -> int:
    """Return the greatest length to which the passages can be cut so that together they fit in `total_chars`."""

    def total_when_cut_to(limit: int) -> int:
        return sum(min(len(passage), limit) for passage in passages)

    return bisect_right(range(1, total_chars + 1), total_chars, key=total_when_cut_to)


def _marks_within(marks: list[TextRange], offset: int, length: int) -> list[TextRange]:
    """Return the marks that start in a part of a text, counted from the start of that part."""
    return [(start - offset, end - offset) for start, end in marks if offset <= start < offset + length]


def _excerpt(text: str, marks: list[TextRange], length: int) -> str:
    """Return the `length` characters of the text that hold most of what is marked, with "…" where it is cut."""
    if len(text) <= length:
        return text

    def marked_chars_from(first: int) -> int:
        return sum(end - start for start, end in marks if first <= start and end <= first + length)

    # An excerpt starts a little before a mark, to show what leads up to it.
    lead_in_chars = length // 5
    latest_start = len(text) - length
    candidates = [0]
    for start, _end in marks:
        candidates.append(min(max(start - lead_in_chars, 0), latest_start))
    best_start = max(candidates, key=marked_chars_from)
    prefix = "…" if best_start > 0 else ""
    suffix = "…" if best_start < latest_start else ""
    return prefix + text[best_start : best_start + length] + suffix


def page_of_periods(periods: list[Period], cursor: str) -> tuple[list[Period], str | None]:
    """Return the periods from the cursor on that fit one answer, and the next cursor if there are more.

    A period with more packs than fit one answer is repeated on the next page with the rest of them.
    """
    first, pack_offset = parse_cursor(cursor)
    page: list[Period] = []
    free_bytes = ENTRY_BYTES
    for position, period in enumerate(periods[first:], first):
        rest = replace(period, packs=period.packs[pack_offset:])
        needed_bytes = _json_bytes(rest) + len(",")
        if needed_bytes > free_bytes:
            if page:
                return page, cursor_at(position)
            count = _packs_that_fit(rest)
            return [_with_first_packs(rest, count)], cursor_at(position, pack_offset + count)
        page.append(rest)
        free_bytes -= needed_bytes
        pack_offset = 0
    return page, None


def _packs_that_fit(period: Period) -> int:
    """Return how many of the period's packs fit one answer. It is at least one, so that paging always advances."""
    counts = range(1, len(period.packs))
    fitting = bisect_right(counts, ENTRY_BYTES, key=lambda count: _json_bytes(_with_first_packs(period, count)))
    return max(fitting, 1)


def _with_first_packs(period: Period, count: int) -> Period:
    return replace(period, packs=period.packs[:count])


def _json_bytes(value: object) -> int:
    return len(as_json(value).encode())
