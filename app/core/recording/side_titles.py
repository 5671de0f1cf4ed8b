"""Titles that a host keeps outside its logs."""

from typing import TYPE_CHECKING

from app.core.hosts.base import LogEvent
from app.core.memory import Memory
from app.core.recording.scanner import host_roots
from app.core.store.workspaces import Workspace
from app.core.system import files

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction


def stale(memory: Memory, workspaces: list[Workspace]) -> list[Workspace]:
    if not (stamp := _stamp(memory)):
        return []
    seen = memory.catalog.facts("titles:")
    return [w for w in workspaces if w.records and seen.get(w.id, "0") != _state(memory, w, stamp)]


def take_in(memory: Memory, transaction: "Transaction", workspace: Workspace) -> None:
    from app.core.recording.packer import Packer, PackerState

    stamp = _state(memory, workspace, _stamp(memory))
    for source, root in host_roots(memory.folders, memory.settings):
        if source.side_file and (root / source.side_file).is_file():
            query = "SELECT DISTINCT session FROM logs WHERE brain = ? AND host = ?"
            titles = source.side_titles(root)
            for (session,) in transaction.catalog.rows(query, workspace.id, source.host):
                if session in titles:
                    packer = Packer(transaction, workspace, memory.settings, source.host, session, PackerState())
                    packer.feed([LogEvent("title", "", memory.clock.now(), titles[session])])
                    packer.save()
    transaction.catalog.put_fact(f"titles:{workspace.id}", stamp)


def _stamp(memory: Memory) -> str:
    roots = host_roots(memory.folders, memory.settings) if memory.settings.recording else []
    return "".join(files.stamp(root / source.side_file) for source, root in roots if source.side_file)


def _state(memory: Memory, workspace: Workspace, stamp: str) -> str:
    """A pack may come later than its title, so a new one calls for another look too."""
    packs = memory.catalog.rows("SELECT count(*) FROM items WHERE brain = ? AND kind = 'pack'", workspace.id)[0][0]
    return f"{packs}/{stamp}" if packs else "0"
