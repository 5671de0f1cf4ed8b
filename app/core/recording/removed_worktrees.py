"""Finds the project of a worktree that was removed before its session's log was first read."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from app.core.hosts.base import Host, RemovedWorktree, UnreadableLog, reading_host_file
from app.core.recording.log_places import host_roots
from app.core.store.store import Store
from app.core.store.workspaces import canonical
from app.core.system import git


class WorktreeProjects:
    """Finds worktrees' projects among the repositories that we or one host know of, which are listed only once."""

    def __init__(self, store: Store, host: Host) -> None:
        self._store = store
        self._host = host

    def folder_of(self, worktree: RemovedWorktree) -> str:
        """Return a folder of the worktree's project, or "" if that cannot be told."""
        checkouts = self._checkouts_of(worktree)
        parent_folder = self._parent_folder(worktree)
        if parent_folder and (not checkouts or self._checkout_around(parent_folder) in checkouts):
            return parent_folder
        if len(checkouts) == 1:
            return checkouts[0]
        # It may belong to any of several clones. If one of them is not recorded, choose that one, so that the session
        # is not recorded either.
        return next((checkout for checkout in checkouts if not self._is_recorded(checkout)), "")

    def _parent_folder(self, worktree: RemovedWorktree) -> str:
        """Return the folder of the worktree's parent session: that of its workspace, or else the one in the log."""
        workspace_id = self._store.decisions.routes.workspace_id(self._host.host, worktree.parent_session)
        workspace = self._store.registry.by_id(workspace_id) if workspace_id else None
        return workspace.path if workspace else worktree.parent_folder

    def _checkouts_of(self, worktree: RemovedWorktree) -> list[str]:
        """Return the known checkouts that the worktree may belong to.

        They are the ones with its remote, narrowed to those with its name if there are any. If none has its remote,
        they are the ones that have both its name and its commit.
        """
        namesakes = [path for path in self._origin_urls if os.path.basename(path) == worktree.name]
        clones = [path for path, url in self._origin_urls.items() if url and url == worktree.origin_url]
        if clones:
            return [path for path in clones if path in namesakes] or clones
        return [path for path in namesakes if worktree.commit and git.has_any_commit(Path(path), [worktree.commit])]

    @cached_property
    def _origin_urls(self) -> dict[str, str]:
        """The address of each known repository's remote, by the path of its main checkout."""
        folders = {workspace.path for workspace in self._store.registry.all()}
        folders.update(self._store.exclusions().named_folders())
        for host, root in host_roots(self._store.folders, self._store.settings):
            if host is self._host:
                with suppress(UnreadableLog, OSError), reading_host_file(root):
                    folders.update(host.project_folders(root))
        checkouts = {self._checkout_around(folder) for folder in folders}
        return {path: git.origin_url(Path(path)) for path in sorted(checkouts) if path}

    def _checkout_around(self, folder: str) -> str:
        """Return the main checkout of the repository that a folder is in, or "" if there is none."""
        if not os.path.isabs(folder) or not os.path.isdir(folder):
            return ""
        top = git.repository_top(Path(canonical(folder)), Path(canonical(self._store.folders.home)))
        return str(git.main_checkout(top)) if top else ""

    def _is_recorded(self, checkout: str) -> bool:
        return self._store.locator.at(checkout).records and not self._store.exclusions().leaves_out(checkout)
