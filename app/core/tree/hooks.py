"""Where the rest of the core meets the tree. Cheap to import: every search calls it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from app.core.errors import Problem, UserError, describe
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    """Those whose notes have changed since `take_in`. Runs before every answer, without the lock."""
    if not (trees := [workspace for workspace in workspaces if workspace.tree]):
        return []
    from app.core.tree.stamps import is_stale

    return [workspace for workspace in trees if is_stale(store, workspace)]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    """Bring the workspace's note items in the cache up to date."""
    from app.core.tree.scanning import scan

    scan(store, transaction, workspace)


def standings(store: Store, notes: Sequence[Item]) -> list[tuple[float, bool]]:
    """Each note's confidence today, and whether it is archived."""
    from app.core.tree.notes import describe_items

    return [(note.confidence, note.archived) for note in describe_items(store, notes)]


def record_hits(store: Store, notes: Sequence[Item]) -> None:
    """These notes were among the hits of a submitted search."""
    from app.core.tree import events

    for workspace in {note.brain: store.registry.owner(note.brain) for note in notes}.values():
        hits = [events.NoteEvent(note.id, store.clock.now(), "hit") for note in notes if note.brain == workspace.id]
        if workspace.records:
            with suppress(OSError, UserError):  # the answer matters more
                events.append(store, workspace, hits, durable=False)


def daily(store: Store) -> None:
    """Archive what has faded. The window and `sync --watch` call it once a day."""
    for workspace in store.registry.all():
        if workspace.tree and workspace.records:
            from app.core.tree.cleanup import cleanup

            try:
                cleanup(store, workspace)
            except (OSError, UserError) as error:
                with suppress(OSError, UserError), store.writing() as transaction:
                    take_in(store, transaction, workspace)  # first, as it clears the problems with note files
                    path = f"{workspace.path}/MEMORY.md"
                    transaction.catalog.problems.put(workspace.id, Problem(path, describe(error)))
