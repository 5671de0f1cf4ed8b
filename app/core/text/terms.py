"""Turns text into index terms: English stemmed, Chinese as 1- and 2-grams, identifiers whole and in parts.

Every imported message passes through `index_text`, so it leaves as much work as it can to `re` and to slicing.
"""

import re
import string
import unicodedata
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from typing import cast

import tantivy

from app.core.text.vocabulary import FUNCTION_WORDS

# Kana, Han characters and Hangul, as the inside of a character class.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002fa1f"
CJK_RUN = re.compile(f"[{CJK}]+")
# With the group, `split` also returns the runs, at the odd positions.
_CAPTURED_CJK_RUN = re.compile(f"([{CJK}]+)")
# Any character that NFKC might turn into a letter or a digit. Most Chinese text has none, and needs no normalising.
_NEEDS_NORMALIZING = re.compile("[^\x00-\x7f\u4e00-\u9fff，。、：；！？（）《》「」【】“”‘’…—–·•→]")
# The grams that include the "|" which `_cjk_grams` puts after each run.
_GRAMS_ACROSS_RUNS = re.compile(r" [^ ]\| (?:\| \|. )?")

_MAX_TERM_BYTES = 80
_MAX_IDENTIFIER_CHARS = 300
_ALPHANUMERIC = string.ascii_letters + string.digits
_SEPARATORS = re.compile(r"[_./\\-]+")
_WITHOUT_SEPARATORS = str.maketrans("", "", "_./\\-")
# An identifier from the first character that shows it to be one: the "_id" of "user_id", the "Auth" of "useAuth".
# Starting the pattern with a rare character lets `re` skip over prose.
_IDENTIFIER_TAIL = re.compile(
    r"""
    [A-Z0-9_./\\+#-] (?<=[A-Za-z0-9].)                   # a capital, a digit or a sign, inside a word
    (?<!\.(?=[ ]))                                       # but not a full stop
    (?: (?<=[_./\\-]) [_./\\-]{0,2} (?=[A-Za-z0-9])      # snake_case, paths, versions
      | (?<=[a-z][A-Z])                                  # camelCase
      | (?<=[A-Z]{2}) (?=[a-z]{2})                       # HTTPServer
      | (?<=[A-Za-z]{3}[0-9])                            # python3
      | (?<=[A-Za-z]\+) \+                               # C++
      | (?<=[A-Za-z]\#)                                  # C#
    )
    [A-Za-z0-9]* (?: [_./\\-]{1,3} [A-Za-z0-9]+ )*       # the rest of the identifier
    """,
    re.VERBOSE,
)
# Several words written together, such as "useAuth", "HTTPServer" or "utf8Decoder". A hash doesn't match.
_COMPOUND = re.compile(
    r"""
    (?= .* (?: [a-z][A-Z] | [A-Z]{2}[a-z]{2} | [A-Za-z]{3}[0-9] ) )  # somewhere, one word ends and another begins
    [A-Za-z]+ (?: [0-9]+ [A-Z][A-Za-z]+ )? [0-9]*                    # at most one number inside and one at the end
    """,
    re.VERBOSE,
)
# One word of a compound: an acronym, a word or a number.
_COMPOUND_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


class _SimplificationTable(dict[int, str]):
    """A `str.translate` table from traditional to simplified characters, one for one, filled in on demand."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        converted = _opencc_converter()(character)
        self[code] = converted if len(converted) == 1 else character
        return self[code]


_SIMPLIFICATION_TABLE = _SimplificationTable()


@cache
def _opencc_converter() -> Callable[[str], str]:
    # Only CJK text needs OpenCC, so it is loaded on first use.
    import opencc

    return cast("Callable[[str], str]", opencc.OpenCC("t2s").convert)


@cache
def analyzer() -> tantivy.TextAnalyzer:
    """Returns the index's analyzer, which splits at spaces and signs, drops function words and stems English."""
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.remove_long(_MAX_TERM_BYTES))
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.custom_stopword(sorted(FUNCTION_WORDS)))
        .filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


