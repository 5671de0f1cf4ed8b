"""Where each workspace's brain lives: choosing the place, following a move, and moving the brain."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.settings import Settings
from app.core.store.brain import OWNERS_FOLDER, Brain, BrainFolder
from app.core.store.workspaces import Registry, Workspace, new_id, typed_path
from app.core.system import files, git
from app.core.system.folders import BRAIN_FOLDER, Folders
from app.core.system.json_file import JsonFile
from app.core.system.platform import shell_line

# When a workspace's folder is missing, at most this many of its siblings are searched for its brain.
MAX_SIBLINGS = 2000
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Placement:
    """Finds each workspace's brain, which is either inside the workspace or in the user's data folder."""

    def __init__(self, folders: Folders, settings: JsonFile[Settings], registry: Registry) -> None:
        self._settings = settings
        self._registry = registry
        self.brains = folders.data / "brains"
        self.safety_copies = folders.data / "safety-copies"

    def brain(self, workspace: Workspace) -> Brain:
        """The workspace's brain, for reading. Nothing is created."""
        return Brain(
            workspace,
            own=self._brain_path(workspace, in_data_folder=workspace.in_data_folder),
            copy=self.safety_copies / (workspace.id or "none"),
            keep_copy=self._settings.read().safety_copy,
        )

    def writable_brain(self, workspace: Workspace) -> Brain:
        """The brain, created if need be. One that cannot be written where it is moves to the data folder."""
        workspace = self._registry.by_id(workspace.id) or workspace
        brain = self.brain(workspace)
        if not brain.vanished and not workspace.in_data_folder and not _can_hold_brain(Path(workspace.path)):
            brain = self._replace_unwritable_brain(workspace)
        for place in brain.places:
            if place.path.parent in (self.brains, self.safety_copies):
                files.make_private_folder(place.path.parent)
        brain.create()
        return brain

    def belongs_in_data_folder(self, workspace: Workspace) -> bool:
        """Whether the settings, a read-only folder or an untrusted brain keep the brain out of its workspace."""
        if self._settings.read().brains_in_data_folder or not _can_hold_brain(Path(workspace.path)):
            return True
        return not workspace.accepted and self.is_tracked(workspace)

    def is_tracked(self, workspace: Workspace) -> bool:
        """Whether git tracks any file of a brain inside the workspace's folder."""
        brain = Path(workspace.path, BRAIN_FOLDER)
        return os.path.isdir(brain) and bool(git.tracked_files(brain))

    def holds_memory(self, path: str) -> bool:
        """Whether a folder that is not registered came with a brain, from a move, a sync or the old plugin."""
        return os.path.isdir(Path(path, BRAIN_FOLDER))

    def planned_folder(self, workspace: Workspace) -> Path:
        """Where the workspace's brain is, or where it will go once the workspace is registered."""
        if workspace.id:
            return self.brain(workspace).own.path
        if self.belongs_in_data_folder(workspace):
            return self.brains
        return Path(workspace.path, BRAIN_FOLDER)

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
        """The workspace's current entry in the registry, which is added if it is missing."""
        if known := self._registry.by_id(workspace.id):
            return known
        self.register([workspace.path])
        return self._registry.at(workspace.path)

    def vanished_brains(self, workspaces: Iterable[Workspace]) -> list[Problem]:
        """A problem for each workspace whose brain is gone, so that its safety copy is in use."""
        problems = []
        for workspace in workspaces:
            brain = self.brain(workspace)
            if brain.vanished:
                problems.append(_vanished_problem(workspace, brain))
        return problems

    def register(self, paths: Iterable[str], titles: Mapping[str, str] | None = None) -> None:
        """Make each canonical path a workspace, or recognise it as one that has moved there."""
        titles = titles or {}
        orphan_ids = self._orphan_ids()
        new_workspaces = []
        for path in dict.fromkeys(paths):
            if self._registry.at(path).id or self.follow_move_to(path):
                continue
            workspace = Workspace(id=orphan_ids.get(path) or new_id(), path=path, title=titles.get(path, ""))
            is_there_already = BrainFolder(self.brains / workspace.id).exists()
            workspace.in_data_folder = is_there_already or self.belongs_in_data_folder(workspace)
            workspace.came_with_git = workspace.in_data_folder and self.is_tracked(workspace)
            new_workspaces.append(workspace)
        if new_workspaces:
            self._registry.register(new_workspaces)

    def follow_move_to(self, path: str) -> bool:
        """If `path` holds the brain of a workspace whose folder is gone, record it as its new path and return True."""
        if not os.path.isabs(path):
            return False
        for name in BrainFolder(Path(path, BRAIN_FOLDER)).names_in(OWNERS_FOLDER):
            owner = self._registry.by_id(name.removeprefix(f"{OWNERS_FOLDER}/"))
            if owner and not os.path.isdir(owner.path):
                with self._registry.edit(owner) as edited:
                    edited.former_paths.append(edited.path)
                    edited.former_paths = [former for former in edited.former_paths if former != path]
                    edited.path = path
                return True
        return False

    def find_strays(self) -> None:
        """Register the brains that the list of workspaces has lost, and look for workspaces that were renamed."""
        self.register(self._orphan_ids())
        parents_of_missing = {
            os.path.dirname(workspace.path)
            for workspace in self._registry.all()
            if not workspace.in_data_folder and not os.path.isdir(workspace.path)
        }
        for parent in parents_of_missing:
            self._follow_moves_within(parent)

    def put_back(self, workspace: Workspace) -> Workspace:
        """Move a brain, or its safety copy if it has vanished, to where it belongs now."""
        self.move(workspace, to_data_folder=self.belongs_in_data_folder(workspace))
        return self._registry.by_id(workspace.id) or workspace

    def move(self, workspace: Workspace, *, to_data_folder: bool) -> Brain:
        """Copy a brain to its other place and use it from there. Also brings back one that vanished."""
        old = self.brain(workspace)
        target = BrainFolder(self._brain_path(workspace, in_data_folder=to_data_folder))
        target.check_format()
        if to_data_folder:
            files.make_private_folder(self.brains)
        target.path.mkdir(mode=0o700, exist_ok=True)
        _copy_missing_files(old.folder, target)
        # This comes after the files, so that an interrupted move does not count as a brain.
        target.create(workspace.id, workspace.path)
        with self._registry.edit(workspace) as edited:
            edited.in_data_folder = to_data_folder
        if old.own.path != target.path and os.access(old.own.path, os.W_OK) and old.own.is_owned_by(workspace.id):
            _remove_copied_files(old.own, target)
        return self.brain(edited)

    def _brain_path(self, workspace: Workspace, *, in_data_folder: bool) -> Path:
        if in_data_folder:
            return self.brains / workspace.id
        return Path(workspace.path, BRAIN_FOLDER)

    def _replace_unwritable_brain(self, workspace: Workspace) -> Brain:
        is_reachable = os.path.isdir(workspace.path) and os.access(workspace.path, os.X_OK)
        if is_reachable:
            return self.move(workspace, to_data_folder=True)
        # The folder may come back with its brain, so an empty safety copy is used until then.
        files.make_private_folder(self.safety_copies)
        BrainFolder(self.safety_copies / workspace.id).create(workspace.id, workspace.path)
        return self.brain(workspace)

    def _follow_moves_within(self, parent: str) -> None:
        """Check whether any unregistered folder in `parent` is a workspace that has moved."""
        if not os.access(parent, os.R_OK) or not os.path.isdir(parent):
            return
        for name in os.listdir(parent)[:MAX_SIBLINGS]:
            path = os.path.join(parent, name)
            is_searchable = os.access(path, os.R_OK | os.X_OK) and not os.path.islink(path)
            if is_searchable and not self._registry.at(path).id:
                self.follow_move_to(path)

    def _orphan_ids(self) -> dict[str, str]:
        """The ids, by workspace path, of brains and safety copies in the data folder whose workspace is not listed."""
        ids_by_path = {}
        for parent in (self.brains, self.safety_copies):
            if not parent.is_dir():
                continue
            for workspace_id in os.listdir(parent):
                if self._registry.by_id(workspace_id):
                    continue
                if path := BrainFolder(parent / workspace_id).read(f"{OWNERS_FOLDER}/{workspace_id}"):
                    ids_by_path[os.fsdecode(path)] = workspace_id
        return ids_by_path


