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
    """A period in which a workspace was muted or unlinked. What was said in it is never stored."""

    start: int
    # None while the silence lasts.
    end: int | None = None

    def covers(self, time: int) -> bool:
        return self.start <= time and (self.end is None or time <= self.end)


class Workspace(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A project folder, with its links and its own settings."""

    # Empty for a folder that is not registered.
    id: str
    path: str
    title: str = ""
    # Where it was before it moved. Old logs still name these paths.
    former_paths: list[str] = []
    # Its brain is in the user's data folder rather than inside the workspace.
    in_data_folder: bool = False
    # Whether it reads and writes its own brain.
    own_link: bool = True
    # The ids of the other workspaces whose brains this one reads.
    links: list[str] = []
    muted: bool = False
    silences: list[Silence] = []
    # Its folder held a brain that git tracks, so its own brain was put in the data folder.
    came_with_git: bool = False
    # The person trusts the files of its brain that git tracks.
    accepted: bool = False
    # Whether it keeps a raw archive beside each pack.
    raw_archive: bool = False
    # Whether it has a memory tree.
    tree: bool = False
    # The name of its agent in the memory tree.
    agent: str = ""
    # When its links or its mute last changed, which decides whether a backup's are newer.
    access_changed: int = 0
    # The old plugin's settings for it have been taken over.
    plugin_seen: bool = False
    # The paths of brains that the old plugin let it read. They wait for the person's yes or no.
    offered_links: list[str] = []

    @property
    def name(self) -> str:
        return self.title or folder_name(self.path)

    @property
    def records(self) -> bool:
        """Whether new conversations are stored in its brain."""
        return self.own_link and not self.muted

    def was_silent(self, time: int) -> bool:
        """Whether the workspace was muted or unlinked at this time."""
        return any(silence.covers(time) for silence in self.silences)


class WorkspaceList(Versioned, forbid_unknown_fields=True):
    """The content of `workspaces.json`."""

    workspaces: list[Workspace] = []


def require_recording(workspace: Workspace) -> None:
    """Raise a `UserError` if nothing may be stored for this workspace."""
    if workspace.muted:
        raise UserError(_("Memory is muted for this workspace. Turn it on with `memory-calendar unmute`."))
    if not workspace.own_link:
        raise UserError(_("This workspace is not linked to its own brain. Link it with `memory-calendar brain link .`"))


def new_id() -> str:
    """A new workspace id. It is random, so that no repository can claim to be a workspace that has moved."""
    return os.urandom(8).hex()


def canonical(folder: str | Path) -> str:
    """The folder's real path. A path from another operating system's log stays as it is."""
    return os.path.realpath(folder) if os.path.isabs(folder) else str(folder)


class Registry:
    """Looks up and changes the known workspaces. Every call sees the file as it is at that moment."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = JsonFile(folders.config / "workspaces.json", WorkspaceList)
        # The content of the file from which the two lookup tables were built.
        self._indexed: WorkspaceList | None = None
        self._by_id: dict[str, Workspace] = {}
        self._by_path: dict[str, Workspace] = {}

    def all(self) -> list[Workspace]:
        return self._refresh().workspaces

    def by_id(self, id: str) -> Workspace | None:
        self._refresh()
        return self._by_id.get(id)

    def at(self, path: str) -> Workspace:
        """The workspace of exactly this canonical path, registered or not."""
        self._refresh()
        key = os.path.normcase(path)
        if known := self._by_path.get(key):
            is_current_path = os.path.normcase(known.path) == key
            # A former path counts only while nothing is there. A new project in that place is a workspace of its own.
            if is_current_path or not os.path.isdir(path):
                return known
        return Workspace(id="", path=path)

    def around(self, folder: str, *, outside_repository: bool = False) -> Workspace:
        """The workspace that a canonical folder lies in.

        Inside a repository, that is the nearest known workspace above it, or else the repository's top. Elsewhere it
        is the folder itself, or with `outside_repository` the nearest known workspace below the home folder. In both
        cases, a folder below the former path of a moved workspace belongs to that workspace.
        """
        exact = self.at(folder)
        if exact.id or not os.path.isabs(folder):
            return exact
        start = Path(folder)
        home = Path(canonical(self._folders.home))
        top = git.repository_top(start, home)
        if top:
            # A worktree belongs to the workspace of its main checkout.
            main_checkout = git.main_checkout(top)
            start = main_checkout / start.relative_to(top)
            top = main_checkout
        for ancestor in (start, *start.parents):
            is_root = ancestor == ancestor.parent
            if ancestor == home or is_root:
                break
            candidate = self.at(str(ancestor))
            if ancestor == top:
                return candidate
            has_moved = candidate.path != str(ancestor)
            if candidate.id and (top or outside_repository or has_moved):
                return candidate
        return exact

    def read_by(self, workspace: Workspace) -> list[Workspace]:
        """The workspaces whose brains `workspace` is linked to, its own first. Links are not transitive."""
        linked = [workspace] if workspace.own_link else []
        for link in workspace.links:
            if other := self.by_id(link):
                linked.append(other)
        return linked

    def owner(self, brain: str) -> Workspace:
        """The workspace that an item's `brain` names. If it is no longer listed, a stand-in without a path."""
        return self.by_id(brain) or Workspace(id=brain, path="")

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
        """Add the workspaces whose paths are not listed yet."""
        with self.file.edit() as current:
            known_paths = {os.path.normcase(workspace.path) for workspace in current.workspaces}
            for workspace in new:
                if os.path.normcase(workspace.path) not in known_paths:
                    current.workspaces.append(workspace)

    @contextmanager
    def edit(self, workspace: Workspace) -> Iterator[Workspace]:
        """Yield the entry of a registered workspace, and save any changes to it on leaving."""
        with self.file.edit() as current:
            yield next(listed for listed in current.workspaces if listed.id == workspace.id)

    def _refresh(self) -> WorkspaceList:
        """Return the file's current content, and rebuild the lookup tables if it has changed."""
        current = self.file.read()
        if current is self._indexed:
            return current
        by_path = {}
        for workspace in current.workspaces:
            for path in workspace.former_paths:
                by_path[os.path.normcase(path)] = workspace
        # Current paths come second, so that they win over another workspace's former path.
        for workspace in current.workspaces:
            by_path[os.path.normcase(workspace.path)] = workspace
        self._by_path = by_path
        self._by_id = {workspace.id: workspace for workspace in current.workspaces}
        self._indexed = current
        return current


def typed_path(folder: str | Path) -> str:
    """The canonical path of a folder as a person typed it, which may be relative or start with `~`."""
    return canonical(os.path.abspath(os.path.expanduser(folder)))
