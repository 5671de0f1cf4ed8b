"""Finds private keys, in PEM, in PuTTY's format and as JSON Web Keys."""

import re
from collections.abc import Iterator

from app.core.text.secrets.finder import Finder, Secret, compiled
from app.core.text.secrets.places import Place, finders_for

# What follows BEGIN or END, such as "RSA" and then "PRIVATE KEY" and the closing dashes.
_LABEL = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_BEGIN_LINE = rf"-{{3,5}} ?BEGIN {_LABEL}"
_END_LINE = rf"-{{3,5}} ?END {_LABEL}"
# What separates the lines of a key in JSON, in source code, in a quotation or in a numbered listing.
_GAP = r"""(?:\d{1,5}[\t→]|[\s"'+,>#…█]|\.\.\.|\\{1,8}[nr"]?){0,80}"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)+"
# What comes after the short last line of a key: the END line, a PGP checksum or the end of the text.
_AFTER_LAST_LINE = r"-{3,5} ?END|=\w|\Z"
# How DER and OpenSSH keys begin, in base64.
_KEY_STARTS = ("MI", "MH", "MC4", "b3B")
_MIN_LINE_CHARS = 16
_MIN_FULL_LINE_CHARS = 40
_FULL_LINE = rf"[A-Za-z0-9+/=]{{{_MIN_FULL_LINE_CHARS},}}"
_MAX_HEADERS = 4

# The lines of base64 after "Private-Lines: 14" in a PuTTY key file.
_PUTTY_LINES = (
    r"private-lines:[ ]\d{1,3} \s{1,4} (?P<value> [a-z0-9+/=]{16,} (?: \s{1,4} [a-z0-9+/=]{4,} (?![\w-]) )* )"
)
# The private members of a JSON Web Key.
_JWK_MEMBER = r""" " (?:[dpqk]|d[pq]|qi) \\?" [ ]?:[ ]? \\?" (?P<value> [\w-]{22,} )"""


def _find_pem_keys(text: str, _lowered: str) -> Iterator[Secret]:
    position = 0
    while begin_line := compiled(_BEGIN_LINE).search(text, position):
        body_start = _skip_headers(text, begin_line.end())
        position = _end_of_body(text, body_start)
        if position > body_start:
            end_line = _match_after_gap(_END_LINE, text, position)
            yield Secret(begin_line.start(), end_line.end() if end_line else position, "private-key")
    if "-----END" in text:
        yield from _find_keys_without_begin_line(text)


def _find_keys_without_begin_line(text: str) -> Iterator[Secret]:
    position = 0
    while first_line := compiled(_FULL_LINE).search(text, position):
        position = _end_of_body(text, first_line.end())
        if end_line := _match_after_gap(_END_LINE, text, position):
            yield Secret(first_line.start(), end_line.end(), "private-key")


def _skip_headers(text: str, position: int) -> int:
    for _ in range(_MAX_HEADERS):
        if header := _match_after_gap(_HEADER, text, position):
            position = header.end()
    return position


def _end_of_body(text: str, start: int) -> int:
    """Returns the end of the lines of base64 that follow a position, or that position if none do."""
    position = start
    while line := _match_after_gap(_BASE64, text, position):
        if len(line[0]) < _MIN_LINE_CHARS:
            is_cut_first_line = position == start and line[0].startswith(_KEY_STARTS)
            # A "-" before `start` is the end of the BEGIN line, so no line of the key has come yet.
            follows_full_line = position > start or text[start - 1] != "-"
            is_last_line = follows_full_line and _match_after_gap(_AFTER_LAST_LINE, text, line.end())
            if not is_cut_first_line and not is_last_line:
                break
        position = line.end()
    return position


def _match_after_gap(pattern: str, text: str, position: int) -> re.Match[str] | None:
    """Matches a pattern after any `_GAP` at a position.

    It takes two steps, so that a failure does not make `re` try every other way to read the gap.
    """
    gap = compiled(_GAP).match(text, position)
    assert gap
    return compiled(pattern).match(text, gap.end())


# Each finder by its cue: a string that the lower-cased text must contain for the finder to run.
FINDERS: dict[str, Finder] = {
    "private key": _find_pem_keys,
    **finders_for(
        {
            "private-lines": [Place("private-key", _PUTTY_LINES)],
            "kty": [Place("private-key", _JWK_MEMBER)],
        }
    ),
}
