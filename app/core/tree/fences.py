"""Finds the code fences and HTML comments of a Markdown text, in which a line that looks like a heading is not one.

The Markdown parser is slow, so it is imported and run only for text that may open a fence or a comment.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# The marks of a code fence, or the start of a comment that does not end on the same line.
_BLOCK_OPENING = re.compile(r"```|~~~|<!--(?!.*-->)")
_FENCE_LINE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
# This line is added to a text before parsing. It ends up inside a block only if that block is still open.
_PROBE_LINE = "."


def outside_blocks(text: str, headings: Sequence[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Yield the `headings` that are outside code fences and comments. A block that is never closed hides nothing."""
    # No block is open at `start`, so parsing can begin there.
    start = 0
    block_end = 0
    for index, heading in enumerate(headings):
        position = heading.start()
        if position >= block_end and _BLOCK_OPENING.search(text, start, position):
            block_end = _end_of_block_around(text, start, headings, index)
        if position >= block_end:
            yield heading
        start = max(position, block_end)


def unclosed_fence(text: str) -> str:
    """Return the marks that would close a code fence which `text` leaves open, or an empty string if there is none."""
    if not _FENCE_LINE.search(text):
        return ""
    last_token = _parser().parse(f"{text}\n\n{_PROBE_LINE}")[-1]
    return last_token.markup if last_token.type == "fence" else ""


def _end_of_block_around(text: str, start: int, headings: Sequence[re.Match[str]], index: int) -> int:
    """Return the offset at which the block around `headings[index]` ends, or 0 if there is none or it is never closed.

    To avoid parsing the whole text, this parses from `start` up to the heading, and then up to ever later headings.
    """
    heading_line = text.count("\n", start, headings[index].start())
    headings_ahead = 0
    while True:
        reaches_end_of_text = index + headings_ahead >= len(headings)
        end = len(text) if reaches_end_of_text else headings[index + headings_ahead].end()
        lines = text[start:end].split("\n")
        lines.append(_PROBE_LINE)
        end_line = _line_after_block_around(lines, heading_line)
        if end_line is None:
            return 0
        if end_line < len(lines):
            return start + sum(len(line) + 1 for line in lines[:end_line])
        if reaches_end_of_text:
            return 0
        headings_ahead = headings_ahead * 4 + 1


def _line_after_block_around(lines: list[str], line_index: int) -> int | None:
    """Return the index of the first line after the fence or comment that holds a line, or None if none holds it."""
    for token in _parser().parse("\n".join(lines)):
        is_comment = token.type == "html_block" and token.content.lstrip().startswith("<!--")
        if token.map and (token.type == "fence" or is_comment):
            first_line, end_line = token.map
            if first_line < line_index < end_line:
                return end_line
    return None


@cache
def _parser() -> "MarkdownIt":
    """Return a parser that finds only blocks, and does not look inside their text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])
