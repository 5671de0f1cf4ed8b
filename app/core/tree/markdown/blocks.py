"""Finds the code fences and comments of several lines, inside which a line that looks like a heading is only text.

In Markdown, a block that was left open runs on until the closing marks of some later block, and hides the notes in
between. Here such a block counts as unclosed, and hides nothing. All text must have LF line endings.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

COMMENT_OPENING = "<!--"
COMMENT_CLOSING = "-->"
# A closing fence may be indented by this many columns more or less than the opening one.
MAX_CLOSING_SHIFT = 3
TAB_COLUMNS = 4

_OPENING_MARKS = re.compile(r"```|~~~|<!--(?!.*-->)")
# A line that opens a code fence, or a comment that does not end on that line.
_OPENING = re.compile(
    r"""
    ^ (?P<indent> [ \t]* (?: (?: [-*+] | \d{1,9}[.)] ) [ \t]+ )? )    # a fence may start a list item
      (?P<marks> `{3,}+ (?!.*`) | ~{3,}+ (?!.*~~~) )                  # not ```inline code```
      (?P<info> .* )                                                  # as in ```python
    | ^ [ ]{0,3} <!-- (?!.*-->)
    """,
    re.MULTILINE | re.VERBOSE,
)
_FENCE_LINE = re.compile(r"^(?P<indent>[ \t]*)(?P<marks>`{3,}|~{3,})(?P<info>[^`\n]*)$", re.MULTILINE)
_COMMENT_MARKS = re.compile(r"<!--|-->")
_UNINDENTED_HEADING = re.compile(r"^#{1,2} ", re.MULTILINE)


class Block(Struct):
    """A code fence, or an HTML comment that does not end on its first line."""

    start: int
    # The offset after the closing marks. An unclosed block ends with its opening line or marks.
    end: int
    # The fence's opening marks, or COMMENT_OPENING.
    marks: str
    is_closed: bool = False
    # Whether the block is unclosed, and closing marks added to the end of the text would close it.
    is_open_at_end: bool = False
    # The column at which a fence's marks start, and whether they are followed by a language.
    column: int = 0
    has_info: bool = False

    @property
    def is_comment(self) -> bool:
        return self.marks == COMMENT_OPENING


def find_blocks(text: str, start: int = 0) -> list[Block]:
    """Return the blocks in `text` from the offset `start` on, in order."""
    blocks = []
    # A kind of fence that found no closing marks will find none later either, so the rest is searched only once.
    kinds_open_at_end = set()
    while opening := _next_opening(text, start):
        if opening["marks"]:
            block = _opened_fence(opening)
            kind = (block.marks, block.column)
            if kind in kinds_open_at_end:
                block.is_open_at_end = True
            else:
                _close_fence(text, block)
            if block.is_open_at_end:
                kinds_open_at_end.add(kind)
        else:
            block = Block(opening.start(), opening.end(), COMMENT_OPENING)
            _close_comment(text, block)
        blocks.append(block)
        start = block.end
    return blocks


def missing_closing_line(text: str) -> str:
    """Return the line that closes the block which is open at the end of `text`, or an empty string if none is."""
    for block in find_blocks(text):
        if block.is_open_at_end:
            return COMMENT_CLOSING if block.is_comment else " " * block.column + block.marks
    return ""


def doubtful_fences(blocks: list[Block]) -> Iterator[Block]:
    """Yield the closed fences that may in truth be unclosed, last first.

    If a fence lacks its closing marks, it takes the next fence's opening marks for them. That shifts every later pair,
    until marks without a language are left over as an unclosed fence. Any of the fences before those may be the cause.
    """
    characters_left_over: set[str] = set()
    for block in reversed(blocks):
        if block.is_comment:
            continue
        character = block.marks[0]
        if not block.is_closed:
            characters_left_over.add(character)
        elif character in characters_left_over:
            yield block
        if block.has_info:  # these marks cannot have been meant to close an earlier fence
            characters_left_over.discard(character)


def _next_opening(text: str, start: int) -> re.Match[str] | None:
    """Return the next line that opens a block. Looking for the marks first is quicker than trying every line."""
    while marks := _OPENING_MARKS.search(text, start):
        line_start = max(text.rfind("\n", start, marks.start()) + 1, start)
        if opening := _OPENING.match(text, line_start):
            return opening
        start = text.find("\n", marks.end())
        if start < 0:
            break
    return None


def _opened_fence(opening: re.Match[str]) -> Block:
    return Block(
        start=opening.start(),
        end=opening.end(),
        marks=opening["marks"],
        column=_width(opening["indent"]),
        has_info=bool(opening["info"].strip()),
    )


def _close_fence(text: str, fence: Block) -> None:
    """Extend the fence to its closing marks, unless another fence of its kind opens first."""
    for line in _FENCE_LINE.finditer(text, fence.end):
        shift = _width(line["indent"]) - fence.column
        if not line["marks"].startswith(fence.marks) or abs(shift) > MAX_CLOSING_SHIFT:
            continue
        opens_another = bool(line["info"].strip())
        # A heading ends the list item that an indented fence is in, so marks further left belong to another fence.
        is_after_list_item = shift < 0 and _UNINDENTED_HEADING.search(text, fence.end, line.start())
        if not opens_another and not is_after_list_item:
            fence.end = line.end()
            fence.is_closed = True
        return
    fence.is_open_at_end = True


def _close_comment(text: str, comment: Block) -> None:
    """Extend the comment to its closing marks, unless another comment opens first."""
    next_marks = _COMMENT_MARKS.search(text, comment.end)
    if not next_marks:
        comment.is_open_at_end = True
    elif next_marks[0] == COMMENT_CLOSING:
        comment.end = next_marks.end()
        comment.is_closed = True


def _width(indent: str) -> int:
    return len(indent.expandtabs(TAB_COLUMNS))
