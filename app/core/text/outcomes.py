"""Finds the one line of the assistant's own words that tells how a conversation ended.

An agent announces each step before it takes it, and sums up after the last one. So the line is looked for in the
latest reply that states anything, after the last announcement in that reply.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

from app.core.text import sentence_kinds
from app.core.text.sentence_kinds import length_of
from app.core.text.tags import one_line

# The longest line, in characters. A Chinese character counts as two.
OUTCOME_LENGTH = 200
# A sentence shorter than this, such as "All tests pass.", is joined by the next one.
_SHORT_LENGTH = 45
_MAX_JOINED = 3
# These limits keep the cost low for a long conversation or reply.
_MAX_REPLIES = 20
_MAX_REPLY_CHARS = 20_000
_MAX_LINE_CHARS = 1000
# A sentence that reports finished work is preferred if it is among this many of the summary's first ones.
_LEADING_STATEMENTS = 4
# A remark on what comes next ends a summary that has at least this many statements. It does not start a new one.
_FULL_SUMMARY = 3

_LineKind = Literal["paragraph", "list-item", "code", "summary-label"]

_FENCE = re.compile(r"(?:[-*+]\s+|\d+\.\s+)?(`{3,}(?!.*`)|~{3,})")
# The start of a heading, a table's row, a quotation, a tag or a formula.
_NOT_PROSE = re.compile(r"#{1,6}\s|[|>]|</?[A-Za-z!][^<>]*>$|\$\$|\*\*[^*]{1,40}(?<![.。!！])\*\*[:：]?$")
_LIST_MARKER = re.compile(r"(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d{1,2}[.)]\s+|\d{1,2}、)")
# Each alternative has one group, which holds the text to keep.
_INLINE_MARKUP = re.compile(
    r"""
      `+ ([^`]+) `+
    | !? \[ ([^\[\]]*) \] \( [^()]* \)
    | \*\* (?=\S) ([^*]+) \*\*
    | (?<![\w*]) \* (?=\w) ([^*]+) (?<=\w) \* (?![\w*])
    """,
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    r"""
      (?<=[。！？]) (?![”’）」)]) \s*
    | (?<=[.!?]) (?<!e\.g\.) (?<!i\.e\.) (?<!vs\.) (?<!\.\.\.) \s+ (?![a-z]+[ ,])
    """,
    re.VERBOSE,
)
# Emoji and other signs before a sentence's first word.
_DECORATION = re.compile(r"^[\s\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]+")


def outcome_of(replies: Iterable[str]) -> str:
    """Return how a conversation ended, or "" if no reply tells. `replies` are the assistant's, latest first."""
    for reply in islice(replies, _MAX_REPLIES):
        if statements := _summary_in(reply):
            return _line_from(statements)
    return ""


def _summary_in(reply: str) -> list[str]:
    """Return the first statements of the part of a reply that sums up."""
    summary: list[str] = []
    statements: list[str] = []
    for kind, line in _lines(reply):
        if kind == "code" and statements:
            statements[-1] = _with_full_stop(statements[-1])
        elif kind == "summary-label" and not _reports_work(statements):
            summary = _later_summary(summary, statements)
            statements = []
        is_announcing = kind == "paragraph" and sentence_kinds.may_announce(line)
        if len(statements) > _LEADING_STATEMENTS and not is_announcing:
            continue
        for sentence in _sentences(line):
            if is_announcing and sentence_kinds.is_announcement(sentence):
                summary = _later_summary(summary, statements)
                statements = []
            elif statement := sentence_kinds.statement_in(sentence):
                statements.append(statement)
    return _later_summary(summary, statements)


def _later_summary(earlier: list[str], later: list[str]) -> list[str]:
    """Return the later statements, unless they only add a little to a report of finished work."""
    if not later:
        return earlier
    is_afterword = len(later) < _FULL_SUMMARY and _reports_work(earlier) and not _reports_work(later)
    return earlier if is_afterword else later


def _reports_work(statements: list[str]) -> bool:
    return any(sentence_kinds.reports_work(statement) for statement in statements[:_LEADING_STATEMENTS])


def _line_from(statements: list[str]) -> str:
    leading = enumerate(statements[:_LEADING_STATEMENTS])
    first = next((position for position, statement in leading if sentence_kinds.reports_work(statement)), 0)
    line = statements[first]
    for following in statements[first + 1 : first + _MAX_JOINED]:
        if length_of(line) >= _SHORT_LENGTH and not line.endswith((":", "：")):
            break
        line = _joined(line, following)
    return _shortened(line.rstrip(":：;；,， "))


def _joined(first: str, second: str) -> str:
    if first.endswith(tuple("。！？：；")):
        return first + second
    if first.endswith(tuple(".!?:;")):
        return f"{first} {second}"
    return f"{first}; {second}" if first[-1].isascii() else f"{first}；{second}"


def _shortened(line: str) -> str:
    length = length_of(line)
    if length <= OUTCOME_LENGTH:
        return line
    cut = one_line(line, len(line) * OUTCOME_LENGTH // length)
    return re.sub(r"[ ,][A-Za-z]{1,15}…$", "…", cut)  # The last word may have been cut in two.


def _with_full_stop(statement: str) -> str:
    """End a lead-in, so that it is not joined to what comes after the code that it leads to."""
    if statement.endswith(":"):
        return statement[:-1] + "."
    if statement.endswith("："):
        return statement[:-1] + "。"
    return statement


def _lines(reply: str) -> Iterator[tuple[_LineKind, str]]:
    """Yield the lines of prose, and an empty text where code or a summary starts. Headings and tables are left out."""
    fence = ""
    for raw_line in _ending_of(reply).split("\n"):
        line = raw_line.strip()
        if not line:
            continue
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence = opening[1]
            yield "code", ""
        elif sentence_kinds.is_summary_label(line):
            yield "summary-label", ""
        elif marker := _LIST_MARKER.match(line):
            yield "list-item", line[marker.end() :]
        elif not _NOT_PROSE.match(line) and not raw_line.startswith(("    ", "\t")):
            yield "paragraph", line


def _ending_of(reply: str) -> str:
    """Return the reply, or the last lines of a very long one, which then start outside any code."""
    if len(reply) <= _MAX_REPLY_CHARS:
        return reply
    start = reply.find("\n", len(reply) - _MAX_REPLY_CHARS)
    if start < 0:
        return reply[:_MAX_REPLY_CHARS]
    is_in_code = (reply.count("\n```", 0, start) + reply.startswith("```")) % 2 == 1
    return "```" + reply[start:] if is_in_code else reply[start:]


def _sentences(line: str) -> list[str]:
    """Return the line's sentences as plain text."""
    plain = " ".join(_without_markup(line[:_MAX_LINE_CHARS]).split())
    return [_DECORATION.sub("", sentence) for sentence in _SENTENCE_END.split(plain) if sentence]


def _without_markup(text: str) -> str:
    def kept_text(match: re.Match[str]) -> str:
        kept = match[match.lastindex or 0]
        return kept if match[0].startswith("`") else _without_markup(kept)

    return _INLINE_MARKUP.sub(kept_text, text)
