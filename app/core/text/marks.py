"""Finds where index terms and quotations occur in the original text, so that they can be highlighted.

Here, a mark is a range of text to highlight.
"""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

from app.core.records import TextRange
from app.core.text.terms import CJK, simplified, terms_of

# A term with this prefix is a quotation: the rest of it is searched for verbatim.
QUOTATION_PREFIX = '"'

# A run of CJK characters, or a word in any other script, such as "deploy", "C++" or "C#".
_CJK_RUN_OR_WORD = re.compile(rf"(?P<cjk>[{CJK}]+)|[^\W_{CJK}]+(?:\+\+|#)?")


def find_marks(text: str, terms: Set[str]) -> list[TextRange]:
    """Returns the ranges of `text` to highlight for `terms`, in order and without overlaps."""
    if not terms:
        return []
    return _merge_ranges((start, end) for start, end, _term in occurrences(text, terms))


def occurrences(text: str, terms: Set[str]) -> Iterator[tuple[int, int, str]]:
    """Yields `(start, end, term)` for each occurrence, in the order of the text. Quotations come last."""
    # The inner loops run for every word and CJK character, so they are written inline.
    for match in _CJK_RUN_OR_WORD.finditer(text):
        if match.lastgroup == "cjk":
            run = simplified(match[0])
            start = match.start()
            for offset, character in enumerate(run):
                if character in terms:
                    yield start + offset, start + offset + 1, character
                pair = run[offset : offset + 2]
                if len(pair) == 2 and pair in terms:
                    yield start + offset, start + offset + 2, pair
        else:
            word_terms = _terms_of_word(match[0])
            if not word_terms.isdisjoint(terms):
                for term in word_terms.intersection(terms):
                    yield match.start(), match.end(), term
    for term in terms:
        if term.startswith(QUOTATION_PREFIX):
            for start, end in find_quotation(text, term.removeprefix(QUOTATION_PREFIX)):
                yield start, end, term


def find_quotation(text: str, quotation: str) -> Iterator[TextRange]:
    """Finds a quotation regardless of case and line breaks, but not inside a longer word."""
    matches = _quotation_pattern(quotation).finditer(_fold_case(text))
    return (match.span() for match in matches)


@lru_cache(maxsize=50_000)
def _terms_of_word(word: str) -> frozenset[str]:
    return frozenset(terms_of(word))


@lru_cache(maxsize=64)
def _quotation_pattern(quotation: str) -> re.Pattern[str]:
    """Returns the pattern that finds a quotation in case-folded text."""
    first_word, *other_words = [re.escape(word) for word in _fold_case(quotation).split()]
    # `re` is quick to find a pattern that starts with plain characters, so the left boundary is checked after them.
    left_boundary = rf"(?<![a-z0-9]{first_word})" if re.match(r"[A-Za-z0-9]", quotation) else ""
    right_boundary = r"(?![a-z0-9])" if re.match(r"[A-Za-z0-9]", quotation[-1:]) else ""
    return re.compile(r"\s+".join([first_word + left_boundary, *other_words]) + right_boundary)


def _fold_case(text: str) -> str:
    """Lower-cases text and straightens its apostrophes, without changing any offset."""
    # İ is the only character whose lower case is longer.
    return text.replace("İ", "I").lower().replace("’", "'")


def _merge_ranges(ranges: Iterable[TextRange]) -> list[TextRange]:
    """Sorts ranges and joins those that overlap or touch."""
    merged: list[TextRange] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            previous_start, previous_end = merged[-1]
            merged[-1] = (previous_start, max(end, previous_end))
        else:
            merged.append((start, end))
    return merged
