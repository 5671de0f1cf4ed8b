"""Merges settings and workspace entries: a backup's into this machine's, or one workspace's into another's."""

import os
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from app.core.operations.transfer.path_map import PathMap
from app.core.settings import Settings
from app.core.store.workspaces import Lifted, Silence, Workspace, WorkspaceList

# The person is asked again on each machine before anything is recorded, and exclusions are merged on their own.
_UNMERGED_SETTINGS = ("recording", "skipped", "exclude")


def merge_settings(settings: Settings, saved: Settings, paths: PathMap) -> None:
    """Take each saved setting where the local one is still at its default, and add the folders of logs."""
    defaults = Settings()
    for name, saved_value in msgspec.structs.asdict(saved).items():
        if name == "log_folders":
            folders = [folder if os.path.isdir(folder) else paths.expected(folder) for folder in saved_value]
            settings.log_folders = _distinct(settings.log_folders + folders)
        elif name not in _UNMERGED_SETTINGS and getattr(settings, name) == getattr(defaults, name):
            setattr(settings, name, saved_value)


def merge_exclusions(settings: Settings, saved: Settings, paths: PathMap, lifted: Lifted) -> None:
    """Add the backup's exclusions to `settings`, except the `lifted` ones, which the person removed on this machine."""

    def merged(local: list[str], saved_entries: list[str], lifted_entries: list[str]) -> list[str]:
        # The old paths stay too, because logs that were copied from the other machine name them.
        return _distinct(local + [entry for entry in paths.old_and_new(saved_entries) if entry not in lifted_entries])

    settings.skipped = merged(settings.skipped, saved.skipped, lifted.skipped)
    settings.exclude = merged(settings.exclude, saved.exclude, lifted.exclude)


def merge_workspace(local: Workspace, saved: Workspace) -> None:
    """Change `local` by what the backup says of it. A backup can mute a workspace, but never unmutes one."""
    is_stranger = saved.id not in local.ids
    is_newer = saved.access_changed > local.access_changed
    if is_stranger:
        _absorb(local, saved)
    elif is_newer:
        local.links = list(saved.links)
        _take_mute(local, saved)
    local.silences = _distinct_silences(local.silences + [silence for silence in saved.silences if silence.end])
    local.access_changed = max(local.access_changed, saved.access_changed)


def absorb_workspace(listing: WorkspaceList, *, kept_id: str, absorbed_id: str) -> None:
    """Replace two entries by one. The absorbed one's brain is merged in at the next catch-up."""
    by_id = {workspace.id: workspace for workspace in listing.workspaces}
    kept = by_id[kept_id]
    absorbed = by_id[absorbed_id]
    _absorb(kept, absorbed)
    # A `listed` silence has its events in a tombstone already. Copying its period would also hide what was said in the
    # kept workspace during that time.
    kept.silences += [silence for silence in absorbed.silences if silence.end and not silence.listed]
    kept.other_folders += absorbed.other_folders
    if absorbed.mark and absorbed.mark.identity:
        kept.other_folders.append(absorbed.mark.identity)
    if kept.move != "agreed":
        kept.move = "unless-shared"
    listing.workspaces.remove(absorbed)
    update_links(listing)


def update_links(listing: WorkspaceList) -> None:
    """Make every link name a listed workspace by its present id."""
    present_ids = {id: workspace.id for workspace in listing.workspaces for id in workspace.former_ids}
    present_ids |= {workspace.id: workspace.id for workspace in listing.workspaces}
    for workspace in listing.workspaces:
        links = [present_ids[link] for link in workspace.links if link in present_ids]
        workspace.links = _distinct(link for link in links if link != workspace.id)


def _absorb(local: Workspace, other: Workspace) -> None:
    """Give `local` all that another entry for the same project has."""
    local.former_ids = _distinct([*local.former_ids, other.id, *other.former_ids])
    paths = [*other.former_paths, other.path, *local.former_paths]
    local.former_paths = _distinct(path for path in paths if path != local.path)
    local.links = _distinct(local.links + other.links)
    local.hidden &= other.hidden
    local.title = local.title or other.title
    local.agent = local.agent or other.agent
    local.raw_archive |= other.raw_archive
    local.tree |= other.tree
    local.plugin_seen |= other.plugin_seen
    _take_mute(local, other)


def _take_mute(local: Workspace, other: Workspace) -> None:
    """Stop `local` from recording if `other` does not record."""
    local.muted |= other.muted
    local.own_link &= other.own_link
    open_silences = [silence for silence in (local.open_silence, other.open_silence) if silence]
    if other.open_silence:
        earliest = min(open_silences, key=lambda silence: silence.start)
        ended = [silence for silence in local.silences if silence.end is not None]
        local.silences = [*ended, replace(earliest, caught_up=all(silence.caught_up for silence in open_silences))]


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _distinct_silences(silences: list[Silence]) -> list[Silence]:
    return list({(silence.start, silence.end): silence for silence in silences}.values())
