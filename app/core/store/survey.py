"""Tells, cheaply and without the lock, whether a brain's folder differs from what the cache knows."""

import os

import msgspec

from app.core.store.brain import Brain
from app.core.store.brain_files import tombstones_first
from app.core.store.catalog import Catalog
from app.core.store.workspaces import Workspace
from app.core.system import files

# The stamp of a folder that changed so recently that its time may not show a further change.
_RECENT = "recent"


class ForgottenElsewhere(Exception):
    """A tombstone has arrived, and the cache still holds what it erases."""


class Survey(msgspec.Struct):
    """How a brain differs from what the catalog knows."""

    # The files that need reconciling, tombstones first.
    names: list[str]
    # The current stamp of each folder, to be stored once those files are reconciled.
    folder_stamps: dict[str, str]
    folders_changed: bool


def survey(catalog: Catalog, workspace: Workspace, brain: Brain, thorough: bool) -> Survey:
    """Compare a brain with the catalog. Unless `thorough`, only folders whose stamps have changed are listed."""
    known_stamps = catalog.files.folder_stamps(workspace.id)
    current_stamps = {folder: _folder_stamp(status) for folder, status in brain.folder.folders()}
    compare_with_copy = thorough or not known_stamps
    folders = known_stamps.keys() | current_stamps.keys()
    if brain.copy and compare_with_copy:
        folders.update(folder for folder, _status in brain.copy.folders())

    names: set[str] = set()
    for folder in folders:
        stamp = current_stamps.get(folder, "")
        if thorough or stamp == _RECENT or stamp != known_stamps.get(folder):
            names |= _differing_files(catalog, workspace, brain, folder, compare_with_copy)
    return Survey(
        names=tombstones_first(names),
        folder_stamps=current_stamps,
        folders_changed=current_stamps != known_stamps,
    )


def _folder_stamp(status: os.stat_result) -> str:
    if not files.has_settled(status):
        return _RECENT
    return f"{status.st_ino}:{status.st_mtime_ns}"


def _differing_files(
    catalog: Catalog, workspace: Workspace, brain: Brain, folder: str, compare_with_copy: bool
) -> set[str]:
    """The files in one folder that are new, changed or gone."""
    on_disk = brain.folder.stamps(folder)
    in_catalog = catalog.files.stamps_in(workspace.id, folder)
    names = {name for name, _stamp in on_disk.items() ^ in_catalog.items()}
    if not brain.copy:
        return names
    if compare_with_copy:
        names |= on_disk.keys() ^ brain.copy.names_in(folder)
    elif names:
        # A process that was killed while writing to the copy has left a temporary file there.
        names |= {name for name in brain.copy.names_in(folder) if name.endswith(files.TEMPORARY_SUFFIX)}
    return names
