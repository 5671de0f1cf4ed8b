"""Takes over from the old DSH plugin: its packs and pins, its mutes, and its links as offers."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.errors import Problem
from app.core.hosts.dsh import Dsh
from app.core.i18n import _
from app.core.store.brain import tracked_problem
from app.core.store.store import Store
from app.core.store.workspaces import Silence, Workspace, canonical, new_id
from app.core.system import files, git
from app.core.system.folders import BRAIN_FOLDER
from app.core.system.json_file import DamagedSettings

if TYPE_CHECKING:
    from app.core.predecessors.plugin_store import PluginSettings, PluginStore
    from app.core.store.transaction import Transaction

WATCHED = ("packages", "packages/index.json", "pins.json", "meta/brains.json")


def store_folder(store: Store, workspace_path: str) -> str:
    """The plugin's fallback store in DSH's folder counts as a workspace of its own."""
    is_fallback = workspace_path.endswith("memory-calendar") and workspace_path == _fallback(store)
    return workspace_path if is_fallback else os.path.join(workspace_path, BRAIN_FOLDER)


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    stamps = ((workspace, _stamp(store, workspace)) for workspace in workspaces)
    return [w for w, stamp in stamps if stamp and stamp != store.catalog.state.feed_stamp("plugin", w.id)]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    transaction.catalog.state.put_feed_stamp("plugin", workspace.id, _stamp(store, workspace))
    if not (old_store := _trusted_store(store, workspace)):
        transaction.catalog.problems.put(workspace.id, tracked_problem(Path(workspace.path, BRAIN_FOLDER)))
        return
    take_over_settings(store)
    for name in (*old_store.pack_files(), "pins.json"):
        path = str(old_store.path / name)
        try:
            if name == "pins.json":
                for pin in old_store.pins():
                    transaction.adopt_pin(workspace, pin)
            else:
                _take_pack(store, transaction, workspace, old_store, name)
            transaction.catalog.problems.remove(path)
        except ValueError as error:
            reason = _("This file of the old plugin is damaged ({cause}).").format(cause=error)
            transaction.catalog.problems.put(workspace.id, Problem(path, reason, _("The rest is stored.")))


def take_over_settings(store: Store) -> None:
    """Once for each workspace that the plugin knew. Call it before any of their logs are stored."""
    fallback = _fallback(store)
    if not store.registry.at(fallback).id and _stamp(store, Workspace("", fallback)):
        store.registry.register([Workspace(new_id(), fallback, _("Old DSH plugin"), in_data_folder=True)])
    for holder in store.registry.all():
        if os.path.exists(os.path.join(store_folder(store, holder.path), "meta", "brains.json")):
            if old_store := _trusted_store(store, holder):
                try:
                    _take_over(store, old_store.settings())
                except ValueError as error:
                    raise DamagedSettings(old_store.path / "meta/brains.json", error) from None


def _take_over(store: Store, settings: "PluginSettings") -> None:
    from app.core.predecessors.plugin_store import PluginStore

    roots = {brain.id: canonical(brain.root).removesuffix(os.sep + BRAIN_FOLDER) for brain in settings.brains}
    for typed, choices in settings.workspaces.items():
        workspace = store.registry.at(canonical(typed))
        muted = choices.private or not choices.enabled
        has_store = _stamp(store, workspace) and not store.exclusions().leaves_out(workspace.path)
        if workspace.plugin_seen or not (workspace.id or has_store):
            continue
        with store.registry.edit(store.placement.registered(workspace)) as edited:
            edited.plugin_seen = True
            linked = (roots.get(id or "") for id in (choices.active_id, *choices.linked))
            edited.offered_links = [path for path in dict.fromkeys(linked) if path and path != edited.path]
            if muted and not edited.access_changed:
                # The plugin does not say since when, but it stored nothing after that moment.
                since = PluginStore(Path(store_folder(store, edited.path))).last_time() + 1
                edited.muted = True
                edited.silences = [Silence(since)]


def _take_pack(
    store: Store, transaction: "Transaction", workspace: Workspace, old_store: "PluginStore", name: str
) -> None:
    from app.core.recording.packer import Packer, PackerState

    session, messages = old_store.messages(name)
    # Workspaces could share a store. A session whose log names another one is recorded there.
    is_recorded_elsewhere = any(log.brain != workspace.id for log in transaction.catalog.logs.of_sessions([session]))
    if messages and not is_recorded_elsewhere:
        packer = Packer(transaction, workspace, store.settings, Dsh.host, session, PackerState())
        packer.adopt(messages)
        packer.save()


def _trusted_store(store: Store, workspace: Workspace) -> "PluginStore | None":
    from app.core.predecessors.plugin_store import PluginStore

    folder = Path(store_folder(store, workspace.path))
    return PluginStore(folder) if workspace.accepted or not git.tracked_files(folder) else None


def _fallback(store: Store) -> str:
    return canonical(store.folders.host_root(Dsh.root_variable, Dsh.root_name) / "memory-calendar")


def _stamp(store: Store, workspace: Workspace) -> str:
    folder = store_folder(store, workspace.path)
    is_there = os.path.isabs(folder) and os.access(folder, os.X_OK)
    stamp = "".join([files.stamp(f"{folder}/{name}") for name in WATCHED]) if is_there else ""
    return stamp and f"{stamp}{workspace.accepted}"
