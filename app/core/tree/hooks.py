"""Where the rest of the core meets the tree. Cheap to import: every search calls it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from app.core.errors import Problem, UserError, describe
from app.core.memory import Memory
from app.core.store.catalog import Item
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction


def stale(memory: Memory, workspaces: list[Workspace]) -> list[Workspace]:
    """Those whose notes have changed since `take_in`. Runs before every answer, without the lock."""
    if not (trees := [workspace for workspace in workspaces if workspace.tree]):
        return []
    from app.core.tree.stamps import is_stale

    return [workspace for workspace in trees if is_stale(memory, workspace)]


def take_in(memory: Memory, transaction: "Transaction", workspace: Workspace) -> None:
    """Bring the workspace's note items in the cache up to date."""
    from app.core.tree.scanning import scan

    scan(memory, transaction, workspace)


def standings(memory: Memory, notes: Sequence[Item]) -> list[tuple[float, bool]]:
    """Each note's confidence today, and whether it is archived."""
    from app.core.tree.notes import describe_items

    return [(note.confidence, note.archived) for note in describe_items(memory, notes)]


def record_hits(memory: Memory, notes: Sequence[Item]) -> None:
    """These notes were among the hits of a submitted search."""
    from app.core.tree import events

    for workspace in {note.brain: memory.owner(note) for note in notes}.values():
        hits = [events.NoteEvent(note.id, memory.clock.now(), "hit") for note in notes if note.brain == workspace.id]
        if workspace.records:
            with suppress(OSError, UserError):  # the answer matters more
                events.append(memory, workspace, hits, durable=False)


def daily(memory: Memory) -> None:
    """Archive what has faded. The window and `sync --watch` call it once a day."""
    for workspace in memory.registry.all():
        if workspace.tree and workspace.records:
            from app.core.tree.cleanup import cleanup

            try:
                cleanup(memory, workspace)
            except (OSError, UserError) as error:
                with suppress(OSError, UserError), memory.writing() as transaction:
                    take_in(memory, transaction, workspace)  # first, as it clears the problems with note files
                    path = f"{workspace.path}/MEMORY.md"
                    transaction.catalog.put_problem(workspace.id, Problem(path, describe(error)))