def _copy_missing_files(source: BrainFolder, target: BrainFolder) -> None:
    for name in source.names():
        if target.read(name) is None:
            data = source.read(name)
            if data is not None:
                target.write(name, data)


def _remove_copied_files(source: BrainFolder, target: BrainFolder) -> None:
    """Delete each file of `source` that `target` has with the same content."""
    for name in source.names():
        if source.read(name) == target.read(name):
            source.remove(name)


def _vanished_problem(workspace: Workspace, brain: Brain) -> Problem:
    what = _("The brain has vanished") if os.path.isdir(workspace.path) else _("The workspace has vanished")
    reason = _("{what}; its safety copy is used meanwhile.").format(what=what)
    restore = shell_line(["memory-calendar", "restore", "-w", workspace.path])
    remedy = _("Put it back with `{restore}`, or erase it with `forget --everything`.").format(restore=restore)
    return Problem(str(brain.own.path), reason, remedy)


def _can_hold_brain(folder: Path) -> bool:
    """Whether a brain can be written inside this workspace folder."""
    brain = folder / BRAIN_FOLDER
    if not folder.is_absolute() or os.path.islink(brain):
        return False
    place = brain if os.path.lexists(brain) else folder
    # The mode counts too: root may write anywhere, but the owner marked the folder read-only for a reason.
    return os.path.isdir(place) and os.access(place, os.W_OK) and bool(place.stat().st_mode & _WRITE_PERMISSIONS)
