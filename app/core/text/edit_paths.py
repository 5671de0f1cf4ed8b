"""Makes the path of an edited file relative to its workspace. Paths may come from any system, and are only text."""

import posixpath
import re
from collections.abc import Sequence

_WINDOWS_PATH = re.compile(r"[A-Za-z]:(?:/|$)|//")
# Windows allows this in front of a long path.
_LONG_PATH_PREFIX = "//?/"
# The start of a path in a worktree that lies inside its repository, such as those that Claude Code makes.
_INNER_WORKTREE = re.compile(r"^(?:\.[\w-]+/worktrees|\.worktrees)/[^/]+/")


def relative_edit_path(path: str, workspace: str, other_roots: Sequence[str] = (), cwd: str = "") -> str:
    """Return the path with forward slashes: relative if it is in the workspace, and otherwise absolute.

    `other_roots` are folders that stand for the workspace, such as its worktrees and its former paths. A relative
    `path` starts from `cwd` or, without that, from the workspace.
    """
    path = _normalized(path)
    if cwd and not _is_absolute(path):
        path = _normalized(f"{_normalized(cwd)}/{path}")
    if not _is_absolute(path):
        return path
    candidates = [_below(path, _normalized(root)) for root in (workspace, *other_roots) if root]
    inside = [candidate for candidate in candidates if candidate]
    # One root may lie inside another, and the innermost counts.
    return _INNER_WORKTREE.sub("", min(inside, key=len)) if inside else path


def _normalized(path: str) -> str:
    if not path.startswith("/"):  # Elsewhere than on Windows, a backslash may be part of a name.
        path = path.replace("\\", "/")
    return posixpath.normpath(path.removeprefix(_LONG_PATH_PREFIX))


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~/")) or _WINDOWS_PATH.match(path) is not None


def _below(path: str, root: str) -> str:
    """Return the part of the path below the root, or "" if it lies elsewhere."""
    prefix = root.rstrip("/") + "/"
    start = path[: len(prefix)]
    is_below = start.lower() == prefix.lower() if _WINDOWS_PATH.match(root) else start == prefix
    return path[len(prefix) :] if is_below else ""
