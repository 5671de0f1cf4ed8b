"""Moves a brain to where it belongs, without losing anything if it is killed at any point.

First the files are copied and read back, and only then does the workspace switch to the new place. After that, whatever
is in any old place is merged in, made durable, and removed there. The workspace's `move` is cleared last.
A place is a folder that holds files of the brain: inside the workspace, in the data folder, or a safety copy.
"""

import zlib
from collections.abc import Iterator

from app.core import limits
from app.core.store.brain import MARKER_FILE, Brain, BrainFolder
from app.core.store.brain_files import is_record
from app.core.store.placement import can_hold_brain, owns_project_brain, project_brain
from app.core.store.reconcile import Reconciler
from app.core.store.store import Store
from app.core.store.survey import ForgottenElsewhere
from app.core.store.transaction import Transaction
from app.core.store.workspaces import MoveState, Workspace
from app.core.system import files, git
from app.core.system.machine import machine_id

# An old place is emptied this many files at a time, so that a move which is often interrupted still advances.
FILES_PER_STEP = 200


def move_steps(store: Store, transaction: Transaction, workspace: Workspace) -> Iterator[None]:
    """Carry out a move that is due, in small steps. After any step the caller may commit, or stop."""
    placement = store.placement
    workspace = store.registry.refreshed(workspace)  # Opening an unwritable brain may have moved it already.
    to_data_folder = placement.belongs_in_data_folder(workspace)
    must_stay = to_data_folder and workspace.move == "unless-shared" and _is_shared(store, workspace)
    if not must_stay and (placement.brain(workspace).vanished or workspace.in_data_folder != to_data_folder):
        transaction.release_brain(workspace)
        yield from placement.switch(workspace, to_data_folder=to_data_folder)
        workspace = store.registry.refreshed(workspace)
    for old_place in placement.old_places(workspace):
        is_kept = must_stay and old_place.path == project_brain(workspace.path).path
        yield from _gather(transaction, workspace, old_place, is_kept=is_kept)
    # A folder that is out of reach or read-only may still hold the old brain, so its move stays unfinished.
    if must_stay:
        _set_move(store, workspace, "waiting")
    elif can_hold_brain(workspace.path) or not workspace.in_data_folder:
        project_brain(workspace.path).remove_empty_folders()  # A killed move may have left them.
        transaction.catalog.files.retry_unread(workspace.id)  # Files left alone during the move may be rewritten.
        transaction.commit()
        _set_move(store, workspace, "")


def _gather(transaction: Transaction, workspace: Workspace, old_place: BrainFolder, *, is_kept: bool) -> Iterator[None]:
    """Merge an old place's files into the brain and, unless the place `is_kept`, delete them there."""
    brain = transaction.brain(workspace)
    reconciler = Reconciler(transaction, workspace)
    is_inside_workspace = old_place.path == project_brain(workspace.path).path
    untrusted = git.tracked_files(old_place.path) if is_inside_workspace and not workspace.accepted else set()
    names = old_place.all_names()
    for start in range(0, len(names), FILES_PER_STEP):
        copied_names = []
        merged_names = []
        for name in names[start : start + FILES_PER_STEP]:
            data = old_place.read(name)
            if data is None or len(data) >= limits.BRAIN_FILE_BYTES:
                continue
            if data == brain.folder.read(name):
                copied_names.append(name)
            elif name not in untrusted and _merge(reconciler, brain, old_place, name, data):
                merged_names.append(name)
        if reconciler.met_tombstone:
            raise ForgottenElsewhere
        transaction.commit()
        for name in merged_names:
            _check_reads_back(transaction, workspace, name)
        if not is_kept:
            for name in copied_names + merged_names:
                old_place.remove(name)
        yield
    if not is_kept:
        old_place.remove_if_emptied()


def _check_reads_back(transaction: Transaction, workspace: Workspace, name: str) -> None:
    """Raise `OSError` if a file of the brain is not what was written."""
    folder = transaction.brain(workspace).folder
    checksum = transaction.catalog.files.checksum(workspace.id, name)
    if checksum and zlib.crc32(folder.read(name) or b"") != checksum:
        raise files.unwritable(folder.path)


def _merge(reconciler: Reconciler, brain: Brain, old_place: BrainFolder, name: str, data: bytes) -> bool:
    """Take in a file that differs from the brain's. Return whether the old one is no longer needed."""
    if is_record(name):
        return reconciler.settle(name, data)
    if brain.folder.read(name) is not None:
        return False
    old_place.copy_file(name, brain.folder)  # such as a sync tool's conflict copy
    return True


def _is_shared(store: Store, workspace: Workspace) -> bool:
    """Whether git or another machine has the brain in the workspace too, so that deleting it would reach them."""
    inside = project_brain(workspace.path)
    if workspace.in_data_folder and not owns_project_brain(workspace):
        return False
    if any(not store.registry.by_id(owner) for owner in inside.owners()):
        return True
    # Each machine writes the tree's events to a file with its own id in the name.
    event_logs = [name for name in inside.names_in("tree") if name.startswith("tree/events-")]
    if any(machine_id(store.folders.data) not in name for name in event_logs):
        return True
    tracked = git.tracked_files(inside.path) if inside.exists() else set()
    return any(is_record(name) or name == MARKER_FILE for name in tracked)


def _set_move(store: Store, workspace: Workspace, move: MoveState) -> None:
    with store.registry.edit(workspace) as edited:
        edited.move = move
        if move == "waiting":
            edited.move_untold = False
