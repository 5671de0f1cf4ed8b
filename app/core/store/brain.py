"""One brain's folder, and its safety copy."""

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

MARKER = "brain.json"
OWNERS = "owners"
SET_ASIDE = "damaged"
CONTENT_FOLDERS = {"tombstones": 0, "packs": 1, "pins": 0, "raw": 1, "tree": 0}
"""The folders that are ours, and how many levels of sub-folders each has. The old plugin's lie beside them."""
RECORD_TYPES: dict[re.Pattern[str], type[Versioned]] = {
    records.PACK_FILE: records.Pack,
    records.PIN_FILE: records.Pin,
    records.TOMBSTONE_FILE: records.Tombstone,
    records.RAW_FILE: records.RawArchive,
}
TREE_FILE = re.compile(r"tree/\w[\w.-]{0,100}")
T = TypeVar("T", bound=Versioned)


class _Codec(threading.local):
    """Setting one up costs as much as using it, and it must not be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codec = _Codec()


def encode(name: str, record: Versioned) -> bytes:
    if name.endswith(".zst"):
        return _codec.compressor.compress(msgspec.json.encode(record))
    return readable_json(record)


def decode(name: str, data: bytes, kind: type[T]) -> T:
    """Raises `NewerFormat`, or `ValueError` for damage."""
    return decode_versioned(decompress(data) if name.endswith(".zst") else data, kind, name)


def decompress(data: bytes) -> bytes:
    try:
        if zstandard.frame_content_size(data) > limits.BRAIN_FILE_BYTES:
            raise ValueError(f"over {limits.BRAIN_FILE_BYTES >> 20} MB")
        return _codec.decompressor.decompress(data, max_output_size=limits.BRAIN_FILE_BYTES)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from None


def record_type(name: str) -> type[Versioned] | None:
    return next((kind for pattern, kind in RECORD_TYPES.items() if pattern.fullmatch(name)), None)


def is_record(name: str) -> bool:
    """Whether it is the name of a file that we write."""
    return bool(record_type(name) or TREE_FILE.fullmatch(name))


def is_sound(name: str, data: bytes) -> bool:
    try:
        if kind := record_type(name):
            decode(name, data, kind)
    except ValueError:
        return False
    except NewerFormat:
        return True
    return True


def tombstones_first(names: Iterable[str]) -> list[str]:
    """The order to take files in, without hidden ones other than our own temporary files."""
    ours = (name for name in names if "/." not in name or name.endswith(files.TEMPORARY_SUFFIX))
    return sorted(ours, key=lambda name: (not name.startswith("tombstones/"), name))


def tracked_problem(folder: Path) -> Problem:
    return Problem(
        str(folder),
        _("Git tracks this brain, so it may be someone else's. It is ignored."),
        _("If you trust it, run `memory-calendar brain accept` in the workspace."),
    )


class BrainFolder:
    """Files by their name below the folder, with forward slashes. Symlinks are never followed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def exists(self) -> bool:
        return os.path.isfile(self.path / MARKER) and not self.path.is_symlink()

    def check_format(self) -> None:
        if marker := self.read(MARKER):
            try:
                decode_versioned(marker, Versioned, self.path)
            except ValueError:
                return  # each file states its format too

    def create(self, owner: str, workspace_path: str) -> None:
        """`owner` is the workspace's id, by which it is recognised after a move."""
        if not self.is_owned_by(owner) or not self.exists() or not os.path.exists(self.path / ".gitignore"):
            self.path.mkdir(mode=0o700, exist_ok=True)
            self.path.chmod(0o700)
            self.write(".gitignore", b"*\n")
            self.write(f"{OWNERS}/{owner}", os.fsencode(workspace_path))
            self.write(MARKER, readable_json(Versioned()))

    def is_owned_by(self, owner: str) -> bool:
        return os.path.isfile(self.path / OWNERS / owner)

    def read(self, name: str) -> bytes | None:
        try:
            size = os.lstat(path := f"{self.path}/{name}").st_size
            if self._through_symlink(name):
                return None
            with open(path, "rb") as file:
                return file.read() if size <= limits.BRAIN_FILE_BYTES else file.read(limits.BRAIN_FILE_BYTES)
        except OSError as error:
            if self._means_absent(error):
                return None
            raise

    def make_folders(self, name: str) -> list[str]:
        """Returns those to sync for the file to be durable."""
        folders = [str(self.path)]
        for part in name.split("/")[:-1]:
            folders.append(folder := f"{folders[-1]}/{part}")
            if os.path.islink(folder):
                os.unlink(folder)
            if not os.path.isdir(folder):
                with suppress(FileExistsError):
                    os.mkdir(folder, 0o700)
            else:
                del folders[:-1]
        return folders

    def prepare(self, name: str) -> Path:
        """Make the folders for a file, durably; returns its path."""
        for parent in self.make_folders(name)[:-1]:
            platform.sync_folder(parent)
        return self.path / name

    def write(self, name: str, data: bytes) -> None:
        path = self.prepare(name)
        is_surveyed = name.partition("/")[0] in CONTENT_FOLDERS  # there, listing the folder for each file is too slow
        files.write_atomically(path, data, sync_folder=not is_surveyed)
        if is_surveyed:
            platform.sync_folder(path.parent)

    def remove(self, name: str) -> None:
        if not self._through_symlink(name):
            (self.path / name).unlink(missing_ok=True)

    def folders(self) -> Iterator[tuple[str, os.stat_result]]:
        """The folders that hold files."""
        for top in self._entries(""):
            if top.name in CONTENT_FOLDERS and top.is_dir(follow_symlinks=False):
                for entry in self._entries(top.name) if CONTENT_FOLDERS[top.name] else [top]:
                    if entry.is_dir(follow_symlinks=False):
                        yield top.name if entry is top else f"{top.name}/{entry.name}", os.stat(entry)

    def stamps(self, folder: str) -> dict[str, str]:
        found = {}
        for entry in self._entries(folder):
            try:
                if entry.is_file(follow_symlinks=False):
                    found[f"{folder}/{entry.name}"] = files.stamp_of(entry.stat())
            except FileNotFoundError:
                continue  # a temporary file, just renamed
        return found

    def names_in(self, folder: str) -> set[str]:
        return {f"{folder}/{entry.name}" for entry in self._entries(folder) if entry.is_file(follow_symlinks=False)}

    def names(self) -> list[str]:
        return tombstones_first(name for folder, _status in self.folders() for name in self.names_in(folder))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return [] if self._through_symlink(folder) else list(os.scandir(f"{self.path}/{folder}"))
        except OSError as error:
            if self._means_absent(error):
                return []
            raise

    def _means_absent(self, error: OSError) -> bool:
        """A folder that cannot be reached, as on a share that is down, counts as missing."""
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError)
        return is_missing or not os.path.isdir(self.path)

    def _through_symlink(self, name: str) -> bool:
        path = str(self.path)
        for part in name.split("/"):
            if os.path.islink(path):
                return True
            path = f"{path}/{part}"
        return bool(name) and os.path.islink(path)


