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
    """Maps folders to workspaces. It takes real paths (see `canonical`), and may return an unregistered workspace."""

    def __init__(self, home: Path, settings: JsonFile[Settings], registry: Registry, clock: Clock) -> None:
        self._home = home
        self.left_out = LeftOutFolders(home, settings, registry)
        self.tracker = FolderTracker(registry, self.left_out, clock)

    def at(self, folder: str) -> Workspace:
        """The workspace of exactly this folder."""
        return self.tracker.at(folder)

    def around(self, folder: str, *, outside_repository: bool = False) -> Workspace:
        """The workspace that a folder lies in.

        Inside a repository, that is the nearest known or skipped workspace above it, or else the repository's top.
        Elsewhere it is the folder itself, or with `outside_repository` the nearest such workspace below the home
        folder. In both cases, a folder that went away with a deleted repository belongs to that repository.
        """
        exact = self.at(folder)
        if self._stands_alone(exact) or not os.path.isabs(folder):
            return exact
        start, top = self._in_main_checkout(folder)
        for candidate in self._upwards(start, top):
            was_repository = candidate.mark and candidate.mark.repository and not os.path.isdir(folder)
            if candidate.path == top or was_repository:
                return candidate
            if self._stands_alone(candidate) and (top or outside_repository):
                return candidate
        return exact

    def covering(self, workspace: Workspace) -> Workspace:
        """The muted or left-out project that an unregistered workspace is a subfolder or worktree of, or else itself.

        The search ends at another repository or known workspace, and below the home folder.
        """
        if workspace.is_registered or not os.path.isabs(workspace.path):
            return workspace
        left_out = []
        for candidate in self._upwards(*self._in_main_checkout(workspace.path)):
            if not candidate.records:
                return candidate
            if self.left_out.exclusions().leaves_out(candidate.path):
                left_out.append(candidate)
            if candidate.is_registered:
                break
        return left_out[0] if left_out else workspace

    def _stands_alone(self, workspace: Workspace) -> bool:
        """Whether the folder counts as a workspace in its own right, even if it lies inside another."""
        return workspace.is_registered or self.left_out.exclusions().skips(workspace.path)

    def _in_main_checkout(self, folder: str) -> tuple[Path, str | None]:
        """A folder and the top of its repository, if any. For a folder in a worktree, both are the main checkout's."""
        top = git.repository_top(Path(folder), self._canonical_home())
        if not top:
            return Path(folder), None
        main_checkout = git.main_checkout(top)
        return main_checkout / Path(folder).relative_to(top), str(main_checkout)

    def _upwards(self, start: Path, top: str | None) -> Iterator[Workspace]:
        """The workspaces of a folder and of those above it, up to `top`, and without the home folder and the root."""
        home = self._canonical_home()
        for ancestor, workspace in zip((start, *start.parents), self.tracker.upwards(str(start)), strict=True):
            if ancestor in (home, ancestor.parent):
                return
            yield workspace
            if str(ancestor) == top:
                return

    def _canonical_home(self) -> Path:
        return Path(canonical(self._home))
