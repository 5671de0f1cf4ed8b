"""The functions through which the rest of the core uses the memory tree.

Every search imports this module, so it imports the rest of the tree only when that is needed.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from app.core.errors import Problem, UserError, describe
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import log

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

# This name, `stale`, `take_in`, `stamp` and `location` make this module a `Feed`, which is read while catching up.
FEED_NAME: Final = "tree"


def stale(store: Store, workspaces: list[Workspace]) -> list[Workspace]:
    """Return the workspaces whose notes have changed since they were indexed.

    This runs before every answer, and takes no lock.
    """
    with_tree = [workspace for workspace in workspaces if workspace.tree]
    if not with_tree:
        return []
    from app.core.tree.stamps import is_stale

    return [workspace for workspace in with_tree if is_stale(store, workspace)]


def take_in(store: Store, transaction: "Transaction", workspace: Workspace) -> None:
    """Bring the workspace's notes in the cache up to date."""
    from app.core.tree.indexing import index_notes

    index_notes(store, transaction, workspace)


def stamp(store: Store, workspace: Workspace) -> str:
    """Return a text that changes when the workspace's note files do."""
    from app.core.tree.stamps import of_note_files

    return of_note_files(store, workspace)


def location(_store: Store, workspace: Workspace) -> str:
    """Return the path to name in a problem with the workspace's notes."""
    from app.core.tree.places import MAIN_FILE

    return os.path.join(workspace.path, MAIN_FILE)


def standings(store: Store, notes: Sequence[Item]) -> list[tuple[float, bool]]:
    """Return each note's confidence today, and whether it is archived."""
    from app.core.tree.notes import describe_items

    described = describe_items(store, notes, needs_history=False)
    return [(note.confidence, note.archived) for note in described]


def problems_about(store: Store, notes: Sequence[Item]) -> list[Problem]:
    """Return the first problem that names one of these notes, such as why cleanup could not archive it.

    The list has at most one problem, to keep answers short.
    """
    for problem in store.catalog.problems.in_note_files([note.brain for note in notes]):
        for reason in problem.reason.split("\n"):
            if any(note.id in reason for note in notes):
                return [Problem(problem.path, reason, problem.remedy)]
    return []


def record_hits(store: Store, notes: Sequence[Item]) -> None:
    """Record that these notes were among the hits of a submitted search."""
    from app.core.tree import events

    for brain in dict.fromkeys(note.brain for note in notes):
        workspace = store.registry.owner(brain)
        if not workspace.records:
            continue
        hits = [events.NoteEvent(note.id, store.clock.now(), "hit") for note in notes if note.brain == workspace.id]
        with suppress(OSError, UserError):  # the search must be answered even if its hits cannot be recorded
            events.append(store, workspace, hits, durable=False)


def daily(store: Store) -> None:
    """Archive the faded notes of every tree. The window and `sync --watch` call this once a day."""
    for workspace in store.registry.all():
        if workspace.tree and workspace.records:
            _clean_up_or_report(store, workspace)


def _clean_up_or_report(store: Store, workspace: Workspace) -> None:
    """Archive the workspace's faded notes. A failure is stored as a problem with its MEMORY.md."""
    from app.core.tree.cleanup import cleanup
    from app.core.tree.places import MAIN_FILE

    try:
        cleanup(store, workspace)
    except (OSError, UserError) as error:
        with suppress(OSError, UserError), store.writing() as transaction:
            # Indexing clears the problems with note files, so it has to come first.
            take_in(store, transaction, workspace)
            problem = Problem(f"{workspace.path}/{MAIN_FILE}", describe(error))
            transaction.catalog.problems.put(workspace.id, problem)
    except Exception as error:
        if store.is_cache_failure(error):
            raise
        log.failure("Archiving faded notes failed", error)  # The recorder reports notes that cannot be read.
