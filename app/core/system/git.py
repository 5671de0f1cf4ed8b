"""What git says about a folder."""

import os
from pathlib import Path


def repository_top(folder: Path, home: Path) -> Path | None:
    """The top folder of the checkout around `folder`, if there is one.

    The home folder never counts, because a dotfiles repository there would make all projects one workspace.
    """
    for parent in (folder, *folder.parents):
        if parent == home:
            return None
        if os.path.exists(parent / ".git"):
            return parent
    return None


def main_checkout(top: Path) -> Path:
    """For a worktree, the checkout that it belongs to; otherwise `top`."""
    git_file = top / ".git"
    try:
        # A worktree's `.git` is a file that names the folder `<main checkout>/.git/worktrees/<name>`.
        git_folder = _resolve(top, git_file.read_text("utf-8").removeprefix("gitdir:"))
        back_reference = _resolve(git_folder, (git_folder / "gitdir").read_text("utf-8"))
    except (OSError, ValueError):
        return top
    # Anyone can write a `.git` file, so the repository must name this worktree too.
    if back_reference != git_file:
        return top
    worktrees = git_folder.parent
    repository = worktrees.parent
    if worktrees.name == "worktrees" and repository.name == ".git":
        return repository.parent
    return top


def _resolve(base: Path, written_path: str) -> Path:
    """The real path for one that git wrote into a file, which may be relative to `base`."""
    return (base / written_path.strip()).resolve()


def tracked_files(folder: Path) -> set[str]:
    """The files below `folder` that git tracks, relative to it."""
    if not any(os.path.exists(parent / ".git") for parent in (folder, *folder.parents)):
        return set()
    import subprocess  # slow to import, and only needed inside a repository

    # A repository's own configuration must not start a program, and one that another user owns must still be listed.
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
    except OSError:  # The folder is missing, or git is not installed and so cannot have cloned it.
        return set()
    names = os.fsdecode(listing.stdout).split("\0")
    return {name for name in names if name}
