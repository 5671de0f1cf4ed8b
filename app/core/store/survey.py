"""Tells, cheaply and without the lock, whether a brain's folder differs from what the cache knows."""

import msgspec

from app.core.store.brain import Brain, tombstones_first
from app.core.store.catalog import Catalog
from app.core.store.workspaces import Workspace
from app.core.system import files


class ForgottenElsewhere(Exception):
    """A tombstone has arrived, and the cache still holds what it erases."""


class Survey(msgspec.Struct):
    """How a brain differs from what the catalog knows."""

    names: list[str]
    folder_stamps: dict[str, str]
    folders_changed: bool


def survey(catalog: Catalog, workspace: Workspace, brain: Brain, thorough: bool) -> Survey:
    """Looks only into folders whose time has changed, unless `thorough`."""
    known = catalog.files.folder_stamps(workspace.id)
    current = {
        name: f"{status.st_ino}:{status.st_mtime_ns}" if files.has_settled(status) else "recent"
        for name, status in brain.folder.folders()
    }
    in_copy = {name for name, _status in brain.copy.folders()} if brain.copy and (thorough or not known) else set()
    names: set[str] = set()
    for folder in known.keys() | current.keys() | in_copy:
        if thorough or current.get(folder) == "recent" or current.get(folder, "") != known.get(folder):
            on_disk = brain.folder.stamps(folder)
            listed = catalog.files.stamps_in(workspace.id, folder)
            differing = {name for name, _stamp in on_disk.items() ^ listed.items()}
            names |= differing
            if brain.copy and (thorough or not known):
                names.update(on_disk.keys() ^ brain.copy.names_in(folder))
            elif brain.copy and differing:  # a write may have been killed on its way to the copy
                names.update(name for name in brain.copy.names_in(folder) if name.endswith(files.TEMPORARY_SUFFIX))
    return Survey(tombstones_first(names), current, current != known)
