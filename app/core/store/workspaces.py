"""The known workspaces with their links and mutes: `workspaces.json` in the config folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from app.core.errors import UserError
from app.core.i18n import _
from app.core.system import git
from app.core.system.folders import Folders, folder_name
from app.core.system.json_file import JsonFile, Versioned


class Silence(Struct, forbid_unknown_fields=True):
    """A time of being muted or unlinked. What was said in it is never stored."""

    start: int
    end: int | None = None


class Workspace(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    id: str
    """Empty for a folder that is not registered."""
    path: str
    title: str = ""
    former_paths: list[str] = []
    in_data_folder: bool = False
    own_link: bool = True
    links: list[str] = []
    """The ids of the other workspaces whose brains this one reads."""
    muted: bool = False
    silences: list[Silence] = []
    came_with_git: bool = False
    """Its folder held a brain that git tracks, so ours went to the data folder."""
    accepted: bool = False
    """The person trusts the files of its brain that git tracks."""
    raw_archive: bool = False
    tree: bool = False
    agent: str = ""
    access_changed: int = 0
    """When its links or its mute last changed, which decides whether a backup's are newer."""
    plugin_seen: bool = False
    """The old plugin's settings for it have been taken over."""
    offered_links: list[str] = []
    """The paths of brains that the old plugin let it read. They wait for the person's yes or no."""

    @property
    def name(self) -> str:
        return self.title or folder_name(self.path)

    @property
    def records(self) -> bool:
        return self.own_link and not self.muted

    def was_silent(self, time: int) -> bool:
        return any(s.start <= time and (s.end is None or time <= s.end) for s in self.silences)


class WorkspaceList(Versioned, forbid_unknown_fields=True):
    workspaces: list[Workspace] = []


def require_recording(workspace: Workspace) -> None:
    if workspace.muted:
        raise UserError(_("Memory is muted for this workspace. Turn it on with `memory-calendar unmute`."))
    if not workspace.own_link:
        raise UserError(_("This workspace is not linked to its own brain. Link it with `memory-calendar brain link .`"))


def new_id() -> str:
    """Random, so that no repository can claim to be a workspace that has moved."""
    return os.urandom(8).hex()


def canonical(folder: str | Path) -> str:
    """One spelling for each folder. A path from another system's log stays as it is."""
    return os.path.realpath(folder) if os.path.isabs(folder) else str(folder)


class Registry:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = JsonFile(folders.config / "workspaces.json", WorkspaceList)
        self._indexed: WorkspaceList | None = None
        self._by_id: dict[str, Workspace] = {}
        self._by_path: dict[str, Workspace] = {}

    def all(self) -> list[Workspace]:
        current = self.file.read()
        if current is not self._indexed:
            self._indexed = current
            self._by_id = {w.id: w for w in current.workspaces}
            self._by_path = {os.path.normcase(path): w for w in current.workspaces for path in w.former_paths}
            self._by_path |= {os.path.normcase(w.path): w for w in current.workspaces}
        return current.workspaces

    def by_id(self, id: str) -> Workspace | None:
        self.all()
        return self._by_id.get(id)

    def at(self, path: str) -> Workspace:
        """The workspace of exactly this canonical path, registered or not."""
        self.all()
        known = self._by_path.get(os.path.normcase(path))
        # A new project where a moved one used to be is a workspace of its own.
        if known and (os.path.normcase(known.path) == os.path.normcase(path) or not os.path.isdir(path)):
            return known
        return Workspace("", path)

    def around(self, folder: str, *, outside_repository: bool = False) -> Workspace:
        """The workspace that a canonical folder lies in.

        Inside a repository that is the nearest known one, else the repository's top. Elsewhere it is the folder
        itself, or with `outside_repository` the nearest known one below the home folder.
        """
        if (exact := self.at(folder)).id or not os.path.isabs(folder):
            return exact
        start = Path(folder)
        home = Path(canonical(self._folders.home))
        if top := git.repository_top(start, home):
            main = git.main_checkout(top)
            start = main / start.relative_to(top)
            top = main
        for parent in (start, *start.parents):
            if parent == home or parent == parent.parent:
                break
            known = self.at(str(parent))
            if parent == top or (known.id and (top or outside_repository or known.path != str(parent))):
                return known
        return exact

    def read_by(self, workspace: Workspace) -> list[Workspace]:
        """The workspaces whose brains `workspace` is linked to, its own first. Links do not lead onward."""
        linked = [other for id in workspace.links if (other := self.by_id(id))]
        return [workspace, *linked] if workspace.own_link else linked

    def owner(self, brain: str) -> Workspace:
        """The workspace that an item's `brain` names. If it is no longer listed, a stand-in without a path."""
        return self.by_id(brain) or Workspace(brain, "")

    def refreshed(self, workspace: Workspace) -> Workspace:
        """The workspace as it is now: its links or mute may have changed, or it may have been registered."""
        return self.by_id(workspace.id) or self.at(workspace.path)

    def browsable(self, workspace: Workspace | None) -> list[Workspace]:
        """The workspaces whose brains a person sees from `workspace`, muted ones too. None means every workspace."""
        if workspace is None:
            return self.all()
        return [other for other in self.read_by(workspace) if other.id]

    def searchable(self, workspace: Workspace | None) -> list[Workspace]:
        """The workspaces whose brains take part in a search from `workspace`, and so all that its agents may see."""
        if workspace and workspace.muted:
            return []
        return [other for other in self.browsable(workspace) if not other.muted]

    def register(self, new: Iterable[Workspace]) -> None:
        with self.file.edit() as current:
            paths = {os.path.normcase(w.path) for w in current.workspaces}
            current.workspaces += [w for w in new if os.path.normcase(w.path) not in paths]

    @contextmanager
    def edit(self, workspace: Workspace) -> Iterator[Workspace]:
        """Change a registered workspace."""
        with self.file.edit() as current:
            yield next(w for w in current.workspaces if w.id == workspace.id)


def typed_path(folder: str | Path) -> str:
    """The canonical path of a folder as a person typed it, which may be relative or start with `~`."""
    return canonical(os.path.abspath(os.path.expanduser(folder)))
