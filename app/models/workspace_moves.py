"""Works out which workspaces were renamed or joined to others since the window last saw them."""

from msgspec import Struct

from app.core.results import WorkspaceStatus
from app.models.view_state import ViewState

VIEW_STATE_SECTION = "workspaces"

# The new path of each workspace that has moved, by its old path.
Moves = dict[str, str]


class _SeenWorkspaces(Struct):
    """The paths by which the rest of the view state names the workspaces."""

    paths_by_id: dict[str, str] = {}


def take_moves(view: ViewState, workspaces: list[WorkspaceStatus]) -> Moves:
    """Return the moves since the last call, even one in an earlier run of the program."""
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
    """For a view state from format 1, which has no ids. A path that another workspace has taken is left to that one."""
    present_paths = {workspace.path for workspace in workspaces}
    moves = {}
    for workspace in workspaces:
        for former_path in workspace.former_paths:
            if former_path not in present_paths:
                moves[former_path] = workspace.path
    return moves
