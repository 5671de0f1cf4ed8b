"""Changes a workspace's links and mute, and keeps track of the times in which it did not record."""

from app.core.store.workspaces import Registry, Silence, Workspace


def set_muted(registry: Registry, workspace: Workspace, muted: bool, now: int) -> None:
    with registry.edit(workspace) as edited:
        edited.muted = muted
        _record_access_change(edited, now)


def set_link(registry: Registry, workspace: Workspace, brain: Workspace, linked: bool, now: int) -> None:
    """Let `workspace` read the brain of `brain`, or stop it. Without the link to its own brain it records nothing."""
    with registry.edit(workspace) as edited:
        _change_link(edited, brain, linked, now)


def link_everywhere(registry: Registry, brain: Workspace, now: int) -> None:
    """Let every known workspace read the brain of `brain`."""
    with registry.file.edit() as current:
        for workspace in current.workspaces:
            if workspace.id != brain.id:
                _change_link(workspace, brain, linked=True, now=now)


def _change_link(workspace: Workspace, brain: Workspace, linked: bool, now: int) -> None:
    if brain.id == workspace.id:
        workspace.own_link = linked
    elif not linked:
        workspace.links = [link for link in workspace.links if link != brain.id]
    elif brain.id not in workspace.links:
        workspace.links.append(brain.id)
    # Both linking and unlinking answer an offer to keep the old plugin's link.
    workspace.offered_links = [path for path in workspace.offered_links if path != brain.path]
    _record_access_change(workspace, now)


def _record_access_change(workspace: Workspace, now: int) -> None:
    """Start a silence if the workspace has stopped recording, and end it if it records again."""
    workspace.access_changed = now
    is_in_silence = bool(workspace.silences) and workspace.silences[-1].end is None
    if workspace.records and is_in_silence:
        workspace.silences[-1].end = now
    elif not workspace.records and not is_in_silence:
        workspace.silences.append(Silence(now))
