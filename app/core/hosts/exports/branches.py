"""Follows one branch of a conversation in which edits and retries have made a tree of messages."""

from collections.abc import Callable, Mapping


def branch_to(leaf: str | None, parents: Mapping[str, str | None]) -> list[str]:
    """Return the ids from the root down to `leaf`. A missing parent or a cycle ends the branch."""
    ancestors: dict[str, None] = {}  # an ordered set
    current = leaf
    while current is not None and current in parents and current not in ancestors:
        ancestors[current] = None
        current = parents[current]
    return list(reversed(ancestors))


def newest_leaf(parents: Mapping[str, str | None], time_of: Callable[[str], float]) -> str | None:
    """Return the id of the newest message that has no answer. Of several equally new ones, the last wins."""
    parent_ids = set(parents.values())
    leaves = [node_id for node_id in reversed(list(parents)) if node_id not in parent_ids]
    return max(leaves, key=time_of, default=None)
