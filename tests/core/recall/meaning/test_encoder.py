"""The converted model agrees with the publisher's."""

import numpy as np
import pytest

from app.core.recall.meaning import model
from app.core.recall.meaning.encoder import Encoder

# The tokens are those of the publisher's tokenizer.json. The vectors' first values are from its unconverted weights.
REFERENCES = [
    (
        "This is an example sentence",
        [0, 3293, 83, 142, 27781, 149357, 2],
        [0.188, 0.174, 0.054, 0.291, 0.168, -0.047, 0.646, 0.160],
    ),
    (
        "把数据库的端口改成 5433",
        [0, 6, 2346, 143054, 43, 12752, 3524, 10623, 2803, 190, 150177, 2],
        [0.211, 0.007, -0.231, -0.160, -0.179, -0.283, -0.325, -0.265],
    ),
]


@pytest.fixture(scope="module")
def encoder(real_model):
    return Encoder(real_model)


@pytest.mark.parametrize(("text", "tokens", "first_values"), REFERENCES)
def test_tokens_and_vectors_are_the_publishers(encoder, text, tokens, first_values):
    assert encoder.tokens(text) == tokens
    assert encoder.encode([text])[0, : len(first_values)] == pytest.approx(first_values, abs=0.1)


def test_a_vector_does_not_depend_on_other_texts_or_on_threads(encoder, real_model):
    together = Encoder(real_model, threads=2).encode(["a beaver", "something much longer, " * 20])
    assert np.array_equal(together[0], encoder.encode(["a beaver"])[0])


@pytest.mark.parametrize("texts", [[], [""], ["word " * 5000], ["\ud800 \x00 🦫"]])
def test_any_text_has_a_vector(encoder, texts):
    vectors = encoder.encode(texts)
    assert vectors.shape == (len(texts), model.DIMENSIONS)
    assert vectors.dtype == np.float32
    assert np.isfinite(vectors).all()
