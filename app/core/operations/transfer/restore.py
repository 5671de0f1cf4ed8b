"""Brings memory back: from a backup file, or from a workspace's safety copy."""

import copy
import os
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from msgspec import Struct

from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory, ProgressCallback
from app.core.operations.transfer.backup import Manifest, member_name
from app.core.operations.transfer.backup_reader import BackupReader, open_backup
from app.core.operations.transfer.merging import (
    absorb_workspace,
    merge_exclusions,
    merge_settings,
    merge_workspace,
    update_links,
)
from app.core.operations.transfer.path_map import PathMap
from app.core.recording.silences.listing import list_by_dates, search_logs
from app.core.results import Progress
from app.core.store.locating import marks
from app.core.store.reconcile import Reconciler
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Lifted, Workspace, canonical
from app.core.system import files
from app.core.system.folders import VIEW_FILE

# After this many files the writing lock is released, so that other processes get their turn.
FILES_PER_TRANSACTION = 500


class Target(Struct):
    """One workspace of a backup, and where it will be restored."""

    # The workspace as the backup describes it.
    saved: Workspace
    # Its path on this machine.
    path: str
    # The files of its brain, tombstones first.
    names: list[str]


class RestorePlan(Struct):
    """What restoring a backup will do."""

    file: Path
    # The folders in the backup that the person says are other folders here.
    moved: dict[str, str]
    targets: list[Target]
    # The text for the person to confirm.
    description: str


def plan_restore(memory: Memory, file: Path, moved: Mapping[str, str] | None = None) -> RestorePlan:
    """Check the whole archive, changing nothing. `moved` maps folders in the backup to folders here."""
    store = memory.store
    moved = dict(moved or {})
    with open_backup(file) as backup:
        names_by_id = backup.checked_brain_files()
    paths = _path_map(store, backup.manifest, moved)
    with store.pretending():
        store.locator.tracker.check_all()
        shown = [saved for saved in backup.manifest.workspaces if not saved.hidden]
        targets = [Target(saved, _local_path(store, saved, paths), names_by_id[saved.id]) for saved in shown]
        return RestorePlan(file, moved, targets, description=_describe_targets(store, targets, paths))


def restore(memory: Memory, plan: RestorePlan) -> None:
    """Merge a backup in. Nothing newer is overwritten, nothing forgotten comes back, and nothing is unmuted."""
    with memory.progress(_("Restoring")) as progress:
        memory.store.with_cache_repair(lambda: _restore(memory.store, plan, progress))
    memory.catch_up(thorough=True)


def describe_recovery(memory: Memory, scope: Scope) -> str:
    """Return what `recover` will do, for the person to confirm."""
    placement = memory.store.placement
    workspace = memory.access(scope).own
    brain = placement.brain(workspace)
    if not workspace.is_registered or not (brain.vanished or brain.copy):
        raise UserError(_("{path} has no safety copy. Give a backup file to restore from.").format(path=workspace.path))
    if not brain.vanished:
        return _("The brain is in place. Any file that it lacks will be taken from the safety copy.")
    place = placement.brains if placement.belongs_in_data_folder(workspace) else brain.own.path
    template = _("The brain of {path} will be put back from its safety copy, into {place}.")
    return template.format(path=workspace.path, place=place)


def recover(memory: Memory, scope: Scope) -> str:
    """Restore a workspace from its safety copy, and return its path."""
    store = memory.store
    workspace = memory.access(scope).own
    with store.writing():
        workspace = _put_back_if_vanished(store, workspace)
    memory.catch_up(lambda: [workspace], thorough=True)
    return workspace.path


def _path_map(store: Store, manifest: Manifest, moved: Mapping[str, str]) -> PathMap:
    return PathMap(moved, old_home=manifest.home, new_home=canonical(store.folders.home))


def _local_path(store: Store, saved: Workspace, paths: PathMap) -> str:
    """Return where a workspace of the backup is on this machine.

    That is where the person says it is, or else where it is registered, or else the same place in this home folder.
    If only the old path exists as a folder, it keeps the old path.
    """
    if told_path := paths.as_told(saved.path):
        return told_path
    if known := store.registry.by_id(saved.id):
        return known.path
    expected_path = paths.expected(saved.awaited_path or saved.path)
    if os.path.isdir(saved.path) and not os.path.isdir(expected_path):
        return canonical(saved.path)
    return expected_path


