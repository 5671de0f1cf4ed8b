"""Runs the installed model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from app.core.recall.meaning import model

Vectors = NDArray[np.float32]

# The model numbers its special tokens in its own way, and every other token one higher than SentencePiece does.
_START_TOKEN = 0
_END_TOKEN = 2
_UNKNOWN_TOKEN = 3
_ONLY_FATAL_ERRORS = 4


class Encoder:
    """Turns texts into vectors. It keeps no file open, so the model can be removed meanwhile, also on Windows."""

    def __init__(self, model_folder: Path, threads: int = 1) -> None:
        """`threads` is how many texts are encoded at a time."""
        self._table_file = model_folder / model.TOKEN_TABLE_FILE
        self._threads = threads
        # The tokenizer takes a third of a second to load, which a search can spend on other things.
        loader = ThreadPoolExecutor(1)
        tokenizer_data = (model_folder / model.TOKENIZER_FILE).read_bytes()
        self._tokenizer = loader.submit(SentencePieceProcessor, model_proto=tokenizer_data)
        loader.shutdown(wait=False)
        self._network = _load_network(model_folder / model.NETWORK_FILE)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text: the mean of its tokens' vectors.

        Each text is run alone. In a batch, 8-bit rounding would make its vector depend on the other texts.
        """
        table = np.load(self._table_file, mmap_mode="r")
        token_rows = [table[self.tokens(text)] for text in texts]
        if self._threads == 1:
            vectors = [self._run(rows) for rows in token_rows]
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                vectors = list(pool.map(self._run, token_rows))
        return np.array(vectors, np.float32).reshape(len(texts), model.DIMENSIONS)

    def tokens(self, text: str) -> list[int]:
        """The numbers of the tokens that the model reads of a text."""
        tokenizer = self._tokenizer.result()
        numbers = tokenizer.encode(text.encode(errors="replace"))[: model.MAX_TOKENS - 2]
        unknown = tokenizer.unk_id()
        tokens = [_UNKNOWN_TOKEN if number == unknown else number + 1 for number in numbers]
        return [_START_TOKEN, *tokens, _END_TOKEN]

    def _run(self, token_rows: NDArray[np.void]) -> Vectors:
        token_vectors = token_rows["values"] * token_rows["scale"][:, None]
        (states,) = self._network.run(None, {"tokens": token_vectors[None]})
        mean: Vectors = states[0].mean(axis=0)
        return mean


def unit_length(vectors: Vectors) -> Vectors:
    """The rows, each scaled to a length of one."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.finfo(np.float32).eps)
    return scaled


def _load_network(path: Path) -> Any:
    # Without this variable, which it reads when it is imported, ONNX Runtime reports its use over the network.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(_ONLY_FATAL_ERRORS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
