"""What identifies a folder apart from its path. Nothing is written into the folder for this."""

import hashlib
import math
import os
import re
import stat
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from app.core.errors import is_text
from app.core.system import files, git
from app.core.system.birth_time import birth_time_ns

# How many worktrees are remembered for one repository, counting from the newest.
MAX_WORKTREES = 200
# At most this many of a missing folder's siblings are searched for it.
MAX_SIBLINGS = 2000
# A line of the reflog starts with the commit before and the commit after.
_REFLOG_COMMIT = rb"[0-9a-f]+ ([0-9a-f]+) "
# Its time, in whole seconds, follows the e-mail address.
_REFLOG_SECONDS = rb"> (\d{1,12}) [-+]\d{4}"
# Inside another folder, a missing one is looked for among this many folders a level, down to this depth.
MAX_SEARCHED_FOLDERS = 2000
MAX_SEARCH_DEPTH = 3

_NS_PER_SECOND = 10**9


class RepositoryMark(Struct, omit_defaults=True):
    """What identifies the git repository in a folder."""

    # A stamp of files in `.git`. The other fields are read again only when it changes.
    stamp: str
    # The first and the latest commit that were checked out. A fresh clone is likely to hold one of them.
    commits: list[str] = []
    # A digest of the remote's address, which itself may hold a password.
    origin: str = ""
    # A digest of the first line of the reflog. A moved or copied checkout keeps it, and a clone does not.
    checkout: str = ""
    # A digest of the last line of the reflog. A moved checkout has that line, and a copy of an earlier state has not.
    latest: str = ""
    # Whether the whole reflog is older than the folder, as in a copy of a template in which nothing was committed.
    inherited: bool = False
    # The folders of its worktrees, including removed ones, whose sessions' logs may be seen only later.
    worktrees: list[str] = []

    @property
    def is_blank(self) -> bool:
        """Whether nothing tells this repository from any other yet."""
        return not self.commits and not self.origin


class FolderMark(Struct, omit_defaults=True):
    """What identifies a folder."""

    # "<inode>:<birth time in ns>". Empty on a file system without birth times, because inodes are reused.
    identity: str = ""
    repository: RepositoryMark | None = None

    @property
    def born_ns(self) -> int:
        return int(self.identity.partition(":")[2] or 0)

    @property
    def worktrees(self) -> list[str]:
        return self.repository.worktrees if self.repository else []


def identity_of(path: str) -> str | None:
    """See `FolderMark.identity`. None if there is no folder at the path."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISDIR(status.st_mode) or not os.path.isabs(path):
        return None
    born = birth_time_ns(path, status)
    return f"{status.st_ino}:{born}" if born else ""


def arrival_ns(path: str) -> int:
    """The latest time at which a folder can have been moved to this path. A move changes both it and its parent."""
    try:
        times = [os.stat(os.path.dirname(path)).st_mtime_ns]
        if sys.platform != "win32":  # There, `st_ctime` is the birth time.
            times.append(os.stat(path).st_ctime_ns)
    except (OSError, ValueError):
        return 0
    return min(times)


def mark_of(path: str, earlier: FolderMark | None = None) -> FolderMark | None:
    """The mark of the folder at the path, if there is one. It is `earlier` itself if nothing has changed."""
    identity = identity_of(path)
    if identity is None:
        return None
    stamp = _repository_stamp(path)
    earlier_stamp = earlier.repository.stamp if earlier and earlier.repository else ""
    if earlier and earlier.identity == identity and earlier_stamp == stamp:
        return earlier
    mark = FolderMark(identity)
    if stamp:
        mark.repository = _repository_mark(Path(path), stamp, mark.born_ns)
    return mark


def portable(mark: FolderMark | None) -> FolderMark | None:
    """The mark without the folder's identity. On another machine, only the repository can be compared."""
    return FolderMark(repository=mark.repository) if mark else None


def with_earlier_knowledge(mark: FolderMark, earlier: FolderMark | None) -> FolderMark:
    """Add to a folder's new mark the worktrees that its earlier one lists, and whose history that had."""
    if mark.repository and earlier:
        worktrees = dict.fromkeys(earlier.worktrees + mark.worktrees)
        mark.repository.worktrees = list(worktrees)[-MAX_WORKTREES:]
        if earlier.repository and earlier.repository.latest == mark.repository.latest:
            mark.repository.inherited = earlier.repository.inherited
    return mark


def is_same_project(old: FolderMark, new: FolderMark, path: str) -> bool:
    """Whether the folder now at `path`, with the mark `new`, is the project that was there with the mark `old`."""
    can_compare_folders = bool(old.identity and new.identity)
    is_same_folder = can_compare_folders and old.identity == new.identity
    if old.repository and new.repository and not old.repository.is_blank:
        # A history that starts anew in the same folder is another project only if it comes from another remote.
        has_two_remotes = old.repository.origin and new.repository.origin
        return (is_same_folder and not has_two_remotes) or is_same_repository(old, new, path)
    if old.repository or new.repository:
        return is_same_folder or not can_compare_folders
    # Two plain folders cannot be told apart, and one that is put back from a backup must keep its memory.
    return True


