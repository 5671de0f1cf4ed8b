"""Brains and who reads them: muting, linking and creating."""

import copy
import math
import os
from collections.abc import Callable
from pathlib import Path

from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.results import LinkedBrain, LinkedBrains, WorkspaceName
from app.core.store import access as links
from app.core.store.workspaces import Workspace, typed_path

# How long muting waits for what was said before it to be stored.
MUTE_DELAY_SECONDS = 2.0


def set_muted(memory: Memory, scope: Scope, muted: bool) -> str:
    """Stop recording and searching a workspace, or start again. Returns its path."""

    def set_flag(workspace: Workspace) -> None:
        workspace.muted = muted

    def change(access: Access) -> str:
        workspace = memory.store.placement.ensure_registered(access.own)
        _change_access(memory, workspace, set_flag)
        return workspace.path

    return memory.change(scope, change)


def list_brains(memory: Memory, scope: Scope) -> LinkedBrains:
    """The brains that the workspace reads, its own first."""
    store = memory.store

    def read(access: Access) -> LinkedBrains:
        workspace = access.own
        brains = []
        for other in store.registry.read_by(workspace):
            packs = store.catalog.items.count_packs(other.id)
            brains.append(LinkedBrain(other.path, own=other.id == workspace.id, muted=other.muted, packs=packs))
        return LinkedBrains(workspace.path, brains, workspace.offered_links)

    return memory.read(scope, read)


def link_ends(memory: Memory, scope: Scope, brain_folder: str) -> tuple[WorkspaceName, WorkspaceName]:
    """The workspace and the brain that `set_link` would take these arguments to mean."""

    def read(access: Access) -> tuple[WorkspaceName, WorkspaceName]:
        brain = _brain_at(memory, access.own, brain_folder)
        return WorkspaceName(access.own.path, access.own.name), WorkspaceName(brain.path, brain.name)

    return memory.read(scope, read)


def describe_link(workspace: WorkspaceName, brain: WorkspaceName, linked: bool) -> str:
    """What `set_link` will change, for the person to confirm."""
    is_own = brain.path == workspace.path
    if is_own and linked:
        text = _("{workspace} will record into its own brain and search it again.")
    elif is_own:
        text = _("{workspace} will stop recording and stop searching its own brain. Nothing is deleted.")
    elif linked:
        text = _("{workspace} and its agents will be able to read everything in {brain}. The link goes one way.")
    else:
        text = _("{workspace} will no longer read {brain}. Nothing is deleted.")
    if workspace.name == brain.name and not is_own:
        return text.format(workspace=workspace.path, brain=brain.path)
    return text.format(workspace=workspace.name, brain=brain.name)


def set_link(memory: Memory, scope: Scope, brain_folder: str, linked: bool) -> None:
    """Let the workspace read the brain in `brain_folder`, or stop it. Unlinked from its own, it records nothing."""
    store = memory.store

    def change(access: Access) -> None:
        brain = store.placement.ensure_registered(_brain_at(memory, access.own, brain_folder))
        workspace = store.placement.ensure_registered(access.own)
        _change_access(memory, workspace, lambda edited: links.change_link(edited, brain, linked))

    memory.change(scope, change)


def create_brain(memory: Memory, folder: str | Path) -> str:
    """Make exactly this folder a workspace with a brain, as for lessons that all projects share. Returns its path."""
    store = memory.store
    path = typed_path(folder)
    os.makedirs(path, exist_ok=True)
    workspace = store.placement.ensure_registered(store.locator.at(path))
    store.placement.writable_brain(workspace)
    return workspace.path


def describe_sharing(path: str) -> str:
    """What `link_everywhere` will change, for the person to confirm."""
    return _("Every workspace and its agents will be able to read the brain of {path}.").format(path=path)


def link_everywhere(memory: Memory, scope: Scope) -> None:
    """Let every known workspace read this one's brain."""
    memory.change(scope, lambda access: links.link_everywhere(memory.store.registry, access.own, memory.clock.now()))


def _change_access(memory: Memory, workspace: Workspace, change: Callable[[Workspace], None]) -> None:
    """Apply `change` to the workspace's registry entry. If that stops or resumes recording, start or end a silence."""
    store = memory.store
    changed = copy.deepcopy(workspace)
    change(changed)

    def save(is_complete: bool) -> None:
        with store.registry.edit(workspace) as edited:
            change(edited)
            links.note_change(edited, store.clock.now(), is_complete=is_complete)

    if changed.records == workspace.records:
        save(is_complete=False)
    elif workspace.records:
        has_caught_up = _catch_up(memory, workspace, seconds=MUTE_DELAY_SECONDS)
        is_recorded = memory.settings.recording and not store.exclusions().leaves_out(workspace.path)
        save(is_complete=has_caught_up and is_recorded)
    else:
        _end_silence(memory, workspace, save)


def _end_silence(memory: Memory, workspace: Workspace, save: Callable[[bool], None]) -> None:
    """Save a tombstone for the events of the silence, and call `save` under the same lock to end the silence.

    `save` is told whether every log could be read, so that the tombstone misses no event.
    """
    from app.core.recording import passing_over  # The log readers are slow to import.

    store = memory.store
    while True:
        knows_all_logs = _catch_up(memory, workspace, seconds=math.inf)
        with store.writing() as transaction:
            if knows_all_logs and memory.recorder.is_outdated:
                continue  # Another process has just emptied the cache.
            current = store.registry.refreshed(workspace)
            if not store.settings.recording:
                passing_over.route_logs_of(store, transaction, current)
            has_read_all = passing_over.list_passed_over(transaction, current, store.clock.now())
            save(knows_all_logs and has_read_all)
            return


def _catch_up(memory: Memory, workspace: Workspace, seconds: float) -> bool:
    """Route every log, and store the workspace's logs if it records. Return True only if no log was missed."""
    report = memory.catch_up(lambda: [workspace], seconds=seconds, rescan=True)
    return not report.indexing and not report.problems


def _brain_at(memory: Memory, reader: Workspace, folder: str) -> Workspace:
    """The workspace that `folder` means. For a link offered from the old plugin, the folder need not exist."""
    if folder in reader.offered_links:
        return memory.store.registry.at(folder)
    return memory.store.placement.find_workspace(folder)
