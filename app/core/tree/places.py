"""The user's own files in a workspace: which ones hold notes, which may be touched, and how they are changed safely."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath

from app.core.errors import UserError, is_text
from app.core.i18n import _
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files, git, platform
from app.core.system.folders import BRAIN_FOLDER

MAIN_FILE = "MEMORY.md"
NOTES_FOLDER = "memory"
ARCHIVE_FOLDER = "memory/archive"
ISSUES_FOLDER = "memory/issues"
NOTE_ID = re.compile(r"note-[0-9a-f]{12}")
# Matches "MEMORY.md", "memory/network.md" and "memory/research/trains.md".
NOTE_FILE = re.compile(
    rf"""
    MEMORY\.md
    | memory
      (?! (?i: /archive/{NOTE_ID.pattern} ) )    # not an archived note, or a sync tool's copy of one
      (?: / [^./\\\0] [^/\\\0]* )+               # nothing hidden
      \.(?i:md)
    """,
    re.VERBOSE,
)
# Folders of installed packages, whose Markdown is not the user's.
SKIPPED_FOLDERS = ("node_modules", "site-packages")
MAX_FILE_MB = 32
MAX_FILE_BYTES = MAX_FILE_MB * 2**20

_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class ChangedMeanwhile(UserError):
    """Another program changed a file after it was read and before it could be written."""

    def __init__(self, path: Path) -> None:
        super().__init__(_("{path} is being changed by another program. Try again.").format(path=path))


def require_tree(workspace: Workspace) -> None:
    """Raise an error unless the workspace has opted into the memory tree."""
    if not workspace.tree:
        message = _("{path} has no memory tree. Start one there with `memory-calendar tree init`.")
        raise UserError(message.format(path=workspace.path))


def list_files(root: str, folder: str, suffix: str) -> list[str]:
    """Return the sorted names, relative to `root`, of the files in `folder` that have `suffix` and are not hidden."""
    try:
        names = os.listdir(f"{root}/{folder}")
    except OSError:
        return []
    return sorted(f"{folder}/{name}" for name in names if name.lower().endswith(suffix) and not name.startswith("."))


def base_name(name: str, suffix: str) -> str:
    """Return a name from `list_files` without its folder and its `suffix`."""
    return name.rpartition("/")[2].removesuffix(suffix)


def note_files(root: str) -> list[str]:
    """Return the names of a workspace's note files. MEMORY.md comes first, whether or not it exists."""
    others = [name for name in _files_below(root, NOTES_FOLDER) if NOTE_FILE.fullmatch(name) and is_text(name)]
    return [MAIN_FILE, *sorted(others)]


def _files_below(root: str, folder: str) -> Iterator[str]:
    """Yield the names of the files in `folder` and its subfolders. A symlink to a folder is not followed."""
    try:
        with os.scandir(f"{root}/{folder}") as listing:
            entries = list(listing)
    except OSError:
        return
    for entry in entries:
        name = f"{folder}/{entry.name}"
        if not entry.is_dir(follow_symlinks=False):
            yield name
        elif not entry.name.startswith(".") and entry.name not in SKIPPED_FOLDERS:
            yield from _files_below(root, name)


def is_in_archive(name: str) -> bool:
    return name.startswith(f"{ARCHIVE_FOLDER}/")


def is_in_subfolder(name: str) -> bool:
    """Whether a note file lies deeper than `memory/`."""
    return name.count("/") > 1


def remove_leftovers(workspace: Workspace) -> None:
    """Remove the temporary files of interrupted writes. The caller must hold the writing lock."""
    folders = {NOTES_FOLDER, ARCHIVE_FOLDER, ISSUES_FOLDER}
    folders.update(name.rpartition("/")[0] for name in note_files(workspace.path))
    for folder in folders:
        files.remove_leftovers(Path(workspace.path, folder))


