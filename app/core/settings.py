"""The person's settings: `settings.json` in the config folder."""

import os
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from app.core.system.versioned import Versioned

# The sizes of models' context windows, in tokens.
DEFAULT_CONTEXT_WINDOW = 200_000
LARGE_CONTEXT_WINDOW = 1_000_000
Share = Annotated[float, Meta(ge=0, le=1)]


class TreeSettings(Struct, rename="camel", forbid_unknown_fields=True):
    """How the notes of the memory tree gain and lose confidence."""

    # The confidence of a new note.
    start: Share = 0.7
    # What a note gains when a search finds it, and when it is used.
    hit_boost: Share = 0.03
    use_boost: Share = 0.08
    # The confidence of a note that has just been confirmed.
    confirmed: Share = 0.95
    # The days that pass before an unused note starts to lose confidence.
    grace_days: Annotated[int, Meta(ge=0)] = 60
    # The confidence that a note of priority P1 or P2 loses on each day after those.
    decay_p1: Share = 0.004
    decay_p2: Share = 0.008
    # A note with less confidence than this is due to be archived.
    threshold: Share = 0.3


class Settings(Versioned, forbid_unknown_fields=True):
    """The content of `settings.json`."""

    format: int = 2
    # Whether the person has agreed to recording.
    recording: bool = False
    # For each host that the person was asked about, whether it is recorded. The default is the three hosts that the
    # first release recorded.
    hosts: dict[str, bool] = field(default_factory=lambda: {"dsh": True, "claude-code": True, "codex": True})
    language: Literal["auto", "zh", "en"] = "auto"
    theme: Literal["auto", "light", "dark"] = "auto"
    # More hosts' folders, each laid out like `~/.dsh`, `~/.claude` or `~/.codex`.
    log_folders: list[str] = []
    # Patterns of folders that are never recorded, with all that lies below them.
    exclude: list[str] = []
    # The paths of the workspaces that the person chose not to record.
    skipped: list[str] = []
    # If false, each brain is kept inside its workspace, from where it can end up in a zip, a package or a copy.
    brains_in_data_folder: bool = True
    # Whether a brain inside a workspace has a copy in the data folder.
    safety_copy: bool = True
    # The context window in tokens for each pattern of model names, for hosts that do not log it.
    context_windows: dict[str, Annotated[int, Meta(gt=0)]] = {}
    toast_checkpoints: bool = True
    toast_compactions: bool = True
    system_notifications: bool = False
    tree: TreeSettings = field(default_factory=TreeSettings)

    def exclusions_only(self) -> "Settings":
        """The default settings, with the folders that these settings leave out."""
        return Settings(exclude=self.exclude, skipped=self.skipped)

    def context_window(self, model: str, tokens: int, likely_window: int = 0) -> int:
        """The size of a model's context window.

        It is the one in the settings, the one that the host's parser expects, or a guess from the `tokens` in use.
        """
        for pattern, window in self.context_windows.items():
            if fnmatch(model, pattern):
                return window
        if likely_window:
            return likely_window
        # "[1m]" in a model's name stands for a window of a million tokens.
        if tokens > DEFAULT_CONTEXT_WINDOW or "[1m]" in model:
            return LARGE_CONTEXT_WINDOW
        return DEFAULT_CONTEXT_WINDOW


class Exclusions:
    """Tells which folders one version of the settings keeps out of recording."""

    def __init__(self, settings: Settings, home: Path) -> None:
        self.settings = settings
        self._home = PurePath(os.path.realpath(home))
        self._skipped = {os.path.normcase(path) for path in settings.skipped}
        self._patterns = [_normalized_pattern(typed, home) for typed in settings.exclude]
        self._answers: dict[str, bool] = {}

    def leaves_out(self, workspace_path: str, start_folder: str | None = None) -> bool:
        """Whether a workspace, or one session in it, must not be recorded.

        `start_folder` is where the session started, which may be an excluded or skipped folder inside the workspace.
        """
        if self.skips(workspace_path) or self.excludes(workspace_path):
            return True
        if start_folder is None or start_folder == workspace_path:
            return False
        return self.excludes(start_folder) or self._skips_between(workspace_path, start_folder)

    def skips(self, folder: str) -> bool:
        """Whether exactly this folder is listed as skipped."""
        return os.path.normcase(folder) in self._skipped

    def skips_above(self, folder: str) -> bool:
        """Whether a folder lies below a skipped one, other than the home folder."""
        return any(self.skips(str(parent)) for parent in PurePath(folder).parents if parent != self._home)

    def names(self, folder: str) -> bool:
        """Whether a folder is itself skipped or excluded, and does not merely lie below such a folder."""
        return self.skips(folder) or (self.excludes(folder) and not self.excludes(os.path.dirname(folder)))

    def named_folders(self) -> list[str]:
        """The skipped folders, and the patterns that may each be the path of a folder."""
        paths = [*self._skipped, *self._patterns]
        return [os.path.normpath(path) for path in paths if os.path.isabs(path)]

    def _skips_between(self, workspace_path: str, start_folder: str) -> bool:
        """Whether the start folder lies in a skipped folder inside the workspace."""
        if not self._skipped:
            return False
        start = PurePath(start_folder)
        return any(
            self.skips(str(folder)) and folder.is_relative_to(workspace_path) for folder in (start, *start.parents)
        )

    def excludes(self, folder: str) -> bool:
        """Whether a pattern matches the folder or any folder above it."""
        if folder not in self._answers:
            self._answers[folder] = any(_matches(pattern, folder) for pattern in self._patterns if pattern)
        return self._answers[folder]


def _normalized_pattern(typed: str, home: Path) -> str:
    """A pattern as the person typed it, in the form that `_matches` takes."""
    pattern = typed.strip().replace("\\", "/").removesuffix("/**").rstrip("/")
    if pattern.startswith("~"):
        return home.as_posix() + pattern[1:]
    if "/" in pattern and not PurePath(pattern).anchor:  # a relative path may start at any depth
        return f"*/{pattern.removeprefix('**/')}"
    return pattern


def _matches(pattern: str, folder: str) -> bool:
    """Whether the pattern matches the folder or one above it.

    A pattern with a slash is matched against whole paths, and one without against each folder's name.
    """
    path = PurePath(folder.replace("\\", "/"))
    for ancestor in (path, *path.parents):
        name = ancestor.as_posix() if "/" in pattern else ancestor.name
        if name == pattern or fnmatch(name, pattern):
            return True
    return False
