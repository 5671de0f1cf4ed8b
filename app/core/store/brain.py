"""A brain on disk: the folder that holds its files, and that folder's safety copy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from app.core import limits
from app.core.errors import Problem
from app.core.i18n import _
from app.core.store.brain_files import decode, is_record, is_sound, tombstones_first
from app.core.store.workspaces import Workspace
from app.core.system import files, git, platform
from app.core.system.versioned import Versioned, decode_versioned, readable_json

# The file that makes a folder a brain, and states its format.
MARKER_FILE = "brain.json"
# Holds one file for each workspace that uses the brain. The file's name is the id, and its content is the path.
OWNERS_FOLDER = "owners"
# The folder to which damaged files are moved.
SET_ASIDE = "damaged"
# The folders that hold records. Any other folder in a brain may be the old plugin's.
_CONTENT_FOLDERS = {"tombstones", "packs", "pins", "labels", "raw", "tree"}
# These content folders keep their files in one sub-folder for each month.
_MONTHLY_FOLDERS = {"packs", "raw"}

T = TypeVar("T", bound=Versioned)


class _Marker(Versioned):
    """The content of `MARKER_FILE`."""

    format: int = 2


def untrusted_problem(folder: Path) -> Problem:
    """The notice for a brain that is ignored until the person accepts it."""
    return Problem(
        path=str(folder),
        reason=_("This brain came with git or with a copy of the folder, so it may be someone else's. It is ignored."),
        remedy=_("If you trust it, run `memory-calendar brain accept` in the workspace. Otherwise delete it."),
    )


class BrainFolder:
    """The files of a brain or of a safety copy. Symlinks are never followed.

    A file's name is its path inside the folder, with forward slashes. Methods that run for every file join paths as
    strings, because `pathlib` is much slower.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def exists(self) -> bool:
        return os.path.isfile(self.path / MARKER_FILE) and not os.path.islink(self.path)

    def check_format(self) -> None:
        """Raise `NewerFormat` if a newer version of the program wrote this brain."""
        if marker := self.read(MARKER_FILE):
            with suppress(ValueError):  # A damaged marker does no harm, since each file states its format too.
                decode_versioned(marker, _Marker, self.path)

    def create(self, owner: str, workspace_path: str) -> None:
        """Make this folder a brain, if it is not. `owner` is the workspace's id, which identifies it after a move."""
        if self.is_owned_by(owner) and self.exists() and os.path.exists(self.path / ".gitignore"):
            return
        self.claim(owner, workspace_path)
        self.write(MARKER_FILE, readable_json(_Marker()))

    def claim(self, owner: str, workspace_path: str) -> None:
        """Make the folder private, hide it from git, and note whose it is. It does not count as a brain yet."""
        self.path.mkdir(mode=0o700, exist_ok=True)
        self.path.chmod(0o700)
        self.write(".gitignore", b"*\n")
        self.write(f"{OWNERS_FOLDER}/{owner}", os.fsencode(workspace_path))

    def owners(self) -> set[str]:
        """The ids of the workspaces, on any machine, that have used this brain."""
        try:
            names = {entry.name for entry in self._entries(OWNERS_FOLDER) if entry.is_file(follow_symlinks=False)}
        except OSError:  # A project that cannot be read must not stop the routing of all others.
            return set()
        return {name for name in names if not name.startswith(".")}  # such as a temporary file, or .DS_Store

    def is_owned_by(self, owner: str) -> bool:
        return os.path.isfile(self.path / OWNERS_FOLDER / owner)

    def read(self, name: str) -> bytes | None:
        """A file's content up to the size limit, or None if there is no such file."""
        path = f"{self.path}/{name}"
        try:
            size = os.lstat(path).st_size
            if self._crosses_symlink(name):
                return None
            with open(path, "rb") as file:
                # Reading with a limit allocates that much, so small files are read without one.
                if size <= limits.BRAIN_FILE_BYTES:
                    return file.read()
                return file.read(limits.BRAIN_FILE_BYTES)
        except OSError as error:
            if self._means_absent(error):
                return None
            error.filename = path  # An error from reading an open file names none.
            raise

    def make_folders(self, name: str) -> list[str]:
        """Create the folders above a file. Returns the folders to sync for the file to be durable, its own last."""
        folder = str(self.path)
        to_sync = [folder]
        for part in name.split("/")[:-1]:
            folder = f"{folder}/{part}"
            if os.path.islink(folder):
                os.unlink(folder)
            if os.path.isdir(folder):
                to_sync = [folder]
            else:
                with suppress(FileExistsError):
                    os.mkdir(folder, 0o700)
                to_sync.append(folder)
        return to_sync

    def prepare(self, name: str) -> Path:
        """Create the folders above a file durably, and return the file's path."""
        for parent in self.make_folders(name)[:-1]:
            platform.sync_folder(parent)
        return self.path / name

    def write(self, name: str, data: bytes) -> None:
        """Write a file atomically and durably."""
        path = self.prepare(name)
        top_folder = name.partition("/")[0]
        if top_folder in _CONTENT_FOLDERS:
            # Listing such a folder for leftovers at each write is too slow. The reconciler removes them there.
            files.write_atomically(path, data, sync_folder=False)
            platform.sync_folder(path.parent)
        else:
            files.write_atomically(path, data)

    def remove(self, name: str) -> None:
        if not self._crosses_symlink(name):
            (self.path / name).unlink(missing_ok=True)

    def folders(self) -> Iterator[tuple[str, os.stat_result]]:
        """The name and status of each folder that directly holds records."""
        for top in self._entries(""):
            if top.name not in _CONTENT_FOLDERS or not top.is_dir(follow_symlinks=False):
                continue
            if top.name not in _MONTHLY_FOLDERS:
                yield top.name, os.stat(top)
                continue
            for month in self._entries(top.name):
                if month.is_dir(follow_symlinks=False):
                    yield f"{top.name}/{month.name}", os.stat(month)

    def stamps(self, folder: str) -> dict[str, str]:
        """The stamp of each file in a folder, by the file's name."""
        stamps = {}
        for entry in self._entries(folder):
            try:
                if entry.is_file(follow_symlinks=False):
                    stamps[f"{folder}/{entry.name}"] = files.stamp_of(entry.stat())
            except FileNotFoundError:
                continue  # It was a temporary file, and has just been renamed.
        return stamps

    def names_in(self, folder: str) -> set[str]:
        return {f"{folder}/{entry.name}" for entry in self._entries(folder) if entry.is_file(follow_symlinks=False)}

    def names(self) -> list[str]:
        """The names of the files in all content folders, tombstones first."""
        names: list[str] = []
        for folder, _status in self.folders():
            names.extend(self.names_in(folder))
        return tombstones_first(names)

    def all_names(self) -> list[str]:
        """Like `names`, with the files that were set aside, and without temporary files."""
        names = self.names() + sorted(self.names_in(SET_ASIDE))
        return [name for name in names if not name.endswith(files.TEMPORARY_SUFFIX)]

    def copy_file(self, name: str, target: "BrainFolder") -> None:
        """Copy a file, and read the copy back. Raises `OSError` if it differs."""
        data = self.read(name)
        if data is None:
            return
        target.write(name, data)
        if target.read(name) != data:
            target.remove(name)
            raise files.unwritable(target.path)

    def remove_if_emptied(self) -> None:
        """Delete what makes this folder a brain, if no record is left in it. The old plugin's files stay."""
        if self.path.is_symlink() or any(is_record(name) for name in self.names()):
            return
        folders = [folder for folder, _status in self.folders()] + [*_CONTENT_FOLDERS, SET_ASIDE]
        for folder in folders:
            files.remove_leftovers(self.path / folder)
            with suppress(OSError):  # It is missing, or holds someone else's files.
                (self.path / folder).rmdir()
        files.remove_leftovers(self.path)
        self.remove(MARKER_FILE)
        # If any other file remains, git must go on ignoring it.
        if set(os.listdir(self.path)) <= {".gitignore", OWNERS_FOLDER}:
            self.remove(".gitignore")
        # The owners go last: they tell that this folder is ours to clear, if that is interrupted.
        for owner in self.names_in(OWNERS_FOLDER):
            self.remove(owner)
        self.remove_empty_folders()

    def remove_empty_folders(self) -> None:
        """Remove the owners' folder and the brain's own, if they are empty. It is the last step of removing a brain."""
        for emptied in (self.path / OWNERS_FOLDER, self.path):
            with suppress(OSError):
                emptied.rmdir()

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            if self._crosses_symlink(folder):
                return []
            return list(os.scandir(f"{self.path}/{folder}"))
        except OSError as error:
            if self._means_absent(error):
                return []
            raise

    def _means_absent(self, error: OSError) -> bool:
        """Whether the error means that a file is missing. An unreachable brain, as on a share that is down, counts."""
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError)
        return is_missing or not os.path.isdir(self.path)

    def _crosses_symlink(self, name: str) -> bool:
        """Whether the brain's folder, or any part of `name` inside it, is a symlink."""
        path = str(self.path)
        for part in name.split("/"):
            if os.path.islink(path):
                return True
            path = f"{path}/{part}"
        return bool(name) and os.path.islink(path)


