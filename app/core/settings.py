"""The person's settings: `settings.json` in the config folder."""

from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from app.core.system.json_file import Versioned

DEFAULT_CONTEXT_WINDOW = 200_000
LARGE_CONTEXT_WINDOW = 1_000_000
Share = Annotated[float, Meta(ge=0, le=1)]


class TreeSettings(Struct, rename="camel", forbid_unknown_fields=True):
    start: Share = 0.7
    hit_boost: Share = 0.03
    use_boost: Share = 0.08
    confirmed: Share = 0.95
    grace_days: Annotated[int, Meta(ge=0)] = 60
    decay_p1: Share = 0.004
    decay_p2: Share = 0.008
    threshold: Share = 0.3


class Settings(Versioned, forbid_unknown_fields=True):
    recording: bool = False
    """The person has agreed to it."""
    language: Literal["auto", "zh", "en"] = "auto"
    theme: Literal["auto", "light", "dark"] = "auto"
    log_folders: list[str] = []
    """More hosts' folders, each laid out like `~/.dsh`, `~/.claude` or `~/.codex`."""
    exclude: list[str] = []
    """Patterns of folders that are never recorded, with all that lies below them."""
    skipped: list[str] = []
    """Workspaces that were unticked."""
    brains_in_data_folder: bool = False
    safety_copy: bool = True
    context_windows: dict[str, Annotated[int, Meta(gt=0)]] = {}
    """Tokens by model pattern, for hosts that do not log the window."""
    toast_checkpoints: bool = True
    toast_compactions: bool = True
    system_notifications: bool = False
    tree: TreeSettings = field(default_factory=TreeSettings)

    def leaves_out(self, workspace: str, home: Path) -> bool:
        return workspace in self.skipped or self.excludes(workspace, home)

    def excludes(self, folder: str, home: Path) -> bool:
        """A pattern with a slash is matched against whole paths, one without against each folder's name."""
        for typed in self.exclude:
            pattern = typed.strip().replace("\\", "/").removesuffix("/**").rstrip("/")
            if pattern.startswith("~"):
                pattern = home.as_posix() + pattern[1:]
            elif "/" in pattern and not PurePath(pattern).anchor:
                pattern = f"*/{pattern.removeprefix('**/')}"
            path = PurePath(folder.replace("\\", "/"))
            names = (p.as_posix() if "/" in pattern else p.name for p in (path, *path.parents))
            if pattern and any(name == pattern or fnmatch(name, pattern) for name in names):
                return True
        return False

    def context_window(self, model: str, tokens: int) -> int:
        for pattern, window in self.context_windows.items():
            if fnmatch(model, pattern):
                return window
        return LARGE_CONTEXT_WINDOW if tokens > DEFAULT_CONTEXT_WINDOW or "[1m]" in model else DEFAULT_CONTEXT_WINDOW
