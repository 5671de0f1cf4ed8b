"""Tells apart workspaces that share a name."""

from collections import defaultdict
from pathlib import PurePath

from msgspec.structs import replace

from app.core.results import WorkspaceStatus


def with_distinct_names(workspaces: list[WorkspaceStatus]) -> list[WorkspaceStatus]:
    """Return the workspaces, with parent folders added to each name that several share, as in "app (client)"."""
    paths_by_name = defaultdict[str, list[str]](list)
    for workspace in workspaces:
        paths_by_name[workspace.name].append(workspace.path)
    names: dict[str, str] = {}
    for name, paths in paths_by_name.items():
        if len(paths) > 1:
            names |= _distinct_names(name, paths)
    return [replace(workspace, name=names.get(workspace.path, workspace.name)) for workspace in workspaces]


def _distinct_names(name: str, paths: list[str]) -> dict[str, str]:
    """Return, by path, `name` followed by the fewest parent folders that tell all the paths apart."""
    folders = [_folders_above(name, PurePath(path)) for path in paths]
    deepest = max(len(parts) for parts in folders)
    depth = 1
    while depth < deepest and len({parts[-depth:] for parts in folders}) < len(paths):
        depth += 1
    return {path: f"{name} ({PurePath(*parts[-depth:])})" for path, parts in zip(paths, folders, strict=True)}


def _folders_above(name: str, path: PurePath) -> tuple[str, ...]:
    """Return the parts of `path`, without the last one if that only repeats the workspace's name."""
    return path.parts[:-1] if path.name == name else path.parts
