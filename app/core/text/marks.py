"""Finds where index terms stand in the original text."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from app.core.results import Span
from app.core.text.terms import CJK, normalized, simplified, terms_of

LITERAL = '"'
"""Starts a term that is a quotation, to be found as it stands."""
_PIECES = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+(?:\+\+|#)?")


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> frozenset[str]:
    return frozenset(terms_of(word))


@lru_cache(maxsize=64)
def quotation_pattern(quotation: str) -> re.Pattern[str]:
    """Matches a quotation whatever its case and line breaks, and not inside a longer word."""
    before = r"(?<![A-Za-z0-9])" if re.match(r"[A-Za-z0-9]", quotation) else ""
    after = r"(?![A-Za-z0-9])" if re.match(r"[A-Za-z0-9]", quotation[-1:]) else ""
    body = r"\s+".join(re.escape(word).replace("'", "['’]") for word in quotation.replace("’", "'").split())
    return re.compile(before + body + after, re.IGNORECASE)


def holds_quotation(text: str, quotation: str) -> bool:
    return bool(quotation_pattern(quotation).search(normalized(text)))


def occurrences(text: str, terms: Set[str]) -> Iterator[tuple[int, int, str]]:
    """Each start, end and term, in the order of the text; quotations come last."""
    for match in _PIECES.finditer(text):
        if match[1]:
            run, start = simplified(match[1]), match.start()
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
            for match in quotation_pattern(term[1:]).finditer(text):
                yield match.start(), match.end(), term


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def find_marks(text: str, terms: Set[str]) -> list[Span]:
    return merged((start, end) for start, end, _term in occurrences(text, terms)) if terms else []
