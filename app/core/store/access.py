"""Changes a workspace's links and mute, and keeps track of the times in which it did not record."""

from app.core.store.silences.notes import SilenceNotes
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

    `is_complete` says of an ending silence that all logs were read just now, for the ids of the events in it.
    """
    # `access_changed` only grows, so that a backup is never taken for newer because the clock was set back.
    workspace.access_changed = max(now, workspace.access_changed + 1)
    silence = workspace.open_silence
    if workspace.records and silence:
        silence.end = now
        silence.listed = is_complete
    elif not workspace.records and not silence:
        workspace.silences.append(Silence(start=now))


def drop_future_silences(registry: Registry, notes: SilenceNotes, workspace: Workspace, now: int) -> Workspace:
    """Drop the silences that end in the future because the clock was set back, and return the updated workspace.

    That concerns only silences without an `EndNote`, whose times apply to every session and would keep new messages
    from being stored. Only those whose events a tombstone lists by id are dropped, so what was said in them stays out.
    """
    future = [silence for silence in workspace.silences if silence.listed and (silence.end or 0) > now]
    future = [silence for silence in future if not notes.of_end(silence)]
    if not future:
        return workspace
    with registry.edit(workspace) as edited:
        edited.silences = [silence for silence in edited.silences if silence not in future]
    return edited


def set_caught_up(registry: Registry, workspace: Workspace, caught_up: bool) -> None:
    """Set `caught_up` in the workspace's open silence, unless that has ended since `workspace` was read."""
    expected = workspace.open_silence
    with registry.edit(workspace) as edited:
        silence = edited.open_silence
        if silence and expected and silence.start == expected.start:
            silence.caught_up = caught_up
