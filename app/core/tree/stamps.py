"""Tells from file times and sizes whether a workspace's notes have to be read again.

A stamp is a short string that changes whenever the files behind it do. The cache keeps the stamp of the last scan.
"""

import os
import stat
from typing import Final
from zlib import crc32

from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.tree import events, places

# The name under which the cache keeps these stamps.
_FEED: Final = "tree"
# Raise this when a change to the parser gives other notes for the same files, so that they are read again.
_READER_VERSION = 3
# A file time that is a multiple of this may come from a file system that keeps only coarse times.
_COARSE_TIME_NS = 10_000_000


def is_stale(store: Store, workspace: Workspace) -> bool:
    """Whether the note files or the event logs have changed since the notes were indexed."""
    indexed_stamp = store.catalog.state.feed_stamp(_FEED, workspace.id)
    return indexed_stamp != _whole_stamp(store, workspace, of_note_files(store, workspace))


def mark_indexed(store: Store, workspace: Workspace, note_files_stamp: str) -> None:
    """Record that the cache holds the notes as they were when `of_note_files` returned this stamp."""
    with store.writing() as transaction:
        transaction.catalog.state.put_feed_stamp(_FEED, workspace.id, _whole_stamp(store, workspace, note_files_stamp))


def mark_stale(store: Store, workspace: Workspace) -> None:
    """Make the next catch-up read everything again. Stamps do not show an archived note that was edited in place."""
    with store.writing() as transaction:
        transaction.catalog.state.put_feed_stamp(_FEED, workspace.id, "")


def version(store: Store, workspace: Workspace) -> object:
    """Return a value that changes with anything that a list of the notes shows, including the effect of hits."""
    problems = store.catalog.problems.in_note_files([workspace.id])
    indexed_stamp = store.catalog.state.feed_stamp(_FEED, workspace.id)
    log_stamps = store.placement.brain(workspace).folder.stamps(events.LOG_FOLDER)
    return indexed_stamp, log_stamps, problems


def of_note_files(store: Store, workspace: Workspace) -> str:
    """Return the stamp of the note files and of the archive folder."""
    facts: list[object] = [_READER_VERSION, workspace.path, workspace.records]
    names = places.note_files(workspace.path)
    if any(places.is_in_subfolder(name) for name in names):
        facts.append(files.stamp(store.registry.file.path))  # a subfolder may become a workspace of its own
    for name in (*names, places.NOTES_FOLDER, places.ARCHIVE_FOLDER):
        path = f"{workspace.path}/{name}"
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                # Whether a link may be followed depends on the other workspaces, so the registry counts too.
                facts += [status.st_ctime_ns, files.stamp(store.registry.file.path)]
                status = os.stat(path)
        except OSError:
            continue
        if name == places.NOTES_FOLDER:  # its files are in `names`, so only its being a symlink matters
            continue
        facts += [name, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        # With coarse times, two edits in quick succession can leave the same time. This fact turns true once the file
        # is old enough to rule that out, which changes the stamp and has the file read once more.
        has_precise_time = status.st_mtime_ns % _COARSE_TIME_NS != 0
        facts.append(has_precise_time or files.has_settled(status))
    return _checksum(facts)


def _of_logs(store: Store, workspace: Workspace) -> str:
    """Return the stamp of the event logs.

    This machine's own log counts only when it is replaced, as from a backup, because a search hit changes no note.
    """
    folder = store.placement.brain(workspace).folder
    own_name = events.own_log_name(store.folders)
    stamps = folder.stamps(events.LOG_FOLDER)
    if own_name in stamps:
        stamps[own_name] = events.inode_of(files.stamp(folder.path / own_name))
    return _checksum(sorted(stamps.items()))


def _whole_stamp(store: Store, workspace: Workspace, note_files_stamp: str) -> str:
    return f"{note_files_stamp} {_of_logs(store, workspace)}"


def _checksum(facts: object) -> str:
    return f"{crc32(ascii(facts).encode()):x}"
