"""The known workspaces with their links and mutes: `workspaces.json` in the config folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from app.core.errors import UserError
from app.core.i18n import _
from app.core.records import Place
from app.core.store import upgrades
from app.core.store.locating.marks import FolderMark
from app.core.system.folders import Folders, folder_name
from app.core.system.json_file import JsonFile, Spare
from app.core.system.versioned import Versioned

# Whether a brain is to be moved to where it belongs. "unless-shared" becomes "waiting", for the person to agree, if git
# or another machine has the brain too. With "agreed" it moves in any case.
MoveState = Literal["", "unless-shared", "waiting", "agreed"]


class Silence(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A period in which a workspace was muted or unlinked. What was said in it is never stored."""

    start: int
    # None while the silence lasts.
    end: int | None = None
    # Whether every earlier message is stored or in a `StartNote`. If so, any other was said during it.
    caught_up: bool = False
    # Whether every log was read when it ended, and the events that it covers were listed by their ids.
    listed: bool = False

    def covers(self, time: int) -> bool:
        return self.start <= time and (self.end is None or time <= self.end)


class Workspace(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A project folder, with its links and its own settings."""

    # Empty for a folder that is not listed.
    id: str
    path: str
    title: str = ""
    # Where it was before it moved. Old logs still name these paths.
    former_paths: list[str] = []
    # When its folder came to this path, by the file system's clock. It is 0 unless the folder has moved.
    arrived_ns: int = 0
    # True if it is listed only to recognise a skipped or excluded folder after a rename. It then has no brain, and
    # `Registry.all` omits it.
    hidden: bool = False
    # What identifies its folder. None until the folder has been seen.
    mark: FolderMark | None = None
    # A sample of its folder's entries, taken while it is muted or left out. See `locating/contents.py`.
    contents: dict[str, int] = {}
    # The identities of other folders that count as this workspace: those that its folder replaced, or that were joined.
    other_folders: list[str] = []
    # The ids of the workspaces that were joined to it, or restored into it.
    former_ids: list[str] = []
    # Where its folder is expected to appear, after a restore on another machine.
    awaited_path: str = ""
    # Its brain is in the user's data folder rather than inside the workspace.
    in_data_folder: bool = False
    # Where the person wants this one brain. If empty, the setting for all brains decides.
    chosen_place: Place | Literal[""] = ""
    move: MoveState = ""
    # An upgrade took its brain out of the workspace, and the person is yet to be told. That waits for the move's end.
    move_untold: bool = False
    # Whether it reads and writes its own brain.
    own_link: bool = True
    # The ids of the other workspaces whose brains this one reads.
    links: list[str] = []
    muted: bool = False
    silences: list[Silence] = []
    # The person trusts the brain in its folder, although git tracks it or this program did not put it there.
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
    def is_registered(self) -> bool:
        """Whether anything was ever stored or set for it."""
        return bool(self.id) and not self.hidden

    @property
    def ids(self) -> list[str]:
        """Its id, and all that it has had."""
        return [self.id, *self.former_ids]

    @property
    def roots(self) -> list[str]:
        """Its folder, and then the others that stand for it: where it was before, and its worktrees."""
        return [self.path, *self.former_paths, *(self.mark.worktrees if self.mark else [])]

    @property
    def records(self) -> bool:
        """Whether new conversations are stored in its brain."""
        return self.own_link and not self.muted

    @property
    def may_renew_files(self) -> bool:
        """Whether files of its brain may be rewritten to bring them up to date with this version.

        False while the brain is in its project but may yet leave it, because git or a sync tool would spread changes.
        """
        return self.in_data_folder or self.move not in ("unless-shared", "waiting")

    @property
    def open_silence(self) -> Silence | None:
        """The silence that is still going on, if any."""
        return next((silence for silence in self.silences if silence.end is None), None)

    def was_silent(self, time: int) -> bool:
        """Whether the workspace was muted or unlinked at this time."""
        return any(silence.covers(time) for silence in self.silences)


class Lifted(Struct, omit_defaults=True):
    """What was taken off the settings' two lists of left-out folders. A backup does not bring it back."""

    skipped: list[str] = []
    exclude: list[str] = []


class WorkspaceList(Versioned, forbid_unknown_fields=True):
    """The content of `workspaces.json`."""

    format: int = 2
    workspaces: list[Workspace] = []
    # It was read from format 1 (release 0.1), and `Store.upgrade_if_needed` has not finished yet.
    upgrading: bool = False
    lifted: Lifted = field(default_factory=Lifted)


def _with_stray_entries(listing: WorkspaceList, stray: WorkspaceList) -> WorkspaceList:
    """Merge `stray` into `listing`, and return that.

    `listing` is the spare copy of a lost `workspaces.json`. `stray` is the new file that a process of release 0.1 wrote
    after the loss, without knowing the earlier entries.
    """
    by_id = {id: workspace for workspace in listing.workspaces for id in workspace.ids}
    by_path = {workspace.path: workspace for workspace in listing.workspaces}
    for entry in stray.workspaces:
        known = by_id.get(entry.id) or by_path.get(entry.path)
        if not known:
            listing.workspaces.append(entry)
            continue
        if entry.id not in known.ids:  # That process has made a second brain, which is to be merged in.
            known.former_ids.append(entry.id)
            known.move = known.move or "unless-shared"
        if known.records and not entry.records:
            known.muted = entry.muted
            known.own_link = entry.own_link
            known.silences += [silence for silence in entry.silences if silence not in known.silences]
    listing.upgrading = True
    return listing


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
        spare = Spare(folders.decisions / "workspaces.json", part=lambda whole: whole, merge=_with_stray_entries)
        self.file = JsonFile(folders.config / "workspaces.json", WorkspaceList, upgrades.upgrade_workspaces, spare)
        # The content of the file from which the lookup tables were built.
        self._indexed: WorkspaceList | None = None
        self._registered: list[Workspace] = []
        self._by_id: dict[str, Workspace] = {}
        self._by_path: dict[str, Workspace] = {}
        self._by_former_path: dict[str, Workspace] = {}
        self._by_folder: dict[str, Workspace] = {}

    def all(self) -> list[Workspace]:
        self._refresh()
        return self._registered

    def all_with_hidden(self) -> list[Workspace]:
        return self._refresh().workspaces

    def by_id(self, id: str) -> Workspace | None:
        self._refresh()
        return self._by_id.get(id)

    def at(self, path: str) -> Workspace:
        """The workspace listed with this canonical path, or an unregistered one. `Locator.at` checks the folder too."""
        self._refresh()
        key = os.path.normcase(path)
        if key in self._by_path:
            return self._by_path[key]
        # A former path counts only while nothing is there. A new project in that place is a workspace of its own.
        if key in self._by_former_path and not os.path.isdir(path) and not self._lies_in_successor(key):
            return self._by_former_path[key]
        return Workspace(id="", path=path)

    def formerly_at(self, path: str) -> Workspace | None:
        """The workspace that has left this path, or that had a worktree there."""
        self._refresh()
        return self._by_former_path.get(os.path.normcase(path))

    def by_folder(self, identity: str) -> Workspace | None:
        """The workspace of the folder with this `FolderMark.identity`, under whatever path."""
        self._refresh()
        return self._by_folder.get(identity)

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
        return [other for other in self.read_by(workspace) if other.is_registered]

    def searchable(self, workspace: Workspace | None) -> list[Workspace]:
        """The workspaces whose brains take part in a search from `workspace`, and so all that its agents may see."""
        if workspace and workspace.muted:
            return []
        return [other for other in self.browsable(workspace) if not other.muted]

    def register(self, new: Iterable[Workspace]) -> None:
        """Add the workspaces whose paths are not listed yet. One that is not hidden replaces one that is."""
        with self.file.edit() as current:
            listed_by_path = {os.path.normcase(workspace.path): workspace for workspace in current.workspaces}
            for workspace in new:
                listed = listed_by_path.setdefault(os.path.normcase(workspace.path), workspace)
                if listed is workspace:
                    current.workspaces.append(workspace)
                elif listed.hidden and not workspace.hidden:
                    current.workspaces[current.workspaces.index(listed)] = workspace

    @contextmanager
    def edit(self, workspace: Workspace) -> Iterator[Workspace]:
        """Yield the entry of a registered workspace, and save any changes to it on leaving."""
        with self.file.edit() as current:
            yield next(listed for listed in current.workspaces if listed.id == workspace.id)

    def _lies_in_successor(self, key: str) -> bool:
        """Whether a path lies in a workspace that has taken the place of another."""
        return any(str(parent) in self._by_path and str(parent) in self._by_former_path for parent in Path(key).parents)

    def _refresh(self) -> WorkspaceList:
        """Return the file's current content, and rebuild the lookup tables if it has changed."""
        current = self.file.read()
        if current is self._indexed:
            return current
        self._registered = [workspace for workspace in current.workspaces if not workspace.hidden]
        self._by_id = {}
        self._by_path = {}
        self._by_former_path = {}
        self._by_folder = {}
        for workspace in current.workspaces:
            worktrees = workspace.mark.worktrees if workspace.mark else []
            for path in worktrees + workspace.former_paths:
                self._by_former_path[os.path.normcase(path)] = workspace
            self._by_id.update(dict.fromkeys(workspace.former_ids, workspace))
            self._by_folder.update(dict.fromkeys(workspace.other_folders, workspace))
        # What a workspace is now comes second, so that it wins over what another one was.
        for workspace in current.workspaces:
            self._by_path[os.path.normcase(workspace.path)] = workspace
            self._by_id[workspace.id] = workspace
            if workspace.mark and workspace.mark.identity:
                self._by_folder[workspace.mark.identity] = workspace
        self._indexed = current
        return current


def typed_path(folder: str | Path) -> str:
    """The canonical path of a folder as a person typed it, which may be relative or start with `~`."""
    return canonical(os.path.abspath(os.path.expanduser(folder)))
