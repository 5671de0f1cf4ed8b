"""The types and the pattern cache that all finders of secrets share."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

# Stands for text that was forgotten. While a text is searched, it also stands for what was redacted before.
HIDDEN = "█"


class Secret(NamedTuple):
    """The position of a secret in a text."""

    start: int
    end: int
    # The label in the redaction mark, such as "password" or "api-key".
    kind: str


# Takes a text and the same text in lower case, and yields the secrets in it.
Finder = Callable[[str, str], Iterator[Secret]]

# Patterns are kept as strings and compiled on first use, because most texts need few of them. None has a possessive
# quantifier or an atomic group: early releases of Python 3.11 match those wrongly.
compiled = cache(re.compile)


def text_before(text: str, position: int, length: int) -> str:
    """Returns up to `length` characters that end at a position."""
    return text[max(0, position - length) : position]
