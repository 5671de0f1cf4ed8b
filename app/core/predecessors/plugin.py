"""Takes over from the old DSH plugin: its packs, pins and mutes, and its links, which are offered to the user.

This module is a `Feed` of the recorder. It is loaded before every answer, but few users have a store of the plugin,
so what reads and packs such a store is imported only when it is needed.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final

from app.core.errors import Problem, describe
from app.core.hosts import dsh
from app.core.i18n import _
from app.core.store.brain import untrusted_problem
from app.core.store.catalog import Catalog
from app.core.store.store import Store
from app.core.store.workspaces import Silence, Workspace, canonical, new_id
from app.core.system import files, git, log
from app.core.system.folders import BRAIN_FOLDER
from app.core.system.json_file import DamagedSettings

if TYPE_CHECKING:
    from app.core.predecessors.plugin_store import PluginSettings, PluginStore, WorkspaceChoices
    from app.core.store.transaction import Transaction

FEED_NAME: Final = "plugin"
# The store in DSH's own folder that the plugin fell back on.
FALLBACK_FOLDER_NAME = "memory-calendar"
PINS_FILE = "pins.json"
SETTINGS_FILE = "meta/brains.json"
# A store is read again when one of these changes.
STAMPED_PATHS = ("packages", "packages/index.json", PINS_FILE, SETTINGS_FILE)


def store_folder(store: Store, workspace_path: str) -> str:
    """Return the folder of the plugin's store for a workspace. The fallback store is a workspace of its own."""
    # The name is compared first, because resolving the fallback's path is slow.
    if workspace_path.endswith(FALLBACK_FOLDER_NAME) and workspace_path == _fallback_folder(store):
        return workspace_path
    return os.path.join(workspace_path, BRAIN_FOLDER)


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    """Return the workspaces that have a store of the plugin which has changed since it was last taken in."""
    changed = []
    for workspace in workspaces:
        current_stamp = stamp(store, workspace)
        if current_stamp and current_stamp != store.catalog.state.feed_stamp(FEED_NAME, workspace.id):
            changed.append(workspace)
    return changed


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    """Copy the plugin's packs and pins into the workspace's brain. A damaged file is reported and skipped."""
    catalog = transaction.catalog
    catalog.state.put_feed_stamp(FEED_NAME, workspace.id, stamp(store, workspace))
    plugin_store = _trusted_plugin_store(store, workspace)
    if not plugin_store:
        catalog.problems.put(workspace.id, untrusted_problem(Path(workspace.path, BRAIN_FOLDER)))
        return
    take_over_settings(store)
    for name in plugin_store.pack_files():
        with _reporting_damage(catalog, workspace, plugin_store.path / name):
            _take_in_pack(store, transaction, workspace, plugin_store, name)
    with _reporting_damage(catalog, workspace, plugin_store.path / PINS_FILE):
        for pin in plugin_store.pins():
            transaction.adopt_pin(workspace, pin)


def location(store: Store, workspace: Workspace) -> str:
    return store_folder(store, workspace.path)


def take_over_settings(store: Store) -> list[Problem]:
    """Apply the plugin's mutes and links, once for each workspace. Call this before any of their logs is stored.

    Returns a problem for each settings file that cannot be applied.
    """
    with suppress(OSError):  # A fallback store that cannot be reached is registered when it can.
        _register_fallback_store(store)
    problems = []
    for workspace in store.registry.all():
        path = os.path.join(store_folder(store, workspace.path), SETTINGS_FILE)
        if not os.path.exists(path):
            continue
        try:
            if plugin_store := _trusted_plugin_store(store, workspace):
                _apply_settings(store, plugin_store.settings())
        except ValueError as error:
            problems.append(Problem(path, str(DamagedSettings(Path(path), error))))
        except Exception as error:
            log.failure("Taking over the old plugin's settings failed", error)
            problems.append(Problem(path, describe(error)))
    return problems


def may_be_muted(store: Store, workspace: Workspace) -> bool:
    """Whether the plugin's settings may mute the workspace. It is asked when a settings file cannot be applied.

    One such file can mute any workspace, so this is true of each that may have used the plugin and is not taken over.
    """
    if workspace.plugin_seen:
        return False
    if os.path.exists(os.path.join(store_folder(store, workspace.path), "packages")):
        return True
    catalog = store.catalog
    return not catalog.items.count_packs(workspace.id) and bool(catalog.logs.sessions(workspace.id, dsh.HOST.host))