class WorkspaceFolder:
    """Reads and writes a workspace's files, which are named relative to its root."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._folders = store.folders
        self._registry = store.registry
        self._locator = store.locator
        self._workspace = workspace
        self.root = Path(workspace.path)
        # The answers of `_is_inner_workspace` so far.
        self._inner_workspaces: dict[PurePosixPath, bool] = {}

    def resolve(self, name: str) -> Path:
        """Return the file's real path.

        A symlink is refused if it leads into another memory or to another kind of file, or if it leaves the workspace
        and may not be the user's own.
        """
        path = self.root / name
        target = Path(os.path.realpath(path))
        if target == path:
            return target
        if target.suffix.lower() != path.suffix.lower() or self._is_other_memory(target):
            message = _("{path} is a symlink into another memory, or to another kind of file. Use a real file.")
            raise UserError(message.format(path=path))
        if not target.is_relative_to(self.root) and self._may_come_from_repository(name):
            message = _(
                "{path} is a symlink that git tracks and that leaves the workspace. If it is yours, untrack it."
            )
            raise UserError(message.format(path=path))
        return target

    def read(self, name: str) -> str | None:
        """Return the file's text, or None if there is no such file."""
        target = self.resolve(name)
        if not target.is_file():
            return None
        if target.stat().st_size > MAX_FILE_BYTES:
            raise UserError(_("{path} is over {size} MB. Split it.").format(path=target, size=MAX_FILE_MB))
        try:
            return target.read_bytes().decode()
        except UnicodeDecodeError:
            raise UserError(_("{path} is not UTF-8. Save it as UTF-8.").format(path=self.root / name)) from None

    def write(self, name: str, text: str, *, expected: str | None) -> None:
        """Write the file, which must still hold the text `expected`, or must not exist if that is None.

        Otherwise, this raises `ChangedMeanwhile` and changes nothing.
        """
        target = self.resolve(name)
        if not self.root.is_dir():
            raise UserError(_("{path} is missing. Put the folder back first.").format(path=self.root))
        if expected is None:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            _create_file(target, text.encode())
        else:
            self.check_writable(name)
            _replace_file(target, text.encode(), expected.encode())
        platform.sync_folder(target.parent)

    def check_writable(self, name: str) -> None:
        target = self.resolve(name)
        if not os.access(target, os.W_OK) or not target.stat().st_mode & _ANY_WRITE_PERMISSION:
            raise UserError(_("{path} is read-only. Make it writable first.").format(path=self.root / name))

    def remove(self, name: str) -> None:
        self.resolve(name)  # raises if the name leads through a symlink that is not allowed
        (self.root / name).unlink(missing_ok=True)

    def is_in_inner_workspace(self, name: str) -> bool:
        """Whether a file is in a subfolder of `memory/` that is muted, or that has a tree of its own."""
        if not is_in_subfolder(name):
            return False
        subfolders = PurePosixPath(name).parents[:-2]  # the last two parents are `memory/` and the workspace
        return any(self._is_inner_workspace(folder) for folder in subfolders)

    def _is_inner_workspace(self, folder: PurePosixPath) -> bool:
        if folder not in self._inner_workspaces:
            inner = self._registry.at(str(self.root / folder))
            self._inner_workspaces[folder] = bool(inner.id) and (inner.muted or inner.tree)
        return self._inner_workspaces[folder]

    def _is_other_memory(self, target: Path) -> bool:
        """Whether `target` is in a brain, in `.git`, in this program's folders, or in a muted or unlinked workspace."""
        if BRAIN_FOLDER in target.parts or ".git" in target.parts:
            return True
        for folder in (self._folders.config, self._folders.data, self._folders.cache):
            if target.is_relative_to(os.path.realpath(folder)):
                return True
        owner = self._locator.around(str(target.parent), outside_repository=True)
        if not owner.id or owner.path == self._workspace.path:
            return False
        return owner.muted or owner.id not in self._workspace.links

    def _may_come_from_repository(self, name: str) -> bool:
        """Whether any symlink on the way from `name` out of the workspace may have come with a git clone."""
        path = PurePosixPath(name)
        folders = path.parents[:-1]  # the last parent is the workspace itself
        for part in (path, *folders):
            if str(part) in self._tracked_files or self._is_link_within_workspace(self.root / part):
                return True
        return False

    def _is_link_within_workspace(self, path: Path) -> bool:
        """Whether `path` is a symlink whose first step stays in the workspace, where git may track the next link."""
        if not path.is_symlink():
            return False
        next_step = Path(os.path.normpath(path.parent / path.readlink()))
        return next_step.is_relative_to(self.root)

    @cached_property
    def _tracked_files(self) -> set[str]:
        return git.tracked_files(self.root)


def _create_file(target: Path, data: bytes) -> None:
    with _temporary_file_beside(target, data, mode=0o666) as temporary:
        if os.path.lexists(target):
            raise ChangedMeanwhile(target)
        platform.replace(temporary, target)


def _replace_file(target: Path, data: bytes, expected: bytes) -> None:
    """Replace the file and keep its mode, unless another program has changed it from `expected`."""
    mode = stat.S_IMODE(target.stat().st_mode)
    with _temporary_file_beside(target, data, mode=mode) as temporary:
        temporary.chmod(mode)  # the umask may have taken bits away
        # The comparison comes after the slow write, so that an edit has almost no time to slip in after it.
        stamp = files.stamp(target)
        with open(target, "rb") as old_file:
            if old_file.read() != expected or files.stamp(target) != stamp:
                raise ChangedMeanwhile(target)
            if platform.WINDOWS:  # Windows cannot replace a file that is open
                old_file.close()
                platform.replace(temporary, target)
                return
            platform.replace(temporary, target)
            # An edit that slipped in all the same can still be read from the replaced file, and is put back.
            old_file.seek(0)
            last_content = old_file.read()
            if last_content != expected:
                files.rewrite_users_file(target, last_content)
                raise ChangedMeanwhile(target)


@contextmanager
def _temporary_file_beside(target: Path, data: bytes, mode: int) -> Iterator[Path]:
    """Write `data` to a hidden file in the folder of `target`, and remove that file on leaving if it is still there."""
    temporary = target.with_name(f".{os.urandom(6).hex()}{files.TEMPORARY_SUFFIX}")
    try:
        try:
            files.write_atomically(temporary, data, mode=mode, sync_folder=False)
        except OSError as error:  # the message should name the user's file, not the temporary one
            raise OSError(error.errno, error.strerror, str(target)) from error
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)
