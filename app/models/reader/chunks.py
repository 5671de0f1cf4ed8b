"""Cuts a message into chunks of prose and code, so that the reader can lay out only the chunks in view."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from app.core.records import TextRange

# How text is formatted. In "plain" text, such as a prompt, only backticks and code fences have a meaning.
Dialect = Literal["markdown", "plain", "code"]

# A chunk ends at the first line break after the target length, and is never longer than the maximum.
TARGET_CHUNK_CHARS = 1500
MAX_CHUNK_CHARS = 4000

# A line that opens or closes a code block, such as "```python" or "~~~".
_FENCE = re.compile(r"^[ \t]{0,8}(?P<marker>`{3,}|~{3,})(?P<language>[^`\n]{0,80})$", re.MULTILINE)


class TextChunk(Struct, frozen=True, gc=False):
    """A range of a message that is laid out as a unit."""

    start: int
    end: int
    dialect: Dialect
    # The whole code block, or the whole prose between code blocks, that the chunk was cut from.
    section: TextRange

    @property
    def starts_section(self) -> bool:
        return self.start == self.section[0]

    @property
    def ends_section(self) -> bool:
        return self.end == self.section[1]


class _Section(NamedTuple):
    """A code block without its fences, or the prose between code blocks."""

    start: int
    end: int
    dialect: Dialect


def text_chunks(text: str, dialect: Dialect) -> list[TextChunk]:
    chunks: list[TextChunk] = []
    for section in _split_at_fences(text, dialect):
        chunks.extend(_cut_section(text, section))
    return chunks


def _split_at_fences(text: str, dialect: Dialect) -> Iterator[_Section]:
    # Most messages have no fence, and a substring test is much faster than the regular expression.
    may_have_fence = "```" in text or "~~~" in text
    if dialect == "code" or not may_have_fence:
        yield _Section(0, len(text), dialect)
        return

    start = 0
    open_marker = ""
    for fence in _FENCE.finditer(text):
        if not open_marker:
            yield _Section(start, fence.start(), dialect)
            open_marker = fence["marker"]
            start = fence.end()
        elif fence["marker"].startswith(open_marker) and not fence["language"].strip():
            yield _Section(start, fence.start(), "code")
            open_marker = ""
            start = fence.end()
    yield _Section(start, len(text), "code" if open_marker else dialect)


def _cut_section(text: str, section: _Section) -> Iterator[TextChunk]:
    """Yield a section's chunks, without its leading line breaks and its trailing whitespace."""
    content = text[section.start : section.end]
    start = section.end - len(content.lstrip("\r\n"))
    end = section.start + len(content.rstrip())
    trimmed_section = (start, end)
    while start < end:
        chunk_end = _find_chunk_end(text, start, end)
        yield TextChunk(start, chunk_end, section.dialect, trimmed_section)
        start = chunk_end
        if text.startswith("\n", start):
            start += 1


def _find_chunk_end(text: str, start: int, section_end: int) -> int:
    """Return where the chunk that begins at `start` ends: at a line break if possible, or else after a space."""
    earliest = start + TARGET_CHUNK_CHARS
    if section_end <= earliest:
        return section_end
    latest = min(section_end, start + MAX_CHUNK_CHARS)
    line_break = text.find("\n", earliest, latest)
    if line_break >= 0:
        return line_break
    if latest == section_end:
        return section_end
    last_space = text.rfind(" ", earliest, latest)
    if last_space >= 0:
        return last_space + 1
    return latest
