"""Where the rest of the core meets the tree. Cheap to import: every search calls it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.core.memory import Memory
from app.core.store.catalog import Item
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction


def stale(memory: Memory, workspaces: list[Workspace]) -> list[Workspace]:
    """Those whose notes have changed since `take_in`. Runs before every answer, without the lock."""
    return []


def take_in(memory: Memory, transaction: "Transaction", workspace: Workspace) -> None:
    """Bring the workspace's note items in the cache up to date."""


def standings(memory: Memory, notes: Sequence[Item]) -> list[tuple[float, bool]]:
    """Each note's confidence today, and whether it is archived."""
    return [(1.0, False) for _note in notes]


def record_hits(memory: Memory, notes: Sequence[Item]) -> None:
    """These notes were among the hits of a submitted search."""


def daily(memory: Memory) -> None:
    """Archive what has faded. The window and `sync --watch` call it once a day."""
