"""Links and mutes: which brains a workspace reads, and whether it records."""

import os
from pathlib import Path

from app.core.errors import UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.store.workspaces import Silence, Workspace, canonical


def require_recording(workspace: Workspace) -> None:
    if workspace.muted:
        raise UserError(_("Memory is muted for this workspace. Turn it on with `memory-calendar unmute`."))
    if not workspace.own_link:
        raise UserError(_("This workspace is not linked to its own brain. Link it with `memory-calendar brain link .`"))


def set_muted(memory: Memory, workspace: Workspace, muted: bool) -> None:
    with memory.registry.edit(memory.registered(workspace)) as edited:
        edited.muted = muted
        _note_change(edited, memory.clock.now())


def set_link(memory: Memory, workspace: Workspace, brain: Workspace, linked: bool) -> None:
    """Let `workspace` read `brain`'s memory, or stop it. Its link to its own brain is what lets it record."""
    workspace = memory.registered(workspace)
    brain = memory.registered(brain)
    with memory.registry.edit(workspace) as edited:
        _link(edited, brain, linked, memory.clock.now())


def describe_link(workspace: Workspace, brain: Workspace, linked: bool) -> str:
    """What `set_link` will change, for the person to confirm."""
    if brain.path == workspace.path:
        text = (
            _("{workspace} will record into its own brain and search it again.")
            if linked
            else _("{workspace} will stop recording and stop searching its own brain. Nothing is deleted.")
        )
    elif linked:
        text = _("{workspace} and its agents will be able to read everything in {brain}. The link goes one way.")
    else:
        text = _("{workspace} will no longer read {brain}. Nothing is deleted.")
    same_name = workspace.name == brain.name and brain.path != workspace.path
    return text.format(
        **{key: w.path if same_name else w.name for key, w in {"workspace": workspace, "brain": brain}.items()}
    )


def create_brain(memory: Memory, folder: str | Path) -> Workspace:
    """Make exactly this folder a workspace with a brain, such as one for lessons that every project should know."""
    path = canonical(os.path.abspath(os.path.expanduser(folder)))
    os.makedirs(path, exist_ok=True)
    brain = memory.registered(memory.registry.at(path))
    memory.placement.writable_brain(brain)
    return brain


def link_everywhere(memory: Memory, brain: Workspace) -> None:
    """Let every known workspace read it."""
    with memory.registry.file.edit() as current:
        for workspace in current.workspaces:
            if workspace.id != brain.id:
                _link(workspace, brain, True, memory.clock.now())


def describe_sharing(path: str) -> str:
    return _("Every workspace and its agents will be able to read the brain in {path}.").format(path=path)


def describe_accepting(path: str) -> str:
    return _("Agents in {path} will recall whatever the repository's brain holds.").format(path=path)


def accept_brain(memory: Memory, workspace: Workspace) -> None:
    """Trust the files of the workspace's brain that git tracks."""
    workspace = memory.registered(workspace)
    with memory.writing() as transaction:
        with memory.registry.edit(workspace) as edited:
            edited.accepted = True
        if edited.in_data_folder and not memory.placement.belongs_in_data_folder(edited):
            memory.placement.move(edited, to_data_folder=False)
        transaction.catalog.rows("DELETE FROM files WHERE brain = ? AND checksum = 0", workspace.id)
        transaction.catalog.put_folders(workspace.id, {})
        transaction.catalog.remove_problem(str(memory.brain(edited).own.path))


def _link(workspace: Workspace, brain: Workspace, linked: bool, now: int) -> None:
    if brain.id == workspace.id:
        workspace.own_link = linked
    elif linked != (brain.id in workspace.links):
        workspace.links = [*workspace.links, brain.id] if linked else [id for id in workspace.links if id != brain.id]
    workspace.offered_links = [path for path in workspace.offered_links if path != brain.path]
    _note_change(workspace, now)


def _note_change(workspace: Workspace, now: int) -> None:
    workspace.access_changed = now
    is_open = bool(workspace.silences) and workspace.silences[-1].end is None
    if workspace.records and is_open:
        workspace.silences[-1].end = now
    elif not workspace.records and not is_open:
        workspace.silences.append(Silence(now))
