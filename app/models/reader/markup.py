"""Parses the Markdown in one chunk of a message.

Markdown libraries parse a whole text at once, and do not report where each character was. This parser returns ranges
of the stored text, because the stored text is what is copied, pinned and forgotten. It knows no HTML, treats an image
as a link, and gives underscores no meaning, so `List<String>` and `__init__.py` stay as written.

A "sign" is a piece of Markdown syntax that is not shown, such as the asterisks around bold text.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from app.core.records import TextRange
from app.models.reader.chunks import Dialect, TextChunk

InlineStyle = Literal["bold", "italic", "struck", "code", "link", "address"]
LineKind = Literal["text", "heading", "item", "quote", "rule", "table_row", "blank"]

_SPACES_PER_LIST_LEVEL = 2

# `code`, or ``code with a ` in it``
_CODE = r"""
    (?<!`) (?P<ticks> `{1,3} )
    (?P<code> [^`\n] (?: [^\n]{0,400}? [^`\n] )?? )
    (?P=ticks) (?!`)
"""
# **bold**, but not 2**3 or src/**/*.py
_BOLD = r"""
    (?<! [A-Za-z0-9/*] ) \*\*
    (?P<bold> [^\s*/] (?: .{0,400}? \S )?? )
    \*\*
"""
# *italic*, but not a*b*c or src/*.py
_ITALIC = r"""
    (?<! [\w*/.] ) \*
    (?P<italic> [^\s*.,/] (?: [^*]{0,400}? [^\s*/] )? )
    \* (?! [\w*] )
"""
# ~~struck~~
_STRUCK = r"~~ (?P<struck> [^\s~] [^~]{0,400} ) ~~"
# [label](address) or ![label](address), but not table[i](x). The address stays visible, so it is only looked ahead at.
_LINK = r"""
    (?<! [A-Za-z0-9_\]] ) !?
    \[ (?P<link> [^\[\]]{1,300} ) \]
    (?= (?P<address> \( [^()\s]{1,600} \) ) )
"""
_INLINE_PATTERNS = {
    "plain": re.compile(_CODE, re.VERBOSE),
    "markdown": re.compile("|".join([_CODE, _BOLD, _ITALIC, _STRUCK, _LINK]), re.VERBOSE),
}
# The styles that have a group of their name in the patterns above.
_INLINE_STYLES: tuple[InlineStyle, ...] = ("code", "bold", "italic", "struck", "link")

# The sign at the start of a line that decides the line's kind.
_LINE_SIGN = re.compile(
    r"""
      (?P<rule> [ ]{0,3} (?: -{3,} | \*{3,} | _{3,} ) \s* $ )                       # ---
    | (?P<heading> \#{1,6} [ ]+ )                                                   # ## Heading
    | (?P<quote> [ ]{0,3} > [ ]? )                                                  # > quote
    | (?P<item> (?P<indent> [ ]{0,16} ) (?P<bullet> [-*+] | \d{1,3} [.)] ) [ ]+ )   # - item, or 1. item
    | (?P<table_row> [ ]{0,3} \| (?= .* \| \s* $ ) )                                # | a | b |
    """,
    re.VERBOSE,
)

# The signs of whole lines, as they appear in a preview whose lines were joined into one.
_JOINED_LINE_SIGN = re.compile(
    r"""
      ``` [a-z]* [ ]?                               # a code fence
    | ^ \# [ ]                                      # a top-level heading, only at the start
    | (?<!\S) \#{2,6} [ ]                           # a lower heading
    | \| (?: [ ]? :? -{3,} :? [ ]? \| )+ [ ]?       # the row under a table's header
    """,
    re.VERBOSE,
)

# A table cell and the bar that ends it. A bar in backticks or after a backslash is part of the cell.
_TABLE_CELL = re.compile(r"(?P<cell> (?> (?: `[^`]{0,200}` | \\\| | [^|] )* ) ) \|", re.VERBOSE)

# The row under a table's header, such as "|---|:-:|".
_TABLE_DIVIDER = re.compile(r"[\s|:]*-[-\s|:]*")


class Line(Struct):
    """One line of Markdown."""

    kind: LineKind
    # The line's text after its leading sign. A table row has one range for each cell.
    spans: list[TextRange]
    # For a list item, the bullet or number to show, and how deeply the item is nested.
    bullet: str = ""
    depth: int = 0


class Markup(Struct, frozen=True):
    """A styled range of the stored text."""

    style: InlineStyle
    # The range without its signs, and with them.
    inner: TextRange
    outer: TextRange


def parse_lines(text: str, chunk: TextChunk) -> Iterator[Line]:
    """Yield the lines of a Markdown chunk. As in a chat, lines are never joined into paragraphs."""
    start = chunk.start
    for source in text[chunk.start : chunk.end].split("\n"):
        if line := _parse_line(text, start, source):
            yield line
        start += len(source) + 1


def _parse_line(text: str, start: int, source: str) -> Line | None:
    """Parse `source`, the line at `start` in `text`. Return None for a table's divider row, which is not shown."""
    if not source.strip():
        return Line("blank", [])
    end = start + len(source.rstrip())
    sign = _LINE_SIGN.match(source)
    if not sign:
        return Line("text", [(start, end)])

    content_start = min(start + sign.end(), end)
    if sign["table_row"]:
        if _TABLE_DIVIDER.fullmatch(source):
            return None
        return Line("table_row", _table_cells(text, content_start, end))

    spans = [(content_start, end)]
    if sign["rule"]:
        return Line("rule", spans)
    if sign["heading"]:
        return Line("heading", spans)
    if sign["quote"]:
        return Line("quote", spans)
    bullet = "•" if sign["bullet"] in ("-", "*", "+") else sign["bullet"]
    return Line("item", spans, bullet=bullet, depth=len(sign["indent"]) // _SPACES_PER_LIST_LEVEL)


def _table_cells(text: str, start: int, end: int) -> list[TextRange]:
    """Return the range of each cell in a table row, without the whitespace around it."""
    cells = []
    for match in _TABLE_CELL.finditer(text, start, end):
        cell = match["cell"]
        cell_start = match.end("cell") - len(cell.lstrip())
        cells.append((cell_start, cell_start + len(cell.strip())))
    return cells


def inline_markup(text: str, span: TextRange, dialect: Dialect) -> Iterator[Markup]:
    """Yield the styled ranges within a span of `text`. Only code is recognised inside another style."""
    if dialect == "code":
        return
    start, end = span
    for match in _INLINE_PATTERNS[dialect].finditer(text[start:end]):
        style = next(name for name in _INLINE_STYLES if match[name])
        inner = _shifted(match.span(style), start)
        yield Markup(style, inner=inner, outer=_shifted(match.span(), start))
        if style == "link":
            address = _shifted(match.span("address"), start)
            yield Markup("address", inner=address, outer=address)
        if style != "code":
            yield from inline_markup(text, inner, "plain")


def _shifted(span: TextRange, distance: int) -> TextRange:
    start, end = span
    return start + distance, end + distance


def visible_spans(span: TextRange, markups: Iterable[Markup]) -> list[TextRange]:
    """Return the parts of `span` that remain when the signs of its markup are taken out."""
    return _spans_between(span, _sign_spans(markups))


def _sign_spans(markups: Iterable[Markup]) -> list[TextRange]:
    """Return the opening and the closing sign of each styled range."""
    signs = []
    for markup in markups:
        inner_start, inner_end = markup.inner
        outer_start, outer_end = markup.outer
        signs.append((outer_start, inner_start))
        signs.append((inner_end, outer_end))
    return signs


def _spans_between(span: TextRange, signs: list[TextRange]) -> list[TextRange]:
    start, end = span
    remaining = []
    for sign_start, sign_end in sorted(signs):
        remaining.append((start, sign_start))
        start = sign_end
    remaining.append((start, end))
    return remaining


@lru_cache(maxsize=1024)
def without_signs(text: str, marks: tuple[TextRange, ...] = ()) -> tuple[str, tuple[TextRange, ...]]:
    """Return a one-line preview without its Markdown signs, and `marks` (the ranges of search matches) in it."""
    whole_text = (0, len(text))
    markups = list(inline_markup(text, whole_text, "markdown"))
    signs = _sign_spans(markups)
    styled_spans = [markup.outer for markup in markups]
    for line_sign in _JOINED_LINE_SIGN.finditer(text):
        is_styled = any(start <= line_sign.start() < end for start, end in styled_spans)
        if not is_styled:
            signs.append(line_sign.span())
    visible = _spans_between(whole_text, signs)

    def visible_chars_before(offset: int) -> int:
        return sum(max(min(end, offset) - start, 0) for start, end in visible)

    preview = "".join(text[start:end] for start, end in visible)
    moved_marks = tuple((visible_chars_before(start), visible_chars_before(end)) for start, end in marks)
    return preview, moved_marks
