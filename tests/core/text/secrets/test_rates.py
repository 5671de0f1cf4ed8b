"""On the invented, model-labelled texts, nearly every secret is caught and nearly every harmless text stays whole."""

import pytest

from app.core.text.secrets.redact import redact, secret_ranges
from tests.core.text.secrets.invented import SETS, examples, leaks

DRAWS_PER_TEMPLATE = 3

pytestmark = pytest.mark.parametrize("set_name", SETS)


def test_secrets_are_caught(set_name):
    drawn = examples(f"{set_name}_secrets.txt", DRAWS_PER_TEMPLATE)
    missed = [example.text for example in drawn if leaks(example, redact(example.text))]
    assert len(missed) <= 0.02 * len(drawn), missed


def test_harmless_texts_stay_whole(set_name):
    drawn = examples(f"{set_name}_harmless.txt", DRAWS_PER_TEMPLATE)
    changed = [example.text for example in drawn if redact(example.text) != example.text]
    assert len(changed) <= 0.005 * len(drawn), changed


def test_a_redacted_text_has_no_secrets_left(set_name):
    for example in examples(f"{set_name}_secrets.txt", DRAWS_PER_TEMPLATE):
        assert secret_ranges(redact(example.text)) == [], example.text
