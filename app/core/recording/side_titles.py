"""Stores the session titles that a host keeps in a file beside its logs. This module is a `Feed` of the recorder."""

import os
from typing import TYPE_CHECKING, Final

from app.core.hosts.base import LogEvent, reading_host_file
from app.core.recording.log_places import host_roots
from app.core.store.catalog import Catalog
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

FEED_NAME: Final = "titles"
# The stamp of a workspace that has no pack to give a title to.
NO_PACKS_STAMP = "0"


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    """Return the recording workspaces for which the title files or the number of packs have changed."""
    files_stamp = _title_files_stamp(store)
    if not files_stamp:
        return []
    saved_stamps = store.catalog.state.feed_stamps(FEED_NAME)
    return [
        workspace
        for workspace in workspaces
        if workspace.records
        and saved_stamps.get(workspace.id, NO_PACKS_STAMP) != _workspace_stamp(store.catalog, workspace, files_stamp)
    ]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    """Give the workspace's packs the titles that the hosts' files have for their sessions."""
    from app.core.recording.packing.packer import Packer, PackerState  # slow to import, and `stale` does not need it

    files_stamp = _title_files_stamp(store)
    new_stamp = _workspace_stamp(store.catalog, workspace, files_stamp)
    for host, root in host_roots(store.folders, store.settings):
        if not host.side_file or not (root / host.side_file).is_file():
            continue
        sessions = transaction.catalog.logs.sessions(workspace.id, host.host)
        if not sessions:
            continue
        with reading_host_file(root / host.side_file):
            titles = host.side_titles(root)
        for session in sessions:
            if session not in titles:
                continue
            packer = Packer(
                transaction, workspace, store.settings, host=host.host, session=session, state=PackerState()
            )
            packer.feed([LogEvent(kind="title", id="", time=store.clock.now(), text=titles[session])])
            packer.save()
    transaction.catalog.state.put_feed_stamp(FEED_NAME, workspace.id, new_stamp)


def stamp(store: Store, _workspace: Workspace) -> str:
    return _title_files_stamp(store)


def location(store: Store, _workspace: Workspace) -> str:
    """Return the paths of the title files."""
    roots = host_roots(store.folders, store.settings)
    paths = [root / host.side_file for host, root in roots if host.side_file]
    return ", ".join(str(path) for path in paths if os.path.lexists(path))


def _title_files_stamp(store: Store) -> str:
    """Return a stamp of all title files. It is empty if there is none, or if recording is off."""
    if not store.settings.recording:
        return ""
    roots = host_roots(store.folders, store.settings)
    return "".join(files.stamp(root / host.side_file) for host, root in roots if host.side_file)


def _workspace_stamp(catalog: Catalog, workspace: Workspace, files_stamp: str) -> str:
    """Add the number of packs to the stamp, because a session's title may be written before its first pack."""
    pack_count = catalog.items.count_packs(workspace.id)
    return f"{pack_count}/{files_stamp}" if pack_count else NO_PACKS_STAMP
