"""Tells whether a note's piece of a file may hold other text too, in which case cleanup must not move it.

A piece runs from a note's heading to the next heading, so it includes any unrelated text that was typed below the note.
A doubt is a line that suggests such text. A rule is a horizontal line, such as `---`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

from app.core.i18n import N_
from app.core.tree.markdown import blocks, headings, sections
from app.core.tree.markdown.sections import Piece

# The causes of a doubt. They are translated when they are shown.
UNCLOSED = N_("A code fence, comment or HTML tag here may not be closed properly.")
SEPARATED = N_("What follows a rule or several blank lines here may be other text.")
HEADING = N_("This line may be the heading of other text.")
OWN_PRIORITY = N_("This line has a priority or a TTL of its own.")
COMMENT = N_("This comment may belong to other text.")
DEFINITION = N_("This link or footnote may belong to other text.")
SUBSECTIONS = N_("The sections below this heading may be part of it.")
PRIORITY_AS_WORD = N_("Its priority may be a word of the title. Put a priority in brackets.")
ADDED_LATER = N_("This text was added below the note later. If it is part of it, delete `added` from its comment.")
PARAGRAPH_ADDED = N_("This paragraph was added below the note later. If it is part of it, delete the blank line above.")
CHANGES_THE_REST = N_("The text around it would read differently without it.")

# These stand in for each character of a code fence, and of any other text that the checks must not look into.
_CODE_FILLER = "`"
_TEXT_FILLER = "x"

_RULE = r"[ ]{0,3} (?: [-*_=+~—─━][ \t]* ){3,} $"
# What may come between a note's heading and its text: blank lines, comments and rules.
_HEADER = re.compile(rf"(?: \s*\n | [ \t]* <!--.*?--> | ^{_RULE} )*", re.MULTILINE | re.VERBOSE)
# Each pattern is looked for in a note's text after its header. The doubt is about the line on which the match ends.
_SIGNS = [
    # A rule with text after it. One at the very end only separates the note from the next.
    (SEPARATED, rf"^{_RULE} (?=\s*\S)"),
    # Two blank lines, and then something other than code, an indented line, a subheading or a rule.
    (SEPARATED, rf"\S (?:[ \t]*\n){{3,}} (?! \s | ``` | \#\#\# | {_RULE} ) ."),
    # An underline below a paragraph. Exactly three dashes are a rule.
    (HEADING, r"\S (?= [ \t]*\n [ ]{0,3} (?: =+ | --? | -{4,} ) [ \t]* $ )"),
    # "##Title" or "<h2>Title</h2>".
    (HEADING, r"^[ ]{0,3} (?: \#\# [^\#\s] | <[hH][12]\b )"),
    # "#Title" between a blank line and more text. At the end of a note, it is a tag.
    (HEADING, rf"\n[ \t]*\n \# [^\#\s] [^\#\n]* (?= \n\s* (?!{_RULE}) \S )"),
    (OWN_PRIORITY, r"(?<!`) <!-- [^<>\n]{0,200}? \b(?i:ttl)\b"),
    # A comment after a blank line, or at the very end.
    (COMMENT, r"\n[ \t]*\n [ ]{0,3} <!-- | ^[ ]{0,3} <!-- .* --> (?=\s*\Z)"),
    # The end of a comment that started before the note.
    (UNCLOSED, r"^[ ]{0,3} --> [ \t]* $"),
    # An anchor for the next heading.
    (DEFINITION, r"^[ ]{0,3} <a[ ] (?:id|name)= .* (?=\s*\Z)"),
]
_SIGN_PATTERNS = [(cause, re.compile(pattern, re.MULTILINE | re.VERBOSE)) for cause, pattern in _SIGNS]

# A line that mentions a priority, without the marks of a quote, a list or a heading before it.
_PRIORITY_LINE = re.compile(
    r"""
    ^ (?=.*[PpＰｐ][ ]?[012０１２])
    (?: [^\S\n] | > | [-*+][ ] | \d+[.)][ ] )*
    (?P<heading_marks> [#＃]* ) [^\S\n]*
    (?P<text> .* )
    """,
    re.MULTILINE | re.VERBOSE,
)
_BRACKETED_PRIORITY = re.compile(headings.BRACKETED_PRIORITY)
# A tag that can enclose Markdown, headings included. One in inline code does not count.
_ENCLOSING_TAG = re.compile(r"(?<!`)<(?P<slash>/?)(?P<name>details|div|section|table|pre|script|style)[\s>]")
# "[label]: https://…" or "[^1]: A footnote."
_DEFINITION = re.compile(r"^ {0,3}(?P<label>\[[^\[\]\n]+\]):", re.MULTILINE)
_POSSIBLE_HEADING = re.compile(r"^ {0,3}(?:#+ |==+ *$|--+ *$)", re.MULTILINE)


class Doubt(Struct, order=True):
    """Why a note's end is unclear."""

    # The line of the file that raises the doubt, counted from 1.
    line: int
    # One of the causes above, not yet translated.
    cause: str


class Addition(Struct):
    """The last lines of a note, which are known to have been added after it was written."""

    line_count: int
    # One of the causes above.
    cause: str


def find_doubts(
    pieces: Sequence[Piece],
    positions: Sequence[int],
    additions: Mapping[int, Addition | None],
    *,
    priority_matters: bool = True,
) -> dict[int, Doubt]:
    """Of the notes at these `positions` in a file, return those that must stay, each with its first doubt.

    `additions` are by position. Without `priority_matters`, a doubt about the note's priority does not count.
    """
    file = _File(pieces)
    doubts = {}
    for position in positions:
        found = [doubt for doubt in file.doubts_about(position) if priority_matters or doubt.cause != PRIORITY_AS_WORD]
        if found:
            doubts[position] = min(found)
        elif addition := additions.get(position):
            doubts[position] = Doubt(file.last_line_of(position) - addition.line_count + 1, addition.cause)
    clear_positions = [position for position in positions if position not in doubts]
    removable = _removable(pieces, clear_positions, already_removed=set())
    for position in clear_positions:
        if position not in removable:
            doubts[position] = file.doubt_at(position, 0, CHANGES_THE_REST)
    return doubts


def _removable(pieces: Sequence[Piece], positions: list[int], already_removed: set[int]) -> set[int]:
    """Return `already_removed` and those `positions` without which the rest of the file still splits as before.

    Splitting is slow, so all positions are tried at once, and then each half.
    """
    if not positions:
        return already_removed
    removed = already_removed.union(positions)
    remaining = sections.without(pieces, removed)
    if sections.split(sections.join(remaining)) == remaining:
        return removed
    if len(positions) == 1:
        return already_removed
    middle = len(positions) // 2
    removed = _removable(pieces, positions[:middle], already_removed)
    return _removable(pieces, positions[middle:], removed)


class _File:
    """A note file with LF line endings. A check yields the offset within a note, and the cause, of each doubt."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._texts = [sections.with_lf_endings(piece.text) for piece in pieces]
        self._offsets = list(accumulate(map(len, self._texts), initial=0))
        self._first_lines = list(accumulate((text.count("\n") for text in self._texts), initial=1))
        whole_text = "".join(self._texts)
        self._folded_text = whole_text.casefold()
        all_blocks = blocks.find_blocks(whole_text, start=len(self._texts[0]))
        self._doubtful_fence_starts = {fence.start for fence in blocks.doubtful_fences(all_blocks)}

    def doubts_about(self, position: int) -> Iterator[Doubt]:
        text = self._texts[position]
        heading = headings.heading_at(text)
        prose = _mask_blocks(text)
        header = _HEADER.match(prose, heading.end if heading else 0)
        body_start = header.end() if header else 0

        found = list(self._check_blocks(position))
        found += _check_lines(_mask_ttl_comment(prose), body_start)
        found += _check_tags(prose)
        found += self._check_definitions(position, prose)
        if heading:
            found += self._check_heading(position, heading, has_body=bool(prose[body_start:].strip()))
        for offset, cause in found:
            yield self.doubt_at(position, offset, cause)

    def doubt_at(self, position: int, offset: int, cause: str) -> Doubt:
        return Doubt(self._first_lines[position] + self._texts[position].count("\n", 0, offset), cause)

    def last_line_of(self, position: int) -> int:
        """Return the number of the note's last line that is not blank."""
        return self._first_lines[position] + self._texts[position].rstrip().count("\n")

    def _check_blocks(self, position: int) -> Iterator[tuple[int, str]]:
        text = self._texts[position]
        for block in blocks.find_blocks(text):
            is_doubtful = self._offsets[position] + block.start in self._doubtful_fence_starts
            if not block.is_closed or (is_doubtful and _POSSIBLE_HEADING.search(text, block.start, block.end)):
                yield block.start, UNCLOSED

    def _check_definitions(self, position: int, prose: str) -> Iterator[tuple[int, str]]:
        """Yield a doubt for each link or footnote that the note defines but does not use, or that other text uses."""
        for definition in _DEFINITION.finditer(prose):
            label = definition["label"].casefold()
            mentions_in_note = self._texts[position].casefold().count(label)
            if mentions_in_note == 1 or self._folded_text.count(label) > mentions_in_note:
                yield definition.start(), DEFINITION

    def _check_heading(self, position: int, heading: headings.Heading, *, has_body: bool) -> Iterator[tuple[int, str]]:
        """Yield the doubts that arise from the note's heading, from its lack of a body, or from the next heading."""
        text = self._texts[position]
        ttl_comment = sections.find_ttl_comment(text)
        if headings.may_be_words(heading.text) and not ttl_comment:
            yield 0, PRIORITY_AS_WORD
        if not has_body:
            for comment in re.finditer(blocks.COMMENT_OPENING, text):
                if not ttl_comment or comment.start() != ttl_comment.start():
                    yield comment.start(), COMMENT

        is_last = position + 1 == len(self._texts)
        next_heading = None if is_last else headings.heading_at(self._texts[position + 1])
        if not next_heading:
            return
        if next_heading.level > heading.level:
            yield 0, SUBSECTIONS
        elif next_heading.is_underlined and next_heading.level == 2 and not has_body:
            yield len(text), HEADING  # it may as well be the note's only line, with a rule below


def _mask_blocks(text: str) -> str:
    """Return a text of the same length, in which each closed fence or comment is a single line of filler."""
    parts = []
    end = 0
    for block in blocks.find_blocks(text):
        if not block.is_closed:
            continue
        length = block.end - block.start
        parts.append(text[end : block.start])
        parts.append(_filler_comment(length) if block.is_comment else _CODE_FILLER * length)
        end = block.end
    parts.append(text[end:])
    return "".join(parts)


def _mask_ttl_comment(prose: str) -> str:
    """Put filler in place of the note's own TTL comment, which raises no doubt wherever it is."""
    comment = sections.find_ttl_comment(prose)
    if not comment:
        return prose
    return prose[: comment.start()] + _TEXT_FILLER * len(comment[0]) + prose[comment.end() :]


def _filler_comment(length: int) -> str:
    return blocks.COMMENT_OPENING.ljust(length - len(blocks.COMMENT_CLOSING), _TEXT_FILLER) + blocks.COMMENT_CLOSING


def _check_lines(prose: str, body_start: int) -> Iterator[tuple[int, str]]:
    """Yield a doubt for each of the `_SIGNS` in the note's body, and for each line that has a priority label."""
    for cause, pattern in _SIGN_PATTERNS:
        if sign := pattern.search(prose, body_start):
            yield sign.end(), cause
    for line in _PRIORITY_LINE.finditer(prose, body_start):
        text = line["text"].strip()
        _title, priority = headings.split_priority(text)
        # Outside a heading, a line may well start with the word "P1" or "P2".
        is_label = line["heading_marks"] or priority == "P0" or _BRACKETED_PRIORITY.match(text)
        if priority and is_label:
            yield line.start(), OWN_PRIORITY


def _check_tags(prose: str) -> Iterator[tuple[int, str]]:
    """Find the HTML tags whose other half is not in the note."""
    open_tags: list[re.Match[str]] = []
    for tag in _ENCLOSING_TAG.finditer(prose):
        if not tag["slash"]:
            open_tags.append(tag)
        elif open_tags and open_tags[-1]["name"] == tag["name"]:
            open_tags.pop()
        else:
            yield tag.start(), UNCLOSED
    for tag in open_tags:
        yield tag.start(), UNCLOSED
