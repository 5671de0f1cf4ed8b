"""What Kimi Code keeps outside a log: the session's state, and the context windows of its models."""

import tomllib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core.hosts.asking import fields_in
from app.core.hosts.base import UnreadableLog
from app.core.hosts.dialogue import window_size
from app.core.hosts.reading.rewritten import read_json
from app.core.hosts.values import clamped_time, iso_time
from app.core.system import files

# The title of a session that has none yet.
NO_TITLE = "New Session"


class State(Struct, rename="camel"):
    id: str | None = None
    cwd: str | None = None
    work_dir: str | None = None
    created_at: float | str | None = None
    title: str | None = None
    title_kind: str | None = None
    is_custom_title: bool | None = None
    archived: bool | None = None

    def started(self) -> int:
        if not isinstance(self.created_at, str):
            return clamped_time(self.created_at or 0)
        with suppress(ValueError):
            return iso_time(self.created_at)
        return 0

    def own_title(self) -> str:
        """Return the title, or "" if it is the placeholder or only repeats the first prompt."""
        # Older versions have no `title_kind`.
        repeats_prompt = self.title_kind == "replaceable" if self.title_kind else self.is_custom_title is False
        if repeats_prompt or self.title == NO_TITLE:
            return ""
        return self.title or ""


_decode_state = msgspec.json.Decoder(State).decode


def read_state(path: str) -> State | None:
    """Return a session's state, or None if its file is missing or damaged."""
    with suppress(FileNotFoundError, UnreadableLog):
        return read_json(path, _decode_state)
    return None


def archived_sessions(root: Path) -> set[str]:
    states = {path.parent.name: read_state(str(path)) for path in root.glob("sessions/*/*/state.json")}
    return {session for session, state in states.items() if state and state.archived}


def context_window(config_path: str, model_alias: str) -> int:
    """Return the size that the configuration gives a model's context window, or 0 if it gives none."""
    return _context_windows(config_path, files.stamp(config_path)).get(model_alias, 0)


@lru_cache(maxsize=4)
def _context_windows(config_path: str, _stamp: str) -> dict[str, int]:
    """Return the window sizes by model alias. `_stamp` is only a cache key, so that a changed file is read again."""
    with suppress(OSError, ValueError, RecursionError):
        models = fields_in(tomllib.loads(Path(config_path).read_text("utf-8-sig")), "models")
        return {alias: window_size(fields_in(models, alias).get("max_context_size")) for alias in models}
    return {}
