"""Naming hosts in a sentence."""

import pytest

from app.core.hosts import HOSTS
from app.core.operations.host_names import any_host, name_hosts


@pytest.mark.parametrize(
    ("ids", "phrase"),
    [
        (["pi"], "Pi"),
        (["pi", "codex"], "Pi and Codex"),
        (["pi", "codex", "dsh", "cline"], "Pi, Codex, DSH and Cline"),
        (["pi", "codex", "dsh", "cline", "cursor"], "Pi, Codex, DSH and 2 other hosts"),
    ],
)
def test_a_long_list_is_shortened(ids, phrase):
    assert name_hosts(ids) == phrase


def test_any_host_counts_the_rest():
    assert any_host() == f"DSH, Claude Code, Codex or {len(HOSTS) - 3} other hosts"
