"""Keeps the registry in step with folders that are renamed, moved, cloned afresh or replaced.

A workspace is "listed" if the registry has an entry for it. A "hidden" entry has no brain: it only keeps the mark of a
folder that the settings leave out of recording, so that the folder is recognised after a rename.
"""

import math
import os
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from app.core.clock import Clock
from app.core.store.brain import BrainFolder
from app.core.store.locating import marks
from app.core.store.locating.left_out import LeftOutFolders
from app.core.store.locating.lookalikes import Lookalikes, muted_successor
from app.core.store.locating.marks import FolderMark
from app.core.store.workspaces import Registry, Workspace, canonical, new_id
from app.core.system.folders import BRAIN_FOLDER, folder_name
from app.core.system.paths import is_within, rebased

# How many earlier folders of one workspace are remembered.
MAX_OTHER_FOLDERS = 20


class Move(NamedTuple):
    """A folder has moved with its workspace."""

    new_path: str
    # When another folder took the old path, by the file system's clock. It is infinite if none has.
    replaced_ns: float


class FolderTracker:
    """Recognises workspaces by their folders. Where a folder and the registry disagree, the registry is changed."""

    def __init__(self, registry: Registry, left_out: LeftOutFolders, clock: Clock) -> None:
        self._registry = registry
        self._left_out = left_out
        self._clock = clock
        self._lookalikes = Lookalikes(registry, left_out)

    def at(self, path: str) -> Workspace:
        """The workspace of exactly the folder at this canonical path, listed or not."""
        return self.upwards(path)[0]

    def upwards(self, path: str) -> list[Workspace]:
        """The workspaces of a folder and of each folder above it."""
        # The outer folders are looked at first, because one that has moved or was replaced takes those in it along.
        outer = [self._look_at(str(parent)) for parent in reversed(Path(path).parents)]
        return [self._look_at(path), *reversed(outer)]

    def check_all(self) -> None:
        """Look at every listed or left-out folder, and for those that are missing, at the folders beside them."""
        for workspace in self._registry.all_with_hidden():
            if workspace.awaited_path:
                self.at(workspace.awaited_path)
        searched_parents = set()
        for path in sorted(workspace.path for workspace in self._registry.all_with_hidden()):
            self._look_at(path)
            parent = os.path.dirname(path)
            if not os.path.isdir(path) and os.path.isabs(parent) and parent not in searched_parents:
                searched_parents.add(parent)
                for sibling in marks.siblings(path):
                    self._look_at(sibling)
        self.check_left_out()

    def check_left_out(self) -> None:
        """Look at the folders that are left out or muted, so that they are recognised later under other names."""
        for path in self._left_out.exclusions().named_folders():
            self.at(canonical(path))
        self._lookalikes.renew_samples()

    def check_not_excluded(self, path: str) -> None:
        """Follow a workspace that has moved to an excluded place, because its sessions may go on under the old path."""
        exclusions = self._left_out.exclusions()
        if not exclusions.settings.exclude:
            return
        listed = self._registry.at(path)
        workspaces = self.upwards(path)
        # Looking may have shown that another project took the path, and so have set this workspace aside.
        if listed.id and workspaces[0].id != listed.id:
            workspaces = self.upwards(self._registry.refreshed(listed).path)
        for workspace in reversed(workspaces):
            if not workspace.mark or os.path.isdir(self._registry.refreshed(workspace).path):
                continue
            found = (marks.find_inside(canonical(folder), workspace.mark) for folder in exclusions.named_folders())
            if new_path := marks.find_nearby(workspace.path, workspace.mark) or next(filter(None, found), None):
                self.at(new_path)

    def follow(self, path: str) -> Workspace:
        """Return the workspace of a folder. If it is not listed, first add a hidden entry for it."""
        if not self._registry.at(path).id:
            hidden = Workspace(new_id(), path, hidden=True, in_data_folder=True, mark=marks.mark_of(path))
            self._registry.register([hidden])
        return self._registry.at(path)

    def moves_from(self, path: str) -> list[Move]:
        """Where the folders that once had this path are, judging by the moves of workspaces at or above it."""
        self.at(path)
        # The loop goes outwards. If an outer and an inner folder give the same new path, the outer one's time wins.
        replaced_ns_by_path: dict[str, float] = {}
        for ancestor in map(str, (Path(path), *Path(path).parents)):
            present = self._registry.at(ancestor)
            earlier = self._registry.formerly_at(ancestor)
            if earlier:
                new_path = rebased(path, ancestor, earlier.path) or path
                mark = marks.mark_of(ancestor, present.mark) or present.mark  # The present one may be deleted too.
                if present is earlier:
                    replaced_ns_by_path[new_path] = math.inf
                elif mark and self._registry.by_folder(mark.identity) is not earlier:
                    replaced_ns_by_path[new_path] = present.arrived_ns or mark.born_ns
            if present.id and present.path == ancestor and not os.path.isdir(ancestor):
                break  # The folder was deleted at this path, so moves of the folders above it do not apply.
        return [Move(new_path, replaced_ns) for new_path, replaced_ns in replaced_ns_by_path.items()]

    def _look_at(self, path: str) -> Workspace:
        """Like `_recognize`, but an unlisted folder that the settings leave out gets a hidden entry."""
        workspace = self._recognize(path)
        if not workspace.id and self._left_out.exclusions().names(path) and os.path.isdir(path):
            return self.follow(path)
        return workspace

    def _recognize(self, path: str) -> Workspace:
        """Return the workspace of the folder at the path. Update the registry if the folder is not the one listed."""
        listed = self._registry.at(path)
        mark = marks.mark_of(path, listed.mark)
        if mark is None or mark is listed.mark:
            return listed
        if not listed.id and (awaited := self._awaited_at(path)):
            self._move(awaited, path, marks.portable(awaited.mark), frees_path=False)
            return self._recognize(path)
        if moved := self._moved_here(path, mark, listed):
            return self._arrive(moved, path, mark, listed)
        if not listed.id:
            self._lookalikes.keep_out(path, mark)
            return self._registry.at(path)
        if self._carries_on(listed, path, mark):
            return self.settle(listed, path, mark)
        self._make_room(listed)
        return self._registry.at(path)

    def _awaited_at(self, path: str) -> Workspace | None:
        """The workspace, restored from another machine's backup, whose folder is expected to appear at this path."""
        return next((other for other in self._registry.all_with_hidden() if other.awaited_path == path), None)

    def _moved_here(self, path: str, mark: FolderMark, listed: Workspace) -> Workspace | None:
        """The workspace whose folder was moved, copied or cloned to this path, unless it is the one `listed` there."""
        if owner := self._registry.by_folder(mark.identity):
            return None if owner.id == listed.id else owner
        # A workspace without a history may be an empty folder into which an earlier one is now cloned again.
        has_history = listed.mark and listed.mark.repository and listed.mark.repository.commits
        earlier = self._registry.formerly_at(path)
        if earlier and not has_history and self._is_cloned_back(earlier, path, mark):
            return earlier
        if listed.id and self._carries_on(listed, path, mark):
            return None
        return next((other for other in self._missing_originals(path, mark) if other.id != listed.id), None)

    def _is_cloned_back(self, workspace: Workspace, path: str, mark: FolderMark) -> bool:
        """Whether a workspace has lost its folder at this path, and the repository here is a clone of it."""
        if not workspace.mark or workspace.former_paths[-1:] != [path] or os.path.isdir(workspace.path):
            return False
        return marks.is_same_repository(workspace.mark, mark, path)

    def _missing_originals(self, path: str, mark: FolderMark) -> Iterator[Workspace]:
        """The workspaces whose folders are gone, and of which this folder is a copy, as after a move between disks."""
        brain_owners = BrainFolder(Path(path, BRAIN_FOLDER)).owners()
        if not brain_owners and not mark.repository:
            return
        for workspace in self._registry.all_with_hidden():
            old_mark = workspace.mark or FolderMark()
            is_copy = workspace.id in brain_owners or marks.is_same_checkout(old_mark, mark)
            if not is_copy or not marks.is_gone(workspace.path, old_mark):
                continue
            if workspace.id in brain_owners or self._is_made_from(workspace, path, mark):
                yield workspace

    def _is_made_from(self, missing: Workspace, path: str, mark: FolderMark) -> bool:
        """Whether the checkout at `path` was copied from the missing one.

        The same reflog does not prove that: it may be the missing one's template, or another copy of that template.
        """
        if not missing.mark or not marks.has_own_history_of(missing.mark, path):
            return False
        missing_born_ns = missing.mark.born_ns
        if 0 < mark.born_ns < missing_born_ns:
            return False
        if folder_name(missing.path) == folder_name(path):
            return True
        if mark.born_ns and not missing_born_ns:  # It is known only from a backup.
            return False
        listed = [other.mark for other in self._registry.all_with_hidden() if other.id != missing.id]
        beside = (marks.mark_of(sibling) for sibling in marks.siblings(path))
        return not any(other and marks.is_same_checkout(other, mark) for other in chain(listed, beside))

    def _arrive(self, moved: Workspace, path: str, mark: FolderMark, listed: Workspace) -> Workspace:
        """Give a workspace the path at which its folder was found, unless it still has a folder of its own."""
        if listed.id:
            is_same_folder = listed.mark is not None and listed.mark.identity == mark.identity
            self._move(listed, self.unused_path(path), listed.mark, frees_path=not is_same_folder)
            if is_same_folder:  # Link to what was recorded in this folder before the repository was cloned into it.
                with self._registry.edit(moved) as edited:
                    edited.links.append(listed.id)
        moved = self._registry.refreshed(moved)
        own_identity = marks.identity_of(moved.path)
        if own_identity and moved.mark and own_identity == moved.mark.identity:
            return moved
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
        """Move a workspace off its path, which another project has taken. That project starts with no memory."""
        new_path = marks.find_nearby(old.path, old.mark) if old.mark else None
        if new_path:
            self._look_at(new_path)
            return
        # A skip or a mute also applies to the new project. The person may have meant any project at this path, and
        # recording by mistake cannot be undone.
        self._move(old, self.unused_path(old.path), old.mark, frees_path=False)
        if not old.records:
            self._registry.register([muted_successor(old.path)])

    def unused_path(self, path: str) -> str:
        """A made-up path, such as "/work/app (~2026-05-01)", for a workspace whose path another one has taken."""
        today = self._clock.today()
        candidates = chain([f"{path} (~{today})"], (f"{path} (~{today} {number})" for number in count(2)))
        return next(candidate for candidate in candidates if not self._registry.at(candidate).id)

    def settle(self, workspace: Workspace, path: str, mark: FolderMark | None) -> Workspace:
        """Save a workspace's present path and mark."""
        if path == workspace.path:
            self._save(workspace, path, mark, arrived_ns=0)
        else:
            self._move(workspace, path, mark, frees_path=True)
        return self._registry.refreshed(workspace)

    def _move(self, workspace: Workspace, path: str, mark: FolderMark | None, *, frees_path: bool) -> None:
        """Give another path to a workspace and to those inside it.

        With `frees_path`, the old paths are taken off the settings' list of skipped folders.
        """
        arrived_ns = marks.arrival_ns(path)
        moves = [(workspace, path, mark)]
        moves += [(inner, inner_path, inner.mark) for inner, inner_path in self._moving_along(workspace, path)]
        for moving, new_path, new_mark in moves:
            self._left_out.carry_over(moving, new_path)
            self._save(moving, new_path, new_mark, arrived_ns)
        if frees_path:
            for moved, _new_path, _new_mark in moves:
                self._left_out.free(moved.path)

    def _moving_along(self, outer: Workspace, new_path: str) -> Iterator[tuple[Workspace, str]]:
        """The workspaces whose folders leave with `outer`, each with its new path."""
        workspaces = self._registry.all_with_hidden()
        taken_paths = {workspace.path for workspace in workspaces} | {new_path}
        for inner in workspaces:
            inner_path = rebased(inner.path, outer.path, new_path)
            if inner_path and inner_path not in taken_paths and not marks.is_still_at(inner.path, inner.mark):
                yield inner, inner_path

    def _save(self, workspace: Workspace, path: str, mark: FolderMark | None, arrived_ns: int) -> None:
        with self._registry.file.edit() as listing:
            edited = next(listed for listed in listing.workspaces if listed.id == workspace.id)
            if path != edited.path:
                for other in listing.workspaces:  # An old path stands for the last workspace that had it.
                    other.former_paths = [former for former in other.former_paths if not is_within(former, edited.path)]
                edited.former_paths = [former for former in (*edited.former_paths, edited.path) if former != path]
                edited.path = path
                edited.arrived_ns = arrived_ns
                edited.awaited_path = ""
            if mark and edited.mark and edited.mark.identity not in ("", mark.identity):
                identities = dict.fromkeys([*edited.other_folders, edited.mark.identity])
                edited.other_folders = list(identities)[-MAX_OTHER_FOLDERS:]
            if mark:
                edited.mark = marks.with_earlier_knowledge(mark, edited.mark)
