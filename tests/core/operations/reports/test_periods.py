"""The days that people mean by a period."""

from datetime import date

import pytest

from app.core.errors import UserError
from app.core.operations.reports.periods import parse_period

WEDNESDAY = date(2027, 6, 16)


@pytest.mark.parametrize(
    ("wordings", "first", "last"),
    [
        (["day", "today", "今天", "日报"], "2027-06-16", "2027-06-16"),
        (["Yesterday", "昨天", "2027-06-15", "2027/6/15"], "2027-06-15", "2027-06-15"),
        (["week", "this week", "本周", "周报"], "2027-06-14", "2027-06-20"),
        (["last week", "last-week", "上周"], "2027-06-07", "2027-06-13"),
        (["month", "this month", "本月", "月报"], "2027-06-01", "2027-06-30"),
        (["last month", "上个月", "2027-05", "May", "5月"], "2027-05-01", "2027-05-31"),
    ],
)
def test_a_period_is_read_in_either_language(wordings, first, last):
    for wording in wordings:
        days = parse_period(wording, WEDNESDAY)
        assert (str(days.first), str(days.last)) == (first, last), wording


@pytest.mark.parametrize("text", ["", "soon", "2027-13", "2027-02-30", "webhook last week", "today and more"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(UserError, match="last week"):
        parse_period(text, WEDNESDAY)
