"""Splits a Markdown file into pieces that join back to it exactly, and parses the pieces that are notes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from app.core.tree import fences

# The TTL of a note that does not decay.
NEVER = "never"
BOM = "\ufeff"
# An error message quotes at most this much of a bad TTL, priority or type.
MAX_QUOTED_CHARS = 40

# The levels of a piece: what comes before the first heading, a `#` heading with its text, and a note.
PREAMBLE_LEVEL = 0
TOP_LEVEL = 1
NOTE_LEVEL = 2

# "P1", "p 1" or "Ｐ１". The group holds the digit.
_PRIORITY = r"[PpＰｐ][ ]?([012０１２])"
# "[P1]", "【P1】", "(P1)", "**[P1]**" or "\[P1\]".
_BRACKETED_PRIORITY = rf"[*_`]*\\?[\[【［(（〔]\s*{_PRIORITY}\s*\\?[\]】］)）〕][*_`]*"
# The start of "[P1] - Title" or "P1: Title", up to the title.
_LEADING_PRIORITY = re.compile(
    rf"""
    (?:
        {_BRACKETED_PRIORITY}
        | \** {_PRIORITY} (?! [A-Za-z0-9] | [.-]\d ) \**    # without brackets, but not "P2P" or "P1.5"
    )
    \s*
    (?: [:：、|] | [-–—.](?=\s) )?                          # a separator
    \s*
    """,
    re.VERBOSE,
)
# The end of "Title [P1]". It is looked for only in the last few characters of a title.
_TRAILING_PRIORITY = re.compile(rf"\s*{_BRACKETED_PRIORITY}$")
_MAX_TRAILING_PRIORITY_CHARS = 20

# "# Title" or "## Title". Markdown requires a space after the marks, but people type a full-width one, or leave it
# out before a priority.
_HEADING = re.compile(
    rf"""
    ^[ ]{{0,3}}
    (?P<marks> [#＃]{{1,2}} )
    (?: [^\S\n] | $ | (?={_BRACKETED_PRIORITY}) )
    (?P<title> .* )
    """,
    re.MULTILINE | re.VERBOSE,
)
# The end of "## Title ##".
_CLOSING_MARKS = re.compile(r"\s#+$")

# YAML between lines of "---", or TOML between lines of "+++".
_FRONT_MATTER = re.compile(
    r"""
    (?P<delimiter> --- | \+\+\+ ) [ ]* \n
    (?: \# (?!\#) .* \n )*                   # comments
    [\w"'-]+ [ ]* [:=]                       # the first key, which tells it from a horizontal rule
    (?s: .*? )
    \n (?P=delimiter) [ ]* (?: \n | \Z )
    """,
    re.VERBOSE,
)

_ANY_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
# "<!-- TTL: 30d -->" or "<!-- type: rule | TTL: 90d | added: 2027-01-02 -->".
_TTL_COMMENT = re.compile(
    r"""
    <!-- (?<!`<!--)                # not at the start of inline code
    (?: [^<>]{0,200}? [|｜] )?     # the fields before the TTL
    \s* (?:ttl|ｔｔｌ) \b
    [^<>]{0,400}?                  # its value, and the fields after it
    -->
    """,
    re.IGNORECASE | re.VERBOSE,
)
# "type: rule", up to the next bar.
_COMMENT_FIELD = re.compile(r"(?P<name>\w+)\s*[:：=]?(?P<value>[^|｜]*)")

# "30d", "2 weeks" or "30天".
_DURATION = re.compile(r"(?P<count>\d{1,5}) ?(?P<unit>\D*)")
_UNITS_BY_DAYS = {
    1: ("", "d", "day", "days", "天", "日"),
    7: ("w", "week", "weeks", "周"),
    30: ("mo", "month", "months", "个月"),
    365: ("y", "year", "years", "年"),
}
_NEVER_WORDS = {NEVER, "forever", "永不", "永久", "永不过期"}


class Section(Struct):
    """The parsed text of a note."""

    title: str
    # "P0", "P1", "P2" or empty.
    priority: str
    # The text without the heading and the TTL comment, with LF line endings.
    body: str
    # The `name: value` pairs of the TTL comment, with names in lower case.
    fields: dict[str, str]
    # The number of lines in the note before its TTL comment.
    comment_line: int = 0

    @property
    def ttl(self) -> str | None:
        """The TTL as "never" or as in "30d". It is empty if the note has none, and None if it cannot be read."""
        if "ttl" not in self.fields:
            return ""
        return parse_ttl(self.fields["ttl"])


class Piece(Struct):
    """The exact text of a file from one `#` or `##` heading up to the next."""

    text: str
    # PREAMBLE_LEVEL, TOP_LEVEL or NOTE_LEVEL.
    level: int


@lru_cache(maxsize=256)
def parse_ttl(text: str) -> str | None:
    """Return a TTL in its normal form, "never" or as in "30d", or None if it cannot be read."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if text in _NEVER_WORDS:
        return NEVER
    duration = _DURATION.fullmatch(text)
    if not duration:
        return None
    for days_per_unit, units in _UNITS_BY_DAYS.items():
        if duration["unit"] in units:
            days = int(duration["count"]) * days_per_unit
            return f"{days}d"
    return None


def plain_lines(text: str) -> str:
    """Convert all line endings to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_ending(text: str) -> str:
    """Return the first line ending in `text`, or LF if it has none."""
    first = re.search(r"\r\n|\n|\r", text)
    return first[0] if first else "\n"


def split(text: str, *, may_be_one_note: bool = True) -> list[Piece]:
    """Split a file's text at its headings. The first piece is the preamble, which may be empty.

    With `may_be_one_note`, a file that has no `##` heading is a single note, provided that it holds more than a title.
    """
    bom_length = len(BOM) if text.startswith(BOM) else 0
    # CRLF becomes a space and LF, which keeps the length, so that offsets carry over to `text`.
    lf_text = text[bom_length:].replace("\r\n", " \n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(lf_text)
    content_start = front_matter.end() if front_matter else 0

    levels_by_offset = {heading.start(): len(heading["marks"]) for heading in _find_headings(lf_text, content_start)}
    has_sections = NOTE_LEVEL in levels_by_offset.values()
    if may_be_one_note and not has_sections and _has_more_than_title(lf_text[content_start:]):
        levels_by_offset = {content_start: NOTE_LEVEL}

    pieces = []
    start = 0
    level = PREAMBLE_LEVEL
    for offset, next_level in levels_by_offset.items():
        end = bom_length + offset
        pieces.append(Piece(text[start:end], level))
        start = end
        level = next_level
    pieces.append(Piece(text[start:], level))
    return pieces


def join(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _find_headings(text: str, start: int = 0) -> list[re.Match[str]]:
    """Return the `#` and `##` headings that are outside code fences and comments."""
    candidates = list(_HEADING.finditer(text, start))
    return list(fences.outside_blocks(text, candidates))


def _has_more_than_title(text: str) -> bool:
    """Whether `text` holds anything besides one heading and comments."""
    without_title = _HEADING.sub("", text, count=1)
    return bool(_ANY_COMMENT.sub("", without_title).strip())


def read(text: str, default_title: str = "") -> Section:
    """Parse the text of one note. A note without a title of its own gets `default_title`."""
    text = plain_lines(text)
    fields = {}
    comment_line = 0
    if comment := find_ttl_comment(text):
        fields = _parse_fields(comment[0])
        comment_line = text.count("\n", 0, comment.start())
        text = without_match(text, comment)

    text = text.lstrip("\n")
    title = ""
    priority = ""
    if heading := _HEADING.match(text):
        title, priority = _parse_heading(heading["title"])
        text = text[heading.end() :]
    return Section(
        title=title or default_title,
        priority=priority,
        body=text.rstrip().lstrip("\n"),
        fields=fields,
        comment_line=comment_line,
    )


def _parse_fields(comment: str) -> dict[str, str]:
    content = comment.removeprefix("<!--").removesuffix("-->")
    pairs = _COMMENT_FIELD.findall(content)
    return {unicodedata.normalize("NFKC", name).lower(): value.strip() for name, value in pairs}


def _parse_heading(text: str) -> tuple[str, str]:
    """Return the title and the priority, which may be empty, in the text after a heading's marks."""
    title = _CLOSING_MARKS.sub("", text.rstrip()).strip()
    priority = _LEADING_PRIORITY.match(title)
    if not priority:
        priority = _TRAILING_PRIORITY.search(title, max(len(title) - _MAX_TRAILING_PRIORITY_CHARS, 0))
    if not priority:
        return title, ""
    digit = priority[1] or priority[2]  # in brackets, or without them
    return without_match(title, priority), f"P{int(digit)}"


def find_ttl_comment(text: str) -> re.Match[str] | None:
    """Return a note's TTL comment. One inside a code fence is only an example, and does not count."""
    comment = _TTL_COMMENT.search(text)
    if comment and fences.unclosed_fence(plain_lines(text[: comment.start()])):
        return None
    return comment


def without_match(text: str, match: re.Match[str]) -> str:
    return text[: match.start()] + text[match.end() :]


def demote_headings(text: str) -> str:
    """Turn the `#` and `##` headings in `text` into `###` headings, so that none of them starts another note."""
    for heading in reversed(_find_headings(text)):
        demoted = f"### {heading['title'].strip()}"
        text = text[: heading.start()] + demoted + text[heading.end() :]
    return text


def first_heading(text: str) -> tuple[str, str]:
    """Return the heading that a note starts with, and that heading's marks. Both are empty if there is none."""
    heading = _HEADING.match(text.lstrip("\n"))
    if not heading:
        return "", ""
    return heading[0].rstrip(), heading["marks"]
