"""Brings memory back: from a backup file, or from a workspace's safety copy."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory, ProgressCallback
from app.core.operations.transfer.backup import BRAINS_FOLDER, MANIFEST_NAME, Manifest, member_name
from app.core.operations.transfer.merging import merge_settings, merge_workspace
from app.core.results import Progress
from app.core.store.brain import decode, is_record, record_type, tombstones_first
from app.core.store.reconcile import Reconciler
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical, new_id
from app.core.system.json_file import decode_versioned

# After this many files the writing lock is released, so that other processes get their turn.
FILES_PER_TRANSACTION = 500
BYTES_PER_MB = 1024 * 1024


class Target(Struct):
    """One workspace of a backup, and where it will be restored."""

    # The workspace as the backup describes it.
    saved: Workspace
    # Its path on this machine.
    path: str
    # The files of its brain, tombstones first.
    names: list[str]
    # Whether it lies in another home folder, whose files are not ours to write even if they are within reach.
    is_foreign: bool


class RestorePlan(Struct):
    """What restoring a backup will do."""

    file: Path
    manifest: Manifest
    targets: list[Target]
    # The text for the person to confirm.
    description: str


def plan_restore(memory: Memory, file: Path, moved: Mapping[str, str] | None = None) -> RestorePlan:
    """Check the whole archive, changing nothing. `moved` maps folders in the backup to folders here."""
    store = memory.store
    with _open_backup(file) as archive:
        manifest = decode_versioned(_read_member(archive, MANIFEST_NAME), Manifest, file)
        names_by_id = _check_brain_files(archive, manifest)
    targets = []
    for saved in manifest.workspaces:
        path = _local_path(store, manifest, saved, moved or {})
        names = tombstones_first(names_by_id[saved.id])
        targets.append(Target(saved, path, names, is_foreign=_is_foreign(store, manifest, path)))
    return RestorePlan(file, manifest, targets, description=_describe_targets(store, targets))


def restore(memory: Memory, plan: RestorePlan) -> None:
    """Merge a backup in. Nothing newer is overwritten, and nothing forgotten comes back."""
    with memory.progress(_("Restoring")) as progress:
        memory.store.with_cache_repair(lambda: _restore(memory.store, plan, progress))
    memory.catch_up(thorough=True)


def describe_recovery(memory: Memory, scope: Scope) -> str:
    """Return what `recover` will do, for the person to confirm."""
    placement = memory.store.placement
    workspace = memory.access(scope).own
    brain = placement.brain(workspace)
    if not workspace.id or not (brain.vanished or brain.copy):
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


@contextmanager
def _open_backup(file: Path) -> Iterator[zipfile.ZipFile]:
    """Open the zip. Whatever shows it to be damaged while it is open is raised as a `UserError`."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        template = _("{path} is damaged or not a Memory Calendar backup ({cause}). Choose another file.")
        raise UserError(template.format(path=file, cause=error)) from None


def _read_member(archive: zipfile.ZipFile, member: str) -> bytes:
    if archive.getinfo(member).file_size > limits.BRAIN_FILE_BYTES:
        raise ValueError(f"{member} is over {limits.BRAIN_FILE_BYTES // BYTES_PER_MB} MB")
    return archive.read(member)


def _check_brain_files(archive: zipfile.ZipFile, manifest: Manifest) -> dict[str, list[str]]:
    """Return the names of each brain's files by workspace id. Raises if one is unexpected or cannot be decoded."""
    names_by_id: dict[str, list[str]] = {workspace.id: [] for workspace in manifest.workspaces}
    for member in archive.namelist():
        if member == MANIFEST_NAME or member.endswith("/"):
            continue
        folder, _slash, rest = member.partition("/")
        id, _slash, name = rest.partition("/")
        if folder != BRAINS_FOLDER or id not in names_by_id or not is_record(name):
            raise ValueError(_("it holds the unexpected file {name!r}").format(name=member[:80]))
        data = _read_member(archive, member)
        if kind := record_type(name):
            decode(name, data, kind)
        names_by_id[id].append(name)
    return names_by_id


