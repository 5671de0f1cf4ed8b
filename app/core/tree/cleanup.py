"""Moves the notes that have faded to the archive."""

from app.core.results.tree import Cleanup
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import editing, indexing, places
from app.core.tree.fading import find_faded
from app.core.tree.scanning import Scan


def cleanup(store: Store, workspace: Workspace, *, dry_run: bool = False) -> Cleanup:
    """Archive the notes whose confidence has fallen below the threshold. With `dry_run`, only report them.

    A note whose end is unclear stays in its file, and is reported as a problem.
    """
    places.require_tree(workspace)
    # `editing.change` may call `archive_faded` again, so this collects the notes of all attempts.
    titles_by_id: dict[str, str] = {}

    def archive_faded(scan: Scan) -> Cleanup:
        faded = find_faded(scan)
        for file, notes in faded.movable.items():
            titles = {note.id: note.section.title for note in notes}
            if not dry_run:
                editing.move_to_archive(scan, file, titles.keys())
            titles_by_id.update(titles)
        return Cleanup(archived=list(titles_by_id), titles=list(titles_by_id.values()), problems=faded.problems)

    if dry_run:
        return archive_faded(Scan(store, workspace))
    with store.writing() as transaction:
        result, scan_afterwards = editing.change(store, workspace, archive_faded)
        if result.problems:
            result.problems = find_faded(scan_afterwards).problems  # archiving may have changed their line numbers
            indexing.cache_problems(transaction, scan_afterwards, result.problems)
    return result
