"""Changes a workspace's links and mute, and keeps track of the times in which it did not record."""

from app.core.store.workspaces import Registry, Silence, Workspace


def change_link(workspace: Workspace, brain: Workspace, linked: bool) -> None:
    """Let `workspace` read the brain of `brain`, or stop it. Without the link to its own brain it records nothing."""
    if brain.id == workspace.id:
        workspace.own_link = linked
    elif not linked:
        workspace.links = [link for link in workspace.links if link != brain.id]
    elif brain.id not in workspace.links:
        workspace.links.append(brain.id)
    # Both linking and unlinking answer an offer to keep the old plugin's link.
    workspace.offered_links = [path for path in workspace.offered_links if path != brain.path]


def add_link(registry: Registry, workspace: Workspace, brain: Workspace, now: int) -> None:
    """Let `workspace` read the brain of another workspace."""
    with registry.edit(workspace) as edited:
        change_link(edited, brain, linked=True)
        note_change(edited, now)


def link_everywhere(registry: Registry, brain: Workspace, now: int) -> None:
    """Let every known workspace read the brain of `brain`."""
    with registry.file.edit() as current:
        for workspace in current.workspaces:
            if workspace.id != brain.id and not workspace.hidden:
                change_link(workspace, brain, linked=True)
                note_change(workspace, now)


def note_change(workspace: Workspace, now: int, *, is_complete: bool = False) -> None:
    """Start a silence if the workspace has stopped recording, and end it if it records again.

    `is_complete` says that all logs were dealt with just now: stored before the silence starts, or, as it ends,
    read for the ids of the events that it covers.
    """
    # `access_changed` only grows, so that a backup is never taken for newer because the clock was set back.
    workspace.access_changed = max(now, workspace.access_changed + 1)
    silence = workspace.open_silence
    if workspace.records and silence:
        silence.end = now
        silence.listed = is_complete
    elif not workspace.records and not silence:
        workspace.silences.append(Silence(start=now, caught_up=is_complete))


def drop_future_silences(registry: Registry, workspace: Workspace, now: int) -> Workspace:
    """Drop the silences that end in the future because the clock was set back, and return the updated workspace.

    They would keep new messages from being stored. Only those whose events a tombstone lists by id are dropped, so what
    was said in them stays out.
    """
    future = [silence for silence in workspace.silences if silence.listed and (silence.end or 0) > now]
    if not future:
        return workspace
    with registry.edit(workspace) as edited:
        edited.silences = [silence for silence in edited.silences if silence not in future]
    return edited


def doubt_open_silences(registry: Registry) -> None:
    """Clear `caught_up` in the silences that still last, because logs from before them may yet turn up.

    That happens when a folder of logs is added, for example.
    """
    with registry.file.edit() as current:
        for workspace in current.workspaces:
            if silence := workspace.open_silence:
                silence.caught_up = False
