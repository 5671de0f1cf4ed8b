"""Finds the files that are not ours to change, and that hold what is forgotten or may hold it."""

import os
from pathlib import Path

from app.core.hosts.storage import log_file
from app.core.operations.memory import Memory
from app.core.predecessors import plugin
from app.core.records import Tombstone
from app.core.store.brain import SET_ASIDE, BrainFolder
from app.core.store.brain_files import is_record
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.phrase import Phrase

# The files and folders in which the old plugin kept what was said.
OLD_PLUGIN_NAMES = ("packages", "episodes.json", "pins.json", "records", ".trash")


def host_logs(store: Store, tombstone: Tombstone) -> list[str]:
    """Return the hosts' logs of the sessions that the tombstone erases, in whole or in part."""
    sessions = [stretch.session_id for stretch in tombstone.stretches]
    logs = store.catalog.logs.of_sessions(sessions)
    paths = dict.fromkeys(log_file(log.path) for log in logs)
    return [path for path in paths if os.path.exists(path)]


def unread_brains(memory: Memory) -> list[str]:
    """Return the brains that the latest catch-up could not bring up to date, so that they were not wholly searched."""
    failed_paths = {problem.path for problem in memory.report.problems}
    failed = [workspace for workspace in memory.store.registry.all() if workspace.path in failed_paths]
    return [str(memory.store.placement.brain(workspace).own.path) for workspace in failed]


def note_files(store: Store, workspace: Workspace, phrase: Phrase | None = None) -> list[str]:
    """Return the workspace's files that hold notes. With a phrase, only the notes that hold it count."""
    notes = store.catalog.items.notes([workspace.id])
    if phrase:
        notes = [note for note in notes if phrase.is_in(note.title) or phrase.is_in(note.body)]
    paths = [os.path.join(workspace.path, note.file.removeprefix("note:")) for note in notes]
    return list(dict.fromkeys(paths))


def stray_files(store: Store, workspace: Workspace) -> list[str]:
    """Return the old plugin's store, damaged files set aside, a sync tool's conflict copies and a brain left behind."""
    old_store = plugin.store_folder(store, workspace.path)
    paths = [os.path.join(old_store, name) for name in OLD_PLUGIN_NAMES]
    folder = store.placement.brain(workspace).folder
    paths += [str(folder.path / name) for name in (SET_ASIDE, *folder.names()) if not is_record(name)]
    if workspace.in_data_folder:
        left_behind = BrainFolder(Path(old_store))
        if any(is_record(name) for name in left_behind.names()):
            paths.append(old_store)
    return [path for path in paths if os.path.exists(path)]