def is_same_repository(old: FolderMark, new: FolderMark, path: str) -> bool:
    """Whether the repository at `path`, with the mark `new`, shares its remote or its history with `old`."""
    if not old.repository or not new.repository:
        return False
    if old.repository.origin and old.repository.origin == new.repository.origin:
        return True
    return bool(old.repository.commits) and git.has_any_commit(Path(path), old.repository.commits)


def is_still_at(path: str, mark: FolderMark | None) -> bool:
    """Whether the folder with this mark, or a clone of its repository, is at the path."""
    present = mark_of(path, mark)
    if not mark or not present:
        return False
    is_same_folder = bool(mark.identity) and mark.identity == present.identity
    return is_same_folder or is_same_repository(mark, present, path)


def is_same_checkout(old: FolderMark, new: FolderMark) -> bool:
    """Whether one repository is the other, moved to another disk or copied."""
    if not old.repository or not new.repository:
        return False
    return bool(old.repository.checkout) and old.repository.checkout == new.repository.checkout


def has_own_history_of(old: FolderMark, path: str) -> bool:
    """Whether the checkout at `path` has the latest that happened in `old`, and no template can have given it that."""
    if not old.repository or old.repository.inherited:
        return False
    latest = old.repository.latest
    return not latest or any(_digest(line) == latest for line in reversed(git.reflog(Path(path))))


def is_gone(path: str, mark: FolderMark) -> bool:
    """Whether the project with this mark is neither at its path nor beside it."""
    present = mark_of(path, mark)
    is_at_path = present is not None and (present is mark or is_same_project(mark, present, path))
    return not is_at_path and not find_nearby(path, mark)


def siblings(path: str) -> list[str]:
    """The paths of the entries beside `path`, among which a renamed folder is looked for."""
    parent = os.path.dirname(path)
    try:
        names = os.listdir(parent)[:MAX_SIBLINGS]
    except (OSError, ValueError):
        return []
    paths = [os.path.join(parent, name) for name in names if is_text(name)]
    return [sibling for sibling in paths if sibling != path and not os.path.islink(sibling)]


def find_nearby(path: str, mark: FolderMark) -> str | None:
    """The path beside `path` at which the folder with this mark is now, if any."""
    if not mark.identity:
        return None
    return next((sibling for sibling in siblings(path) if identity_of(sibling) == mark.identity), None)


def find_inside(folder: str, mark: FolderMark) -> str | None:
    """The path, at `folder` or a few levels below it, at which the folder with this mark is now, if any."""
    level = [folder] if mark.identity else []
    for _depth in range(MAX_SEARCH_DEPTH + 1):
        for path in level:
            if identity_of(path) == mark.identity:
                return path
        below = (subfolder for path in level for subfolder in _subfolders(path))
        level = list(islice(below, MAX_SEARCHED_FOLDERS))
    return None


def _subfolders(path: str) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return [entry.path for entry in entries if is_text(entry.name) and entry.is_dir(follow_symlinks=False)]
    except (OSError, ValueError):
        return []


def _repository_stamp(path: str) -> str:
    """A stamp of the repository's configuration, its reflog and its list of worktrees.

    It is empty unless the folder is a repository's main checkout.
    """
    try:
        config = files.stamp(f"{path}/.git/config")
        if not config:
            return ""
        reflog = files.stamp(f"{path}/.git/logs/HEAD")
        return f"{config}/{reflog}/{files.stamp(f'{path}/.git/worktrees')}"
    except OSError:
        return ""


def _repository_mark(top: Path, stamp: str, born_ns: int) -> RepositoryMark:
    mark = RepositoryMark(stamp, worktrees=git.worktrees(top))
    if url := git.origin_url(top):
        mark.origin = _digest(_repository_name(url).encode())
    if reflog := git.reflog(top):
        mark.checkout = _digest(reflog[0])
        mark.latest = _digest(reflog[-1])
        mark.inherited = _last_written_ns(top, reflog[-1]) < born_ns
        for line in dict.fromkeys([reflog[0], reflog[-1]]):
            if match := re.match(_REFLOG_COMMIT, line):
                mark.commits.append(match[1].decode())
    return mark


def _last_written_ns(top: Path, last_line: bytes) -> float:
    """The latest time at which git can have written to the reflog. A copy keeps the line's time, and may the file's."""
    times = [math.inf]
    if match := re.search(_REFLOG_SECONDS, last_line):
        times.append((int(match[1]) + 1) * _NS_PER_SECOND)
    with suppress(OSError):
        times.append(os.stat(top / ".git/logs/HEAD").st_mtime_ns)
    return min(times)


def _repository_name(url: str) -> str:
    """The end of an address, such as "owner/project", which is the same over SSH and HTTPS."""
    parts = re.split(r"[/:\\]+", url.lower().rstrip("/").removesuffix(".git"))
    return "/".join(parts[-2:])


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
