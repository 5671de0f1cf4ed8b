"""Brains and who reads them: muting, linking and creating."""

import copy
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.errors import UserError
from app.core.hosts import HOSTS
from app.core.i18n import _
from app.core.operations.access import EVERYWHERE, Access, Scope
from app.core.operations.memory import Memory
from app.core.predecessors import plugin
from app.core.results import LinkedBrain, LinkedBrains, WorkspaceName
from app.core.store import access as links
from app.core.store.workspaces import Workspace, typed_path

if TYPE_CHECKING:
    from app.core.recording.silences.listing import FoundLogs

# For a front that limits its waits: how long each catch-up may take that stores what was said before a mute.
EARLIER_TALK_SECONDS = 2.0

_NS_PER_MS = 10**6


def set_muted(memory: Memory, scope: Scope, muted: bool, asked_ns: int | None = None) -> str:
    """Stop recording and searching a workspace, or start again. Returns its path.

    `asked_ns` is the `time.time_ns()` at which the person asked, if that was in another process.
    """
    asked_ns = asked_ns or time.time_ns()

    def set_flag(workspace: Workspace) -> None:
        workspace.muted = muted

    workspace = _workspace_to_change(memory, scope)
    _change_access(memory, scope, workspace, set_flag, asked_ns)
    return workspace.path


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
    asked_ns = time.time_ns()
    workspace = _workspace_to_change(memory, scope)
    brain = _registered(memory, scope, brain_folder, lambda: _brain_at(memory, workspace, brain_folder))
    _change_access(memory, scope, workspace, lambda edited: links.change_link(edited, brain, linked), asked_ns)


def create_brain(memory: Memory, folder: str | Path) -> str:
    """Make exactly this folder a workspace with a brain, as for lessons that all projects share. Returns its path."""
    store = memory.store
    path = typed_path(folder)
    os.makedirs(path, exist_ok=True)
    workspace = store.placement.ensure_registered(store.locator.at(path))
    store.placement.writable_brain(workspace)
    return workspace.path


def describe_sharing(path: str) -> str:
    """What `link_everywhere` will change, for the person to confirm."""
    return _("Every workspace and its agents will be able to read the brain of {path}.").format(path=path)


def link_everywhere(memory: Memory, scope: Scope) -> None:
    """Let every known workspace read this one's brain."""
    memory.change(scope, lambda access: links.link_everywhere(memory.store.registry, access.own, memory.clock.now()))


def silence_like(memory: Memory, workspace: Workspace, other: Workspace) -> None:
    """Mute or unlink a workspace if `other` is muted or unlinked."""

    def copy_flags(edited: Workspace) -> None:
        edited.muted |= other.muted
        edited.own_link &= other.own_link

    if workspace.records and not other.records:
        _change_access(memory, EVERYWHERE, workspace, copy_flags, time.time_ns())


def note_newly_visible_logs(memory: Memory) -> None:
    """Call this when logs are looked for in more places. Their earlier talk must not count as part of a silence."""
    store = memory.store
    for workspace in store.registry.all():
        if not workspace.open_silence:
            continue
        if store.decisions.silences.of_start(workspace):
            from app.core.recording.silences import listing  # The log readers are slow to import.

            listing.list_newly_visible(store, workspace, listing.search_logs(store, workspace))
        else:
            links.set_caught_up(store.registry, workspace, caught_up=False)


def _workspace_to_change(memory: Memory, scope: Scope) -> Workspace:
    store = memory.store
    store.upgrade_if_needed()
    workspace = _registered(memory, scope, scope.path or "", lambda: scope.access(memory).own)
    # This must come first, because the old plugin's mute is not taken over after a change of ours.
    plugin.take_over_settings(store)
    return store.registry.refreshed(workspace)


def _registered(memory: Memory, scope: Scope, folder: str, find: Callable[[], Workspace]) -> Workspace:
    """Return the workspace that `find` gives for `folder`, registered.

    A known workspace's own folder needs no catch-up, so its mute waits for nothing. Any other may be in a new log.
    """
    with suppress(UserError):
        known = find()
        if known.is_registered and known.path == typed_path(folder):
            return known
    memory.notice_workspaces(seconds=scope.wait_seconds or math.inf)
    return memory.store.placement.ensure_registered(find())


