"""Upgrades the JSON of records from format 1, which release 0.1 wrote, to format 2. Each function works in place.

Packs, pins, tombstones and raw archives need no upgrade.
"""

from typing import Any


def upgrade_settings(settings: dict[str, Any]) -> None:
    """Switch to brains in the data folder. Format 1 saved its default, brains in workspaces, as if it were chosen."""
    if "format" in settings:  # Otherwise the file was written by hand, and its values were chosen.
        settings["brainsInDataFolder"] = True


def upgrade_workspaces(listing: dict[str, Any]) -> None:
    _upgrade_entries(listing)
    listing["upgrading"] = True


def _upgrade_entries(listing: dict[str, Any]) -> None:
    """Have each brain moved to the data folder, and its safety copy merged into it."""
    workspaces = listing.get("workspaces")
    for workspace in workspaces if isinstance(workspaces, list) else ():
        if isinstance(workspace, dict):
            workspace.pop("cameWithGit", None)
            workspace["move"] = "unless-shared"


def upgrade_manifest(manifest: dict[str, Any]) -> None:
    """Upgrade the workspaces and the settings in a backup's manifest."""
    _upgrade_entries(manifest)
    if isinstance(settings := manifest.get("settings"), dict):
        upgrade_settings(settings)
