"""Keeps the model and the latest matrices loaded between searches, and lets go of them when none has come for long."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.core.recall.meaning import model
from app.core.recall.meaning.encoder import Encoder, Vectors
from app.core.recall.meaning.matrix import Matrix
from app.core.store.cache import Cache
from app.core.system import platform

IDLE_SECONDS = 180.0
# A matrix serves one set of brains. The window and some MCP servers search several in turn.
MAX_MATRICES = 3


class LoadedModel:
    """An installed model, with the matrices that were last used. Threads can share it."""

    def __init__(self, folder: Path) -> None:
        self.identity = (folder, model.stamp(folder))
        self.encoder = Encoder(folder)
        self._general_mean: Vectors = np.load(folder / model.GENERAL_MEAN_FILE)
        self._lock = threading.Lock()
        # The most recently used is last.
        self._matrices: dict[frozenset[str], Matrix] = {}

    def matrix(self, cache: Cache, brain_ids: Sequence[str]) -> Matrix:
        """The matrix of these brains, as they are now."""
        key = frozenset(brain_ids)
        with self._lock:
            matrix = self._matrices.pop(key, None)
            if matrix:
                matrix = matrix.refreshed(cache, brain_ids)
            self._matrices[key] = matrix or Matrix.load(cache, brain_ids, self._general_mean)
            if len(self._matrices) > MAX_MATRICES:
                del self._matrices[next(iter(self._matrices))]
            return self._matrices[key]


_lock = threading.Lock()
_model: LoadedModel | None = None
_idle_timer: threading.Timer | None = None


def loaded_model(folder: Path) -> LoadedModel:
    """The model in `folder`, which is loaded unless it is already."""
    global _model, _idle_timer
    with _lock:
        if not _model or _model.identity != (folder, model.stamp(folder)):
            _model = LoadedModel(folder)
        if _idle_timer:
            _idle_timer.cancel()
        _idle_timer = threading.Timer(IDLE_SECONDS, let_go)
        _idle_timer.daemon = True
        _idle_timer.start()
        return _model


def let_go() -> None:
    """Free the model's memory. A search that is under way keeps what it needs."""
    global _model
    with _lock:
        _model = None
    platform.return_free_memory()
