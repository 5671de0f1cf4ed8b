"""Cuts a Markdown file into pieces that join back to it exactly, and reads the notes among them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

NEVER = "never"
BOM = "\ufeff"
_PRIORITY = r"[PpＰｐ] ?([012０１２])"
_BRACKETED = rf"[*_`]*\\?[\[【［(（〔]\s*{_PRIORITY}\s*\\?[\]】］)）〕][*_`]*"
_LEADING = re.compile(rf"(?:{_BRACKETED}|\**{_PRIORITY}(?![A-Za-z0-9]|[.-]\d)\**)\s*(?:[:：、|]|[-–—.](?=\s))?\s*")
_TRAILING = re.compile(rf"\s*{_BRACKETED}$")
# Markdown wants a space after the marks. People leave it out before a priority, or type a full-width one.
_HEADING = re.compile(rf"^ {{0,3}}([#＃]{{1,2}})(?:[^\S\n]|$|(?={_BRACKETED}))(?P<title>.*)", re.MULTILINE)
_CLOSING_MARKS = re.compile(r"\s#+$")
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?:#(?!#).*\n)*[\w\"'-]+ *[:=](?s:.*?)\n\1 *(?:\n|\Z)")
_HIDING = re.compile(r"```|~~~|<!--(?!.*-->)")
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?<!`<!--)(?:[^<>]{0,200}?[|｜])?\s*(?:ttl|ｔｔｌ)\b[^<>]{0,400}?-->", re.IGNORECASE)
_FIELD = re.compile(r"(\w+)\s*[:：=]?([^|｜]*)")
_DURATION = re.compile(r"(\d{1,5}) ?(\D*)")
_UNIT_DAYS = {
    unit: days
    for days, units in {
        1: "d day days 天 日",
        7: "w week weeks 周",
        30: "mo month months 个月",
        365: "y year years 年",
    }.items()
    for unit in units.split()
} | {"": 1}
_NEVER_WORDS = {NEVER, "forever", "永不", "永久", "永不过期"}


class Section(Struct):
    """What a note's text says."""

    title: str
    priority: str
    """P0, P1, P2 or empty."""
    body: str
    """Without the heading and the TTL comment, and with plain line endings."""
    fields: dict[str, str]
    """The TTL comment's `name: value` pairs."""
    comment_line: int = 0
    """Counted from the heading, which is 0."""

    @property
    def ttl(self) -> str | None:
        """`never`, days as in `30d`, or empty. None if it cannot be read."""
        return read_ttl(self.fields["ttl"]) if "ttl" in self.fields else ""


class Piece(Struct):
    text: str
    level: int
    """2 for a note, 1 for a `#` heading with what follows it, 0 for what comes first in the file."""


@lru_cache(maxsize=256)
def read_ttl(typed: str) -> str | None:
    value = unicodedata.normalize("NFKC", typed).strip().lower()
    if value in _NEVER_WORDS:
        return NEVER
    if (parts := _DURATION.fullmatch(value)) and parts[2] in _UNIT_DAYS:
        return f"{int(parts[1]) * _UNIT_DAYS[parts[2]]}d"
    return None


def plain_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_ending(text: str) -> str:
    first = re.search(r"\r\n|\n|\r", text)
    return first[0] if first else "\n"


def split(text: str, may_be_one_note: bool = True) -> list[Piece]:
    """The first piece is never a note. A file with no `##` is one note, if it holds more than a title."""
    mark = int(text.startswith(BOM))
    flat = text[mark:].replace("\r\n", " \n").replace("\r", "\n")  # as long as the text, so offsets carry over
    front = _FRONT_MATTER.match(flat)
    start = front.end() if front else 0
    headings = [(match.start(), len(match[1])) for match in _visible(flat, list(_HEADING.finditer(flat, start)))]
    if may_be_one_note and all(level == 1 for _at, level in headings):
        rest = _HEADING.sub("", flat[start:], count=1)
        if re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", "", rest).strip():
            headings = [(start, 2)]
    starts = [0, *(at + mark for at, _level in headings), len(text)]
    levels = [0, *(level for _at, level in headings)]
    return [Piece(text[starts[n] : starts[n + 1]], level) for n, level in enumerate(levels)]


def _visible(flat: str, headings: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Those outside code fences and comments. Only a stretch that may open one goes to the Markdown parser."""
    start = hidden_until = 0
    for number, heading in enumerate(headings):
        if heading.start() >= hidden_until and _HIDING.search(flat, start, heading.start()):
            hidden_until = _block_end(flat, start, headings, number)
        if heading.start() >= hidden_until:
            yield heading
        start = max(heading.start(), hidden_until)


def _block_end(flat: str, start: int, headings: list[re.Match[str]], number: int) -> int:
    """Where the fence or comment around a heading ends; 0 if there is none, or if it is never closed."""
    line = flat.count("\n", start, headings[number].start())
    reach = 0
    while True:
        is_all = number + reach >= len(headings)
        # The extra line is inside a block only if that block is still open.
        lines = [*flat[start : None if is_all else headings[number + reach].end()].split("\n"), "."]
        blocks = (
            token.map
            for token in _markdown().parse("\n".join(lines))
            if token.type == "fence" or (token.type == "html_block" and token.content.lstrip().startswith("<!--"))
        )
        end = next((span[1] for span in blocks if span and span[0] < line < span[1]), 0)
        if 0 < end < len(lines):
            return start + sum(len(text) + 1 for text in lines[:end])
        if is_all or not end:
            return 0
        reach = reach * 4 + 1


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def open_fence(text: str) -> str:
    """The marks that would close a code fence which `text` leaves open."""
    last = _markdown().parse(f"{text}\n\n.")[-1] if _FENCE.search(text) else None
    return last.markup if last and last.type == "fence" else ""


def read(text: str, untitled: str = "") -> Section:
    """`untitled` names a note that has no title of its own."""
    text = plain_lines(text)
    fields = {}
    comment_line = 0
    if span := comment_span(text):
        pairs = _FIELD.findall(text, span[0] + len("<!--"), span[1] - len("-->"))
        fields = {unicodedata.normalize("NFKC", name).lower(): value.strip() for name, value in pairs}
        comment_line = text.count("\n", 0, span[0])
        text = text[: span[0]] + text[span[1] :]
    text = text.lstrip("\n")
    title = priority = ""
    if heading := _HEADING.match(text):
        title = _CLOSING_MARKS.sub("", heading["title"].rstrip()).strip()
        text = text[heading.end() :]
        if found := _LEADING.match(title) or _TRAILING.search(title, max(len(title) - 20, 0)):
            priority = f"P{int(found[found.lastindex or 0])}"
            title = title[: found.start()] + title[found.end() :]
    return Section(title or untitled, priority, text.rstrip().lstrip("\n"), fields, comment_line)


def comment_span(text: str) -> tuple[int, int] | None:
    """Where a note's TTL comment is. One that follows a code fence's opening is an example."""
    comment = _COMMENT.search(text)
    return comment.span() if comment and not open_fence(plain_lines(text[: comment.start()])) else None


def demote_headings(text: str) -> str:
    """`text` with nothing in it that would start another note."""
    for heading in reversed(list(_visible(text, list(_HEADING.finditer(text))))):
        text = f"{text[: heading.start()]}### {heading['title'].strip()}{text[heading.end() :]}"
    return text


def first_heading(text: str) -> tuple[str, str]:
    """The heading that a note starts with, if any, and its marks."""
    heading = _HEADING.match(text.lstrip("\n"))
    return (heading[0].rstrip(), heading[1]) if heading else ("", "")
