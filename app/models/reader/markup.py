"""Cuts a message into pieces that can be laid out one at a time, and reads the Markdown in a piece.

Markdown libraries give neither: they parse a whole text at once, and forget where each character stood. Here every
character shown knows its place in the stored text, which is what is copied, pinned and forgotten. There is no HTML,
an image is only its address, and underscores mean nothing, so `List<String>` and `__init__.py` stay as written.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from app.core.results import TextRange

Dialect = Literal["markdown", "plain", "code"]
"""Plain text, such as a prompt, knows only code in backticks."""
Style = Literal["bold", "italic", "struck", "code", "link", "address"]
LineKind = Literal["text", "heading", "item", "quote", "rule", "cells", "blank"]
SLAB_CHARS = 1500
LONGEST_SLAB = 4000
_FENCE = re.compile(r"^[ \t]{0,8}(`{3,}|~{3,})([^`\n]{0,80})$", re.MULTILINE)
_CODE = r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`\n](?:[^\n]{0,400}?[^`\n])??)(?P=ticks)(?!`)"
_INLINE = {
    "plain": re.compile(_CODE),
    "markdown": re.compile(
        _CODE + r"|(?<![A-Za-z0-9/*])\*\*(?P<bold>[^\s*/](?:.{0,400}?\S)??)\*\*"
        r"|(?<![\w*/.])\*(?P<italic>[^\s*.,/](?:[^*]{0,400}?[^\s*/])?)\*(?![\w*])"
        r"|~~(?P<struck>[^\s~][^~]{0,400})~~"
        r"|(?<![A-Za-z0-9_\]])!?\[(?P<link>[^\[\]]{1,300})\](?=(?P<address>\([^()\s]{1,600}\)))"
    ),
}
_LINE = re.compile(
    r"(?P<rule> {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$)|(?P<heading>#{1,6} +)|(?P<quote> {0,3}> ?)"
    r"|(?P<item>(?P<indent> {0,16})(?P<bullet>[-*+]|\d{1,3}[.)]) +)|(?P<cells> {0,3}\|(?=.*\|\s*$))"
)
_RUN_IN_SIGN = re.compile(r"```[a-z]* ?|^# |(?<!\S)#{2,6} |\|(?: ?:?-{3,}:? ?\|)+ ?")
"""Of a code block, a heading or a table, in a preview whose lines were joined."""
_CELL = re.compile(r"((?>(?:`[^`]{0,200}`|\\\||[^|])*))\|")
_TABLE_RULE = re.compile(r"[\s|:]*-[-\s|:]*")


class TextChunk(Struct, frozen=True, gc=False):
    start: int
    end: int
    dialect: Dialect
    whole: TextRange
    """The prose or the code block that it was cut from."""


class Line(Struct):
    kind: LineKind
    spans: list[TextRange]
    """Its text, or a table row's cells."""
    bullet: str = ""
    depth: int = 0


class Markup(Struct, frozen=True):
    """A styled stretch of the stored text, without and with its signs."""

    style: Style
    inner: TextRange
    outer: TextRange


def text_chunks(text: str, dialect: Dialect) -> list[TextChunk]:
    return [slab for start, end, kind in _stretches(text, dialect) for slab in _cut(text, start, end, kind)]


def _stretches(text: str, dialect: Dialect) -> Iterator[tuple[int, int, Dialect]]:
    start = 0
    opener = ""
    has_fences = dialect != "code" and ("```" in text or "~~~" in text)
    for fence in _FENCE.finditer(text) if has_fences else ():
        if not opener or (fence[1].startswith(opener) and not fence[2].strip()):
            yield start, fence.start(), "code" if opener else dialect
            start = fence.end()
            opener = "" if opener else fence[1]
    yield start, len(text), "code" if opener else dialect


def _cut(text: str, start: int, end: int, dialect: Dialect) -> Iterator[TextChunk]:
    stretch = text[start:end]
    start, end = end - len(stretch.lstrip("\r\n")), start + len(stretch.rstrip())
    whole = start, end
    while start < end:
        stop = end
        if end - start > SLAB_CHARS:
            furthest = min(end, start + LONGEST_SLAB)
            stop = text.find("\n", start + SLAB_CHARS, furthest)
            if stop < 0:
                stop = end if furthest == end else text.rfind(" ", start + SLAB_CHARS, furthest) + 1 or furthest
        yield TextChunk(start, stop, dialect, whole)
        start = stop + text.startswith("\n", stop)


def lines(text: str, slab: TextChunk) -> Iterator[Line]:
    """Of Markdown. Each line stays a line, as in a chat."""
    start = slab.start
    for raw in text[slab.start : slab.end].split("\n"):
        end = start + len(raw.rstrip())
        sign = _LINE.match(raw)
        if not raw.strip():
            yield Line("blank", [])
        elif not sign:
            yield Line("text", [(start, end)])
        elif sign["cells"]:
            if not _TABLE_RULE.fullmatch(raw):
                cells = _CELL.finditer(text, start + sign.end(), end)
                yield Line("cells", [_trimmed(text, *cell.span(1)) for cell in cells])
        else:
            kinds: tuple[LineKind, ...] = ("rule", "heading", "quote", "item")
            bullet = "•" if sign["bullet"] in ("-", "*", "+") else sign["bullet"] or ""
            span = min(start + sign.end(), end), end
            yield Line(next(kind for kind in kinds if sign[kind]), [span], bullet, len(sign["indent"] or "") // 2)
        start += len(raw) + 1


def inline_markup(text: str, start: int, end: int, dialect: Dialect) -> Iterator[Markup]:
    for found in _INLINE[dialect].finditer(text[start:end]) if dialect != "code" else ():
        styles: tuple[Style, ...] = ("code", "bold", "italic", "struck", "link")
        style = next(name for name in styles if found[name])
        inner = start + found.start(style), start + found.end(style)
        yield Markup(style, inner, (start + found.start(), start + found.end()))
        if style == "link":
            address = start + found.start("address"), start + found.end("address")
            yield Markup("address", address, address)
        if style != "code":
            yield from inline_markup(text, *inner, "plain")


def shown_spans(span: TextRange, markup: Iterable[Markup]) -> list[TextRange]:
    """What is left of a stretch when the signs of its markup are taken out."""
    signs = sorted(sign for m in markup for sign in ((m.outer[0], m.inner[0]), (m.inner[1], m.outer[1])))
    return [(before[1], after[0]) for before, after in pairwise([(0, span[0]), *signs, (span[1], 0)])]


@lru_cache(maxsize=1024)
def without_signs(text: str, marks: tuple[TextRange, ...] = ()) -> tuple[str, tuple[TextRange, ...]]:
    """A preview as it reads, with its marks moved to suit."""
    markup = list(inline_markup(text, 0, len(text), "markdown"))
    for sign in _RUN_IN_SIGN.finditer(text):
        if not any(other.outer[0] <= sign.start() < other.outer[1] for other in markup):
            markup.append(Markup("bold", (sign.end(), sign.end()), sign.span()))
    kept = shown_spans((0, len(text)), markup)

    def moved(offset: int) -> int:
        return sum(max(min(end, offset) - start, 0) for start, end in kept)

    return "".join(text[start:end] for start, end in kept), tuple((moved(start), moved(end)) for start, end in marks)


def _trimmed(text: str, start: int, end: int) -> TextRange:
    cell = text[start:end]
    start = end - len(cell.lstrip())
    return start, start + len(cell.strip())
