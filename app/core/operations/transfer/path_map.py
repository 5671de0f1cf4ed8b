"""Translates the paths in a backup to paths on this machine."""

import os
from collections.abc import Mapping

from app.core.store.workspaces import canonical, typed_path


class PathMap:
    """Follows the folders that the person says have moved, and otherwise the home folder."""

    def __init__(self, moved: Mapping[str, str], old_home: str, new_home: str) -> None:
        self._moved = {old_folder: typed_path(new_folder) for old_folder, new_folder in moved.items()}
        self._old_home = old_home
        self._new_home = new_home

    def as_told(self, path: str) -> str | None:
        """Where the person says that a path is now, if they do."""
        for old_folder, new_folder in self._moved.items():
            if new_path := _rebased(path, old_folder, new_folder):
                return new_path
        return None

    def expected(self, path: str) -> str:
        """Where a path should be on this machine, whether or not anything is there yet."""
        return self.as_told(path) or _rebased(path, self._old_home, self._new_home) or path

    def is_in_other_home(self, path: str) -> bool:
        """Whether a path lies in the backup's home folder and not in this one."""
        return _is_within(path, self._old_home) and not _is_within(path, self._new_home)


def _rebased(path: str, old_folder: str, new_folder: str) -> str | None:
    """Return where the path would be if `old_folder` moved to `new_folder`, or None if it is not in that folder."""
    if not _is_within(path, old_folder):
        return None
    depth = len(_path_parts(old_folder))
    relative_parts = _path_parts(path)[depth:]
    return canonical(os.path.join(new_folder, *relative_parts))


def _is_within(path: str, folder: str) -> bool:
    folder_parts = _path_parts(folder)
    return _path_parts(path)[: len(folder_parts)] == folder_parts


def _path_parts(path: str) -> list[str]:
    """Split at either kind of slash, because the backup may come from another system."""
    return path.replace("\\", "/").rstrip("/").split("/")
