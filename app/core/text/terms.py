"""Turns text into index terms: English stemmed, Chinese as 1- and 2-grams, identifiers whole and in parts."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from operator import add
from typing import cast

import tantivy

from app.core.text.vocabulary import FUNCTION_WORDS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002fa1f"
CJK_RUN = re.compile(f"[{CJK}]+")
# From the first sign that a word is an identifier to its end. Starting with a rare character lets `re` skip prose.
_IDENTIFIER_TAIL = re.compile(
    r"[A-Z0-9_./\\+#-](?:"
    r"(?<=[A-Za-z0-9][_./\\-])[_./\\-]{0,2}(?=[A-Za-z0-9])"  # snake_case, paths, versions
    r"|(?<=[a-z][A-Z])|(?<=[A-Z]{2})(?=[a-z]{2})"  # camelCase, HTTPServer
    r"|(?<=[A-Za-z]{3}[0-9])"  # python3
    r"|(?<=[A-Za-z]\+)\+|(?<=[A-Za-z]#)"  # C++, C#
    r")[A-Za-z0-9]*(?:[_./\\-]{1,3}[A-Za-z0-9]+)*"
)
_ALPHANUMERIC = string.ascii_letters + string.digits
LONGEST_IDENTIFIER = 300
LONGEST_TERM_BYTES = 80
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_HASH_LIKE = re.compile(r"[0-9][A-Za-z]+[0-9]")
_BETWEEN_DIGITS = re.compile(r"(?<=[0-9])[^A-Za-z0-9]+(?=[0-9])")
_SIGNS = str.maketrans({"+": "plus", "#": "sharp"} | dict.fromkeys("_./\\-", ""))


class _Simplified(dict[int, str]):
    """Traditional to simplified characters, one for one, looked up as they are met."""

    def __missing__(self, code: int) -> str:
        simple = _converter()(chr(code))
        self[code] = simple if len(simple) == 1 else chr(code)
        return self[code]


_SIMPLIFIED = _Simplified()


@cache
def _converter() -> Callable[[str], str]:
    import opencc

    return cast("Callable[[str], str]", opencc.OpenCC("t2s").convert)


@cache
def analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.remove_long(LONGEST_TERM_BYTES),
        tantivy.Filter.lowercase(),
        tantivy.Filter.custom_stopword(sorted(FUNCTION_WORDS)),
        tantivy.Filter.ascii_fold(),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(step)
    return builder.build()


def normalized(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def simplified(run: str) -> str:
    return run.translate(_SIMPLIFIED)


def whole_form(identifier: str) -> str:
    """One token for `use_auth`, `useAuth` and `use-auth`. `1.2` stays apart from `12`."""
    return _BETWEEN_DIGITS.sub("x", identifier).translate(_SIGNS)


def parts_of(word: str) -> list[str]:
    """The words in an identifier. Hashes have none."""
    pieces = re.split(r"[^A-Za-z0-9]+", word)
    return [part for piece in pieces for part in ([piece] if _HASH_LIKE.search(piece) else _PARTS.findall(piece))]


@lru_cache(maxsize=20_000)
def _further_tokens(identifier: str) -> str:
    """What the analyzer, which only splits at signs, would not find in an identifier."""
    pieces = re.split(r"[_./\\-]+", identifier)
    names = re.split(r"[/\\]+", identifier)
    wholes = {whole_form(name) for name in (identifier, *names, names[-1].rpartition(".")[0], *identifier.split("."))}
    return " ".join(sorted(wholes.union(parts_of(identifier)).difference(pieces)))


def _grams(match: re.Match[str]) -> str:
    run = simplified(match[0])
    return f" {' '.join(run)} {' '.join(map(add, run, run[1:]))} "


def index_text(text: str) -> str:
    """`text` rewritten so that the analyzer finds all its terms."""
    if not text.isascii():
        text = CJK_RUN.sub(_grams, normalized(text))
    pieces = [text]
    for match in _IDENTIFIER_TAIL.finditer(text):
        start, end = match.span()
        before = text[max(start - LONGEST_TERM_BYTES, 0) : start]
        if end - start < LONGEST_IDENTIFIER:
            pieces.append(_further_tokens(before[len(before.rstrip(_ALPHANUMERIC)) :] + match[0]))
    return " ".join(pieces)


def terms_of(text: str) -> list[str]:
    return analyzer().analyze(index_text(text))