def terms_of(text: str) -> list[str]:
    """Returns the terms under which a text is indexed."""
    return analyzer().analyze(index_text(text))


def index_text(text: str) -> str:
    """Rewrites a text so that the analyzer finds all its terms, by appending CJK grams and identifiers' tokens."""
    pieces = [text]
    if not text.isascii():
        if _NEEDS_NORMALIZING.search(text):
            # In lower case, İ would keep its dot as a mark that no one types.
            text = normalized(text).replace("İ", "I")
        segments = _CAPTURED_CJK_RUN.split(text)
        # The even segments are the text between the CJK runs.
        text = " ".join(segments[::2])
        pieces = [text]
        if cjk_runs := segments[1::2]:
            pieces.append(_cjk_grams(cjk_runs))
    for tail in _IDENTIFIER_TAIL.finditer(text):
        start, end = tail.span()
        if end - start < _MAX_IDENTIFIER_CHARS:
            # The identifier begins with the letters and digits that directly precede its tail.
            earliest_start = start - _MAX_TERM_BYTES if start > _MAX_TERM_BYTES else 0
            before = text[earliest_start:start]
            head = before[len(before.rstrip(_ALPHANUMERIC)) :]
            pieces.append(_extra_tokens(head + tail[0]))
    return " ".join(pieces)


def normalized(text: str) -> str:
    """Returns the NFKC form, in which full-width letters and digits are ASCII."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def simplified(run: str) -> str:
    """Replaces traditional Chinese characters with simplified ones, without changing any offset."""
    return run.translate(_SIMPLIFICATION_TABLE)


def parts_of(identifier: str) -> list[str]:
    """Splits an identifier into words, at separators and changes of case. A hash stays whole."""
    parts = []
    for piece in _SEPARATORS.split(identifier):
        if _COMPOUND.fullmatch(piece):
            parts += _COMPOUND_WORD.findall(piece)
        else:
            parts.append(piece)
    return parts


def _joined_form(identifier: str) -> str:
    """Returns an identifier as one token, so that `use_auth`, `useAuth` and `use-auth` give the same term."""
    # An "x" between the numbers of a version keeps `1.2` apart from `12`.
    is_version = identifier.lstrip("vV")[:1].isdigit()
    joined = _SEPARATORS.sub("x", identifier) if is_version else identifier.translate(_WITHOUT_SEPARATORS)
    return joined.replace("++", "plusplus").replace("#", "sharp")


@lru_cache(maxsize=20_000)
def _extra_tokens(identifier: str) -> str:
    """Returns the tokens of an identifier that the analyzer would miss, because it only splits at signs."""
    # A path is also found by its file name, and `self.user_id` or `user_id.py` by `user_id`.
    file_name = identifier.replace("\\", "/").rpartition("/")[2]
    names = {identifier, file_name, *file_name.split(".")}
    tokens = [_joined_form(name) for name in names if not name.isalnum()]
    for piece in _SEPARATORS.split(identifier):
        # Most pieces are lower-case words, and this test is quicker than the pattern.
        if piece.isalpha() and piece.islower():
            continue
        if _COMPOUND.fullmatch(piece):
            tokens += _COMPOUND_WORD.findall(piece)
    return " ".join(tokens)


def _cjk_grams(runs: list[str]) -> str:
    """Returns each character and each pair of neighbours, separated by spaces: "缓存" gives "缓 缓存 存".

    Every character has five slots in the output: itself, a space, itself again, the next character and a space.
    Filling the slots by slice assignment is many times quicker than a loop over the characters.
    """
    joined = simplified("|".join(runs) + "|")
    codes = array("I", joined.encode("utf-32-le"))
    characters = codes[:-1]
    slots = array("I", " ".encode("utf-32-le")) * (5 * len(characters))
    slots[0::5] = characters
    slots[2::5] = characters
    slots[3::5] = codes[1:]
    return _GRAMS_ACROSS_RUNS.sub(" ", slots.tobytes().decode("utf-32-le"))
