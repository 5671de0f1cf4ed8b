"""Telling which workspace a folder means. Nothing here catches up."""

from app.core.operations.memory import Memory


def workspace_path(memory: Memory, folder: str) -> str:
    """The path of the workspace that holds `folder`. Raises `UserError` if there is no such folder or workspace."""
    return memory.store.placement.find_workspace(folder).path


def is_known(memory: Memory, folder: str) -> bool:
    """Whether `folder` lies in a workspace for which anything was ever stored or set."""
    return memory.store.placement.find_workspace(folder).is_registered


def known_paths(memory: Memory) -> list[str]:
    return [workspace.path for workspace in memory.store.registry.all()]
