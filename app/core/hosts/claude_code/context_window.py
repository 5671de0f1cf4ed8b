"""Works out how many tokens a Claude Code session may use before it is compacted. Its logs do not say."""

import re
from functools import lru_cache

from msgspec import Struct

from app.core.hosts.claude_code.schema import release_of

# The windows that Claude Code gives a session by default, in tokens.
SMALL = 200_000
MEDIUM = 400_000
LARGE = 1_000_000
# Claude Code keeps the rest of a small window for the reply, and compacts before 85% of the whole is in use.
USABLE_OF_SMALL = 180_000
# From this version of a model on, it has a large window without being asked for one.
FIRST_LARGE_MODEL = (4, 7)
# From this version on, Claude Code gives those models their large window.
LARGE_SINCE = (2, 1, 117)
# From this version on, it gives them a medium one, to save cost.
MEDIUM_SINCE = (2, 1, 339)
# What follows a model's name when a large window is asked for.
LARGE_SUFFIX = "[1m]"
# A session that passes the size of its last compaction by this factor has been given a larger window.
OUTGROWN_FACTOR = 1.1
MODEL_VERSION = re.compile(
    r"""
    claude-[a-z]+ - (?P<major> \d{1,2} ) (?!\d)
    (?: [-.] (?P<minor> \d{1,2} ) (?!\d) )?     # a longer number is a date
    """,
    re.VERBOSE,
)


class ContextWindow(Struct, omit_defaults=True, gc=False):
    """What a session has shown of its window with its current model."""

    model: str = ""
    most_tokens: int = 0
    # The tokens in use at the last automatic compaction.
    compacted_at: int = 0

    def note_compaction(self, tokens: int) -> None:
        self.compacted_at = tokens

    def size(self, model: str, version: str, tokens: int) -> int:
        """Take note of a reply that used this many tokens, and return the window's likely size."""
        if model != self.model:
            if self.model:
                self.most_tokens = 0
                self.compacted_at = 0
            self.model = model
        if tokens > self.most_tokens:
            self.most_tokens = tokens
        if tokens > self.compacted_at * OUTGROWN_FACTOR:
            self.compacted_at = 0
        if self.compacted_at:
            return self.compacted_at
        size = _default_size(model, version)
        if self.most_tokens > size:
            return max(LARGE, self.most_tokens)
        return USABLE_OF_SMALL if size == SMALL else size


@lru_cache(maxsize=32)
def _default_size(model: str, version: str) -> int:
    """Return the window that this version of Claude Code gives the model by default.

    A log that lacks either the model or the version is taken to have the newest.
    """
    release = release_of(version) or MEDIUM_SINCE
    if (version and not model) or _model_version(model) >= FIRST_LARGE_MODEL:
        if release >= MEDIUM_SINCE:
            return MEDIUM
        if release >= LARGE_SINCE:
            return LARGE
    return LARGE if model.lower().endswith(LARGE_SUFFIX) else SMALL


def _model_version(model: str) -> tuple[int, int]:
    """Return the major and minor version in a Claude model's name, or (0, 0) for another maker's model."""
    match = MODEL_VERSION.search(model)
    return (int(match["major"]), int(match["minor"] or 0)) if match else (0, 0)
