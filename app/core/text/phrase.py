"""Finds a typed phrase in texts as a search would: whatever the case, accents, width, script or line breaks.

To fold a text is to remove those differences: see `folded`. The hidden parts of a stored text are its masks (█, for a
forgotten character) and its marks (`[REDACTED:…]`, for a secret). A wording is one form of the phrase to look for.
"""

import re
import unicodedata
from functools import cache, cached_property
from itertools import pairwise

import tantivy

from app.core.records import TextRange
from app.core.text.hidden import MARK_START, MASK
from app.core.text.phrase_remains import HIDDEN_PARTS, remains_of
from app.core.text.secrets.redact import redact
from app.core.text.terms import CJK_RUN, simplified

_ACCENTS_AND_VARIATION_SELECTORS = re.compile("[\u0300-\u036f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Folding takes a Hangul syllable or a voiced kana apart. A match must not end before one of these later parts.
_END_OF_CHARACTER = "(?![\u1160-\u11ff\u3099\u309a])"
# The characters that folding may turn into a letter or a digit other than Han. Most Chinese text has none.
_MAY_FOLD_INTO_WORD = re.compile("[^\x00-\x7f\u4e00-\u9fff，。、：；！？（）《》「」【】“”‘’…—]+")
_WORD = re.compile(r"\w+")
_ZERO_WIDTH_SPACE = "\u200b"
# A text that was cut short holds the phrase if it ends with at least this many bytes of its start.
_MIN_CUT_BYTES = 3
_ELLIPSIS = "..."


class _FoldingTable(dict[int, str]):
    """A `str.translate` table that is filled in on demand. A character may fold to none, or to several."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = ""
        if unicodedata.category(character) not in ("Cf", "Cs"):  # such as a zero-width space
            plain = _ACCENTS_AND_VARIATION_SELECTORS.sub("", unicodedata.normalize("NFKD", character))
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
    """The text in lower case, without accents, with normal-width characters, and with Chinese simplified."""
    return text.lower() if text.isascii() else text.translate(_FOLDING_TABLE)


class Phrase:
    """A phrase as it was typed. It is false if it holds nothing but masks and white space."""

    def __init__(self, typed: str) -> None:
        self._typed = typed
        self._folded = _plain(typed)
        self._pattern = _pattern_of([self._folded, _plain(typed.replace(_ZERO_WIDTH_SPACE, " "))])
        # For `may_be_in`: the longest word outside CJK text and hidden parts. A folded text with the phrase has it too.
        visible = CJK_RUN.sub(" ", HIDDEN_PARTS.sub(" ", _plain(typed.replace(_ZERO_WIDTH_SPACE, " "))))
        self._longest_word = max(_WORD.findall(visible), key=len, default="")
        self._has_cjk = CJK_RUN.search(self._folded) is not None

    def __bool__(self) -> bool:
        return bool(self._folded.strip(f"{MASK} "))

    @property
    def has_hidden_parts(self) -> bool:
        """Whether it was copied from a stored text, with a mark or a mask in it."""
        return HIDDEN_PARTS.search(self._folded) is not None

    def may_be_in(self, text: str) -> bool:
        """A quick test, which rules out most of the texts that do not hold the phrase."""
        if text.isascii():
            return not self._has_cjk and self._longest_word in text.lower()
        if not self._longest_word:
            return True
        return self._longest_word in _MAY_FOLD_INTO_WORD.sub(lambda run: folded(run[0]), text).lower()

    def is_in(self, text: str) -> bool:
        return bool(self.ranges_in(text))

    def ranges_in(self, text: str, *, guess: bool = False, may_be_cut: bool = False) -> list[TextRange]:
        """Where the phrase is in the text, in order.

        With `guess`, what may be left of it beside a mark or a mask counts too. With `may_be_cut`, so does its start
        before a final ellipsis.
        """
        guess = guess and (MASK in text or MARK_START in text)
        may_be_cut = may_be_cut and text.endswith(("…", _ELLIPSIS))
        if not self or not (guess or may_be_cut or self.may_be_in(text)):
            return []
        ranges = self._ranges_in(text, guess=guess, may_be_cut=may_be_cut)
        if _ZERO_WIDTH_SPACE in text:  # It may be inside a word, or between two.
            ranges += self._ranges_in(text.replace(_ZERO_WIDTH_SPACE, " "), guess=guess, may_be_cut=may_be_cut)
        return _merged(ranges)

    def _ranges_in(self, text: str, *, guess: bool, may_be_cut: bool) -> list[TextRange]:
        folded_text = folded(text)
        ranges = [match.span() for match in self._pattern.finditer(folded_text)]
        if guess:
            ranges += [match.span() for match in self._redacted_pattern.finditer(folded_text)]
            ranges += remains_of(self._folded, folded_text)
        if may_be_cut and folded_text.endswith(_ELLIPSIS):
            ranges += self._cut_range(folded_text.removesuffix(_ELLIPSIS).rstrip())
        if not ranges or text.isascii():
            return ranges
        # For each folded character, the position of the character that it came from.
        origins = [position for position, character in enumerate(text) for _part in _FOLDING_TABLE[ord(character)]]
        origins.append(len(text))
        return [(origins[start], max(origins[end], origins[end - 1] + 1)) for start, end in ranges]

    @cached_property
    def _redacted(self) -> str:
        """The folded phrase with its secrets redacted, as it would be stored.

        If only marks would remain, they would match every secret, so the phrase is returned unredacted.
        """
        wording = _plain(redact(self._typed))
        return wording if any(map(str.isalnum, HIDDEN_PARTS.sub("", wording))) else self._folded

    @cached_property
    def _redacted_pattern(self) -> re.Pattern[str]:
        return _pattern_of([self._redacted])

    def _cut_range(self, folded_text: str) -> list[TextRange]:
        """The range of the longest start of the phrase that ends the text, in a list that is empty if none does."""
        for wording in (self._folded, self._redacted):
            for length in range(min(len(wording), len(folded_text)), 0, -1):
                start = wording[:length]
                if folded_text.endswith(start) and len(start.encode()) >= _MIN_CUT_BYTES:
                    return [(len(folded_text) - length, len(folded_text))]
        return []


def _plain(text: str) -> str:
    return " ".join(folded(text).split())


def _pattern_of(wordings: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(_expression_of(wording) + _END_OF_CHARACTER for wording in dict.fromkeys(wordings)))


def _expression_of(wording: str) -> str:
    """A regular expression for the wording.

    A space in it matches any white space. Beside a Chinese character, white space may be there or not.
    """
    pieces: list[str] = []
    for previous, character in pairwise(" " + wording):
        if character != " ":
            is_beside_chinese = bool(pieces) and CJK_RUN.search(pieces[-1] + character) is not None
            if is_beside_chinese:
                pieces.append(r"\s*+")
            elif previous == " " and pieces:
                pieces.append(r"\s++")
            pieces.append(re.escape(character))
    return "".join(pieces)


def _merged(ranges: list[TextRange]) -> list[TextRange]:
    """Sorts ranges, and joins those that overlap."""
    merged: list[TextRange] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
