"""A brain on disk: how its files are encoded, the folder that holds them, and that folder's safety copy."""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import zstandard

from app.core import limits, records
from app.core.errors import Problem
from app.core.i18n import _
from app.core.store.workspaces import Workspace
from app.core.system import files, git, platform
from app.core.system.json_file import NewerFormat, Versioned, decode_versioned, readable_json

# The file that makes a folder a brain, and states its format.
MARKER_FILE = "brain.json"
# Holds one file for each workspace that uses the brain. The file's name is the id, and its content is the path.
OWNERS_FOLDER = "owners"
# The folder to which damaged files are moved.
SET_ASIDE = "damaged"
# The folders that hold records. Any other folder in a brain may be the old plugin's.
_CONTENT_FOLDERS = {"tombstones", "packs", "pins", "raw", "tree"}
# These content folders keep their files in one sub-folder for each month.
_MONTHLY_FOLDERS = {"packs", "raw"}

_RECORD_TYPES: dict[re.Pattern[str], type[Versioned]] = {
    records.PACK_FILE: records.Pack,
    records.PIN_FILE: records.Pin,
    records.TOMBSTONE_FILE: records.Tombstone,
    records.RAW_FILE: records.RawArchive,
}
_TREE_FILE = re.compile(r"tree/\w[\w.-]{0,100}")

T = TypeVar("T", bound=Versioned)


class _Zstandard(threading.local):
    """Each thread's compressor and decompressor. Creating one costs as much as using it, and none is thread-safe."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_zstandard = _Zstandard()


def encode(name: str, record: Versioned) -> bytes:
    """The content of the file `name`: compressed JSON if the name ends in `.zst`, and indented JSON otherwise."""
    if name.endswith(".zst"):
        return _zstandard.compressor.compress(msgspec.json.encode(record))
    return readable_json(record)


def decode(name: str, data: bytes, kind: type[T]) -> T:
    """The record in the file `name`. Raises `NewerFormat`, or `ValueError` if the file is damaged."""
    if name.endswith(".zst"):
        data = decompress(data)
    return decode_versioned(data, kind, name)


def decompress(data: bytes) -> bytes:
    """Raises `ValueError` if the data is damaged or expands beyond the limit."""
    try:
        if zstandard.frame_content_size(data) > limits.BRAIN_FILE_BYTES:
            raise ValueError(f"over {limits.BRAIN_FILE_BYTES // 2**20} MB")
        return _zstandard.decompressor.decompress(data, max_output_size=limits.BRAIN_FILE_BYTES)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None


def record_type(name: str) -> type[Versioned] | None:
    """The type of record that a file of this name holds, if any."""
    for pattern, kind in _RECORD_TYPES.items():
        if pattern.fullmatch(name):
            return kind
    return None


def is_record(name: str) -> bool:
    """Whether this program writes files of this name, either as records or for the tree."""
    return bool(record_type(name) or _TREE_FILE.fullmatch(name))


def is_sound(name: str, data: bytes) -> bool:
    """False if the file is damaged. One in a newer format, or of no record type, cannot be checked and passes."""
    kind = record_type(name)
    if kind is None:
        return True
    try:
        decode(name, data, kind)
    except ValueError:
        return False
    except NewerFormat:
        return True
    return True


def tombstones_first(names: Iterable[str]) -> list[str]:
    """File names in the order in which to process them. Hidden files are left out, except our temporary files."""
    relevant = [name for name in names if "/." not in name or name.endswith(files.TEMPORARY_SUFFIX)]
    return sorted(relevant, key=lambda name: (not name.startswith("tombstones/"), name))


def tracked_problem(folder: Path) -> Problem:
    """The notice for a brain that is ignored because git tracks it."""
    return Problem(
        path=str(folder),
        reason=_("Git tracks this brain, so it may be someone else's. It is ignored."),
        remedy=_("If you trust it, run `memory-calendar brain accept` in the workspace."),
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
                decode_versioned(marker, Versioned, self.path)

    def create(self, owner: str, workspace_path: str) -> None:
        """Make this folder a brain, if it is not. `owner` is the workspace's id, which identifies it after a move."""
        if self.is_owned_by(owner) and self.exists() and os.path.exists(self.path / ".gitignore"):
            return
        self.path.mkdir(mode=0o700, exist_ok=True)
        self.path.chmod(0o700)
        self.write(".gitignore", b"*\n")
        self.write(f"{OWNERS_FOLDER}/{owner}", os.fsencode(workspace_path))
        self.write(MARKER_FILE, readable_json(Versioned()))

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
        # The folder that mirrors it. A copy from before the setting was turned off is still kept up to date, so that
        # forgetting reaches it.
        self.copy: BrainFolder | None = None
        if not self.vanished and (keep_copy or safety_copy.exists()):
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
        """Like `load`, but a place that cannot be read is passed over too. Its error is added to `errors`."""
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
