"""Works out which workspaces were renamed or joined to others since the window last saw them."""

from msgspec import Struct

from app.core.results import WorkspaceStatus
from app.models.view_state import ViewState

VIEW_STATE_SECTION = "workspaces"

# The new path of each workspace that has moved, by its old path.
Moves = dict[str, str]


class _SeenWorkspaces(Struct):
    """Each workspace's path when the window last saw it. The other sections of the view state use these paths."""

    paths_by_id: dict[str, str] = {}


def take_moves(view: ViewState, workspaces: list[WorkspaceStatus]) -> Moves:
    """Return the moves since the last call, which may have been in an earlier run, and save the present paths."""
    old_paths = view.load(VIEW_STATE_SECTION, _SeenWorkspaces).paths_by_id
    view.save(VIEW_STATE_SECTION, _SeenWorkspaces({workspace.ids[0]: workspace.path for workspace in workspaces}))
    if not old_paths:
        return _moves_by_former_paths(workspaces)
    moves = {}
    for workspace in workspaces:
        for id in workspace.ids:
            if id in old_paths and old_paths[id] != workspace.path:
                moves[old_paths[id]] = workspace.path
    return moves


def _moves_by_former_paths(workspaces: list[WorkspaceStatus]) -> Moves:
    """Return a move from each former path of each workspace, unless a workspace is at that path now.

    This serves a view state that was saved without the workspaces' ids, as the first version of the file was.
    """
    present_paths = {workspace.path for workspace in workspaces}
    moves = {}
    for workspace in workspaces:
        for former_path in workspace.former_paths:
            if former_path not in present_paths:
                moves[former_path] = workspace.path
    return moves
