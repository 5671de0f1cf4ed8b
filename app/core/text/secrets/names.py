"""Finds secrets by the name they are given, in code, configuration, command-line flags and prose."""

import re
import string
from collections.abc import Iterator
from functools import partial

from app.core.text.secrets import named_values, values
from app.core.text.secrets.connectors import CONNECTOR, POSITIONAL_FORMS, Certainty, certainty_of
from app.core.text.secrets.finder import Finder, Secret, compiled

# Each cue that the name of a secret can contain, with a pattern for the rest of the word that it begins.
_ENGLISH_CUES = {
    "pass": "(?:word|wd|phrase|code)?",
    "pw": "d?",
    "secret": "(?:_?id)?",
    "token": "",
    "key": "",
    "auth": "",
    "credential": "s?",
}
_CHINESE_CUES = (*named_values.CHINESE_PASSWORD_NAMES, "密钥", "秘钥", "密鑰", "金鑰", "私钥", "令牌", "凭证")

# The end of a name, after an optional qualifier as in PASSWORD_2 or api_key_prod.
_NAME_SUFFIX = r"(?:[_-]?(?:\d{1,2}|prod|dev|test|live|staging|value|base|data|str|old|new|confirm(?:ation)?))?(?!\w)"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"

# The last group that matches is the value without its quotes.
_QUOTED_VALUE = r"""(?x)
    [bru]? (?P<quote> \\{0,4} (?:"{3}|["'`]) )                # "value", b'value', \"value\"
    (?P<plain> (?:[^\\\n]|\\.){0,4096}? ) (?P=quote)
  | [“‘「『] (?P<typeset> [^“‘「『”’」』\n]{1,200} ) [”’」』]  # “value”, 「value」
  | \*\* (?P<bold> [!-)+-~]{1,200} ) \*\*                     # **value**
"""
# A value without quotes ends at a space, a quote or a character outside ASCII.
_UNQUOTED_VALUE = r"""(?x)(?>(?:
    [!#-%(-+\--:=-\[\]-_a-~]++       # printable ASCII, except quotes and the signs below
  | [;&,] (?![\w ]{1,30}[=:]|&)      # a separator, unless it leads to the next name=value or is part of &&
  | < (?!/)                          # not the start of a closing tag
  | \\ (?![nr"'\\])                  # not an escaped line end, quote or backslash
)*)"""
_TRAILING_PUNCTUATION = ".,;:)]}\\"

_MIN_VALUE_CHARS = 3
# How much of a value, and of the text around it, is read to decide whether it is a secret.
_MAX_EXAMINED_CHARS = 160
_CHARS_BEFORE_CUE = 60
_CHARS_AFTER_VALUE = 20
# An unquoted value of this length may have been cut at `_MAX_EXAMINED_CHARS` and then lost trailing punctuation.
_POSSIBLY_CUT_CHARS = _MAX_EXAMINED_CHARS - 8


def _name_pattern(cue: str) -> str:
    """Returns the pattern that matches from a cue in a name to the start of the value."""
    if cue in _ENGLISH_CUES:
        return f"{cue}{_ENGLISH_CUES[cue]}(?P<name_end>){_NAME_SUFFIX}{CONNECTOR}"
    return f"{cue}(?P<name_end>){CONNECTOR}"


def _find_named_secrets(pattern: str, text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    for match in compiled(pattern, re.ASCII).finditer(lowered):
        if match.start() < position:
            continue
        if secret := _secret_after(match, text):
            position = secret.end
            yield secret


def _secret_after(match: re.Match[str], text: str) -> Secret | None:
    """Returns the value that follows a matched name and connector, if it is a secret."""
    start, end, quoted = _value_at(text, match.end())
    value = text[start : min(end, start + _MAX_EXAMINED_CHARS)]
    if len(value) < _MIN_VALUE_CHARS:
        return None

    before, name = _split_at_name(match, text)
    after = text[end : end + _CHARS_AFTER_VALUE]
    certainty = certainty_of(match, name, before, after, quoted)
    if certainty is None:
        return None
    is_loose = certainty is Certainty.LOOSE
    if is_loose and values.is_wordlike(value):
        return None
    if match.lastgroup == "verb" and values.is_descriptive(value):
        return None

    name_class = named_values.classify_name(name, before)
    if name_class is None or not named_values.is_secret(value, name_class, certainty, quoted):
        return None
    if is_loose and match.lastgroup in POSITIONAL_FORMS and not named_values.is_distinctive(value, name):
        return None

    if not quoted and end - start >= _POSSIBLY_CUT_CHARS:
        end = _unquoted_value_end(text, start, limit=len(text))
    return Secret(start, end, name_class.kind)


def _split_at_name(match: re.Match[str], text: str) -> tuple[str, str]:
    """Returns the text shortly before the name that contains a matched cue, and the name in its original case."""
    cue_start = match.start()
    name_end = match.end("name_end")
    is_chinese = not match[0][0].isascii()
    if is_chinese:
        # Chinese has no word boundaries, so the cue is the whole name, and the text before it is not examined.
        return "", text[cue_start:name_end]
    up_to_name_end = text[max(0, cue_start - _CHARS_BEFORE_CUE) : name_end]
    before = up_to_name_end.rstrip(_NAME_CHARACTERS)
    return before, up_to_name_end[len(before) :]


def _value_at(text: str, start: int) -> tuple[int, int, bool]:
    """Returns the start and the end of the value at a position, and whether it is in quotes."""
    if quoted := compiled(_QUOTED_VALUE).match(text, start):
        assert quoted.lastgroup
        start, end = quoted.span(quoted.lastgroup)
        return start, end, True
    if text[start] in "\"'":
        # The closing quote was cut off.
        start += 1
    return start, _unquoted_value_end(text, start, start + _MAX_EXAMINED_CHARS), False


def _unquoted_value_end(text: str, start: int, limit: int) -> int:
    """Returns where a value without quotes ends, leaving out the punctuation of the text around it."""
    match = compiled(_UNQUOTED_VALUE).match(text, start, limit)
    candidate = match[0] if match else ""
    # An ellipsis is kept because it marks a placeholder.
    value = candidate if candidate.endswith("...") else candidate.rstrip(_TRAILING_PUNCTUATION)
    end = start + len(value)
    if candidate.startswith(")", len(value)) and value.count("(") > value.count(")"):
        # This bracket closes one inside the value.
        return end + 1
    return end


# Each finder under its cue, the string that a lower-cased text must contain for it to be run.
FINDERS: dict[str, Finder] = {
    cue: partial(_find_named_secrets, _name_pattern(cue)) for cue in (*_ENGLISH_CUES, *_CHINESE_CUES)
}
