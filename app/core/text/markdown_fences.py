"""Reads a fenced code block from a user's text, and writes it so that no line of it can get out of the block."""

import re
from typing import NamedTuple

TAB_COLUMNS = 4
# A line that is indented this much more than its list item is code, unless it continues a paragraph.
CODE_INDENT = 4
# Lists and quotes nest only up to this column. At 20 levels, markdown-it drops the rest of the file.
MAX_NESTING_COLUMNS = 19
# Obsidian or GitHub runs or draws a block in one of these languages, and may load what it names.
_RENDERED_LANGUAGES = frozenset(
    {"base", "dataview", "dataviewjs", "geojson", "math", "mermaid", "query", "stl", "tasks", "topojson"}
)

LIST_MARKER = r"(?:[-+*]|[0-9]{1,9}[.)])"
# A line that opens a code block. The groups are described in `FencedBlock`.
_OPENING_FENCE = re.compile(
    rf"""
    (?P<quotes> (?> (?: [ ]{{0,3}} > [ ]? )* ) )
    (?P<indent> [ \t]*+ (?> (?: {LIST_MARKER} [ ]{{1,4}} )* ) )
    (?P<fence> `{{3,}}+ (?!.*`) | ~{{3,}}+ )
    (?P<info> .* )
    """,
    re.VERBOSE,
)
# What follows an opening fence is not shown, so only its words, such as a language and a file's name, are kept.
_INFO_WORD = re.compile(r"[\w+#./-]+")
_QUOTE_MARKER = re.compile(r" {0,3}> ?")


class FencedBlock(NamedTuple):
    """A code block, apart from the quotes and list items that it is in."""

    # What stands before the opening fence: the markers of quotes, then spaces and the markers of list items.
    quotes: str
    indent: str
    # The run of backticks or tildes.
    fence: str
    # What follows the opening fence, such as the language.
    info: str
    code: list[str]
    # The number of the text's first line after the block.
    end: int

    def lines(self) -> list[str]:
        """Returns the block with both fences. All lines have the same margin, so none ends a list item or quote."""
        margin = self.quotes + " " * len(self.indent)
        lines = [self.fence + self.info, *self.code, self.fence]
        return [margin + line if line else self.quotes.rstrip() for line in lines]


def fenced_block(lines: list[str], start: int) -> FencedBlock | None:
    """Returns the block that opens at the line `start`, if one does."""
    opening = _OPENING_FENCE.fullmatch(lines[start])
    if not opening:
        return None
    quotes = indentation(opening["quotes"]) + "> " * opening["quotes"].count(">")
    indent = opening["indent"].expandtabs(TAB_COLUMNS)
    if len(quotes + indent) > MAX_NESTING_COLUMNS:
        return None
    code, end = _code_lines(lines, start, opening)
    fence = _fence_around(code, opening["fence"])
    return FencedBlock(quotes=quotes, indent=indent, fence=fence, info=_info(opening), code=code, end=end)


def indentation(line: str) -> str:
    """Returns the spaces and tabs that a line starts with."""
    return line.removesuffix(line.lstrip(" \t"))


def width(text: str) -> int:
    """Returns the number of columns that the start of a line takes up."""
    return len(text.expandtabs(TAB_COLUMNS))


def _code_lines(lines: list[str], start: int, opening: re.Match[str]) -> tuple[list[str], int]:
    """Returns a fenced block's code without its margin, and the number of the line after the block."""
    quote_depth = opening["quotes"].count(">")
    indent = width(opening["indent"])
    code: list[str] = []
    for number in range(start + 1, len(lines)):
        line = _unquoted(lines[number], quote_depth)
        if line is None:
            return code, number
        line = _dedented(line, indent)
        mark = line.strip(" \t")
        is_closing_fence = mark.startswith(opening["fence"]) and not mark.strip(mark[0])
        if is_closing_fence and width(indentation(line)) < CODE_INDENT:
            return code, number + 1
        code.append(line)
    return code, len(lines)


def _fence_around(code: list[str], fence: str) -> str:
    """Returns the fence, lengthened until no line of the code starts with it."""
    character = fence[0]
    length = len(fence)
    for line in code:
        text = line.lstrip()
        run_length = len(text) - len(text.lstrip(character))
        length = max(length, run_length + 1)
    return character * length


def _info(opening: re.Match[str]) -> str:
    """Returns what to write after an opening fence."""
    words = _INFO_WORD.findall(opening["info"])
    if words and words[0].lower() in _RENDERED_LANGUAGES:
        words.insert(0, "text")
    return " ".join(words)


def _unquoted(line: str, depth: int) -> str | None:
    """Returns the line without `depth` quote markers, or None if it has fewer."""
    position = 0
    for _level in range(depth):
        marker = _QUOTE_MARKER.match(line, position)
        if not marker:
            return None
        position = marker.end()
    return line[position:]


def _dedented(line: str, columns: int) -> str:
    """Returns the line with up to this many columns less of indentation."""
    position = 0
    while line[position : position + 1] in (" ", "\t") and width(line[:position]) < columns:
        position += 1
    return line[position:]