def _describe_targets(store: Store, targets: list[Target], paths: PathMap) -> str:
    lines = [_("These will be merged in, with their links and mutes. Nothing newer is overwritten.")]
    template = _("{path}: {packs:,} packs, into {folder}")
    for target in targets:
        packs = sum(name.startswith("packs/") for name in target.names)
        local = store.registry.by_id(target.saved.id) or store.registry.at(target.path)
        is_foreign = not local.id and paths.is_in_other_home(target.path)
        folder = store.placement.brains if is_foreign else store.placement.planned_folder(local)
        lines.append("  " + template.format(path=target.path, packs=packs, folder=folder))
    return "\n".join(lines)


def _restore(store: Store, plan: RestorePlan, progress: ProgressCallback | None) -> None:
    with open_backup(plan.file) as backup:
        paths = _path_map(store, backup.manifest, plan.moved)
        saved_tombstones = backup.tombstones()
        with store.writing() as transaction:
            # Tombstones and exclusions are restored first, so that they hold even if the rest is interrupted.
            for name, tombstone in saved_tombstones.items():
                store.decisions.keep(name, tombstone)
            for note in backup.silence_notes():
                store.decisions.silences.keep(note)
            store.placement.find_strays()
            silent_ids = {workspace.id for workspace in store.registry.all() if workspace.open_silence}
            listed_ids = {workspace.id for workspace in store.registry.all()}
            _restore_settings_and_entries(store, backup, paths)
            routes = store.decisions.routes
            routes.add([route for route in backup.routes() if not routes.workspace_id(*route.key)])
            _note_local_talk(store, backup, silent_ids)
            if not listed_ids <= {workspace.id for workspace in store.registry.all()}:
                transaction.erase_cache()  # It lists items under the id of a workspace that was joined to another.
        done = 0
        total = sum(len(target.names) for target in plan.targets)
        for target in plan.targets:
            for file_count in _restore_brain(store, backup, target, saved_tombstones.keys()):
                done += file_count
                if progress:
                    progress(Progress(done, total))


def _note_local_talk(store: Store, backup: BackupReader, silent_ids: Set[str]) -> None:
    """Where the backup has muted a workspace, keep the earlier talk in the sessions that the backup does not know.

    `silent_ids` are the workspaces that were muted or unlinked here already.
    """
    known_sessions = {(route.host, route.session_id) for route in backup.routes()}
    for workspace in store.registry.all():
        if workspace.open_silence and silent_ids.isdisjoint(workspace.ids):
            found = search_logs(store, workspace)
            logs = [log for log in found.logs if (log.host, log.session) not in known_sessions]
            list_by_dates(store, workspace, found._replace(logs=logs))


def _restore_settings_and_entries(store: Store, backup: BackupReader, paths: PathMap) -> None:
    workspaces = backup.manifest.workspaces
    local_paths = [_local_path(store, saved, paths) for saved in workspaces]
    # All folders are looked at first. Half way through, one could be taken for another workspace of the backup.
    for path in local_paths:
        store.locator.at(path)
    _restore_settings(store, backup, paths)
    for saved, path in zip(workspaces, local_paths, strict=True):
        _restore_entry(store, saved, path, paths)
    with store.registry.file.edit() as listing:
        update_links(listing)


def _restore_settings(store: Store, backup: BackupReader, paths: PathMap) -> None:
    """Add the backup's exclusions. Its other settings count only on a machine that has none of its workspaces yet."""
    manifest = backup.manifest
    is_new_machine = not any(store.registry.by_id(saved.id) for saved in manifest.workspaces)
    with store.settings_file.edit() as settings:
        merge_exclusions(settings, manifest.settings, paths, store.registry.file.read().lifted)
        if is_new_machine:
            merge_settings(settings, manifest.settings, paths)
    lifted = Lifted(
        skipped=paths.old_and_new(manifest.lifted.skipped), exclude=paths.old_and_new(manifest.lifted.exclude)
    )
    store.locator.left_out.note_lifted(lifted)
    view_path = store.folders.config / VIEW_FILE
    view = backup.view()
    if view and not view_path.exists():
        files.make_private_folder(view_path.parent)
        files.write_atomically(view_path, view)