class Brain:
    """A brain as it can be used now. While its own folder has vanished, the safety copy stands in for it."""

    def __init__(self, workspace: Workspace, own: Path, copy: Path, keep_copy: bool) -> None:
        self._workspace = workspace
        self.own = BrainFolder(own)
        safety = BrainFolder(copy)
        self.vanished = not self.own.exists() and safety.exists()
        self.folder = safety if self.vanished else self.own
        # A copy made before the setting was turned off is still kept right, so that forgetting reaches it.
        self.copy = safety if not self.vanished and (keep_copy or safety.exists()) else None

    @property
    def places(self) -> list[BrainFolder]:
        return [self.folder, self.copy] if self.copy else [self.folder]

    def create(self) -> None:
        self.folder.check_format()
        for place in self.places:
            place.create(self._workspace.id, self._workspace.path)

    def is_untrusted(self, name: str) -> bool:
        """Whether a file may have come with a clone or a pull: git tracks it, and we never took it in."""
        if self._workspace.accepted or self._workspace.in_data_folder or self.vanished:
            return False
        taken_in = (
            self.copy and os.path.exists(f"{self.copy.path}/{name}") and self.copy.read(name) == self.folder.read(name)
        )
        return not taken_in and name in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        return git.tracked_files(self.own.path)

    def sound_bytes(self, name: str) -> bytes | None:
        versions = (place.read(name) for place in self.places)
        return next((data for data in versions if data is not None and is_sound(name, data)), None)

    def load(self, name: str, kind: type[T]) -> T | None:
        """A file's record, from the safety copy if the file is lost or damaged."""
        for place in self.places:
            try:
                if (data := place.read(name)) is not None:
                    return decode(name, data, kind)
            except ValueError:
                continue
        return None