def _register_fallback_store(store: Store) -> None:
    """Register the plugin's fallback store as a workspace, if it exists and is not registered yet."""
    folder = _fallback_folder(store)
    if not store.registry.at(folder).id and stamp(store, Workspace("", folder)):
        store.registry.register([Workspace(new_id(), folder, _("Old DSH plugin"), in_data_folder=True)])


def _apply_settings(store: Store, settings: "PluginSettings") -> None:
    """Apply one settings file of the plugin, which may hold the choices for many workspaces."""
    paths_by_brain_id = {
        brain.id: canonical(brain.root).removesuffix(os.sep + BRAIN_FOLDER) for brain in settings.brains
    }
    for path, choices in settings.workspaces.items():
        workspace = store.registry.at(canonical(path))
        if not _needs_takeover(store, workspace):
            continue
        with store.registry.edit(store.placement.ensure_registered(workspace)) as edited:
            edited.plugin_seen = True
            edited.offered_links = _linked_paths(choices, paths_by_brain_id, own_path=edited.path)
            if choices.is_muted and not edited.access_changed:
                # The plugin does not record when a mute began, but it stored nothing after that moment.
                muted_since = _plugin_store(store, edited).last_time() + 1
                edited.muted = True
                edited.silences = [Silence(muted_since)]


def _needs_takeover(store: Store, workspace: Workspace) -> bool:
    """Whether its settings are yet to be taken over. If unregistered, it must have a store and not be excluded."""
    if workspace.plugin_seen:
        return False
    if workspace.is_registered:
        return True
    return bool(stamp(store, workspace)) and not store.exclusions().leaves_out(workspace.path)


def _linked_paths(choices: "WorkspaceChoices", paths_by_brain_id: dict[str, str], own_path: str) -> list[str]:
    """Return the paths of the other workspaces whose brains a workspace used in the plugin."""
    paths = []
    for brain_id in [choices.active_id or "", *choices.linked]:
        path = paths_by_brain_id.get(brain_id)
        if path and path != own_path and path not in paths:
            paths.append(path)
    return paths


@contextmanager
def _reporting_damage(catalog: Catalog, workspace: Workspace, path: Path) -> Iterator[None]:
    """Report a `ValueError` in the block as damage to the file. If there is none, withdraw any earlier report."""
    try:
        yield
        catalog.problems.remove(str(path))
    except ValueError as error:
        reason = _("This file of the old plugin is damaged ({cause}).").format(cause=error)
        catalog.problems.put(workspace.id, Problem(str(path), reason, _("The rest is stored.")))


def _take_in_pack(
    store: Store, transaction: "Transaction", workspace: Workspace, plugin_store: "PluginStore", name: str
) -> None:
    from app.core.recording.packing.packer import Packer, PackerState

    session, messages = plugin_store.messages(name)
    # Workspaces could share a store of the plugin. A session whose log names another workspace is recorded there.
    logs = transaction.catalog.logs.of_sessions([session])
    is_recorded_elsewhere = any(log.brain != workspace.id for log in logs)
    if messages and not is_recorded_elsewhere:
        packer = Packer(
            transaction,
            workspace,
            store.settings,
            host=dsh.HOST.host,
            session=session,
            state=PackerState(),
            silences=workspace.silences,
        )
        packer.adopt(messages)
        packer.save()


def _plugin_store(store: Store, workspace: Workspace) -> "PluginStore":
    from app.core.predecessors.plugin_store import PluginStore

    return PluginStore(Path(store_folder(store, workspace.path)))


def _trusted_plugin_store(store: Store, workspace: Workspace) -> "PluginStore | None":
    """Return the workspace's store, or None if Git tracks its files and the user has not accepted them."""
    plugin_store = _plugin_store(store, workspace)
    if workspace.accepted or not git.tracked_files(plugin_store.path):
        return plugin_store
    return None


def _fallback_folder(store: Store) -> str:
    return canonical(dsh.HOST.root(store.folders) / FALLBACK_FOLDER_NAME)


def stamp(store: Store, workspace: Workspace) -> str:
    """Return a text that changes when the plugin's store changes or is accepted. It is empty if there is no store."""
    folder = store_folder(store, workspace.path)
    if not os.path.isabs(folder) or not os.access(folder, os.X_OK):
        return ""
    files_stamp = "".join([files.stamp(f"{folder}/{name}") for name in STAMPED_PATHS])
    if not files_stamp:
        return ""
    return f"{files_stamp}{workspace.accepted}"
