"""Where a typed phrase is found in a text, and how a redacted text lines up with its original."""

import time
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.core.text.hidden import MASK, align, masked
from app.core.text.phrase import Phrase, folded

MARK = "[REDACTED:secret]"
LETTERS = "abAB éÉßﬁİｱ张張强한が\n"
NOISE = LETTERS + f"\u0301\u200b\u00ad\ufe0f\u3000\ud800…,.{MASK}"
PIECES = st.lists(st.sampled_from([*NOISE, MARK]), max_size=30).map("".join)
TYPED = st.text(LETTERS, min_size=1, max_size=8).filter(str.strip)
RESPELLINGS = [
    str.upper,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: unicodedata.normalize("NFKC", text),
    lambda text: text.replace(" ", "\r\n\t"),
    lambda text: text.replace("张", "張"),
    "\u200b".join,
]
repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@repeatable
@given(typed=PIECES | st.text(), text=PIECES | st.text(), guess=st.booleans(), may_be_cut=st.booleans())
def test_ranges_are_in_order_apart_and_inside_the_text(typed, text, guess, may_be_cut):
    position = 0
    for start, end in Phrase(typed[:6]).ranges_in(text, guess=guess, may_be_cut=may_be_cut):
        assert position <= start < end <= len(text)
        position = end


@repeatable
@given(typed=TYPED, before=PIECES, after=PIECES, respell=st.sampled_from(RESPELLINGS))
def test_a_phrase_is_found_in_any_spelling_and_is_gone_once_masked(typed, before, after, respell):
    phrase = Phrase(typed)
    text = f"{before}|{respell(typed)}|{after}"
    ranges = phrase.ranges_in(text)
    remaining = masked(text, ranges)
    assert not folded(remaining[len(before) + 1 : -len(after) - 1]).replace(MASK, "").strip()
    assert not phrase.is_in(remaining)
    for start, end in ranges:
        assert phrase.is_in(text[start:end])


@repeatable
@given(before=PIECES, after=PIECES, start=st.integers(0, 8), length=st.integers(1, 9))
def test_what_a_mask_has_left_of_a_phrase_is_found(before, after, start, length):
    typed = "Quokka de 袋鼠 Wombat"
    text = f"{before}|{masked(typed, [(start, start + length)])}|{after}"
    remaining = masked(text, Phrase(typed).ranges_in(text, guess=True))
    assert f"|{MASK * len(typed)}|" in remaining


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("하", "한"),
        ("か", "が"),
        ("no table", "notable"),
        ("theodore", "the ██████"),
        ("the quokka", "the ███"),
        ("quokka", f"██████ {MARK}"),
        ("token rotation is overdue", f"token {MARK}"),
    ],
)
def test_other_words_are_not_found(typed, text):
    assert Phrase(typed).ranges_in(text, guess=True) == []


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("a " * 200 + "b", "a█a█a█ " * 10_000),
        ("a" * 500 + "b", "a█" * 30_000),
        ("one two three four", "█" * 200_000),
        ("one two three four", MARK * 20_000),
        ("one two", "[REDACTED:" + "a" * 200_000),
        ("张 伟", "张" + " " * 200_000),
        ("a" * 5000 + "b", "a" * 50_000 + "█…"),
        ("é", "é" * 100_000),
    ],
    ids=range(8),
)
def test_hostile_text_takes_little_time(typed, text):
    started = time.process_time()
    Phrase(typed).ranges_in(text, guess=True, may_be_cut=True)
    assert time.process_time() - started < 3


@repeatable
@given(parts=st.lists(st.text("ab ", min_size=1, max_size=4), min_size=1, max_size=7), data=st.data())
def test_a_range_of_the_original_is_never_narrowed_in_the_redacted_text(parts, data):
    """Every second part is a secret."""
    original = "".join(parts)
    start = data.draw(st.integers(0, len(original) - 1))
    end = data.draw(st.integers(start + 1, len(original)))
    text = ""
    offset = 0
    must_mask = []
    for number, part in enumerate(parts):
        if number % 2 == 0:
            must_mask += [len(text) + index for index in range(len(part)) if start <= offset + index < end]
        text += MARK if number % 2 else part
        offset += len(part)
    text_start, text_end = align(text, original).range_in_text(start, end)
    assert all(text_start <= position < text_end for position in must_mask)
