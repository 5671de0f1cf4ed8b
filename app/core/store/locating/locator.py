"""Finds the workspace that any folder lies in."""

import os
from collections.abc import Iterator
from pathlib import Path

from app.core.clock import Clock
from app.core.settings import Settings
from app.core.store.locating.left_out import LeftOutFolders
from app.core.store.locating.tracker import FolderTracker
from app.core.store.workspaces import Registry, Workspace, canonical
from app.core.system import git
from app.core.system.json_file import JsonFile


class Locator:
    """All paths that it takes are canonical. A workspace that it returns has an empty id if it is not registered."""

    def __init__(self, home: Path, settings: JsonFile[Settings], registry: Registry, clock: Clock) -> None:
        self._home = home
        self.left_out = LeftOutFolders(home, settings, registry)
        self.tracker = FolderTracker(registry, self.left_out, clock)

    def at(self, folder: str) -> Workspace:
        """The workspace of exactly this folder."""
        self.left_out.follow(folder)
        return self.tracker.at(folder)

    def around(self, folder: str, *, outside_repository: bool = False) -> Workspace:
        """The workspace that a folder lies in.

        Inside a repository, that is the nearest known workspace above it, or else the repository's top. Elsewhere it
        is the folder itself, or with `outside_repository` the nearest known workspace below the home folder. In both
        cases, a folder that went away with a moved or deleted project belongs to that project.
        """
        exact = self.at(folder)
        if exact.id or not os.path.isabs(folder):
            return exact
        start, top = self._in_main_checkout(folder)
        for ancestor in self._upwards(start, top):
            candidate = self.tracker.at(ancestor)
            if ancestor == top:
                return candidate
            if candidate.id and (top or outside_repository or _went_away_with(folder, candidate, ancestor)):
                return candidate
        return exact

    def covering(self, workspace: Workspace) -> Workspace:
        """The muted or left-out project that an unregistered workspace is a subfolder or worktree of, or else itself.

        The search ends at another repository or known workspace, and below the home folder.
        """
        if workspace.id or not os.path.isabs(workspace.path):
            return workspace
        exclusions = self.left_out.exclusions()
        if exclusions.leaves_out(workspace.path):
            return workspace
        for ancestor in self._upwards(*self._in_main_checkout(workspace.path)):
            checkout = None if os.path.isdir(ancestor) else self.left_out.checkout_of(ancestor)
            candidate = self.tracker.at(checkout or ancestor)
            if not candidate.records or self.left_out.exclusions().leaves_out(candidate.path):
                return candidate
            if candidate.id:
                break
        return workspace

    def _in_main_checkout(self, folder: str) -> tuple[Path, str | None]:
        """A folder and the top of its repository, if any. For a folder in a worktree, both are the main checkout's."""
        top = git.repository_top(Path(folder), self._canonical_home())
        if not top:
            return Path(folder), None
        main_checkout = git.main_checkout(top)
        if main_checkout != top:
            self.left_out.follow(str(main_checkout))
        return main_checkout / Path(folder).relative_to(top), str(main_checkout)

    def _upwards(self, start: Path, top: str | None) -> Iterator[str]:
        """A folder and those above it, up to `top`, and without the home folder and the root."""
        home = self._canonical_home()
        for ancestor in (start, *start.parents):
            if ancestor in (home, ancestor.parent):
                return
            yield str(ancestor)
            if str(ancestor) == top:
                return

    def _canonical_home(self) -> Path:
        return Path(canonical(self._home))


def _went_away_with(folder: str, workspace: Workspace, ancestor: str) -> bool:
    """Whether a folder was part of the workspace that was at `ancestor`, before that moved or was deleted."""
    has_moved = workspace.path != ancestor
    was_repository = workspace.mark is not None and workspace.mark.repository is not None
    return has_moved or (was_repository and not os.path.isdir(folder))
