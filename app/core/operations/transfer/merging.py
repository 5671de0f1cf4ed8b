"""Merges the settings and the workspace entries of a backup into those of this machine."""

from collections.abc import Mapping

import msgspec

from app.core.settings import Settings
from app.core.store.workspaces import Silence, Workspace


def merge_settings(settings: Settings, saved: Settings) -> None:
    """Join the lists, and take each other saved setting where the local one is still at its default."""
    defaults = Settings()
    for name, saved_value in msgspec.structs.asdict(saved).items():
        if name == "recording":  # The person is asked again on each machine.
            continue
        local_value = getattr(settings, name)
        if isinstance(saved_value, list):
            setattr(settings, name, list(dict.fromkeys(local_value + saved_value)))
        elif local_value == getattr(defaults, name):
            setattr(settings, name, saved_value)


def merge_workspace(local: Workspace, saved: Workspace, local_ids: Mapping[str, str]) -> None:
    """Change `local` by what the backup says of it. `local_ids` maps the backup's workspace ids to those here."""
    if _saved_access_wins(local, saved):
        local.muted = saved.muted
        local.own_link = saved.own_link
        local.access_changed = saved.access_changed
        local.links = [local_ids[id] for id in saved.links if id in local_ids]
        local.silences = _join_silences(older=local.silences, newer=saved.silences)
    else:
        local.silences = _join_silences(older=saved.silences, newer=local.silences)
    if local.id != saved.id:  # The entry here is not the one that was backed up, so it lacks that one's details.
        _adopt_details(local, saved)


def _saved_access_wins(local: Workspace, saved: Workspace) -> bool:
    """Whether the backup's mute and links are at least as new as the local ones."""
    if saved.access_changed < local.access_changed:
        return False
    # If neither side records a change, a workspace that has been muted or unlinked here stays as it is.
    return bool(saved.access_changed) or not local.silences


def _join_silences(older: list[Silence], newer: list[Silence]) -> list[Silence]:
    """Return the silences of both sides. Only the newer side decides whether one is still going on."""
    ended = [silence for silence in older if silence.end is not None and silence not in newer]
    return ended + newer


def _adopt_details(local: Workspace, saved: Workspace) -> None:
    local.title = local.title or saved.title
    local.agent = local.agent or saved.agent
    local.raw_archive |= saved.raw_archive
    local.tree |= saved.tree
    local.plugin_seen |= saved.plugin_seen
    paths = [*local.former_paths, *saved.former_paths, saved.path]
    local.former_paths = [path for path in dict.fromkeys(paths) if path != local.path]
