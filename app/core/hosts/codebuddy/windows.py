"""The sizes of the context windows that CodeBuddy gives its models. Its logs do not say."""

from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import msgspec

from app.core.hosts.asking import objects_in, text_in
from app.core.hosts.dialogue import window_size
from app.core.system import files

# In tokens, by patterns of models' names. The first that fits counts. Other models have about 200,000.
BUILT_IN_WINDOWS = {
    "*-1m": 1_000_000,
    "claude-*-4.*": 176_000,
    "deepseek-v3*": 96_000,
    "deepseek-v4*": 1_000_000,
    "gemini-3.5*": 1_000_000,
    "gemini-*": 400_000,
    "glm-5.[23]*": 1_000_000,
    "gpt-5.[1-4]*": 272_000,
    "gpt-*": 1_000_000,
    "kimi-k2.[67]*": 256_000,
    "kimi-k2.8*": 1_000_000,
    "kimi-k3*": 1_000_000,
    "minimax-m3*": 512_000,
}


def context_window(models_path: str, model: str) -> int:
    """Return the likely size, or 0 if nothing is known. `models_path` is the file of the person's own models."""
    if window := _own_windows(models_path, files.stamp(models_path)).get(model):
        return window
    return next((window for pattern, window in BUILT_IN_WINDOWS.items() if fnmatchcase(model, pattern)), 0)


@lru_cache(maxsize=4)
def _own_windows(models_path: str, _stamp: str) -> dict[str, int]:
    """Return the window of each model that the person has defined. `_stamp` renews the cache when the file changes."""
    with suppress(OSError, ValueError, RecursionError):
        models = objects_in(msgspec.json.decode(Path(models_path).read_bytes()), "models")
        return {text_in(model, "id"): window_size(model.get("maxInputTokens")) for model in models}
    return {}
