"""Tells from a few file times whether a workspace's notes need reading again."""

import os
import stat
from zlib import crc32

from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.tree import events, places


def is_stale(store: Store, workspace: Workspace) -> bool:
    return (
        store.catalog.state.feed_stamp("tree", workspace.id)
        != f"{of_notes(store, workspace)} {of_logs(store, workspace)}"
    )


def mark_stale(store: Store, workspace: Workspace) -> None:
    """Have everything read again. Times do not show an archived note that was edited in place."""
    with store.writing() as transaction:
        transaction.catalog.state.put_feed_stamp("tree", workspace.id, "")


def of_notes(store: Store, workspace: Workspace) -> str:
    facts: list[object] = [workspace.path, workspace.records]
    for name in (*places.note_files(workspace.path), places.FOLDER, places.ARCHIVE):
        try:
            status = os.lstat(path := f"{workspace.path}/{name}")
            if stat.S_ISLNK(status.st_mode):
                # Whether a link may be followed depends on the other workspaces.
                facts += status.st_ctime_ns, files.stamp(store.registry.file.path)
                status = os.stat(path)
        except OSError:
            continue
        if name != places.FOLDER:
            facts += name, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
            # Where file times are whole seconds, a second edit may not show in them: read it again once they can.
            facts.append(bool(status.st_mtime_ns % 10**7) or files.has_settled(status))
    return _short(facts)


def of_logs(store: Store, workspace: Workspace) -> str:
    """Our own log counts only when it is replaced, as from a backup: a hit changes no note."""
    folder = store.placement.brain(workspace).folder
    own = events.own_log(store)
    stamps = folder.stamps(events.FOLDER)
    if own in stamps:
        stamps[own] = files.stamp(folder.path / own).rpartition(":")[2]
    return _short(sorted(stamps.items()))


def _short(facts: object) -> str:
    return f"{crc32(ascii(facts).encode()):x}"


def version(store: Store, workspace: Workspace) -> object:
    """Changes with anything that a list of the notes shows, hits included."""
    problems = store.catalog.problems.in_note_files([workspace.id])
    return (
        store.catalog.state.feed_stamp("tree", workspace.id),
        store.placement.brain(workspace).folder.stamps(events.FOLDER),
        problems,
    )
