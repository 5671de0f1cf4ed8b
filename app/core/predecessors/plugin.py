"""Takes over from the old DSH plugin: its packs and pins, its mutes, and its links as offers."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.errors import Problem
from app.core.hosts.dsh import Dsh
from app.core.i18n import _
from app.core.memory import Memory
from app.core.store.brain import tracked_problem
from app.core.store.workspaces import BRAIN_FOLDER, Silence, Workspace, canonical, new_id
from app.core.system import files, git
from app.core.system.json_file import DamagedSettings

if TYPE_CHECKING:
    from app.core.predecessors.plugin_store import PluginSettings, PluginStore
    from app.core.store.transaction import Transaction

WATCHED = ("packages", "packages/index.json", "pins.json", "meta/brains.json")


def store_folder(memory: Memory, workspace_path: str) -> str:
    """The plugin's fallback store in DSH's folder counts as a workspace of its own."""
    is_fallback = workspace_path.endswith("memory-calendar") and workspace_path == _fallback(memory)
    return workspace_path if is_fallback else os.path.join(workspace_path, BRAIN_FOLDER)


def stale(memory: Memory, workspaces: list[Workspace]) -> list[Workspace]:
    stamps = ((workspace, _stamp(memory, workspace)) for workspace in workspaces)
    return [w for w, stamp in stamps if stamp and stamp != memory.catalog.fact(f"plugin:{w.id}")]


def take_in(memory: Memory, transaction: "Transaction", workspace: Workspace) -> None:
    transaction.catalog.put_fact(f"plugin:{workspace.id}", _stamp(memory, workspace))
    if not (store := _trusted_store(memory, workspace)):
        transaction.catalog.put_problem(workspace.id, tracked_problem(Path(workspace.path, BRAIN_FOLDER)))
        return
    take_over_settings(memory)
    for name in (*store.pack_files(), "pins.json"):
        path = str(store.path / name)
        try:
            if name == "pins.json":
                for pin in store.pins():
                    transaction.adopt_pin(workspace, pin)
            else:
                _take_pack(memory, transaction, workspace, store, name)
            transaction.catalog.remove_problem(path)
        except ValueError as error:
            reason = _("This file of the old plugin is damaged ({cause}).").format(cause=error)
            transaction.catalog.put_problem(workspace.id, Problem(path, reason, _("The rest is stored.")))


def take_over_settings(memory: Memory) -> None:
    """Once for each workspace that the plugin knew. Call it before any of their logs are stored."""
    fallback = _fallback(memory)
    if not memory.registry.at(fallback).id and _stamp(memory, Workspace("", fallback)):
        memory.registry.register([Workspace(new_id(), fallback, _("Old DSH plugin"), in_data_folder=True)])
    for holder in memory.registry.all():
        if os.path.exists(os.path.join(store_folder(memory, holder.path), "meta", "brains.json")):
            if store := _trusted_store(memory, holder):
                try:
                    _take_over(memory, store.settings())
                except ValueError as error:
                    raise DamagedSettings(store.path / "meta/brains.json", error) from None


def _take_over(memory: Memory, settings: "PluginSettings") -> None:
    from app.core.predecessors.plugin_store import PluginStore

    roots = {brain.id: canonical(brain.root).removesuffix(os.sep + BRAIN_FOLDER) for brain in settings.brains}
    for typed, choices in settings.workspaces.items():
        workspace = memory.registry.at(canonical(typed))
        muted = choices.private or not choices.enabled
        has_store = _stamp(memory, workspace) and not memory.settings.leaves_out(workspace.path, memory.folders.home)
        if workspace.plugin_seen or not (workspace.id or has_store):
            continue
        with memory.registry.edit(memory.registered(workspace)) as edited:
            edited.plugin_seen = True
            linked = (roots.get(id or "") for id in (choices.active_id, *choices.linked))
            edited.offered_links = [path for path in dict.fromkeys(linked) if path and path != edited.path]
            if muted and not edited.access_changed:
                # The plugin does not say since when, but it stored nothing after that moment.
                since = PluginStore(Path(store_folder(memory, edited.path))).last_time() + 1
                edited.muted = True
                edited.silences = [Silence(since)]


def _take_pack(
    memory: Memory, transaction: "Transaction", workspace: Workspace, store: "PluginStore", name: str
) -> None:
    from app.core.recording.packer import Packer, PackerState

    session, messages = store.messages(name)
    # Workspaces could share a store. A session whose log names another one is recorded there.
    if messages and not transaction.catalog.logs("session = ? AND brain != ?", session, workspace.id):
        packer = Packer(transaction, workspace, memory.settings, Dsh.host, session, PackerState())
        packer.adopt(messages)
        packer.save()


def _trusted_store(memory: Memory, workspace: Workspace) -> "PluginStore | None":
    from app.core.predecessors.plugin_store import PluginStore

    folder = Path(store_folder(memory, workspace.path))
    return PluginStore(folder) if workspace.accepted or not git.tracked_files(folder) else None


def _fallback(memory: Memory) -> str:
    return canonical(memory.folders.host_root(Dsh.root_variable, Dsh.root_name) / "memory-calendar")


def _stamp(memory: Memory, workspace: Workspace) -> str:
    folder = store_folder(memory, workspace.path)
    is_there = os.path.isabs(folder) and os.access(folder, os.X_OK)
    stamp = "".join([files.stamp(f"{folder}/{name}") for name in WATCHED]) if is_there else ""
    return stamp and f"{stamp}{workspace.accepted}"