def _change_access(
    memory: Memory, scope: Scope, workspace: Workspace, change: Callable[[Workspace], None], asked_ns: int
) -> None:
    """Apply `change` to the workspace's registry entry. If that stops or resumes recording, start or end a silence."""
    store = memory.store
    changed = copy.deepcopy(workspace)
    change(changed)

    def save(now: int, is_complete: bool = False) -> None:
        with store.registry.edit(workspace) as edited:
            change(edited)
            links.note_change(edited, now, is_complete=is_complete)

    if changed.records == workspace.records:
        save(store.clock.now())
    elif workspace.records:
        waited_ms = max(time.time_ns() - asked_ns, 0) // _NS_PER_MS
        save(store.clock.now() - waited_ms)
        seconds = EARLIER_TALK_SECONDS if scope.wait_seconds else math.inf
        store.with_cache_repair(lambda: _keep_earlier_talk(memory, workspace, asked_ns, seconds))
    else:
        store.with_cache_repair(lambda: _end_silence(memory, workspace, save))


def _keep_earlier_talk(memory: Memory, workspace: Workspace, start_ns: int, seconds: float) -> None:
    """Note what the logs held when the workspace's silence started, and store as much of that as time allows."""
    from app.core.recording.silences import listing

    store = memory.store
    workspace = store.registry.refreshed(workspace)
    silence = workspace.open_silence
    if not silence:
        return
    store.locator.tracker.check_left_out()
    has_caught_up = _catch_up(memory, workspace, seconds)
    found = _logs_of(memory, workspace, has_caught_up=has_caught_up)
    keys = listing.list_waiting(store, workspace, found, start=silence.start, start_ns=start_ns)
    links.set_caught_up(store.registry, workspace, caught_up=True)
    if has_caught_up:
        memory.store_earlier_talk(workspace, keys, seconds=seconds)


def _end_silence(memory: Memory, workspace: Workspace, save: Callable[[int, bool], None]) -> None:
    """Save a tombstone for the events of the silence, and call `save` under the same lock to end the silence.

    `save` is told the time, and whether every log could be read, so that the tombstone misses no event.
    """
    from app.core.recording.silences import listing

    store = memory.store
    while True:
        has_caught_up = _catch_up(memory, workspace, seconds=math.inf)
        with store.writing():
            if has_caught_up and memory.recorder.is_outdated:
                continue  # Another process has just emptied the cache.
            current = store.registry.refreshed(workspace)
            end = store.clock.now()
            found = _logs_of(memory, current, has_caught_up=has_caught_up)
            has_read_all = listing.list_passed_over(store, current, found, end)
            save(end, has_caught_up and has_read_all)
            if store.registry.refreshed(workspace).records:
                store.decisions.silences.remove_start(current)
            return


def _logs_of(memory: Memory, workspace: Workspace, *, has_caught_up: bool) -> "FoundLogs":
    """Return the workspace's logs: from the catalog if that has them all, which is quicker than a search."""
    from app.core.recording.silences import listing

    store = memory.store
    routes_all_hosts = memory.settings.recording and memory.settings.hosts.keys() >= HOSTS.keys()
    if has_caught_up and routes_all_hosts:
        found = listing.routed_logs(store.catalog, workspace, memory.recorder.backlog.scanner)
        if found and not memory.recorder.is_outdated:
            return found
    return listing.search_logs(store, workspace)


def _catch_up(memory: Memory, workspace: Workspace, seconds: float) -> bool:
    """Route every log, and take in the workspace's brain. Return True only if no log was missed."""
    registry = memory.store.registry
    report = memory.catch_up(lambda: [registry.refreshed(workspace)], seconds=seconds, rescan=True)
    return not report.indexing and not report.problems


def _brain_at(memory: Memory, reader: Workspace, folder: str) -> Workspace:
    """The workspace that `folder` means. For a link offered from the old plugin, the folder need not exist."""
    if folder in reader.offered_links:
        return memory.store.registry.at(folder)
    return memory.store.placement.find_workspace(folder)
