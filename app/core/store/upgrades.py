"""Changes to the JSON of records that format 1 wrote. Packs, pins, tombstones and raw archives need none."""

from typing import Any


def upgrade_settings(settings: dict[str, Any]) -> None:
    """Format 1 saved its default, brains inside workspaces, as if the person had chosen it."""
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
    """A backup's manifest holds the settings and the workspaces."""
    _upgrade_entries(manifest)
    if isinstance(settings := manifest.get("settings"), dict):
        upgrade_settings(settings)
