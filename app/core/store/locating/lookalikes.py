"""Keeps a folder out of memory if it may be a muted or left-out one that has moved.

The evidence is too weak to hand over the memory, which could be another project's. But recording by mistake cannot be
undone, so the mute, the skip or the exclusion is carried over.
"""

import os
from functools import cache

from app.core.store.locating import contents, marks
from app.core.store.locating.left_out import LeftOutFolders
from app.core.store.locating.marks import FolderMark
from app.core.store.workspaces import Registry, Silence, Workspace, new_id
from app.core.system.folders import folder_name


def muted_successor(path: str) -> Workspace:
    """A new workspace for a folder in which all talk so far counts as muted."""
    silence = Silence(start=0)
    return Workspace(new_id(), path, in_data_folder=True, muted=True, silences=[silence], mark=marks.mark_of(path))


class Lookalikes:
    """Samples the folders that are kept out of memory, and compares unknown folders with those that are missing."""

    def __init__(self, registry: Registry, left_out: LeftOutFolders) -> None:
        self._registry = registry
        self._left_out = left_out
        # The result of `_kept_out`, and the contents of the two files that it was worked out from.
        self._cached: list[Workspace] = []
        self._listing: object = None
        self._exclusions: object = None

    def renew_samples(self) -> None:
        samples = {}
        for workspace in self._kept_out():
            if workspace.mark and marks.identity_of(workspace.path) == workspace.mark.identity:
                sample = contents.sample_of(workspace.path)
                if sample != workspace.contents:
                    samples[workspace.id] = sample
        if samples:
            with self._registry.file.edit() as listing:
                for edited in listing.workspaces:
                    edited.contents = samples.get(edited.id, edited.contents)

    def keep_out(self, path: str, mark: FolderMark) -> None:
        """Mute or leave out the unlisted folder at `path` like each missing folder that it may be."""
        read_contents = cache(contents.contents_of)
        for missing in self._kept_out():
            if os.path.isdir(_folder_of(missing)) or not _may_have_become(missing.mark, mark):
                continue
            if not self._resembles(missing, path, read_contents(path)):
                continue
            self._left_out.carry_over(missing, path)
            if not missing.records:
                self._registry.register([muted_successor(path)])

    def _kept_out(self) -> list[Workspace]:
        """The workspaces that are muted or unlinked, or that the settings name."""
        listing = self._registry.file.read()
        exclusions = self._left_out.exclusions()
        if listing is not self._listing or exclusions is not self._exclusions:
            self._cached = [entry for entry in listing.workspaces if not entry.records or exclusions.names(entry.path)]
            self._listing = listing
            self._exclusions = exclusions
        return self._cached

    def _resembles(self, missing: Workspace, path: str, present: contents.Contents) -> bool:
        """Whether the folder has the missing one's name and most of its entries, or has an entry that only that had."""
        has_same_name = folder_name(missing.path) == folder_name(path)
        is_namesake = has_same_name and contents.has_most_names(present, missing.contents)
        unchanged = contents.unchanged_entries(present, missing.contents)
        if not is_namesake and not unchanged:
            return False
        if missing.mark and marks.find_nearby(missing.path, missing.mark):  # It was only renamed.
            return False
        return is_namesake or bool(unchanged - self._found_elsewhere(missing, path))

    def _found_elsewhere(self, missing: Workspace, path: str) -> set[str]:
        """The missing folder's entries that another listed folder has too, as a common template does."""
        found: set[str] = set()
        for other in self._registry.all_with_hidden():
            if other.path != path:
                found |= contents.unchanged_entries(contents.contents_of(_folder_of(other)), missing.contents)
        return found


def _folder_of(workspace: Workspace) -> str:
    """After a restore, a workspace's folder may be in its new place before the registry says so."""
    return workspace.awaited_path if os.path.isdir(workspace.awaited_path) else workspace.path


def _may_have_become(old: FolderMark | None, new: FolderMark) -> bool:
    """False if the new folder is older than the old one, or lacks the history that the old one's repository had."""
    if not old or 0 < new.born_ns < old.born_ns:
        return False
    has_history = old.repository is not None and bool(old.repository.checkout)
    return not has_history or marks.is_same_checkout(old, new)
