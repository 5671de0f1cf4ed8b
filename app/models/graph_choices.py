"""What the user has chosen on the Graph page, and how those choices follow workspaces to new paths."""

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from app.models.workspace_moves import Moves

T = TypeVar("T")

GRAPH_SECTION = "graph"

# The x and y of a node's top left corner.
NodePosition = tuple[float, float]


class GraphChoices(Struct):
    """What the user has chosen on the Graph page, as it is saved in `view.json`.

    Workspaces are identified by their paths, and sessions by `session_key`.
    """

    # None until the user opens or closes the drawer.
    drawer_open: bool | None = None
    # The order of the workspaces. It is saved so that they do not move whenever another one becomes the latest.
    workspaces: list[str] = []
    hidden: dict[str, bool] = {}
    expanded: dict[str, bool] = {}
    # For each workspace, the sessions that the user has checked or unchecked.
    checked: dict[str, dict[str, bool]] = {}
    # For each workspace whose sessions the user has reordered, their order.
    order: dict[str, list[str]] = {}
    # The positions of the nodes that the user has moved, by node key.
    places: dict[str, NodePosition] = {}


def after_moves(choices: GraphChoices, moves: Moves) -> GraphChoices:
    """Returns the choices under the workspaces' new paths.

    Of two joined workspaces, the choices of the one that kept its path win. Their checked sessions are merged.
    """

    def new_path(path: str) -> str:
        return moves.get(path, path)

    staying_paths = {path for path in choices.workspaces if path not in moves}
    absorbed_paths = {old_path for old_path, path in moves.items() if path in staying_paths}
    workspaces = [new_path(path) for path in choices.workspaces if path not in absorbed_paths]
    hidden = {path: is_hidden for path, is_hidden in choices.hidden.items() if path not in absorbed_paths}
    checked: dict[str, dict[str, bool]] = {}
    for path, sessions in choices.checked.items():
        checked.setdefault(new_path(path), {}).update(sessions)
    return GraphChoices(
        drawer_open=choices.drawer_open,
        workspaces=list(dict.fromkeys(workspaces)),
        hidden=_with_new_keys(hidden, new_path),
        expanded=_with_new_keys(choices.expanded, new_path),
        checked=checked,
        order=_with_new_keys(choices.order, new_path),
        places=_with_new_keys(choices.places, lambda key: _new_node_key(key, moves)),
    )


def _with_new_keys(table: dict[str, T], new_key: Callable[[str], str]) -> dict[str, T]:
    """Return `table` with `new_key` applied to its keys. If two keys collide, the unchanged one keeps its value."""
    result = {key: value for key, value in table.items() if new_key(key) == key}
    for key, value in table.items():
        result.setdefault(new_key(key), value)
    return result


def _new_node_key(key: str, moves: Moves) -> str:
    """Return the key with its workspace's new path. A key is "kind:path", or "kind:path:session" for a session."""
    kind, _colon, rest = key.partition(":")
    for old_path, new_path in moves.items():
        if rest == old_path or rest.startswith(f"{old_path}:"):
            return f"{kind}:{new_path}{rest.removeprefix(old_path)}"
    return key
