"""Compares and translates paths, which may come from any operating system. Nothing here looks at the disk."""

import os


def rebased(path: str, old_folder: str, new_folder: str) -> str | None:
    """Where a path would be if `old_folder` moved to `new_folder`, or None if it is not in that folder."""
    if not is_within(path, old_folder):
        return None
    depth = len(_path_parts(old_folder))
    return os.path.join(new_folder, *_path_parts(path)[depth:])


def is_within(path: str, folder: str) -> bool:
    """Whether a path is the folder's, or lies below it."""
    folder_parts = _path_parts(folder)
    return _path_parts(path)[: len(folder_parts)] == folder_parts


def _path_parts(path: str) -> list[str]:
    """Split at either kind of slash, because the path may come from another system."""
    return path.replace("\\", "/").rstrip("/").split("/")
