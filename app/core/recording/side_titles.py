"""Titles that a host keeps outside its logs."""

from typing import TYPE_CHECKING

from app.core.hosts.base import LogEvent
from app.core.recording.scanner import host_roots
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    if not (stamp := _stamp(store)):
        return []
    seen = store.catalog.state.feed_stamps("titles")
    return [w for w in workspaces if w.records and seen.get(w.id, "0") != _state(store, w, stamp)]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    from app.core.recording.packer import Packer, PackerState

    stamp = _state(store, workspace, _stamp(store))
    for source, root in host_roots(store.folders, store.settings):
        if source.side_file and (root / source.side_file).is_file():
            titles = source.side_titles(root)
            for session in transaction.catalog.logs.sessions(workspace.id, source.host):
                if session in titles:
                    packer = Packer(transaction, workspace, store.settings, source.host, session, PackerState())
                    packer.feed([LogEvent("title", "", store.clock.now(), titles[session])])
                    packer.save()
    transaction.catalog.state.put_feed_stamp("titles", workspace.id, stamp)


def _stamp(store: Store) -> str:
    roots = host_roots(store.folders, store.settings) if store.settings.recording else []
    return "".join(files.stamp(root / source.side_file) for source, root in roots if source.side_file)


def _state(store: Store, workspace: Workspace, stamp: str) -> str:
    """A pack may come later than its title, so a new one calls for another look too."""
    packs = store.catalog.items.count_packs(workspace.id)
    return f"{packs}/{stamp}" if packs else "0"
