"""Where each workspace's brain lives: in the data folder or, if the person asks for it, inside the workspace.

A brain inside a workspace may have come from someone else, as with a clone. It is untrusted until the person accepts
it. `Workspace.move` says whether a brain is to be moved: see `MoveState`.
"""

import os
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.settings import Settings
from app.core.store.brain import OWNERS_FOLDER, Brain, BrainFolder, untrusted_problem
from app.core.store.locating import marks
from app.core.store.locating.locator import Locator
from app.core.store.workspaces import Registry, Workspace, new_id, typed_path
from app.core.system import files, git
from app.core.system.folders import BRAIN_FOLDER, Folders
from app.core.system.json_file import JsonFile
from app.core.system.platform import shell_line

_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Placement:
    """Registers workspaces, and finds their brains."""

    def __init__(self, folders: Folders, settings: JsonFile[Settings], registry: Registry, locator: Locator) -> None:
        self._settings = settings
        self._registry = registry
        self._locator = locator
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
        if not brain.vanished and not workspace.in_data_folder and not can_hold_brain(workspace.path):
            brain = self._replace_unwritable_brain(workspace)
        elif self._has_nothing_to_move(workspace, brain):
            with self._registry.edit(workspace) as edited:
                edited.in_data_folder = True
            brain = self.brain(edited)
        for place in brain.places:
            if place.path.parent in (self.brains, self.safety_copies):
                files.make_private_folder(place.path.parent)
        brain.create()
        return brain

    def belongs_in_data_folder(self, workspace: Workspace) -> bool:
        """Whether the person's choice, a read-only folder or an untrusted brain keep the brain out of its workspace."""
        if workspace.chosen_place == "data":
            return True
        if not workspace.chosen_place and self._settings.read().brains_in_data_folder:
            return True
        if not can_hold_brain(workspace.path):
            return True
        return not owns_project_brain(workspace) and self.awaits_trust(workspace)

    def awaits_trust(self, workspace: Workspace) -> bool:
        """Whether the workspace's folder holds an unaccepted brain that git tracks or that was not made for it."""
        inside = project_brain(workspace.path)
        if workspace.accepted or not os.path.isdir(inside.path):
            return False
        is_foreign = inside.exists() and not owns_project_brain(workspace)
        return is_foreign or bool(git.tracked_files(inside.path))

    def holds_memory(self, path: str) -> bool:
        """Whether a folder that is not registered came with a brain, from a copy, a sync or the old plugin."""
        return os.path.isdir(Path(path, BRAIN_FOLDER))

    def planned_folder(self, workspace: Workspace) -> Path:
        """Where the workspace's brain is, or where it will go once the workspace is registered."""
        if workspace.is_registered:
            return self.brain(workspace).own.path
        if self.belongs_in_data_folder(workspace):
            return self.brains
        return Path(workspace.path, BRAIN_FOLDER)

    def find_workspace(self, folder: str | Path) -> Workspace:
        """The workspace that holds a folder. Its id is empty if nothing was ever stored for it."""
        as_typed = os.path.expanduser(folder)
        # A listed path need not be a real one: it may be from another system's log.
        if self._registry.at(as_typed).id and not os.path.isdir(as_typed):
            return self._registry.at(as_typed)
        path = typed_path(folder)
        found = self._locator.around(path, outside_repository=True)
        if found.id:
            return found
        if not os.path.isdir(path):
            raise UserError(_("{path} is not a folder or a known workspace. Check the path.").format(path=folder))
        return self.ensure_registered(found) if self.holds_memory(found.path) else found

    def ensure_registered(self, workspace: Workspace) -> Workspace:
        """The workspace's current entry in the registry, which is added if it is missing."""
        known = self._registry.by_id(workspace.id)
        if known and not known.hidden:
            return known
        self.register([workspace.path])
        return self._locator.at(workspace.path)

    def register(self, paths: Iterable[str], titles: Mapping[str, str] | None = None) -> None:
        """Make each canonical path a workspace, or recognise it as one that has moved there."""
        titles = titles or {}
        orphan_ids = self._orphan_ids()
        new_workspaces = []
        for path in dict.fromkeys(paths):
            found = self._locator.at(path)
            if found.is_registered:
                continue
            workspace = replace(found, id=orphan_ids.get(path) or found.id or new_id(), hidden=False)
            workspace.title = titles.get(path, "")
            workspace.mark = found.mark or marks.mark_of(path)
            is_there_already = BrainFolder(self.brains / workspace.id).exists()
            workspace.in_data_folder = is_there_already or self.belongs_in_data_folder(workspace)
            if path in orphan_ids and not is_there_already:
                # Only its safety copy was found, so the brain itself is inside the workspace.
                workspace.in_data_folder = False
                workspace.move = "unless-shared"
            new_workspaces.append(workspace)
        if new_workspaces:
            self._registry.register(new_workspaces)

    def find_strays(self) -> None:
        """Register the brains that the list of workspaces has lost, and look for folders that were renamed."""
        self.register(self._orphan_ids())
        self._locator.tracker.check_all()
        self._settings.update_spare()

    def vanished_brains(self, workspaces: Iterable[Workspace]) -> list[Problem]:
        """A problem for each workspace whose brain is gone, so that its safety copy is in use."""
        problems = []
        for workspace in workspaces:
            brain = self.brain(workspace)
            if brain.vanished:
                problems.append(_vanished_problem(workspace, brain))
        return problems

    def undecided_brains(self, workspaces: Iterable[Workspace]) -> list[Problem]:
        """A problem for each brain inside a workspace that waits to be accepted, or cannot be moved out yet."""
        problems = []
        for workspace in workspaces:
            inside = project_brain(workspace.path)
            if not inside.exists():
                continue
            if workspace.move == "waiting":
                problems.append(_waiting_problem(workspace, inside))
            elif workspace.in_data_folder and workspace.move and owns_project_brain(workspace):
                if not can_hold_brain(workspace.path):
                    problems.append(_left_behind_problem(inside))
            elif workspace.in_data_folder and not workspace.accepted:
                problems.append(untrusted_problem(inside.path))
        return problems

    def keep_trusting(self, workspace: Workspace, checksums: Mapping[str, int]) -> None:
        """Give a brain that git tracks a safety copy of the files that have these checksums, if it has none.

        Only that copy tells the person's own files, tombstones among them, from those that came with a pull.
        """
        brain = self.brain(workspace)
        copy = BrainFolder(self.safety_copies / workspace.id)
        if not checksums or workspace.in_data_folder or copy.exists() or not self.awaits_trust(workspace):
            return
        files.make_private_folder(copy.path)
        for name, checksum in checksums.items():
            data = brain.own.read(name)
            if data is not None and zlib.crc32(data) == checksum:
                copy.write(name, data)
        copy.create(workspace.id, workspace.path)

    def is_move_due(self, workspace: Workspace) -> bool:
        """Whether the brain is to be moved, and some of that can be done now."""
        if workspace.move not in ("unless-shared", "agreed"):
            return False
        if not workspace.in_data_folder or can_hold_brain(workspace.path):
            return True
        return any(place.exists() for place in self.old_places(workspace))

    def old_places(self, workspace: Workspace) -> list[BrainFolder]:
        """The folders that still hold files of the workspace's brain, although the brain is somewhere else."""
        places = [BrainFolder(parent / id) for id in workspace.ids for parent in (self.brains, self.safety_copies)]
        if owns_project_brain(workspace) and can_hold_brain(workspace.path):
            places.insert(0, project_brain(workspace.path))
        brain = self.brain(workspace)
        paths_in_use = [] if brain.vanished else [place.path for place in brain.places]
        return [place for place in places if place.path not in paths_in_use and os.path.isdir(place.path)]

    def put_back(self, workspace: Workspace) -> Workspace:
        """Copy a vanished brain from its safety copy to where it belongs now."""
        return self._switch_now(workspace, to_data_folder=self.belongs_in_data_folder(workspace))

    def switch(self, workspace: Workspace, *, to_data_folder: bool) -> Iterator[None]:
        """Copy a brain into the data folder or the workspace, and use it from there.

        Yields after each file, and can be begun again. It removes nothing: `relocation.py` empties the old folder.
        """
        source = self.brain(workspace)
        target = BrainFolder(self._brain_path(workspace, in_data_folder=to_data_folder))
        source.folder.check_format()
        target.check_format()
        if to_data_folder:
            files.make_private_folder(self.brains)
        if not target.is_owned_by(workspace.id):
            target.claim(workspace.id, workspace.path)
        for name in source.folder.all_names():
            if not source.is_untrusted(name) and target.read(name) is None:
                source.folder.copy_file(name, target)
                yield
        # This comes after the files, so that an interrupted copy does not count as a brain.
        target.create(workspace.id, workspace.path)
        with self._registry.edit(workspace) as edited:
            has_left_workspace = to_data_folder and not edited.in_data_folder
            edited.move_untold = has_left_workspace and edited.move in ("unless-shared", "waiting")
            edited.in_data_folder = to_data_folder
            if edited.move != "agreed":
                edited.move = "unless-shared"

    def _switch_now(self, workspace: Workspace, *, to_data_folder: bool) -> Workspace:
        for _file in self.switch(workspace, to_data_folder=to_data_folder):
            pass
        return self._registry.refreshed(workspace)

    def _brain_path(self, workspace: Workspace, *, in_data_folder: bool) -> Path:
        if in_data_folder:
            return self.brains / workspace.id
        return Path(workspace.path, BRAIN_FOLDER)

    def _has_nothing_to_move(self, workspace: Workspace, brain: Brain) -> bool:
        """Whether a brain is due to leave the workspace but has no files yet, so it can start in the data folder."""
        if workspace.in_data_folder or not workspace.move or brain.folder.exists() or brain.folder.names():
            return False
        return self.belongs_in_data_folder(workspace)

    def _replace_unwritable_brain(self, workspace: Workspace) -> Brain:
        """Move the brain to the data folder or, if the workspace is out of reach, use its safety copy."""
        is_reachable = os.path.isdir(workspace.path) and os.access(workspace.path, os.X_OK)
        if is_reachable:
            return self.brain(self._switch_now(workspace, to_data_folder=True))
        # The folder may come back with its brain, so an empty safety copy is used until then.
        files.make_private_folder(self.safety_copies)
        BrainFolder(self.safety_copies / workspace.id).create(workspace.id, workspace.path)
        return self.brain(workspace)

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


