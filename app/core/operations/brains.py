"""Brains and who reads them: muting, linking, creating and accepting."""

import os
from pathlib import Path

from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.results import BrainCondition, LinkedBrain, LinkedBrains, WorkspaceName
from app.core.store import access as links
from app.core.store.workspaces import Workspace, typed_path


def set_muted(memory: Memory, scope: Scope, muted: bool) -> str:
    """Stop recording and searching a workspace, or start again. Returns its path."""
    store = memory.store

    def change(access: Access) -> str:
        workspace = store.placement.registered(access.own)
        links.set_muted(store.registry, workspace, muted, store.clock.now())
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
        brain = _brain_at(memory, access.own, brain_folder)
        workspace = store.placement.registered(access.own)
        links.set_link(store.registry, workspace, store.placement.registered(brain), linked, store.clock.now())

    memory.change(scope, change)


def create_brain(memory: Memory, folder: str | Path) -> str:
    """Make exactly this folder a workspace with a brain, as for lessons that all projects share. Returns its path."""
    store = memory.store
    path = typed_path(folder)
    os.makedirs(path, exist_ok=True)
    workspace = store.placement.registered(store.registry.at(path))
    store.placement.writable_brain(workspace)
    return workspace.path


def describe_sharing(path: str) -> str:
    """What `link_everywhere` will change, for the person to confirm."""
    return _("Every workspace and its agents will be able to read the brain in {path}.").format(path=path)


def link_everywhere(memory: Memory, scope: Scope) -> None:
    """Let every known workspace read this one's brain."""
    memory.change(scope, lambda access: links.link_everywhere(memory.store.registry, access.own, memory.clock.now()))


def describe_accepting(path: str) -> str:
    """What `accept_brain` will change, for the person to confirm."""
    return _("Agents in {path} will recall whatever the repository's brain holds.").format(path=path)


def accept_brain(memory: Memory, scope: Scope) -> None:
    """Trust the files of the workspace's brain that git tracks, and read them."""
    store = memory.store
    placement = store.placement

    def accept(access: Access) -> None:
        with access.writing() as transaction:
            with store.registry.edit(placement.registered(access.own)) as workspace:
                workspace.accepted = True
            if workspace.in_data_folder and not placement.belongs_in_data_folder(workspace):
                placement.move(workspace, to_data_folder=False)
            transaction.catalog.files.retry_unread(workspace.id)
            transaction.catalog.problems.remove(str(placement.brain(workspace).own.path))

    memory.change(scope, accept)
    scope.catch_up(memory)


def brain_condition(memory: Memory, scope: Scope) -> BrainCondition:
    placement = memory.store.placement

    def read(access: Access) -> BrainCondition:
        workspace = access.own
        return BrainCondition(
            path=workspace.path,
            keeps_raw_archive=workspace.raw_archive,
            has_vanished=placement.brain(workspace).vanished,
            awaits_trust=not workspace.accepted and placement.is_tracked(workspace),
        )

    return memory.read(scope, read)


def _brain_at(memory: Memory, reader: Workspace, folder: str) -> Workspace:
    """An offered link can be answered even if its folder is gone."""
    if folder in reader.offered_links:
        return memory.store.registry.at(folder)
    return memory.store.placement.find_workspace(folder)
