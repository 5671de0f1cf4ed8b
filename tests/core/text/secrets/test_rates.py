"""On the invented, model-labelled texts, nearly every secret is caught and nearly every harmless text stays whole."""

import random
from pathlib import Path

from app.core.text.secrets.redact import redact, secret_ranges
from tests.core.text.secrets.invented import draw_example, leaks, read_templates

DRAWS_PER_TEMPLATE = 3


def examples(file_name):
    rng = random.Random(1)
    templates = read_templates(Path(__file__).with_name(file_name))
    return [draw_example(template, rng) for template in templates * DRAWS_PER_TEMPLATE]


def test_secrets_are_caught():
    drawn = examples("invented_secrets.txt")
    missed = [example.text for example in drawn if leaks(example, redact(example.text))]
    assert len(missed) <= 0.02 * len(drawn), missed


def test_harmless_texts_stay_whole():
    drawn = examples("invented_harmless.txt")
    changed = [example.text for example in drawn if redact(example.text) != example.text]
    assert len(changed) <= 0.005 * len(drawn), changed


def test_a_redacted_text_has_no_secrets_left():
    for example in examples("invented_secrets.txt"):
        assert secret_ranges(redact(example.text)) == [], example.text
