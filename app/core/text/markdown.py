"""Makes a user's text safe to put between the headings of a Markdown file.

The result loads nothing, has no heading, and leaves nothing open that could take in the text after it. Renderers
disagree on odd input, so this does not predict how one would parse the text. It writes code blocks in a form that is
code to all of them, and escapes every other line as if it were prose.
"""

import re

from app.core.text.markdown_fences import (
    CODE_INDENT,
    LIST_MARKER,
    MAX_NESTING_COLUMNS,
    FencedBlock,
    fenced_block,
    indentation,
    width,
)
from app.core.text.markdown_inline import could_load, has_fragile_span, inert_line

# The marker that opens a quote or a list item.
_CONTAINER_MARKER = re.compile(
    rf"""
    [ \t]*+
    (?P<marker> > | {LIST_MARKER} (?=[ \t]|$) )
    (?: [ \t]++ \[[ xX]\] (?=[ \t]) )?  # a task's box
    """,
    re.VERBOSE,
)
# The starts of a line that must be escaped.
_BLOCK_START = re.compile(
    r"""
      \#{1,6} (?:\s|$)              # a heading
    | ~~~                           # a fence
    | \[ (?! [^\]\\]*+ \] (?!:) )   # what may be the definition of a link or a footnote
    """,
    re.VERBOSE,
)
# Under a line of text, this makes that line a heading.
_UNDERLINE = re.compile(r"(?P<quotes>[ \t>]*+)(?:=++|-++)\s*+")
# The row under a table's header, such as "|---|:-:|".
_TABLE_DELIMITER = re.compile(r"[\s>|:]*+-[\s>|:-]*+")


def escaped_block(text: str) -> str:
    """Escapes HTML, images, comments, math and headings outside code, and closes an open code fence."""
    return "\n".join(_Writer(text.splitlines()).write())


class _Writer:
    """Goes through the lines of one text once."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._written: list[str] = []
        self._spans_are_fragile = any(has_fragile_span(line) for line in lines)
        # No list item that may still be open has its content further right than this column.
        self._list_column = 0
        self._in_indented_code = False
        self._in_table = False

    def write(self) -> list[str]:
        number = 0
        while number < len(self._lines):
            number = self._write_from(number)
        return self._written

    @property
    def _after_blank(self) -> bool:
        return not self._written or _is_blank(self._written[-1])

    def _write_from(self, number: int) -> int:
        """Writes a line, or the fenced block that it opens. Returns the number of the next line."""
        line = self._lines[number]
        indent = width(indentation(line))
        may_be_code = self._after_blank or self._in_indented_code
        self._in_indented_code = may_be_code and indent >= self._list_column + CODE_INDENT
        if _is_blank(line):
            self._written.append("")
            self._in_table = False
            return number + 1
        if self._in_indented_code:
            self._write_indented_code(line, indent)
            return number + 1

        if self._after_blank and indent == 0:
            self._list_column = 0
        self._list_column = max(self._list_column, _list_column(line))
        if block := fenced_block(self._lines, number):
            self._write_fenced_block(block)
            return block.end

        next_line = self._lines[number + 1] if number + 1 < len(self._lines) else ""
        if _TABLE_DELIMITER.fullmatch(next_line):
            self._in_table = True
        self._write_prose(line)
        return number + 1

    def _write_indented_code(self, line: str, indent: int) -> None:
        if line.startswith(" "):  # Some renderers miscount a tab that follows a space.
            line = " " * indent + line.lstrip(" \t")
        if self._list_column and could_load(line):  # Renderers disagree on how far code in a list is indented.
            self._write_prose(line)
        else:
            self._written.append(line)

    def _write_fenced_block(self, block: FencedBlock) -> None:
        """Writes a block so that it stays code even for a renderer that finds it indented too far for a fence."""
        # Renderers disagree on where a list may start, so the fence is not put on the line of a list's marker.
        if block.indent.strip():
            self._write_prose(block.quotes + block.indent.rstrip())
        # They also disagree on how much indentation a list takes away, so risky code is moved out of deep lists.
        if len(block.indent) >= CODE_INDENT and any(could_load(line) for line in block.code):
            block = block._replace(indent="")
        # Indented code cannot interrupt a paragraph.
        if len(block.indent) >= CODE_INDENT and not self._after_blank:
            self._written.append(block.quotes.rstrip())
        self._written += block.lines()
        self._in_table = False

    def _write_prose(self, line: str) -> None:
        start = _content_start(line)
        underline = _UNDERLINE.fullmatch(line)
        if underline and not self._after_blank:
            # Quotes that nest too deeply are escaped at their own marker, which leaves no underline.
            self._written.append(_escaped_at(line, min(underline.end("quotes"), start)))
            return

        content = inert_line(line[start:], in_table=self._in_table, spans_are_fragile=self._spans_are_fragile)
        if too_deep := _CONTAINER_MARKER.match(content):
            content = _escaped_at(content, too_deep.end("marker") - 1)
        elif _BLOCK_START.match(content):
            content = _escaped_at(content, 0)
        self._written.append(line[:start] + content)


def _markers(line: str) -> list[re.Match[str]]:
    """Returns the markers of the quotes and list items that a line starts with, as far as they may nest."""
    markers = []
    position = 0
    while match := _CONTAINER_MARKER.match(line, position):
        if width(line[: match.end("marker")]) >= MAX_NESTING_COLUMNS:
            break
        markers.append(match)
        position = match.end()
    return markers


def _content_start(line: str) -> int:
    """Returns the position of the first character after a line's markers and indentation."""
    markers = _markers(line)
    position = markers[-1].end() if markers else 0
    return position + len(indentation(line[position:]))


def _list_column(line: str) -> int:
    """Returns a column at or beyond that of the content of any list item that the line starts."""
    markers = _markers(line)
    if not markers:
        return 0
    marker_end = markers[-1].end("marker")
    gap = indentation(line[marker_end:]) or " "
    return width(line[:marker_end] + gap)


def _escaped_at(line: str, position: int) -> str:
    return f"{line[:position]}\\{line[position:]}"


def _is_blank(line: str) -> bool:
    return not line.strip(" \t")
