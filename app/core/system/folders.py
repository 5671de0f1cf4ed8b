"""Where this user's settings, data and cache are, and where hosts keep their logs."""

import os
from pathlib import Path, PureWindowsPath
from typing import Self

import platformdirs
from msgspec import Struct

APP_NAME = "memory-calendar"
# The name of a brain's folder inside its workspace.
BRAIN_FOLDER = ".memory-calendar"
# The file in the config folder that holds the window's saved state.
VIEW_FILE = "view.json"


class Folders(Struct, frozen=True):
    """The folders of one user."""

    home: Path
    config: Path
    data: Path
    cache: Path
    # The environment variables, some of which say where hosts keep their folders.
    environment: dict[str, str]

    @classmethod
    def of_user(cls) -> Self:
        """The current user's folders, where the operating system puts them."""
        dirs = platformdirs.PlatformDirs(APP_NAME, appauthor=False)
        return cls(
            home=Path.home(),
            config=dirs.user_config_path,
            data=dirs.user_data_path,
            cache=dirs.user_cache_path,
            environment=dict(os.environ),
        )

    @classmethod
    def inside(cls, home: Path) -> Self:
        """Folders that are all inside `home`, whatever the environment says."""
        return cls(home=home, config=home / "config", data=home / "data", cache=home / "cache", environment={})

    @property
    def decisions(self) -> Path:
        """The folder of what was decided for good: routes, mutes, exclusions and tombstones."""
        return self.data / "decisions"

    @property
    def model(self) -> Path:
        """The folder of the model for search by meaning. It exists only while that is installed."""
        return self.data / "model"

    @property
    def log_file(self) -> Path:
        """The diagnostic log."""
        return self.data / "logs" / f"{APP_NAME}.log"

    def host_root(self, variable: str, default_name: str) -> Path:
        """A host's folder: the one that an environment variable names, or else `default_name` in the home folder."""
        chosen = self.environment.get(variable, "").strip()
        if chosen:
            return Path(chosen).expanduser().absolute()
        return self.home / default_name


def folder_name(path: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(path).name or path  # A Windows path splits at both kinds of slash.