def _restore_entry(store: Store, saved: Workspace, path: str, paths: PathMap) -> None:
    """Make the registry know a workspace of the backup by its id, at its path here."""
    is_told = paths.as_told(saved.path) is not None
    at_path = store.registry.at(path)
    if at_path.path != path:  # That workspace has left the path.
        at_path = Workspace(id="", path=path)
    local = store.registry.by_id(saved.id)
    if local and is_told and local.id != at_path.id:
        _move_entry(store, local, at_path)
    elif not local and not (at_path.id and (is_told or _is_same_project(saved, at_path))):
        if at_path.id:
            path = store.locator.tracker.unused_path(path)
            store.locator.left_out.carry_over(at_path, path)
        store.registry.register([_new_entry(store, saved, path, paths)])
        return
    local = store.registry.by_id(saved.id) or at_path
    if not saved.hidden:
        local = store.placement.ensure_registered(local)
    with store.registry.edit(local) as edited:
        merge_workspace(edited, saved)


def _move_entry(store: Store, workspace: Workspace, at_path: Workspace) -> None:
    """Move a registered workspace to the path that the person gave.

    If another workspace is there, it is joined to that one. Raises `UserError` if its brain is inside its project.
    """
    if not at_path.id:
        store.locator.tracker.settle(workspace, at_path.path, marks.mark_of(at_path.path))
    elif workspace.in_data_folder:
        with store.registry.file.edit() as listing:
            absorb_workspace(listing, kept_id=at_path.id, absorbed_id=workspace.id)
    else:
        message = _("{old} and {new} both have a memory here. Join them with `memory-calendar brain join` first.")
        raise UserError(message.format(old=workspace.path, new=at_path.path))


def _is_same_project(saved: Workspace, local: Workspace) -> bool:
    """Whether the two may be the same project. False only if both are repositories, and not the same one."""
    saved_mark = marks.portable(saved.mark)
    if not saved_mark or not local.mark or not os.path.isdir(local.path):
        return True
    return marks.is_same_project(saved_mark, local.mark, local.path)


def _new_entry(store: Store, saved: Workspace, path: str, paths: PathMap) -> Workspace:
    """Return the entry for a workspace that this machine does not know."""
    entry = copy.deepcopy(saved)
    entry.path = path
    entry.arrived_ns = 0
    entry.move = ""
    entry.move_untold = False
    entry.mark = marks.portable(saved.mark)
    if path != saved.path:
        entry.former_paths.append(saved.path)
        entry.other_folders = []
    elif saved.mark and saved.mark.identity:
        entry.other_folders.append(saved.mark.identity)
    if paths.as_told(saved.path):
        entry.mark = None
    # Another home folder's files are not ours to write, even if they are within reach.
    is_foreign = paths.is_in_other_home(path)
    entry.awaited_path = paths.expected(path) if is_foreign else ""
    entry.in_data_folder = is_foreign or entry.hidden or store.placement.belongs_in_data_folder(entry)
    return entry


def _restore_brain(store: Store, backup: BackupReader, target: Target, saved_tombstones: Set[str]) -> Iterator[int]:
    """Merge a brain's files in, a batch at a time. Yields the number of files after each batch."""
    for start in range(0, len(target.names), FILES_PER_TRANSACTION):
        batch = target.names[start : start + FILES_PER_TRANSACTION]
        with store.writing() as transaction:
            workspace = _put_back_if_vanished(store, store.registry.owner(target.saved.id))
            # Only tombstones that the backup lacks are applied to every brain. What one workspace had forgotten
            # before the backup, another may have kept.
            tombstones = store.decisions.tombstones()
            forgotten_since = Forgotten({name: tombstones[name] for name in tombstones.keys() - saved_tombstones})
            # The reconciler reads the files and the tombstones themselves, so it is right even on an empty cache.
            reconciler = Reconciler(transaction, workspace, kept_out=forgotten_since)
            for name in batch:
                reconciler.settle(name, backup.read(member_name(target.saved, name)))
            if reconciler.met_tombstone:
                transaction.erase_cache()
        yield len(batch)


def _put_back_if_vanished(store: Store, workspace: Workspace) -> Workspace:
    """Return the workspace with its brain in place. The caller holds the writing lock."""
    if store.placement.brain(workspace).vanished:
        return store.placement.put_back(workspace)
    return workspace
