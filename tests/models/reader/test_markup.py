"""Cutting messages into chunks, and parsing their Markdown."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.models.reader.chunks import MAX_CHUNK_CHARS, text_chunks
from app.models.reader.markup import inline_markup, parse_lines, visible_spans, without_signs

MARKDOWN_TOKENS = [*"`*~[]()!| \n-#>a字", "**", "~~", "](a)"]
RANDOM_MARKDOWN = st.lists(st.sampled_from(MARKDOWN_TOKENS), max_size=30).map("".join)


def dialects_and_texts(text):
    return [(chunk.dialect, text[chunk.start : chunk.end]) for chunk in text_chunks(text, "markdown")]


def texts_of(text, spans):
    return [text[start:end] for start, end in spans]


def visible_text(text):
    """Return all that the reader would show of a Markdown text."""
    line_spans = []
    for chunk in text_chunks(text, "markdown"):
        for line in parse_lines(text, chunk):
            line_spans.extend(line.spans)
    pieces = []
    for span in line_spans:
        markups = inline_markup(text, span, "markdown")
        pieces.extend(texts_of(text, visible_spans(span, markups)))
    return "".join(pieces)


def test_fences_separate_code_from_prose():
    text = "a\n\n````md\n```\ninner\n```\n````\nb\r\n```\r\nopen"
    assert dialects_and_texts(text) == [
        ("markdown", "a"),
        ("code", "```\ninner\n```"),
        ("markdown", "b"),
        ("code", "open"),
    ]


@pytest.mark.parametrize("text", ["字" * 20_000, "word " * 4_000, "line\n" * 4_000])
def test_a_long_text_is_cut_and_nothing_is_lost(text):
    pieces = [piece for _dialect, piece in dialects_and_texts(text)]
    assert max(len(piece) for piece in pieces) <= MAX_CHUNK_CHARS
    assert "".join(pieces).replace("\n", "") == text.rstrip().replace("\n", "")


def test_lines_know_their_kind():
    text = "## Plan\n- one\n  2. two\n> said\n---\n| a | `b|c` |\n|---|:-:|\n#tag"
    (chunk,) = text_chunks(text, "markdown")
    lines = [(line.kind, line.bullet, texts_of(text, line.spans)) for line in parse_lines(text, chunk)]
    assert lines == [
        ("heading", "", ["Plan"]),
        ("item", "•", ["one"]),
        ("item", "2.", ["two"]),
        ("quote", "", ["said"]),
        ("rule", "", [""]),
        ("table_row", "", ["a", "`b|c`"]),
        ("text", "", ["#tag"]),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("改成**分块 `vae`**：*now* ~~not~~", "改成分块 vae：now not"),
        ("## Plan for C# in `a ## b`", "Plan for C# in a ## b"),
        ("![alt](file:///x.png)", "alt(file:///x.png)"),
        ("`**kept**` and ``a ` b``", "**kept** and a ` b"),
    ],
)
def test_markup_loses_its_signs(text, shown):
    preview, _marks = without_signs(text)
    assert preview == shown


@pytest.mark.parametrize("text", ["2**3 + 4**5", "f(*args, **kwargs)", "src/**/*.py or **/*.js", "table[i](x)"])
def test_text_that_only_looks_like_markup_is_unchanged(text):
    preview, _marks = without_signs(text)
    assert preview == text


def test_marks_move_with_the_text():
    preview, marks = without_signs("**a** `port`", marks=((7, 11),))
    assert preview == "a port"
    assert marks == ((2, 6),)


@settings(max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(RANDOM_MARKDOWN)
def test_no_word_is_lost_or_shown_twice(text):
    shown = visible_text(text)
    # The language name after a code fence is not shown.
    may_have_fence = "```" in text or "~~~" in text
    assert shown.count("字") == text.count("字") or may_have_fence
