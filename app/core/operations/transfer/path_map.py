"""Translates the paths in a backup to paths on this machine."""

from collections.abc import Mapping

from app.core.store.workspaces import canonical, typed_path
from app.core.system.paths import is_within, rebased


class PathMap:
    """Follows the folders that the person says have moved, and otherwise the home folder."""

    def __init__(self, moved: Mapping[str, str], old_home: str, new_home: str) -> None:
        self._moved = {old_folder: typed_path(new_folder) for old_folder, new_folder in moved.items()}
        self._old_home = old_home
        self._new_home = new_home

    def as_told(self, path: str) -> str | None:
        """Where the person says that a path is now, if they do."""
        for old_folder, new_folder in self._moved.items():
            if new_path := rebased(path, old_folder, new_folder):
                return canonical(new_path)
        return None

    def expected(self, path: str) -> str:
        """Where a path should be on this machine, whether or not anything is there yet."""
        if told_path := self.as_told(path):
            return told_path
        in_new_home = rebased(path, self._old_home, self._new_home)
        return canonical(in_new_home) if in_new_home else path

    def old_and_new(self, paths: list[str]) -> list[str]:
        """The paths, followed by where they should be on this machine."""
        return paths + [self.expected(path) for path in paths]

    def is_in_other_home(self, path: str) -> bool:
        """Whether a path lies in the backup's home folder and not in this one."""
        return is_within(path, self._old_home) and not is_within(path, self._new_home)
