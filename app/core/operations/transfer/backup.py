"""Saves all brains, decisions and settings as one zip. docs/formats.md describes its layout."""

import zipfile
from contextlib import suppress
from pathlib import Path

from msgspec import field

from app.core.i18n import _
from app.core.operations.memory import Memory, ProgressCallback
from app.core.results import Progress
from app.core.settings import Settings
from app.core.store.brain_files import encode, is_record
from app.core.store.decisions import ROUTES_FILE
from app.core.store.store import Store
from app.core.store.workspaces import Lifted, Workspace, canonical
from app.core.system import files
from app.core.system.folders import VIEW_FILE
from app.core.system.versioned import Versioned, readable_json

MANIFEST_NAME = "backup.json"
BRAINS_FOLDER = "brains"
DECISIONS_FOLDER = "decisions"


class Manifest(Versioned, kw_only=True):
    """What a backup holds besides the brains' files."""

    format: int = 2
    time: int
    # The home folder on the machine that made the backup.
    home: str
    settings: Settings = field(default_factory=Settings)
    workspaces: list[Workspace]
    # The exclusions that the person has removed. A restore does not bring them back.
    lifted: Lifted = field(default_factory=Lifted)


def backup(memory: Memory, file: Path) -> int:
    """Write a backup to `file`, and return the number of brains in it."""
    memory.catch_up(thorough=True)
    with memory.progress(_("Backing up")) as progress:
        return _write_backup(memory.store, file, progress)


def member_name(workspace: Workspace, name: str) -> str:
    """Return the name in the zip of a file in a workspace's brain."""
    return f"{BRAINS_FOLDER}/{workspace.id}/{name}"


def _write_backup(store: Store, file: Path, progress: ProgressCallback | None) -> int:
    workspaces = store.registry.all()
    manifest = Manifest(
        time=store.clock.now(),
        home=canonical(store.folders.home),
        settings=store.settings,
        workspaces=store.registry.all_with_hidden(),
        lifted=store.registry.file.read().lifted,
    )
    with files.replacing(file.resolve()) as out, zipfile.ZipFile(out, "w") as archive:
        archive.writestr(MANIFEST_NAME, readable_json(manifest))
        _write_decisions(store, archive)
        with suppress(FileNotFoundError):
            archive.writestr(VIEW_FILE, (store.folders.config / VIEW_FILE).read_bytes())
        for done, workspace in enumerate(workspaces, 1):
            _write_brain(store, workspace, archive)
            if progress:
                progress(Progress(done, len(workspaces)))
    return len(workspaces)


def _write_decisions(store: Store, archive: zipfile.ZipFile) -> None:
    for name, tombstone in store.decisions.tombstones().items():
        archive.writestr(f"{DECISIONS_FOLDER}/{name}", encode(name, tombstone))
    for name, data in store.decisions.silences.files():
        archive.writestr(f"{DECISIONS_FOLDER}/{name}", data)
    if routes := store.decisions.folder.read(ROUTES_FILE):
        archive.writestr(f"{DECISIONS_FOLDER}/{ROUTES_FILE}", routes)


def _write_brain(store: Store, workspace: Workspace, archive: zipfile.ZipFile) -> None:
    """Add the brain's records to the archive, leaving out those that are untrusted or damaged."""
    brain = store.placement.brain(workspace)
    for name in brain.folder.names():
        if not is_record(name) or brain.is_untrusted(name):
            continue
        data = brain.sound_bytes(name)
        if data is not None:
            archive.writestr(member_name(workspace, name), data)
