"""Where each workspace's brain lives: choosing the place, following a move, and moving it ourselves."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.settings import Settings
from app.core.store.brain import OWNERS, Brain, BrainFolder
from app.core.store.workspaces import Registry, Workspace, new_id, typed_path
from app.core.system import files, git
from app.core.system.folders import BRAIN_FOLDER, Folders
from app.core.system.json_file import JsonFile
from app.core.system.platform import shell_line

MOST_SIBLINGS = 2000


class Placement:
    def __init__(self, folders: Folders, settings: JsonFile[Settings], registry: Registry) -> None:
        self._settings = settings
        self._registry = registry
        self.brains = folders.data / "brains"
        self.safety_copies = folders.data / "safety-copies"

    def brain(self, workspace: Workspace) -> Brain:
        own = self.brains / workspace.id if workspace.in_data_folder else Path(workspace.path, BRAIN_FOLDER)
        copy = self.safety_copies / (workspace.id or "none")
        return Brain(workspace, own, copy, self._settings.read().safety_copy)

    def writable_brain(self, workspace: Workspace) -> Brain:
        """The brain, created if need be. One that cannot be written where it is moves to the data folder."""
        workspace = self._registry.by_id(workspace.id) or workspace
        brain = self.brain(workspace)
        if not brain.vanished and not workspace.in_data_folder and not _is_writable(Path(workspace.path)):
            if os.path.isdir(workspace.path) and os.access(workspace.path, os.X_OK):
                brain = self.move(workspace, to_data_folder=True)
            else:  # it may come back with its brain, so an empty safety copy stands in until then
                files.make_private_folder(self.safety_copies)
                BrainFolder(self.safety_copies / workspace.id).create(workspace.id, workspace.path)
                brain = self.brain(workspace)
        for place in brain.places:
            if place.path.parent in (self.brains, self.safety_copies):
                files.make_private_folder(place.path.parent)
        brain.create()
        return brain

    def belongs_in_data_folder(self, workspace: Workspace) -> bool:
        folder = Path(workspace.path)
        if self._settings.read().brains_in_data_folder or not _is_writable(folder):
            return True
        return not workspace.accepted and self.is_tracked(workspace)

    def is_tracked(self, workspace: Workspace) -> bool:
        brain = Path(workspace.path, BRAIN_FOLDER)
        return os.path.isdir(brain) and bool(git.tracked_files(brain))

    def holds_memory(self, path: str) -> bool:
        """Whether a folder that is not registered came with a brain, from a move, a sync or the old plugin."""
        return os.path.isdir(Path(path, BRAIN_FOLDER))

    def planned_folder(self, workspace: Workspace) -> Path:
        if workspace.id:
            return self.brain(workspace).own.path
        return self.brains if self.belongs_in_data_folder(workspace) else Path(workspace.path, BRAIN_FOLDER)

    def find_workspace(self, folder: str | Path) -> Workspace:
        """The workspace that holds a folder. Its id is empty if nothing was ever stored for it."""
        known = self._registry.at(os.path.expanduser(folder))
        if known.id:
            return known
        path = typed_path(folder)
        found = self._registry.around(path, outside_repository=True)
        if found.id:
            return found
        if not os.path.isdir(path):
            raise UserError(_("{path} is not a folder or a known workspace. Check the path.").format(path=folder))
        return self.registered(found) if self.holds_memory(found.path) else found

    def registered(self, workspace: Workspace) -> Workspace:
        """The workspace as it is now, registered if it was not."""
        if known := self._registry.by_id(workspace.id):
            return known
        self.register([workspace.path])
        return self._registry.at(workspace.path)

    def vanished_brains(self, workspaces: Iterable[Workspace]) -> list[Problem]:
        """A problem for each workspace whose brain is gone, so that its safety copy is in use."""
        found = []
        for workspace in workspaces:
            if (brain := self.brain(workspace)).vanished:
                restore = shell_line(["memory-calendar", "restore", "-w", workspace.path])
                remedy = _("Put it back with `{restore}`, or erase it with `forget --everything`.").format(
                    restore=restore
                )
                gone = _("The brain has vanished") if os.path.isdir(workspace.path) else _("The workspace has vanished")
                reason = _("{what}; its safety copy is used meanwhile.").format(what=gone)
                found.append(Problem(str(brain.own.path), reason, remedy))
        return found

    def register(self, paths: Iterable[str], titles: Mapping[str, str] | None = None) -> None:
        """Make each canonical path a workspace, or recognise it as one that has moved there."""
        new = []
        orphans = self._orphans()
        for path in dict.fromkeys(paths):
            if not self._registry.at(path).id and not self.follow_move_to(path):
                workspace = Workspace(orphans.get(path) or new_id(), path, (titles or {}).get(path, ""))
                was_there = BrainFolder(self.brains / workspace.id).exists()
                workspace.in_data_folder = was_there or self.belongs_in_data_folder(workspace)
                workspace.came_with_git = workspace.in_data_folder and self.is_tracked(workspace)
                new.append(workspace)
        if new:
            self._registry.register(new)

    def follow_move_to(self, path: str) -> bool:
        """If `path` holds the brain of a workspace whose folder is gone, that workspace is now there."""
        if not os.path.isabs(path):
            return False
        for name in BrainFolder(Path(path, BRAIN_FOLDER)).names_in(OWNERS):
            moved = self._registry.by_id(name.rpartition("/")[2])
            if moved and not os.path.isdir(moved.path):
                with self._registry.edit(moved) as workspace:
                    workspace.former_paths = [p for p in (*workspace.former_paths, workspace.path) if p != path]
                    workspace.path = path
                return True
        return False

    def find_strays(self) -> None:
        """Register memories that the list of workspaces has lost, and look beside each missing one for its brain."""
        self.register(self._orphans())
        missing = [w for w in self._registry.all() if not w.in_data_folder and not os.path.isdir(w.path)]
        for parent in {os.path.dirname(workspace.path) for workspace in missing}:
            if os.access(parent, os.R_OK) and os.path.isdir(parent):
                for name in os.listdir(parent)[:MOST_SIBLINGS]:
                    path = os.path.join(parent, name)
                    if (
                        os.access(path, os.R_OK | os.X_OK)
                        and not os.path.islink(path)
                        and not self._registry.at(path).id
                    ):
                        self.follow_move_to(path)

    def put_back(self, workspace: Workspace) -> Workspace:
        """Move a brain, or its safety copy if it has vanished, to where it belongs now."""
        self.move(workspace, to_data_folder=self.belongs_in_data_folder(workspace))
        return self._registry.by_id(workspace.id) or workspace

    def move(self, workspace: Workspace, *, to_data_folder: bool) -> Brain:
        """Copy a brain to its other place and use it from there. Also brings back one that vanished."""
        old = self.brain(workspace)
        target = BrainFolder(self.brains / workspace.id if to_data_folder else Path(workspace.path, BRAIN_FOLDER))
        target.check_format()
        if to_data_folder:
            files.make_private_folder(self.brains)
        target.path.mkdir(mode=0o700, exist_ok=True)
        for name in old.folder.names():
            if target.read(name) is None and (data := old.folder.read(name)) is not None:
                target.write(name, data)
        target.create(workspace.id, workspace.path)  # last, so that an interrupted move is no brain yet
        with self._registry.edit(workspace) as edited:
            edited.in_data_folder = to_data_folder
        if old.own.path != target.path and os.access(old.own.path, os.W_OK) and old.own.is_owned_by(workspace.id):
            for name in old.own.names():
                if old.own.read(name) == target.read(name):
                    old.own.remove(name)
        return self.brain(edited)

    def _orphans(self) -> dict[str, str]:
        """The ids by path of memories in the data folder that the list of workspaces has lost."""
        return {
            os.fsdecode(path): id
            for parent in (self.brains, self.safety_copies)
            for id in (os.listdir(parent) if parent.is_dir() else ())
            if not self._registry.by_id(id) and (path := BrainFolder(parent / id).read(f"{OWNERS}/{id}"))
        }


def _is_writable(folder: Path) -> bool:
    brain = folder / BRAIN_FOLDER
    if not folder.is_absolute() or os.path.islink(brain):
        return False
    place = brain if os.path.lexists(brain) else folder
    # The mode counts too: root may write anywhere, but the owner marked the folder read-only for a reason.
    return os.path.isdir(place) and os.access(place, os.W_OK) and bool(place.stat().st_mode & 0o222)
