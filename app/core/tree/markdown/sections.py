"""Splits a Markdown file into pieces that join back to it exactly, and parses the pieces that are notes."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from app.core.tree.markdown import blocks, headings

# A note's TTL (time to live) is how long it may go unused before its confidence falls. With this one, it never falls.
NEVER = "never"
BOM = "\ufeff"
# An error message quotes at most this much of a bad TTL, priority or type.
MAX_QUOTED_CHARS = 40

# The levels of a piece: what comes before any text or heading, a `#` heading that has no text, and a note.
PREAMBLE_LEVEL = 0
TOP_LEVEL = 1
NOTE_LEVEL = 2

# YAML between lines of "---", or TOML between lines of "+++".
_FRONT_MATTER = re.compile(
    r"""
    (?P<delimiter> --- | \+\+\+ ) [ ]* \n
    (?: \# (?!\#) .* \n )*                   # comments
    [\w"'-]+ [ ]* [:=]                       # the first key, which tells it from a horizontal rule
    (?s: .*? )
    \n (?: (?P=delimiter) | \.\.\. ) [ ]* (?: \n | \Z )
    """,
    re.VERBOSE,
)

_ANY_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_WORD_CHARACTER = re.compile(r"[^\W_]")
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

# The value in "TTL: 30d", up to the next bar or the end of the comment.
_TTL_VALUE = re.compile(
    r"""
    (?: <!-- | [|｜] ) \s* (?:ttl|ｔｔｌ) \s* [:：=]? \s*
    (?P<value> [^|｜]*? )
    \s* (?: [|｜] | --> )
    """,
    re.IGNORECASE | re.VERBOSE,
)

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
    """The exact text of a file from one heading of the first or second level up to the next."""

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


def with_lf_endings(text: str) -> str:
    """Convert all line endings to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_ending(text: str) -> str:
    """Return the first line ending in `text`, or LF if it has none."""
    first = re.search(r"\r\n|\n|\r", text)
    return first[0] if first else "\n"


def split(text: str) -> list[Piece]:
    """Split a file's text at its headings. The first piece is the preamble, which may be empty.

    All text is in some note, except for front matter, and for `#` headings and comments that stand alone.
    """
    bom_length = len(BOM) if text.startswith(BOM) else 0
    # CRLF becomes a space and LF, which keeps the length, so that offsets carry over to `text`.
    lf_text = text[bom_length:].replace("\r\n", " \n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(lf_text)
    content_start = front_matter.end() if front_matter else 0

    pieces = []
    start = 0
    level = PREAMBLE_LEVEL
    for offset, next_level in _levels_by_offset(lf_text, content_start).items():
        end = bom_length + offset
        pieces.append(Piece(text[start:end], level))
        start = end
        level = next_level
    pieces.append(Piece(text[start:], level))
    return pieces


def _levels_by_offset(text: str, content_start: int) -> dict[int, int]:
    """Return where each piece after the preamble starts, and its level."""
    found = headings.find_headings(text, content_start)
    starts = [heading.start for heading in found]
    starts.append(len(text))
    levels = {}
    if _has_words(text[content_start : starts[0]]):
        levels[content_start] = NOTE_LEVEL
    for heading, end in zip(found, starts[1:], strict=True):
        is_note = heading.level == 2 or _has_words(text[heading.end : end]) or _has_priority(heading)
        levels[heading.start] = NOTE_LEVEL if is_note else TOP_LEVEL
    return levels


def _has_words(text: str) -> bool:
    """Whether `text` holds a letter or a digit outside its comments."""
    return bool(_WORD_CHARACTER.search(_ANY_COMMENT.sub("", text)))


def _has_priority(heading: headings.Heading) -> bool:
    _title, priority = headings.split_priority(heading.text)
    return bool(priority)


def join(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def without(pieces: Sequence[Piece], positions: Container[int]) -> list[Piece]:
    """Return the pieces that are not at these `positions`. An underlined heading keeps a blank line above it."""
    remaining = [pieces[0]]
    for position in range(1, len(pieces)):
        if position in positions:
            continue
        piece = pieces[position]
        if position - 1 in positions:
            previous = remaining[-1]
            remaining[-1] = Piece(previous.text + gap_between(previous.text, piece.text), previous.level)
        remaining.append(piece)
    return remaining


def gap_between(before: str, after: str) -> str:
    """Return the line endings that must come between two texts, so that the second keeps its heading."""
    before = before.removeprefix(BOM)
    if not before or not after:
        return ""
    lf_before = with_lf_endings(before)
    last_line = lf_before.removesuffix("\n").rpartition("\n")[2]
    heading = headings.heading_at(with_lf_endings(after))
    follows_text = last_line.strip() and not _FRONT_MATTER.fullmatch(lf_before)
    needs_blank_line = heading and heading.is_underlined and follows_text
    count = 0 if lf_before.endswith("\n") else 1
    if needs_blank_line:
        count += 1
    # After a lone CR, an LF would only complete that line ending.
    ending = "\r" if before.endswith("\r") else line_ending(before + after)
    return ending * count


def read(text: str, default_title: str = "") -> Section:
    """Parse the text of one note. A note without a title of its own gets `default_title`."""
    text = with_lf_endings(text)
    fields = {}
    comment_line = 0
    if comment := find_ttl_comment(text):
        fields = _parse_fields(comment[0])
        comment_line = text.count("\n", 0, comment.start())
        text = without_match(text, comment)

    text = text.lstrip("\n")
    title = ""
    priority = ""
    if heading := headings.heading_at(text):
        title, priority = headings.split_priority(heading.text)
        text = text[heading.end :]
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


def find_ttl_comment(text: str) -> re.Match[str] | None:
    """Return a note's TTL comment. One inside a code fence is only an example, and does not count."""
    comment = _TTL_COMMENT.search(text)
    if not comment:
        return None
    text_before = text[: comment.start()]
    may_be_in_fence = "```" in text_before or "~~~" in text_before  # quicker than looking for blocks
    if may_be_in_fence and blocks.missing_closing_line(with_lf_endings(text_before)):
        return None
    return comment


def with_ttl(text: str, ttl: str) -> str:
    """Return a note's text with another value in its TTL comment, and all else as it was."""
    comment = find_ttl_comment(text)
    field = _TTL_VALUE.search(text, comment.start(), comment.end()) if comment else None
    if not field:
        return text
    return text[: field.start("value")] + ttl + text[field.end("value") :]


def without_match(text: str, match: re.Match[str]) -> str:
    return text[: match.start()] + text[match.end() :]


def demote_headings(text: str) -> str:
    """Turn the headings that would start another note into `###` headings."""
    for heading in reversed(headings.find_headings(text)):
        text = f"{text[: heading.start]}### {heading.text}{text[heading.end :]}"
    return text


def first_heading(text: str) -> tuple[str, str]:
    """Return the heading that a note starts with, and the marks of its level. Both are empty if there is none."""
    text = text.lstrip("\n")
    heading = headings.heading_at(text)
    if not heading:
        return "", ""
    return text[: heading.end].rstrip(), "#" * heading.level
