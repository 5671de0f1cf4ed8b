"""Finds the files that hold an export's conversations: in a folder, in zips within zips, or beside a manifest.

A manifest is Claude.ai's JSON file with links to an export's zips. Those zips are called parts here.
"""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

import msgspec

from app.core import limits
from app.core.errors import Problem, UserError
from app.core.hosts.asking import objects_in, text_in
from app.core.i18n import _

# A large export has several of these, numbered. No other file in a folder or zip is read as conversations.
CONVERSATIONS_FILE = re.compile(r"conversations(?:[-_]\d+)?\.json")
# A zip whose name says that it is a part of an export, and not a file that the person once uploaded.
CONVERSATIONS_ZIP = re.compile(r"conversations.*\.zip|data-.*-batch-\d+\.zip", re.IGNORECASE)
MAX_MANIFEST_BYTES = 2**20


class ExportFile(NamedTuple):
    """One of an export's files, on disk or in a zip."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return _last_part(self.path)


class FileFinder:
    """Searches one export. Its zips stay open until `stack` is closed."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path = path
        self._stack = stack
        self._zip_count = 0
        # How much may still be unpacked. Each zip on disk adds to it, according to its size.
        self._allowed_bytes = 4 * limits.RECORD_BYTES
        # The parts that a manifest lists and that are missing.
        self.problems: list[Problem] = []

    def find(self) -> list[ExportFile]:
        """Return the files that hold conversations. Raises `UserError` if the export is missing or past a limit."""
        path = self._path
        if not path.exists():
            raise UserError(_("{path} does not exist. Check the path.").format(path=path))
        if path.is_dir():
            return self._in_folder(path)
        if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            return self._in_zip(_file_on_disk(path), depth=0)
        if parts := _listed_parts(path):
            return self._beside_manifest(path, parts)
        return [_file_on_disk(path)]

    def _in_folder(self, folder: Path) -> list[ExportFile]:
        found = self._among(_files_in(folder), depth=0)
        for manifest in sorted(folder.glob("manifest*.json")):
            parts = _listed_parts(manifest)
            # With as many files as parts, nothing is missing, though the parts may have been unpacked under other
            # names.
            if len(found) < len(parts):
                self._report_missing(manifest, parts, has_others=bool(found))
        return found

    def _beside_manifest(self, manifest: Path, parts: list[Path]) -> list[ExportFile]:
        found = []
        for part in parts:
            if part.is_file():
                found += self._in_zip(_file_on_disk(part), depth=0)
            elif _unpacked(part).is_dir():
                found += self._among(_files_in(_unpacked(part)), depth=0)
        self._report_missing(manifest, parts, has_others=bool(found))
        return found

    def _report_missing(self, manifest: Path, parts: list[Path], *, has_others: bool) -> None:
        names = ", ".join(part.name for part in parts if not part.is_file() and not _unpacked(part).is_dir())
        if not names:
            return
        reason = _("The manifest lists conversations in {names}, which it does not hold itself.").format(names=names)
        advice = _("Download them from the links in it into the same folder, and import again.")
        if not has_others:
            raise UserError(f"{manifest}: {reason} {advice}")
        self.problems.append(Problem(str(manifest), reason, advice))

    def _among(self, files: list[ExportFile], depth: int) -> list[ExportFile]:
        """Return the conversation files among `files` and in their zips. `depth` counts the zips around `files`."""
        found = [file for file in files if CONVERSATIONS_FILE.fullmatch(file.name)]
        # macOS adds a file that starts with a dot for each one that it packs.
        zips = [file for file in files if file.name.lower().endswith(".zip") and not file.name.startswith(".")]
        parts = [file for file in zips if CONVERSATIONS_ZIP.fullmatch(file.name)]
        # Zips with other names are opened only if there is no conversation file and no part.
        for archive in parts if found or parts else zips:
            found += self._in_zip(archive, depth)
        return found

    def _in_zip(self, file: ExportFile, depth: int) -> list[ExportFile]:
        self._zip_count += 1
        if depth >= limits.EXPORT_ZIP_DEPTH or self._zip_count > limits.EXPORT_ZIPS:
            message = _("{path} has more than {count} zips, or more than {depth} inside one another. Unpack it first.")
            raise UserError(message.format(path=self._path, count=limits.EXPORT_ZIPS, depth=limits.EXPORT_ZIP_DEPTH))
        if depth:
            binary = self._temporary_copy(file)
        else:
            self._allowed_bytes += file.size * limits.EXPANSION_RATIO
            binary = self._stack.enter_context(file.open())
        archive = self._stack.enter_context(zipfile.ZipFile(binary))
        members = [
            ExportFile(f"{file.path}/{name}", archive.getinfo(name).file_size, partial(archive.open, name))
            for name in sorted(set(archive.namelist()))
        ]
        self._count_unpacked(member for member in members if CONVERSATIONS_FILE.fullmatch(member.name))
        return self._among(members, depth + 1)

    def _temporary_copy(self, file: ExportFile) -> IO[bytes]:
        """Copy a zip that is inside another zip to a temporary file, and return that file.

        Reading a zip takes many seeks, and inside another zip each seek would unpack it again from its start.
        """
        self._count_unpacked([file])
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with file.open() as binary:
            shutil.copyfileobj(binary, copy)
        return copy

    def _count_unpacked(self, members: Iterable[ExportFile]) -> None:
        """Subtract the members' sizes from what may be unpacked, and raise `UserError` past the limit.

        The sizes that a zip declares can be trusted, because `zipfile` reads no further.
        """
        self._allowed_bytes -= sum(member.size for member in members)
        if self._allowed_bytes < 0:
            message = _("{path} unpacks to over {ratio:,} times its size, which is the limit. Nothing was imported.")
            raise UserError(message.format(path=self._path, ratio=limits.EXPANSION_RATIO))


def _files_in(folder: Path) -> list[ExportFile]:
    """Return the JSON files and zips in the folder and in its direct subfolders."""
    paths = sorted([*folder.glob("*"), *folder.glob("*/*")])
    return [_file_on_disk(path) for path in paths if path.suffix.lower() in (".json", ".zip") and path.is_file()]


def _file_on_disk(path: Path) -> ExportFile:
    return ExportFile(str(path), path.stat().st_size, lambda: path.open("rb"))


def _listed_parts(manifest: Path) -> list[Path]:
    """Return where the zips of conversations should be, if the file is Claude.ai's manifest. It only links to them."""
    if not manifest.is_file() or manifest.stat().st_size > MAX_MANIFEST_BYTES:
        return []
    try:
        listing = msgspec.json.decode(manifest.read_text("utf-8-sig"))
    except (ValueError, RecursionError):
        return []
    parts = []
    for entry in objects_in(listing, "data_files"):
        name = _last_part(text_in(entry, "filename"))
        is_conversations = text_in(entry, "category") == "conversations" or CONVERSATIONS_ZIP.fullmatch(name)
        if is_conversations and name.endswith(".zip") and not name.startswith("."):
            parts.append(manifest.parent / name)
    return parts


def _unpacked(part: Path) -> Path:
    """The folder into which a browser or a file manager unpacks the zip."""
    return part.with_suffix("")


def _last_part(path: str) -> str:
    """Return the last name in a path that has either kind of slash."""
    return PureWindowsPath(path).name