def _local_path(store: Store, manifest: Manifest, saved: Workspace, moved: Mapping[str, str]) -> str:
    """Return where a workspace of the backup is on this machine.

    That is where the person says it is, or else where it is registered, or else the same place in this home folder
    if that exists, or else the path that it had.
    """
    for old_folder, typed_folder in moved.items():
        new_folder = os.path.abspath(os.path.expanduser(typed_folder))
        if path := _rebased(saved.path, old_folder, new_folder):
            return path
    if known := store.registry.by_id(saved.id):
        return known.path
    in_this_home = _rebased(saved.path, manifest.home, str(store.folders.home))
    if in_this_home and os.path.isdir(in_this_home):
        return in_this_home
    return canonical(saved.path)


def _is_foreign(store: Store, manifest: Manifest, path: str) -> bool:
    """Whether the path lies in the backup's home folder and not in this one, and is no known workspace."""
    if not _is_within(path, manifest.home) or _is_within(path, canonical(store.folders.home)):
        return False
    return not store.registry.at(path).id


def _rebased(path: str, old_folder: str, new_folder: str) -> str | None:
    """Return where the path would be if `old_folder` moved to `new_folder`, or None if it is not in that folder."""
    if not _is_within(path, old_folder):
        return None
    depth = len(_path_parts(old_folder))
    relative_parts = _path_parts(path)[depth:]
    return canonical(os.path.join(new_folder, *relative_parts))


def _is_within(path: str, folder: str) -> bool:
    folder_parts = _path_parts(folder)
    return _path_parts(path)[: len(folder_parts)] == folder_parts


def _path_parts(path: str) -> list[str]:
    """Split at either kind of slash, because the backup may come from another system."""
    return path.replace("\\", "/").rstrip("/").split("/")


def _describe_targets(store: Store, targets: list[Target]) -> str:
    lines = [_("These will be merged in, with their links and mutes. Nothing newer is overwritten.")]
    template = _("{path}: {packs:,} packs, into {folder}")
    for target in targets:
        packs = sum(name.startswith("packs/") for name in target.names)
        if target.is_foreign:
            folder = store.placement.brains
        else:
            folder = store.placement.planned_folder(store.registry.at(target.path))
        lines.append("  " + template.format(path=target.path, packs=packs, folder=folder))
    return "\n".join(lines)


def _restore(store: Store, plan: RestorePlan, progress: ProgressCallback | None) -> None:
    with store.writing():
        is_new_machine = not any(store.registry.by_id(target.saved.id) for target in plan.targets)
        if is_new_machine:
            with store.settings_file.edit() as settings:
                merge_settings(settings, plan.manifest.settings)
        _register_workspaces(store, plan.targets)
        _merge_workspaces(store, plan.targets)
    done = 0
    total = sum(len(target.names) for target in plan.targets)
    with _open_backup(plan.file) as archive:
        for target in plan.targets:
            for file_count in _restore_brain(store, archive, target):
                done += file_count
                if progress:
                    progress(Progress(done, total))


def _register_workspaces(store: Store, targets: list[Target]) -> None:
    for target in targets:
        if target.is_foreign:
            store.registry.register([Workspace(new_id(), target.path, in_data_folder=True)])
        else:
            store.placement.register([target.path])


def _merge_workspaces(store: Store, targets: list[Target]) -> None:
    local_ids = {target.saved.id: store.registry.at(target.path).id for target in targets}
    with store.registry.file.edit() as current:
        local_by_id = {workspace.id: workspace for workspace in current.workspaces}
        for target in targets:
            local = local_by_id[local_ids[target.saved.id]]
            merge_workspace(local, target.saved, local_ids)


def _restore_brain(store: Store, archive: zipfile.ZipFile, target: Target) -> Iterator[int]:
    """Merge a brain's files in, a batch at a time. Yields the number of files after each batch."""
    workspace = store.registry.at(target.path)
    for start in range(0, len(target.names), FILES_PER_TRANSACTION):
        batch = target.names[start : start + FILES_PER_TRANSACTION]
        with store.writing() as transaction:
            workspace = _put_back_if_vanished(store, workspace)
            # The reconciler reads the files and the tombstones themselves, so it is right even on an empty cache.
            reconciler = Reconciler(transaction, workspace)
            for name in batch:
                reconciler.settle(name, _read_member(archive, member_name(target.saved, name)))
            if reconciler.met_tombstone:
                transaction.erase_cache()
        yield len(batch)


def _put_back_if_vanished(store: Store, workspace: Workspace) -> Workspace:
    """Return the workspace with its brain in place. The caller holds the writing lock."""
    if store.placement.brain(workspace).vanished:
        return store.placement.put_back(workspace)
    return workspace
