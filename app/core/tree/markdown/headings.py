"""Finds the headings that start notes, and reads the priority in a title. All text must have LF line endings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from msgspec import Struct

from app.core.tree.markdown.blocks import find_blocks

# "P1", "p 1" or "Ｐ１".
_PRIORITY = r"[PpＰｐ][ ]?[012０１２]"
# "[P1]", "【P1】", "(P1)", "**[P1]**" or "\[P1\]", but not the link "[P1](https://…)".
BRACKETED_PRIORITY = rf"[*_`]*\\?[\[【［(（〔]\s*{_PRIORITY}\s*\\?[\]】］)）〕](?!\(\w*[:/.])[*_`]*"
# The punctuation between a priority and the title.
_SEPARATOR = r"(?:[:：、|]|[-–—.](?=\s))"
# The start of "[P1] - Title", "p1: Title" or "P1 Title", up to the title.
_LEADING_PRIORITY = re.compile(
    rf"""
    (?:
        {BRACKETED_PRIORITY} \s* {_SEPARATOR}?
        | \** {_PRIORITY} \** \s* {_SEPARATOR}
        | (?P<bare> \** [PＰ][012０１２] \** )    # with nothing to set it apart, it must be a capital,
          (?! [A-Za-z0-9_.'’-] | \s* [,/&+] )    # and not the start of "P2P", "P1.5", "P2's" or "P1/P2"
    )
    \s*
    """,
    re.VERBOSE,
)
# The end of "Title [P1]", but not of "GPU instances (p2)". It is looked for only in a title's last few characters.
_TRAILING_PRIORITY = re.compile(rf"\s*{BRACKETED_PRIORITY}(?<!\(p\d\))$")
_MAX_TRAILING_PRIORITY_CHARS = 20

# "# Title" or "## Title".
_MARKED_HEADING = re.compile(
    rf"""
    ^ \ufeff? [ ]{{0,3}}                         # joining two files leaves a BOM in the middle
    (?P<marks> [#＃]{{1,2}} )
    (?: [^\S\n] | $ | (?={BRACKETED_PRIORITY}) )  # people type a full-width space, or none before a priority
    (?P<title> .* )
    """,
    re.MULTILINE | re.VERBOSE,
)
# The end of "## Title ##".
_CLOSING_MARKS = re.compile(r"\s#+$")

_UNDERLINE = re.compile(r"\n {0,3}(?:==+|--+)[ \t]*$", re.MULTILINE)
# A title with "===" or "---" on the next line.
_UNDERLINED_HEADING = re.compile(
    r"""
    [ ]{0,3}
    (?! [#＃]+\s | [-*+]\s | [>|<] | ``` | ~~~ | [-=*_ ]+$ )    # not a heading, list, quote, table, tag, fence or rule
    (?P<title> \S.* ) \n
    [ ]{0,3} (?P<underline> ==+ | --+ ) [ \t]* $
    """,
    re.MULTILINE | re.VERBOSE,
)
_SENTENCE_ENDS = (".", "!", "。", "！")


class Heading(Struct, gc=False):
    """A heading of the first or second level."""

    start: int
    end: int
    # 1 for `#` or an underline of `===`, and 2 for `##` or an underline of `---`.
    level: int
    # The text without the marks. It may include a priority.
    text: str
    is_underlined: bool = False


def find_headings(text: str, start: int = 0) -> list[Heading]:
    """Return the headings from the offset `start` on that are outside closed code fences and comments."""
    candidates = [_marked_heading(match) for match in _MARKED_HEADING.finditer(text, start)]
    candidates += _underlined_headings(text, start)
    candidates.sort(key=attrgetter("start"))

    closed_blocks = (block for block in find_blocks(text, start) if block.is_closed)
    block = next(closed_blocks, None)
    headings = []
    for heading in candidates:
        while block and block.end <= heading.start:
            block = next(closed_blocks, None)
        if not block or heading.end <= block.start:
            headings.append(heading)
    return headings


def heading_at(text: str, start: int = 0) -> Heading | None:
    """Return the heading that begins at the offset `start`, if there is one."""
    if marked := _MARKED_HEADING.match(text, start):
        return _marked_heading(marked)
    underlined = _UNDERLINED_HEADING.match(text, start)
    if not underlined:
        return None
    title = underlined["title"].strip()
    underline = underlined["underline"]
    if underline == "---" and title.endswith(_SENTENCE_ENDS):  # a rule typed right below a sentence
        return None
    level = 1 if underline.startswith("=") else 2
    return Heading(start=start, end=underlined.end(), level=level, text=title, is_underlined=True)


def split_priority(text: str) -> tuple[str, str]:
    """Return the title and the priority, which may be empty, in a heading's text."""
    label = _LEADING_PRIORITY.match(text)
    if not label:
        label = _TRAILING_PRIORITY.search(text, max(len(text) - _MAX_TRAILING_PRIORITY_CHARS, 0))
    if not label:
        return text, ""
    return text[: label.start()] + text[label.end() :], _priority_in(label[0])


def may_be_words(text: str) -> bool:
    """Whether the priority in a heading's text may be the first word of a phrase, as in "P2 instance pricing"."""
    label = _LEADING_PRIORITY.match(text)
    return bool(label and label["bare"] and text[label.end() :][:1].islower())


@lru_cache(maxsize=64)
def _priority_in(label: str) -> str:
    digit = next(character for character in label if character.isdigit())
    return f"P{int(digit)}"


def _marked_heading(match: re.Match[str]) -> Heading:
    text = match["title"].rstrip()
    if text.endswith("#"):
        text = _CLOSING_MARKS.sub("", text)
    return Heading(match.start(), match.end(), len(match["marks"]), text.strip())


def _underlined_headings(text: str, start: int) -> Iterator[Heading]:
    """Yield the underlined headings whose title is a single line, at `start` or after a blank line."""
    for underline in _UNDERLINE.finditer(text, start):
        title_start = _line_start(text, underline.start(), start)
        previous_line_start = _line_start(text, max(title_start - 1, 0), start)
        if text[previous_line_start:title_start].strip():
            continue
        heading = heading_at(text, title_start)
        if heading and heading.is_underlined:
            yield heading


def _line_start(text: str, offset: int, earliest: int) -> int:
    return max(text.rfind("\n", earliest, offset) + 1, earliest)
