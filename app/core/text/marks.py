"""Finds where index terms stand in the original text."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from app.core.results import TextRange
from app.core.text.terms import CJK, simplified, terms_of

LITERAL = '"'
"""Starts a term that is a quotation, to be found as it stands."""
_PIECES = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+(?:\+\+|#)?")


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> frozenset[str]:
    return frozenset(terms_of(word))


@lru_cache(maxsize=64)
def _quotation_pattern(quotation: str) -> re.Pattern[str]:
    """Starts with plain characters, which `re` finds quickly; the check of what stands before comes after them."""
    first, *rest = [re.escape(word) for word in _folded(quotation).split()]
    before = rf"(?<![a-z0-9]{first})" if re.match(r"[A-Za-z0-9]", quotation) else ""
    after = r"(?![a-z0-9])" if re.match(r"[A-Za-z0-9]", quotation[-1:]) else ""
    return re.compile(r"\s+".join([first + before, *rest]) + after)


def _folded(text: str) -> str:
    """Keeps the offsets: İ is the one character whose lower case is longer."""
    return text.replace("İ", "I").lower().replace("’", "'")


def find_quotation(text: str, quotation: str) -> Iterator[TextRange]:
    """Whatever its case and line breaks, and not inside a longer word."""
    return (match.span() for match in _quotation_pattern(quotation).finditer(_folded(text)))


def occurrences(text: str, terms: Set[str]) -> Iterator[tuple[int, int, str]]:
    """Each start, end and term, in the order of the text; quotations come last."""
    for match in _PIECES.finditer(text):
        if match[1]:
            run = simplified(match[1])
            start = match.start()
            for at, character in enumerate(run):
                if character in terms:
                    yield start + at, start + at + 1, character
                if len(pair := run[at : at + 2]) == 2 and pair in terms:
                    yield start + at, start + at + 2, pair
        elif not (own := _word_terms(match[0])).isdisjoint(terms):
            for term in own.intersection(terms):
                yield match.start(), match.end(), term
    for term in terms:
        if term.startswith(LITERAL):
            yield from ((start, end, term) for start, end in find_quotation(text, term[1:]))


def merged(spans: Iterable[TextRange]) -> list[TextRange]:
    joined: list[TextRange] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def find_marks(text: str, terms: Set[str]) -> list[TextRange]:
    return merged((start, end) for start, end, _term in occurrences(text, terms)) if terms else []