def project_brain(workspace_path: str) -> BrainFolder:
    """The folder inside a workspace in which a brain may be."""
    return BrainFolder(Path(workspace_path, BRAIN_FOLDER))


def owns_project_brain(workspace: Workspace) -> bool:
    """Whether the folder inside the workspace is or was its brain."""
    inside = project_brain(workspace.path)
    return any(inside.is_owned_by(id) for id in workspace.ids)


def can_hold_brain(workspace_path: str) -> bool:
    """Whether a brain can be written inside this workspace."""
    folder = Path(workspace_path)
    brain = folder / BRAIN_FOLDER
    if not folder.is_absolute() or os.path.islink(brain):
        return False
    place = brain if os.path.lexists(brain) else folder
    try:
        mode = place.stat().st_mode
    except (OSError, ValueError):
        return False
    # The mode counts too: root may write anywhere, but the owner marked the folder read-only for a reason.
    return stat.S_ISDIR(mode) and os.access(place, os.W_OK) and bool(mode & _WRITE_PERMISSIONS)


def _vanished_problem(workspace: Workspace, brain: Brain) -> Problem:
    what = _("The brain has vanished") if os.path.isdir(workspace.path) else _("The workspace has vanished")
    reason = _("{what}; its safety copy is used meanwhile.").format(what=what)
    restore = shell_line(["memory-calendar", "restore", "-w", workspace.path])
    remedy = _("Put it back with `{restore}`, or erase it with `forget --everything`.").format(restore=restore)
    return Problem(str(brain.own.path), reason, remedy)


def _waiting_problem(workspace: Workspace, inside: BrainFolder) -> Problem:
    reason = _("Git or another machine has this brain too, so it was not moved out of the project.")
    move = shell_line(["memory-calendar", "brain", "move", "data", "-w", workspace.path])
    remedy = _("Move it with `{move}`, or keep it there with `brain move project`.").format(move=move)
    return Problem(str(inside.path), reason, remedy)


def _left_behind_problem(inside: BrainFolder) -> Problem:
    reason = _("The brain has moved to the data folder, but this old copy is read-only and could not be removed.")
    return Problem(str(inside.path), reason, _("It is removed as soon as the folder can be written."))
