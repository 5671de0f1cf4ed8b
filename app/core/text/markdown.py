"""Writes users' text into Markdown so that it stays text: it loads nothing, and swallows nothing after it."""

import re
from functools import cache

from markdown_it import MarkdownIt

_ACTIVE = re.compile(r"(?<![`\\])(`+)(?!`)[^\n]{1,500}?(?<!`)\1(?!`)|\\.|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=%)%")
"""Code spans and escapes, which are passed over; then HTML, images and Obsidian's comments."""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).disable("inline")


def escaped_line(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#%$~=|&]", r"\\\g<0>", text)


def contained(text: str) -> str:
    """Its own formatting is kept."""
    if not re.search(r"[<`~]|!\[|%%", text):
        return text
    lines = re.split(r"\r\n?|\n", text)
    code: set[int] = set()
    closing = ""
    for token in _parser().parse("\n".join([*lines, "", "end"])):
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
            closing = token.markup if token.map[1] > len(lines) + 1 else ""
    lines = [line if number in code else _ACTIVE.sub(_defused, line) for number, line in enumerate(lines)]
    return "\n".join([*lines, closing] if closing else lines)


def _defused(match: re.Match[str]) -> str:
    return match[0] if len(match[0]) > 1 else f"\\{match[0]}"
