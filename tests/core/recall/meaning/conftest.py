import pytest

from app.core.recall.meaning.encoder import Encoder


@pytest.fixture
def encoded(monkeypatch):
    """Collects the texts that this process gives to the model."""
    texts = []
    encode = Encoder.encode

    def noting(encoder, new_texts):
        texts.extend(new_texts)
        return encode(encoder, new_texts)

    monkeypatch.setattr(Encoder, "encode", noting)
    return texts