class Brain:
    """A workspace's brain with its safety copy. If its own folder has vanished, the safety copy is used instead."""

    def __init__(self, workspace: Workspace, own: Path, copy: Path, keep_copy: bool) -> None:
        self._workspace = workspace
        safety_copy = BrainFolder(copy)
        # Where the brain belongs, whether or not it is there.
        self.own = BrainFolder(own)
        self.vanished = not self.own.exists() and safety_copy.exists()
        # The folder that is in use.
        self.folder = safety_copy if self.vanished else self.own
        # The folder that mirrors a brain inside a workspace. A copy from before the setting was turned off is still
        # kept up to date, so that forgetting reaches it.
        self.copy: BrainFolder | None = None
        if not self.vanished and not workspace.in_data_folder and (keep_copy or safety_copy.exists()):
            self.copy = safety_copy

    @property
    def places(self) -> list[BrainFolder]:
        """The folders that every write goes to, the one in use first."""
        return [self.folder, self.copy] if self.copy else [self.folder]

    def create(self) -> None:
        """Create the brain and its copy if they are missing. Raises `NewerFormat` if it must not be written."""
        self.folder.check_format()
        for place in self.places:
            place.create(self._workspace.id, self._workspace.path)

    def is_source_of(self, error: OSError) -> bool:
        """Whether the error names one of the brain's records. The old plugin's files beside them do not count."""
        folders = [place.path / name for place in self.places for name in _CONTENT_FOLDERS]
        return any(files.is_error_within(error, folder) for folder in folders)

    def is_untrusted(self, name: str) -> bool:
        """Whether a file may have come with a clone or a pull: git tracks it, and the safety copy does not match it."""
        if self._workspace.accepted or self._workspace.in_data_folder or self.vanished:
            return False
        return not self._matches_copy(name) and name in self._tracked_by_git

    def sound_bytes(self, name: str) -> bytes | None:
        """A file's content, from the safety copy if the file is lost or damaged."""
        for place in self.places:
            data = place.read(name)
            if data is not None and is_sound(name, data):
                return data
        return None

    def load(self, name: str, kind: type[T]) -> T | None:
        """A file's record, from the safety copy if the file is lost or damaged."""
        for place in self.places:
            with suppress(ValueError):
                data = place.read(name)
                if data is not None:
                    return decode(name, data, kind)
        return None

    def load_readable(self, name: str, kind: type[T], errors: list[OSError]) -> T | None:
        """Like `load`, but a folder that cannot be read is skipped too. Its error is added to `errors`."""
        for place in self.places:
            try:
                data = place.read(name)
                if data is not None:
                    return decode(name, data, kind)
            except ValueError:
                continue
            except OSError as error:
                errors.append(error)
        return None

    def _matches_copy(self, name: str) -> bool:
        if not self.copy or not os.path.exists(f"{self.copy.path}/{name}"):
            return False
        return self.copy.read(name) == self.folder.read(name)

    @cached_property
    def _tracked_by_git(self) -> set[str]:
        return git.tracked_files(self.own.path)
