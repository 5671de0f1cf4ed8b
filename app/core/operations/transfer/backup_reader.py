"""Opens a backup, and checks all that it holds."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.transfer.backup import BRAINS_FOLDER, DECISIONS_FOLDER, MANIFEST_NAME, Manifest
from app.core.records import TOMBSTONE_FILE, Tombstone
from app.core.store.brain_files import decode, is_record, record_type, tombstones_first
from app.core.store.decisions import ROUTES_FILE
from app.core.store.locating.routes import Route, decode_routes
from app.core.store.silences.notes import NOTE_FILE, EndNote, StartNote, decode_note
from app.core.store.upgrades import upgrade_manifest
from app.core.store.workspaces import Workspace
from app.core.system.folders import VIEW_FILE
from app.core.system.versioned import decode_versioned

BYTES_PER_MB = 1024 * 1024
_ROUTES_MEMBER = f"{DECISIONS_FOLDER}/{ROUTES_FILE}"


class BackupReader:
    """An open backup. Get one from `open_backup`."""

    def __init__(self, archive: zipfile.ZipFile, file: Path) -> None:
        self._archive = archive
        self._members = set(archive.namelist())
        self.manifest = decode_versioned(self.read(MANIFEST_NAME), Manifest, file, upgrade_manifest)
        _check_workspaces(self.manifest.workspaces)

    def read(self, member: str) -> bytes:
        if self._archive.getinfo(member).file_size > limits.BRAIN_FILE_BYTES:
            raise ValueError(f"{member} is over {limits.BRAIN_FILE_BYTES // BYTES_PER_MB} MB")
        return self._archive.read(member)

    def view(self) -> bytes | None:
        """The file with the window's saved state, or None if the backup has none."""
        return self.read(VIEW_FILE) if VIEW_FILE in self._members else None

    def routes(self) -> list[Route]:
        return decode_routes(self.read(_ROUTES_MEMBER)) if _ROUTES_MEMBER in self._members else []

    def silence_notes(self) -> list[StartNote | EndNote]:
        notes = []
        for member in sorted(self._members):
            folder, _slash, name = member.partition("/")
            if folder == DECISIONS_FOLDER and NOTE_FILE.fullmatch(name):
                notes.append(decode_note(name, self.read(member)))
        return notes

    def tombstones(self) -> dict[str, Tombstone]:
        """The tombstones of the user and of every brain, by file name, without those that only keep a pin removed."""
        tombstones = {}
        for member in self._members:
            # The last two parts of a member's path are its name within its brain or the decisions: "tombstones/<file>".
            name = "/".join(member.split("/")[-2:])
            if TOMBSTONE_FILE.fullmatch(name):
                tombstones[name] = decode(name, self.read(member), Tombstone)
        return {name: tombstone for name, tombstone in tombstones.items() if not tombstone.unpin}

    def checked_brain_files(self) -> dict[str, list[str]]:
        """The names of each brain's files by workspace id. Raises if any file is unexpected or cannot be decoded."""
        names_by_id: dict[str, list[str]] = {workspace.id: [] for workspace in self.manifest.workspaces}
        for member in sorted(self._members):
            if member.endswith("/"):
                continue
            data = self.read(member)
            folder, _slash, name = member.partition("/")
            id, _slash, name_in_brain = name.partition("/")
            is_decision = folder == DECISIONS_FOLDER and (TOMBSTONE_FILE.fullmatch(name) or NOTE_FILE.fullmatch(name))
            if folder == BRAINS_FOLDER and id in names_by_id and is_record(name_in_brain):
                name = name_in_brain
                names_by_id[id].append(name)
            elif not is_decision and member not in (MANIFEST_NAME, VIEW_FILE, _ROUTES_MEMBER):
                raise ValueError(_("it holds the unexpected file {name!r}").format(name=member[:80]))
            if kind := record_type(name):
                decode(name, data, kind)
        self.silence_notes()
        return {id: tombstones_first(names) for id, names in names_by_id.items()}


def _check_workspaces(workspaces: list[Workspace]) -> None:
    seen_ids = set()
    for workspace in workspaces:
        are_ids_safe = all(id.isascii() and id.isalnum() for id in workspace.ids)  # An id becomes a folder's name.
        has_path = workspace.path and "\0" not in workspace.path
        if not are_ids_safe or not has_path or workspace.id in seen_ids:
            raise ValueError(_("it holds the unexpected id {id!r}").format(id=workspace.id[:80]))
        seen_ids.add(workspace.id)


@contextmanager
def open_backup(file: Path) -> Iterator[BackupReader]:
    """Open a backup for reading. Errors that indicate damage, also inside the `with` block, become a `UserError`."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield BackupReader(archive, file)
    except (KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        template = _("{path} is damaged or not a Memory Calendar backup ({cause}). Choose another file.")
        raise UserError(template.format(path=file, cause=error)) from None
