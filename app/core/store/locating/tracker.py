"""Keeps the registry in step with folders that are renamed, moved, cloned afresh or replaced."""

import os
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from app.core.clock import Clock
from app.core.store.brain import BrainFolder
from app.core.store.locating import marks
from app.core.store.locating.left_out import LeftOutFolders
from app.core.store.locating.marks import FolderMark
from app.core.store.workspaces import Registry, Silence, Workspace, new_id
from app.core.system.folders import BRAIN_FOLDER

# How many earlier folders of one workspace are remembered.
MAX_OTHER_FOLDERS = 20


class Predecessor(NamedTuple):
    """A workspace whose path another folder has taken."""

    workspace: Workspace
    # When that folder was created.
    replaced_ns: int


class FolderTracker:
    """Recognises workspaces by their folders. Where a folder and the registry disagree, the registry is changed."""

    def __init__(self, registry: Registry, left_out: LeftOutFolders, clock: Clock) -> None:
        self._registry = registry
        self._left_out = left_out
        self._clock = clock

    def at(self, path: str) -> Workspace:
        """The workspace of exactly the folder at this canonical path, registered or not."""
        listed = self._registry.at(path)
        mark = marks.mark_of(path, listed.mark)
        if mark is None or mark is listed.mark:
            return listed
        if moved := self._moved_here(path, mark, listed):
            return self._arrive(moved, path, mark, listed)
        if not listed.id:
            return listed
        if self._carries_on(listed, path, mark):
            return self.settle(listed, path, mark)
        self._make_room(listed)
        return self._registry.at(path)

    def check_all(self) -> None:
        """Look at every workspace's folder, and for those that are missing, at the folders beside them."""
        searched_parents = set()
        for workspace in self._registry.all():
            self.at(workspace.path)
            parent = os.path.dirname(workspace.path)
            if not os.path.isdir(workspace.path) and os.path.isabs(parent) and parent not in searched_parents:
                searched_parents.add(parent)
                for sibling in marks.siblings(workspace.path):
                    self.at(sibling)

    def predecessor(self, path: str) -> Predecessor | None:
        """The workspace that had this path before the folder that is there now."""
        earlier = [workspace for workspace in self._registry.all() if path in workspace.former_paths]
        mark = marks.mark_of(path) if earlier else None
        return Predecessor(earlier[-1], mark.born_ns) if mark else None

    def _moved_here(self, path: str, mark: FolderMark, listed: Workspace) -> Workspace | None:
        """The workspace, other than the one `listed` for the path, that this folder is."""
        if owner := self._registry.by_folder(mark.identity):
            return None if owner.id == listed.id else owner
        # A workspace without a history may be an empty folder into which an earlier one is now cloned again.
        has_history = listed.mark and listed.mark.repository and listed.mark.repository.commits
        for other in self._registry.all():
            if other.id == listed.id:
                continue
            if other.awaited_path == path and not listed.id:
                return other
            if not has_history and self._is_cloned_back(other, path, mark):
                return other
        return None if listed.id else next(self._missing_originals(path, mark), None)

    def _is_cloned_back(self, workspace: Workspace, path: str, mark: FolderMark) -> bool:
        """Whether a workspace has lost its folder at this path, and the repository here is a clone of it."""
        if not workspace.mark or workspace.former_paths[-1:] != [path] or os.path.isdir(workspace.path):
            return False
        return marks.is_same_repository(workspace.mark, mark, path)

    def _missing_originals(self, path: str, mark: FolderMark) -> Iterator[Workspace]:
        """The workspaces whose folders are gone, and of which this folder is a copy, as after a move between disks."""
        brain_owners = BrainFolder(Path(path, BRAIN_FOLDER)).owners()
        for workspace in self._registry.all():
            old_mark = workspace.mark or FolderMark()
            is_copy = workspace.id in brain_owners or marks.is_same_checkout(old_mark, mark)
            if is_copy and not os.path.isdir(workspace.path) and not marks.find_nearby(workspace.path, old_mark):
                yield workspace

    def _arrive(self, moved: Workspace, path: str, mark: FolderMark, listed: Workspace) -> Workspace:
        """Give a workspace the path at which its folder was found, unless it still has a folder of its own."""
        if listed.id:
            is_same_folder = listed.mark is not None and listed.mark.identity == mark.identity
            self._set_aside(listed)
            if is_same_folder:  # What was said there before the clone arrived stays within reach.
                with self._registry.edit(moved) as edited:
                    edited.links.append(listed.id)
        own_identity = marks.identity_of(moved.path)
        keeps_own_folder = moved.mark is not None and own_identity == moved.mark.identity
        if keeps_own_folder and moved.awaited_path != path:
            return self._registry.refreshed(moved)
        return self.settle(moved, path, mark)

    def _carries_on(self, listed: Workspace, path: str, mark: FolderMark) -> bool:
        """Whether the folder now at a workspace's path is still that workspace."""
        if listed.mark is None:
            return True
        if not marks.is_same_project(listed.mark, mark, path):
            return False
        # A plain folder is a new one after all if the old one has only been renamed.
        is_replaced_plain_folder = not mark.repository and mark.identity != listed.mark.identity
        return not (is_replaced_plain_folder and marks.find_nearby(path, listed.mark))

    def _make_room(self, old: Workspace) -> None:
        """Another project has taken a workspace's path, and starts empty."""
        new_path = marks.find_nearby(old.path, old.mark) if old.mark else None
        if new_path:
            self.at(new_path)
            return
        self._set_aside(old)
        if not old.records:  # The person may have meant the place, and to record by mistake cannot be undone.
            successor = Workspace(new_id(), old.path, in_data_folder=True, muted=True, silences=[Silence(start=0)])
            successor.mark = marks.mark_of(old.path)
            self._registry.register([successor])

    def _set_aside(self, workspace: Workspace) -> None:
        """Free a workspace's path, until its own folder is seen again."""
        self.settle(workspace, self.unused_path(workspace.path), workspace.mark)

    def unused_path(self, path: str) -> str:
        """A path that names no folder, for a workspace whose own path another one has."""
        today = self._clock.today()
        candidates = chain([f"{path} (~{today})"], (f"{path} (~{today} {number})" for number in count(2)))
        return next(candidate for candidate in candidates if not self._registry.at(candidate).id)

    def settle(self, workspace: Workspace, path: str, mark: FolderMark | None) -> Workspace:
        """Save a workspace's present path and mark."""
        if path != workspace.path:
            self._left_out.carry_over(workspace.path, path)
        with self._registry.edit(workspace) as edited:
            if path != edited.path:
                paths = [*edited.former_paths, edited.path]
                edited.former_paths = [former for former in paths if former != path]
                edited.path = path
                edited.awaited_path = ""
            if mark and edited.mark and edited.mark.identity not in ("", mark.identity):
                edited.other_folders = [*edited.other_folders, edited.mark.identity][-MAX_OTHER_FOLDERS:]
            if mark:
                edited.mark = marks.with_earlier_worktrees(mark, edited.mark)
        return edited
