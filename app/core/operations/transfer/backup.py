"""All brains and settings as one zip, and merging one back."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct, field

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.results import Progress
from app.core.settings import Settings
from app.core.store.brain import decode, is_record, record_type, tombstones_first
from app.core.store.reconcile import Reconciler
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, canonical, new_id
from app.core.system import files
from app.core.system.json_file import Versioned, decode_versioned, readable_json

MANIFEST = "backup.json"
FILES_PER_TURN = 500


class Manifest(Versioned, kw_only=True):
    time: int
    home: str
    settings: Settings = field(default_factory=Settings)
    workspaces: list[Workspace]


class Target(Struct):
    saved: Workspace
    path: str
    """The workspace on this machine."""
    names: list[str]
    is_foreign: bool
    """It lies in another home folder, whose files are not ours to write even if they are within reach."""


class RestorePlan(Struct):
    file: Path
    manifest: Manifest
    targets: list[Target]
    description: str


def backup(memory: Memory, file: Path) -> int:
    """Returns the number of brains."""
    memory.catch_up(thorough=True)
    with memory.progress(_("Backing up")) as progress:
        return _backup(memory.store, file, progress)


def _backup(store: Store, file: Path, progress: Callable[[Progress], None] | None) -> int:
    workspaces = store.registry.all()
    manifest = Manifest(
        time=store.clock.now(), home=canonical(store.folders.home), settings=store.settings, workspaces=workspaces
    )
    with files.replacing(file.resolve()) as out, zipfile.ZipFile(out, "w") as archive:
        archive.writestr(MANIFEST, readable_json(manifest))
        for done, workspace in enumerate(workspaces, 1):
            brain = store.placement.brain(workspace)
            for name in filter(is_record, brain.folder.names()):
                if not brain.is_untrusted(name) and (data := brain.sound_bytes(name)) is not None:
                    archive.writestr(f"brains/{workspace.id}/{name}", data)
            if progress:
                progress(Progress(done, len(workspaces)))
    return len(workspaces)


def plan_restore(memory: Memory, file: Path, moved: Mapping[str, str] | None = None) -> RestorePlan:
    """Checks the whole archive, and changes nothing. `moved` maps folders in the backup to folders here."""
    store = memory.store
    with _opened(file) as archive:
        manifest = decode_versioned(_read(archive, MANIFEST), Manifest, file)
        names: dict[str, list[str]] = {workspace.id: [] for workspace in manifest.workspaces}
        for member in archive.namelist():
            if member != MANIFEST and not member.endswith("/"):
                top, id, name = [*member.split("/", 2), "", ""][:3]
                if top != "brains" or id not in names or not is_record(name):
                    raise ValueError(_("it holds the unexpected file {name!r}").format(name=member[:80]))
                data = _read(archive, member)
                if kind := record_type(name):
                    decode(name, data, kind)
                names[id].append(name)
    targets = []
    for saved in manifest.workspaces:
        path = _place(store, manifest, saved, moved or {})
        home = str(store.folders.home)
        is_foreign = bool(_rebased(path, manifest.home, home)) and not _rebased(path, canonical(home), home)
        targets.append(
            Target(saved, path, tombstones_first(names[saved.id]), is_foreign and not store.registry.at(path).id)
        )
    lines = [_("These will be merged in, with their links and mutes. Nothing newer is overwritten.")]
    for target in targets:
        packs = sum(name.startswith("packs/") for name in target.names)
        placement = store.placement
        folder = placement.brains if target.is_foreign else placement.planned_folder(store.registry.at(target.path))
        lines.append(
            "  " + _("{path}: {packs:,} packs, into {folder}").format(path=target.path, packs=packs, folder=folder)
        )
    return RestorePlan(file, manifest, targets, "\n".join(lines))


def restore(memory: Memory, plan: RestorePlan) -> None:
    with memory.progress(_("Restoring")) as progress:
        memory.store.with_cache_repair(lambda: _restore(memory.store, plan, progress))
    memory.catch_up(thorough=True)


def _restore(store: Store, plan: RestorePlan, progress: Callable[[Progress], None] | None) -> None:
    with store.writing():
        if not any(store.registry.by_id(target.saved.id) for target in plan.targets):
            _merge_settings(store, plan.manifest.settings)
        for target in plan.targets:
            if target.is_foreign:
                store.registry.register([Workspace(new_id(), target.path, in_data_folder=True)])
            else:
                store.placement.register([target.path])
        _merge_workspaces(store, plan.targets)
    done = 0
    total = sum(len(target.names) for target in plan.targets)
    with _opened(plan.file) as archive:
        for target in plan.targets:
            workspace = store.registry.at(target.path)
            names = iter(target.names)
            while batch := list(islice(names, FILES_PER_TURN)):
                with store.writing() as transaction:
                    if store.placement.brain(workspace).vanished:
                        workspace = store.placement.put_back(workspace)
                    # Settling reads the files and the tombstones themselves, so it is right even on an empty cache.
                    settler = Reconciler(transaction, workspace)
                    for name in batch:
                        settler.settle(name, _read(archive, f"brains/{target.saved.id}/{name}"))
                    if settler.met_tombstone:
                        transaction.erase_cache()
                done += len(batch)
                if progress:
                    progress(Progress(done, total))


def describe_recovery(memory: Memory, scope: Scope) -> str:
    """What `recover` will do."""
    store = memory.store
    workspace = memory.access(scope).own
    brain = store.placement.brain(workspace)
    if not workspace.id or not (brain.vanished or brain.copy):
        raise UserError(_("{path} has no safety copy. Give a backup file to restore from.").format(path=workspace.path))
    if not brain.vanished:
        return _("The brain is in place. Any file that it lacks will be taken from the safety copy.")
    place = store.placement.brains if store.placement.belongs_in_data_folder(workspace) else brain.own.path
    return _("The brain of {path} will be put back from its safety copy, into {place}.").format(
        path=workspace.path, place=place
    )


def recover(memory: Memory, scope: Scope) -> str:
    """Restore a workspace from its safety copy. Returns its path."""
    store = memory.store
    workspace = memory.access(scope).own
    with store.writing():
        if store.placement.brain(workspace).vanished:
            workspace = store.placement.put_back(workspace)
    memory.catch_up(lambda: [workspace], thorough=True)
    return workspace.path


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        text = _("{path} is damaged or not a Memory Calendar backup ({cause}). Choose another file.")
        raise UserError(text.format(path=file, cause=error)) from None


def _read(archive: zipfile.ZipFile, member: str) -> bytes:
    if archive.getinfo(member).file_size > limits.BRAIN_FILE_BYTES:
        raise ValueError(f"{member} is over {limits.BRAIN_FILE_BYTES >> 20} MB")
    return archive.read(member)


def _place(store: Store, manifest: Manifest, saved: Workspace, moved: Mapping[str, str]) -> str:
    """Where the person says it is; else where we know it; else at the same place in this home; else as it was."""
    for old, new in moved.items():
        if rebased := _rebased(saved.path, old, os.path.abspath(os.path.expanduser(new))):
            return rebased
    if known := store.registry.by_id(saved.id):
        return known.path
    in_this_home = _rebased(saved.path, manifest.home, str(store.folders.home))
    return in_this_home if in_this_home and os.path.isdir(in_this_home) else canonical(saved.path)


def _rebased(path: str, old: str, new: str) -> str | None:
    parts, old_parts = (text.replace("\\", "/").rstrip("/").split("/") for text in (path, old))
    return canonical(os.path.join(new, *parts[len(old_parts) :])) if parts[: len(old_parts)] == old_parts else None


def _merge_settings(store: Store, saved: Settings) -> None:
    """On a new machine, take each setting that is still at its default. Recording is asked for again."""
    defaults = Settings()
    with store.settings_file.edit() as settings:
        for name, value in msgspec.structs.asdict(saved).items():
            if isinstance(value, list):
                setattr(settings, name, list(dict.fromkeys([*getattr(settings, name), *value])))
            elif name != "recording" and getattr(settings, name) == getattr(defaults, name):
                setattr(settings, name, value)


def _merge_workspaces(store: Store, targets: list[Target]) -> None:
    ids = {target.saved.id: store.registry.at(target.path).id for target in targets}
    with store.registry.file.edit() as current:
        here = {workspace.id: workspace for workspace in current.workspaces}
        for saved in (target.saved for target in targets):
            local = here[ids[saved.id]]
            if saved.access_changed >= local.access_changed and (saved.access_changed or not local.silences):
                local.muted = saved.muted
                local.own_link = saved.own_link
                local.access_changed = saved.access_changed
                local.links = [ids[id] for id in saved.links if id in ids]
                local.silences = [
                    s for s in local.silences if s.end is not None and s not in saved.silences
                ] + saved.silences
            else:
                local.silences[:0] = [s for s in saved.silences if s.end is not None and s not in local.silences]
            if local.id != saved.id:
                local.title = local.title or saved.title
                local.agent = local.agent or saved.agent
                local.raw_archive |= saved.raw_archive
                local.tree |= saved.tree
                local.plugin_seen |= saved.plugin_seen
                paths = (*local.former_paths, *saved.former_paths, saved.path)
                local.former_paths = [path for path in dict.fromkeys(paths) if path != local.path]
