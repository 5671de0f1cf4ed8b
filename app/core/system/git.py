"""What git says about a folder."""

import os
from pathlib import Path


def repository_top(folder: Path, home: Path) -> Path | None:
    """The checkout around `folder`. The home folder never counts: dotfiles repositories would swallow everything."""
    for parent in (folder, *folder.parents):
        if parent == home:
            return None
        if os.path.exists(parent / ".git"):
            return parent
    return None


def main_checkout(top: Path) -> Path:
    """For a worktree, the checkout that it belongs to; otherwise `top`."""
    try:
        own = (top / (top / ".git").read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
        # Anyone can write a .git file, so the repository must name this worktree too.
        named = (own / (own / "gitdir").read_text("utf-8").strip()).resolve()
    except (OSError, ValueError):
        return top
    is_worktree = named == top / ".git" and own.parent.name == "worktrees" and own.parent.parent.name == ".git"
    return own.parents[2] if is_worktree else top


def tracked_files(folder: Path) -> set[str]:
    """The files below `folder` that git tracks, relative to it."""
    if not any(os.path.exists(parent / ".git") for parent in (folder, *folder.parents)):
        return set()
    import subprocess

    command = ["git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*", "ls-files", "-z"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        listing = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:  # no such folder, or no git to have cloned it with
        return set()
    return set(filter(None, os.fsdecode(listing.stdout).split("\0")))
