"""Bringing the hosts' token counts to one convention."""

import pytest

from app.core.hosts.model_calls import count_in, tokens_with_cache, whole_output
from app.core.records import Tokens


@pytest.mark.parametrize("logged", [None, "12", -3, 1e300, 10**30, [1], {}])
def test_what_is_no_count_is_passed_over(logged):
    assert count_in({"input": logged, "prompt": 7}, "input", "prompt") == 7


def test_cached_tokens_are_taken_out_of_a_prompt_that_can_hold_them():
    assert tokens_with_cache(prompt=100, output=5, cache_read=60, cache_write=30) == Tokens(10, 5, 60, 30)
    assert tokens_with_cache(prompt=10, output=5, cache_read=60) == Tokens(10, 5, 60)


def test_counts_that_are_all_zero_are_unknown():
    assert tokens_with_cache(prompt=0, output=0, cache_read=0) is None


@pytest.mark.parametrize(("total", "expected"), [(150, 50), (170, 70), (0, 70)])
def test_reasoning_is_added_unless_the_total_shows_that_the_output_has_it(total, expected):
    assert whole_output(output=50, reasoning=20, prompt=100, total=total) == expected
