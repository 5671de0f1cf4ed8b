"""Finds the folders that stand for a workspace in one session's paths."""

import os
from pathlib import Path

from app.core.store.workspaces import Workspace, canonical
from app.core.system import git
from app.core.system.paths import is_within
from app.core.text.edit_paths import relative_edit_path


def workspace_roots(workspace: Workspace, cwd: str) -> list[str]:
    """Return the workspace's former paths and worktrees, and its path as a session that started in `cwd` wrote it."""
    roots = workspace.former_paths + git.worktrees(Path(workspace.path))
    if not cwd or "\0" in cwd:
        return roots
    known = [workspace.path, *roots]
    if any(is_within(cwd, root) for root in known):
        return roots
    # The session reached the workspace through a symlink, or ran in a worktree that is gone.
    real_cwd = canonical(cwd)
    for root in known:
        if is_within(real_cwd, root):
            subfolder = relative_edit_path(real_cwd, root)
            if real_cwd != root and cwd.replace(os.sep, "/").endswith(f"/{subfolder}"):
                return [*roots, cwd[: -len(subfolder)]]
            return [*roots, cwd] if real_cwd == root else roots
    return [*roots, _worktree_top(cwd, os.path.basename(workspace.path))]


def _worktree_top(cwd: str, name: str) -> str:
    """Return the nearest folder around `cwd` that has the workspace's name, as Codex's worktrees do, or else `cwd`."""
    start, found, _rest = f"{cwd}/".replace("\\", "/").rpartition(f"/{name}/")
    return start + found if found else cwd
