"""Cuts pieces out of a config's text and puts lines into it, in any syntax."""

from typing import NamedTuple


class Extent(NamedTuple):
    """The place of something in a text."""

    start: int
    end: int


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def next_line_start(text: str, position: int) -> int:
    """Return the start of the line after the one at `position`, or the end of the text if there is none."""
    newline = text.find("\n", position)
    return len(text) if newline == -1 else newline + 1


def with_lines(text: str, position: int, lines: list[str]) -> str:
    """Insert lines at the start of a line or at the end of the text, with the line endings that the text uses."""
    ending = line_ending(text)
    before = text[:position]
    if before and not before.endswith("\n"):
        before += ending
    return before + "".join(line + ending for line in lines) + text[position:]


def without_item(text: str, items: list[Extent], index: int, *, between_brackets: Extent) -> str:
    """Remove one item and its comma from a list in brackets."""
    if index > 0:
        cut = Extent(items[index - 1].end, items[index].end)
    elif len(items) > 1:
        cut = Extent(items[0].start, items[1].start)
    else:
        cut = between_brackets
    return text[: cut.start] + text[cut.end :]
