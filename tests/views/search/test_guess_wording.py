"""Tests of the texts that say how near a guess comes."""

from datetime import UTC, datetime

import pytest

from app.core.results import Guess, SearchResult
from app.views.search.guess_wording import explain_guesses, has_and_lacks


def guess(has="", lacks=""):
    time = datetime(2026, 3, 10, tzinfo=UTC)
    return Guess(kind="pack", brain="", time=time, title="", snippet="", has=has.split(), lacks=lacks.split())


@pytest.mark.parametrize(
    ("words", "lacks", "expected"),
    [
        ("port", "port", "None has “port”."),
        ("port redis", "port", "None has “port” and “redis” together."),
        ("a b c d e", "a", "None has all of your words together."),
        ("port redis", "", "None is a sure match."),
    ],
)
def test_the_explanation_claims_only_what_is_true(words, lacks, expected):
    result = SearchResult(found=False, intensity=3, words=words.split(), nearest=[guess(lacks=lacks)])
    assert explain_guesses(result) == f"{expected} These come nearest."


@pytest.mark.parametrize(
    ("max_chars", "expected"),
    [
        (99, "has: alpha, bravo, charlie · lacks: delta, foxtrot"),
        (45, "has: alpha, bravo +1 · lacks: delta, foxtrot"),
        (5, "has: alpha +2 · lacks: delta +1"),
    ],
)
def test_words_that_do_not_fit_are_counted_and_both_sides_stay(max_chars, expected):
    many_words = guess(has="alpha bravo charlie", lacks="delta foxtrot")
    assert has_and_lacks(many_words, fits=lambda text: len(text) <= max_chars) == expected


def test_an_empty_side_is_left_out_and_a_long_word_is_cut():
    assert has_and_lacks(guess(lacks="x" * 100)) == "lacks: " + "x" * 23 + "…"


def test_the_words_of_a_pasted_text_are_mostly_counted():
    assert has_and_lacks(guess(lacks="word " * 500)).endswith("word +488")
