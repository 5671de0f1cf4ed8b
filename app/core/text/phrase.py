"""Finds a typed phrase in texts as a search would: whatever the case, accents, width, script or line breaks."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import tantivy

from app.core.text.terms import CJK_RUN, simplified

# A word with a redacted secret or a forgotten part in it, after folding. It may stand for any typed word.
_HIDDEN_WORD = r"\S{0,80}? (?: \[redacted:[a-z-]+\] | █ ) [^\s,;，。；]*"
_HIDDEN_PART = re.compile(r"\[redacted:[a-z-]+\]|█")
_ACCENTS = re.compile("[\u0300-\u036f]")
# A text that was cut short holds the phrase if it ends with at least this many bytes of its start.
_MIN_CUT_BYTES = 3
_ELLIPSIS = "…"

Range = tuple[int, int]


class _FoldingTable(dict[int, str]):
    """A `str.translate` table that is filled in on demand. A character may fold to none, or to several."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = ""
        if unicodedata.category(character) not in ("Cf", "Cs"):  # such as a zero-width space
            plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", character))
            plain = simplified(plain) if CJK_RUN.match(plain) else "".join(_ascii_folder().analyze(plain))
            folded = plain.casefold()
        self[code] = folded
        return folded


_FOLDING_TABLE = _FoldingTable()


@cache
def _ascii_folder() -> tantivy.TextAnalyzer:
    """Folds letters such as "ø" as the index does."""
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.ascii_fold()).build()


def folded(text: str) -> str:
    """The same for texts that differ only in case, accents, width, or as traditional and simplified Chinese."""
    return text.lower() if text.isascii() else text.translate(_FOLDING_TABLE)


class Phrase:
    """A phrase as it was typed, and any other wordings that stand for it."""

    def __init__(self, typed: str, *other_wordings: str) -> None:
        words = folded(typed).split()
        self._folded = " ".join(words)
        self._word_count = len(words)
        wordings = [" ".join(folded(wording).split()) for wording in other_wordings]
        # A wording that is nothing but a mark would match every other secret.
        wordings = [wording for wording in wordings if any(map(str.isalnum, _HIDDEN_PART.sub("", wording)))]
        self._wordings = list(dict.fromkeys([self._folded, *wordings]))
        self._pattern = re.compile("|".join(_pattern_of(wording) for wording in self._wordings))
        either_words = [f"(?: {_pattern_of(word)} | ({_HIDDEN_WORD}) )" for word in words]
        self._partly_hidden_pattern = re.compile(r"[\s,;，。；]+".join(either_words), re.VERBOSE)

    def __bool__(self) -> bool:
        return bool(self._folded.strip("█"))

    def is_in(self, text: str) -> bool:
        return bool(self._folded_ranges(folded(text)))

    def ranges_in(self, text: str, *, may_be_cut: bool = False) -> list[Range]:
        """Where the phrase is in the text. With `may_be_cut`, its start before a final ellipsis counts too."""
        folded_text = folded(text)
        ranges = self._folded_ranges(folded_text)
        if may_be_cut and text.endswith(_ELLIPSIS):
            ranges += self._cut_range(folded(text.removesuffix(_ELLIPSIS)).rstrip())
        if not ranges or text.isascii():
            return ranges
        # For each folded character, the position of the character that it came from.
        origins = [position for position, character in enumerate(text) for _part in _FOLDING_TABLE[ord(character)]]
        origins.append(len(text))
        return [(origins[start], max(origins[end], origins[end - 1] + 1)) for start, end in ranges]

    def _folded_ranges(self, folded_text: str) -> list[Range]:
        ranges = [match.span() for match in self._pattern.finditer(folded_text)]
        if self._word_count > 1 and _HIDDEN_PART.search(folded_text):
            for match in self._partly_hidden_pattern.finditer(folded_text):
                hidden_count = sum(word is not None for word in match.groups())
                if 0 < hidden_count <= self._word_count / 2:
                    ranges.append(match.span())
        return ranges

    def _cut_range(self, folded_text: str) -> list[Range]:
        for wording in self._wordings:
            for length in range(min(len(wording), len(folded_text)), 0, -1):
                start = wording[:length]
                if len(start.encode()) >= _MIN_CUT_BYTES and folded_text.endswith(start):
                    return [(len(folded_text) - length, len(folded_text))]
        return []


def _pattern_of(wording: str) -> str:
    """Any white space matches a space. Beside a Chinese character, white space may be there or not."""
    pieces: list[str] = []
    for previous, character in pairwise(" " + wording):
        if character != " ":
            is_beside_chinese = bool(pieces) and CJK_RUN.search(pieces[-1] + character) is not None
            if is_beside_chinese:
                pieces.append(r"\s*")
            elif previous == " " and pieces:
                pieces.append(r"\s+")
            pieces.append(re.escape(character))
    return "".join(pieces)
