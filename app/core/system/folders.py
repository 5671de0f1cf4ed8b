"""Where this user's settings, data and cache are, and where hosts keep their logs."""

import os
from pathlib import Path, PureWindowsPath
from typing import Self

import platformdirs
from msgspec import Struct

APP_NAME = "memory-calendar"
# The name of a brain's folder inside its workspace.
BRAIN_FOLDER = ".memory-calendar"


class Folders(Struct, frozen=True):
    home: Path
    config: Path
    data: Path
    cache: Path
    environment: dict[str, str]
    """The variables that move hosts' folders."""

    @classmethod
    def of_user(cls) -> Self:
        dirs = platformdirs.PlatformDirs(APP_NAME, appauthor=False)
        return cls(Path.home(), dirs.user_config_path, dirs.user_data_path, dirs.user_cache_path, dict(os.environ))

    @classmethod
    def inside(cls, home: Path) -> Self:
        """Everything under `home`, whatever the environment says."""
        return cls(home, home / "config", home / "data", home / "cache", {})

    @property
    def log_file(self) -> Path:
        """The diagnostic log."""
        return self.data / "logs" / f"{APP_NAME}.log"

    def host_root(self, variable: str, default_name: str) -> Path:
        chosen = self.environment.get(variable, "").strip()
        return Path(chosen).expanduser().absolute() if chosen else self.home / default_name


def folder_name(path: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(path).name or path  # this flavour splits at both kinds of slash
