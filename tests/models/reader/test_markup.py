import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.models.reader.markup import LONGEST_SLAB, inline_markup, lines, shown_spans, text_chunks, without_signs


def pieces(text):
    return [(slab.dialect, text[slab.start : slab.end]) for slab in text_chunks(text, "markdown")]


def test_fences_part_code_from_prose():
    text = "a\n\n````md\n```\ninner\n```\n````\nb\r\n```\r\nopen"
    assert pieces(text) == [("markdown", "a"), ("code", "```\ninner\n```"), ("markdown", "b"), ("code", "open")]


@pytest.mark.parametrize("text", ["字" * 20_000, "word " * 4_000, "line\n" * 4_000])
def test_a_long_text_is_cut_and_nothing_is_lost(text):
    cut = [piece for _dialect, piece in pieces(text)]
    assert max(map(len, cut)) <= LONGEST_SLAB
    assert "".join(cut).replace("\n", "") == text.rstrip().replace("\n", "")


def test_lines_know_their_kind():
    text = "## Plan\n- one\n  2. two\n> said\n---\n| a | `b|c` |\n|---|:-:|\n#tag"
    (slab,) = text_chunks(text, "markdown")
    assert [(line.kind, line.bullet, [text[a:b] for a, b in line.spans]) for line in lines(text, slab)] == [
        ("heading", "", ["Plan"]),
        ("item", "•", ["one"]),
        ("item", "2.", ["two"]),
        ("quote", "", ["said"]),
        ("rule", "", [""]),
        ("cells", "", ["a", "`b|c`"]),
        ("text", "", ["#tag"]),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("改成**分块 `vae`**：*now* ~~not~~", "改成分块 vae：now not"),
        ("## Plan for C# in `a ## b`", "Plan for C# in a ## b"),
        ("![alt](file:///x.png)", "alt(file:///x.png)"),
        ("`**kept**` and ``a ` b``", "**kept** and a ` b"),
        *((same, same) for same in ("2**3 + 4**5", "f(*args, **kwargs)", "src/**/*.py or **/*.js", "table[i](x)")),
    ],
)
def test_only_real_markup_loses_its_signs(text, shown):
    assert without_signs(text)[0] == shown


def test_marks_move_with_the_text():
    assert without_signs("**a** `port`", ((7, 11),)) == ("a port", ((2, 6),))


@settings(max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*"`*~[]()!| \n-#>a字", "**", "~~", "](a)"]), max_size=30).map("".join))
def test_no_word_is_lost_or_shown_twice(text):
    spans = [span for slab in text_chunks(text, "markdown") for line in lines(text, slab) for span in line.spans]
    kept = (piece for span in spans for piece in shown_spans(span, inline_markup(text, *span, "markdown")))
    shown = "".join(text[start:end] for start, end in kept)
    assert shown.count("字") == text.count("字") or "```" in text or "~~~" in text
