"""What git says about a folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

_ORIGIN_URL = r"""
    ^ \[remote [ ] "origin"\]  # the section
    [^\[]*?                    # its other settings
    ^ [ \t]* url [ \t]* = (?P<url>.*)
"""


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


def worktrees(top: Path) -> list[str]:
    """The folders of a repository's other worktrees."""
    folders = []
    for pointer in sorted((top / ".git/worktrees").glob("*/gitdir")):
        with suppress(OSError, ValueError):
            folder = _resolve(pointer.parent, pointer.read_text("utf-8")).parent
            if main_checkout(folder) == top:
                folders.append(str(folder))
    return folders


def origin_url(top: Path) -> str:
    """The address of the remote "origin", or "" if there is none."""
    try:
        config = (top / ".git/config").read_text("utf-8", errors="replace")
    except OSError:
        return ""
    match = re.search(_ORIGIN_URL, config, re.VERBOSE | re.MULTILINE)
    return match["url"].strip() if match else ""


def reflog(top: Path) -> list[bytes]:
    """The lines that record what this checkout has had checked out, oldest first. A clone starts its own."""
    try:
        return (top / ".git/logs/HEAD").read_bytes().splitlines()
    except OSError:
        return []


def has_any_commit(top: Path, commits: list[str]) -> bool:
    """Whether the repository holds one of the commits. True if git is not installed."""
    answers = _run_git(top, ["cat-file", "--batch-check"], "\n".join(commits).encode())
    return answers is None or b" commit " in answers


def tracked_files(folder: Path) -> set[str]:
    """The files below `folder` that git tracks, relative to it."""
    if not any(os.path.exists(parent / ".git") for parent in (folder, *folder.parents)):
        return set()
    # There is no listing if the folder is missing, or if git is not installed and so cannot have cloned it.
    listing = _run_git(folder, ["ls-files", "-z"]) or b""
    return {name for name in os.fsdecode(listing).split("\0") if name}


def _run_git(folder: Path, arguments: list[str], stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it cannot be started."""
    import subprocess  # slow to import, and rarely needed

    # A repository's own configuration must not start a program or a download, and one that another user owns must
    # still be read.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*", *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_ALLOW_PROTOCOL"] = "none"
    try:
        finished = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return None
    return finished.stdout
