"""Relates workspaces to the folders that hold their brains."""

from pathlib import Path

from app.core.results import WorkspaceStatus
from app.core.system.folders import BRAIN_FOLDER


def folder_in_project(workspace_path: str) -> str:
    """Return the folder that holds a brain if it is inside its project."""
    return str(Path(workspace_path, BRAIN_FOLDER))


def is_in_project(workspace: WorkspaceStatus) -> bool:
    return workspace.folder == folder_in_project(workspace.path)


def brain_folders(workspace: WorkspaceStatus) -> set[str]:
    """Return the folder of the workspace's brain, and the folder that a brain inside its project would have.

    A reported problem may name either.
    """
    return {workspace.folder, folder_in_project(workspace.path)}
