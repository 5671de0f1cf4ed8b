"""Escapes users' text for Markdown files, so that it loads nothing and can't hide the text that follows it."""

import re
from functools import cache

from markdown_it import MarkdownIt

_SPECIAL_CHARACTER = r"[\\`*_\[\]<>#%$~=|&]"
# Text without any of these has no HTML, code fence, image or comment, and need not be parsed.
_POSSIBLE_MARKUP = r"[<`~]|!\[|%%"
# Matches each single character that needs a backslash. Code spans and escapes are matched only to skip over them.
_ACTIVE_MARKUP = re.compile(
    r"""
      (?<![`\\]) (`+) (?!`) [^\n]{1,500}? (?<!`) \1 (?!`)  # a code span
    | \\.                                                  # an escaped character
    | < (?=[A-Za-z/!?])                                    # the start of HTML
    | (?<=!) \[                                            # the bracket of an image
    | (?<=%) %                                             # the second sign of an Obsidian comment
    """,
    re.VERBOSE,
)


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).disable("inline")


def escaped_line(text: str) -> str:
    """Returns one line of text with all inline Markdown syntax escaped."""
    return re.sub(_SPECIAL_CHARACTER, r"\\\g<0>", text)


def contained(text: str) -> str:
    """Escapes HTML, images and comments outside code, and closes an open code fence. Other formatting is kept."""
    if not re.search(_POSSIBLE_MARKUP, text):
        return text
    lines = re.split(r"\r\n?|\n", text)
    code_lines, open_fence = _find_code_blocks(lines)
    for number, line in enumerate(lines):
        if number not in code_lines:
            lines[number] = _ACTIVE_MARKUP.sub(_escape_markup, line)
    if open_fence:
        lines.append(open_fence)
    return "\n".join(lines)


def _find_code_blocks(lines: list[str]) -> tuple[set[int], str]:
    """Returns the numbers of the lines in code blocks, and the fence that is left open at the end, or ""."""
    code_lines: set[int] = set()
    open_fence = ""
    # A fence is open if its block also takes in the paragraph that is added here.
    source = "\n".join([*lines, "", "end"])
    for token in _block_parser().parse(source):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            code_lines.update(range(start, end))
            open_fence = token.markup if end > len(lines) + 1 else ""
    return code_lines, open_fence


def _escape_markup(match: re.Match[str]) -> str:
    is_code_or_escape = len(match[0]) > 1
    return match[0] if is_code_or_escape else f"\\{match[0]}"
