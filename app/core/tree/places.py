"""The user's own files: which ones hold notes, whether they may be touched, and how they are changed."""

import os
import re
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path, PurePosixPath

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files, git, platform
from app.core.system.folders import BRAIN_FOLDER

MAIN_FILE = "MEMORY.md"
FOLDER = "memory"
ARCHIVE = "memory/archive"
ISSUES = "memory/issues"
NOTE_FILE = re.compile(r"MEMORY\.md|memory/[^./\\\0][^/\\\0]*\.(?i:md)")
FILE_BYTES = 32 * 2**20


class ChangedMeanwhile(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(_("{path} is being changed by another program. Try again.").format(path=path))


def require_tree(workspace: Workspace) -> None:
    if not workspace.tree:
        raise UserError(
            _("{path} has no memory tree. Start one there with `memory-calendar tree init`.").format(
                path=workspace.path
            )
        )


def names_in(root: str, folder: str, suffix: str) -> list[str]:
    try:
        names = os.listdir(f"{root}/{folder}")
    except OSError:
        return []
    return sorted(f"{folder}/{name}" for name in names if name.lower().endswith(suffix) and name[0] != ".")


def note_files(root: str) -> list[str]:
    return [MAIN_FILE, *filter(NOTE_FILE.fullmatch, names_in(root, FOLDER, ".md"))]


def remove_leftovers(workspace: Workspace) -> None:
    """Call it under the lock."""
    for folder in ("", FOLDER, ARCHIVE, ISSUES):
        files.remove_leftovers(Path(workspace.path, folder))


class UsersFolder:
    """A workspace's files, by their names below it."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._store = store
        self._workspace = workspace
        self.root = Path(workspace.path)

    def target(self, name: str) -> Path:
        """The file itself. A symlink counts only if the person made it, and it opens no other memory."""
        path = self.root / name
        target = Path(os.path.realpath(path))
        if target == path:
            return target
        if target.suffix.lower() != path.suffix.lower() or self._is_other_memory(target):
            raise UserError(
                _("{path} is a symlink into another memory, or to another kind of file. Use a real file.").format(
                    path=path
                )
            )
        if not target.is_relative_to(self.root) and self._came_with_repository(name):
            raise UserError(
                _(
                    "{path} is a symlink that git tracks and that leaves the workspace. If it is yours, untrack it."
                ).format(path=path)
            )
        return target

    def read(self, name: str) -> str | None:
        """None if there is no such file."""
        target = self.target(name)
        if not target.is_file():
            return None
        if target.stat().st_size > FILE_BYTES:
            raise UserError(_("{path} is over {size} MB. Split it.").format(path=target, size=FILE_BYTES >> 20))
        try:
            return target.read_bytes().decode()
        except UnicodeDecodeError:
            raise UserError(_("{path} is not UTF-8. Save it as UTF-8.").format(path=self.root / name)) from None

    def write(self, name: str, text: str, was: str | None) -> None:
        """Raises `ChangedMeanwhile`, and changes nothing, unless the file still holds `was`."""
        target = self.target(name)
        if not self.root.is_dir():
            raise UserError(_("{path} is missing. Put the folder back first.").format(path=self.root))
        if was is None:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            self._create(target, text.encode())
        else:
            self.check_writable(name)
            self._replace(target, text.encode(), was.encode())
        platform.sync_folder(target.parent)

    def check_writable(self, name: str) -> None:
        target = self.target(name)
        if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
            raise UserError(_("{path} is read-only. Make it writable first.").format(path=self.root / name))

    def remove(self, name: str) -> None:
        self.target(name)
        (self.root / name).unlink(missing_ok=True)

    def _create(self, target: Path, data: bytes) -> None:
        with ExitStack() as stack:
            staged = _stage(stack, target, data, 0o666)
            if os.path.lexists(target):
                raise ChangedMeanwhile(target)
            platform.replace(staged, target)

    def _replace(self, target: Path, data: bytes, was: bytes) -> None:
        with ExitStack() as stack:
            mode = target.stat().st_mode & 0o7777
            staged = _stage(stack, target, data, mode)
            staged.chmod(mode)  # the umask may have taken bits away
            # Compared only now, after the slow write, so that next to no time is left for an edit to slip in.
            stamp = files.stamp(target)
            old = stack.enter_context(open(target, "rb"))
            if old.read() != was or files.stamp(target) != stamp:
                raise ChangedMeanwhile(target)
            if platform.WINDOWS:  # it cannot replace an open file
                old.close()
            platform.replace(staged, target)
            if not old.closed and old.seek(0) == 0 and (theirs := old.read()) != was:
                files.rewrite_users_file(target, theirs)
                raise ChangedMeanwhile(target)

    def _is_other_memory(self, target: Path) -> bool:
        folders = self._store.folders
        registry = self._store.registry
        ours = (Path(os.path.realpath(folder)) for folder in (folders.config, folders.data, folders.cache))
        if {BRAIN_FOLDER, ".git"} & set(target.parts) or any(target.is_relative_to(folder) for folder in ours):
            return True
        owner = registry.around(str(target.parent), outside_repository=True)
        if not owner.id or owner.path == self._workspace.path:
            return False
        return owner.muted or owner.id not in self._workspace.links

    def _came_with_repository(self, name: str) -> bool:
        """Whether any link on the way out of the workspace may be a clone's."""
        for part in (PurePosixPath(name), *PurePosixPath(name).parents[:-1]):
            link = self.root / part
            if str(part) in self._tracked:
                return True
            if link.is_symlink() and Path(os.path.normpath(link.parent / link.readlink())).is_relative_to(self.root):
                return True
        return False

    @cached_property
    def _tracked(self) -> set[str]:
        return git.tracked_files(self.root)


def _stage(stack: ExitStack, target: Path, data: bytes, mode: int) -> Path:
    staged = target.with_name(f".{os.urandom(6).hex()}{files.TEMPORARY_SUFFIX}")
    stack.callback(staged.unlink, missing_ok=True)
    try:
        files.write_atomically(staged, data, mode=mode, sync_folder=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    return staged
