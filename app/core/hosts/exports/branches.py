"""Follows one branch of a conversation in which edits and retries have made a tree of messages."""

from collections.abc import Mapping


def branch_to(leaf: str | None, parents: Mapping[str, str | None]) -> list[str]:
    """Return the ids from the root down to `leaf`. A missing parent or a cycle ends the branch."""
    ancestors: dict[str, None] = {}  # an ordered set
    current = leaf
    while current is not None and current in parents and current not in ancestors:
        ancestors[current] = None
        current = parents[current]
    return list(reversed(ancestors))
