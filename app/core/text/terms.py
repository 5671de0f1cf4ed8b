"""Turns text into index terms: English stemmed, Chinese as 1- and 2-grams, identifiers whole and in parts."""

import re
import string
import unicodedata
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from typing import cast

import tantivy

from app.core.text.vocabulary import FUNCTION_WORDS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002fa1f"
CJK_RUN = re.compile(f"[{CJK}]+")
# From the first sign that a word is an identifier to its end. Starting with a rare character lets `re` skip prose.
_IDENTIFIER_TAIL = re.compile(
    r"[A-Z0-9_./\\+#-](?<=[A-Za-z0-9].)(?<!\.(?= ))(?:"
    r"(?<=[_./\\-])[_./\\-]{0,2}(?=[A-Za-z0-9])"  # snake_case, paths, versions
    r"|(?<=[a-z][A-Z])|(?<=[A-Z]{2})(?=[a-z]{2})"  # camelCase, HTTPServer
    r"|(?<=[A-Za-z]{3}[0-9])"  # python3
    r"|(?<=[A-Za-z]\+)\+|(?<=[A-Za-z]#)"  # C++, C#
    r")[A-Za-z0-9]*(?:[_./\\-]{1,3}[A-Za-z0-9]+)*"
)
_ALPHANUMERIC = string.ascii_letters + string.digits
LONGEST_IDENTIFIER = 300
LONGEST_TERM_BYTES = 80
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_SEVERAL_WORDS = re.compile(
    r"(?=.*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]{3}[0-9]))[A-Za-z]+(?:[0-9]+[A-Z][A-Za-z]+)?[0-9]*"
)
_AROUND_RUNS = re.compile(f"([{CJK}]+)")
_ACROSS_RUNS = re.compile(r" [^ ]\| (?:\| \|. )?")
_UNUSUAL = re.compile("[^\x00-\x7f\u4e00-\u9fff，。、：；！？（）《》「」【】“”‘’…—–·•→]")
"""Anything that NFKC might turn into a letter or digit."""
_SIGNS = re.compile(r"[_./\\-]+")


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
    joint = "x" if identifier.lstrip("vV")[:1].isdigit() else ""
    return joint.join(_SIGNS.split(identifier)).replace("++", "plusplus").replace("#", "sharp")


def parts_of(identifier: str) -> list[str]:
    return [part for piece in _SIGNS.split(identifier) for part in _words_in(piece)]


def _words_in(piece: str) -> list[str]:
    """A hash has no words in it."""
    return _PARTS.findall(piece) if _SEVERAL_WORDS.fullmatch(piece) else [piece]


@lru_cache(maxsize=20_000)
def _further_tokens(identifier: str) -> str:
    """What the analyzer, which only splits at signs, would not find in an identifier."""
    name = identifier.replace("\\", "/").rpartition("/")[2]
    # Of a path, also the file's name; of `self.user_id` or `user_id.py`, also `user_id`.
    tokens = [whole_form(whole) for whole in {identifier, name, *name.split(".")} if not whole.isalnum()]
    for piece in _SIGNS.split(identifier):
        if not (piece.isalpha() and piece.islower()) and _SEVERAL_WORDS.fullmatch(piece):
            tokens += _PARTS.findall(piece)
    return " ".join(tokens)


def _grams(runs: list[str]) -> str:
    """Each character and each pair. Laid out by slices, which is many times quicker than a loop over characters."""
    codes = array("I", simplified("|".join(runs) + "|").encode("utf-32-le"))
    laid_out = array("I", " ".encode("utf-32-le")) * (5 * len(codes) - 5)
    laid_out[0::5] = laid_out[2::5] = codes[:-1]
    laid_out[3::5] = codes[1:]
    return _ACROSS_RUNS.sub(" ", laid_out.tobytes().decode("utf-32-le"))


def index_text(text: str) -> str:
    """`text` rewritten so that the analyzer finds all its terms."""
    pieces = [text]
    if not text.isascii():
        split = _AROUND_RUNS.split(normalized(text) if _UNUSUAL.search(text) else text)
        text = " ".join(split[::2])
        pieces = [text, _grams(split[1::2])] if len(split) > 1 else [text]
    for match in _IDENTIFIER_TAIL.finditer(text):
        start, end = match.span()
        before = text[start - LONGEST_TERM_BYTES if start > LONGEST_TERM_BYTES else 0 : start]
        if end - start < LONGEST_IDENTIFIER:
            pieces.append(_further_tokens(before[len(before.rstrip(_ALPHANUMERIC)) :] + match[0]))
    return " ".join(pieces)


def terms_of(text: str) -> list[str]:
    return analyzer().analyze(index_text(text))
